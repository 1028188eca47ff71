import { hashJson } from '../../util/digest.ts';
import type { EvidenceEvent } from '../../events/event.ts';
import { renderMapFrames } from '../../rendering/frames.ts';
import { buildScenes } from '../../rendering/scenes.ts';
import type { FrameReport, PlayReport } from './model.ts';

const FRAMES_PER_PLAY = 4;

/**
 * Caches frames by scene hash, so that identical plays are rendered once. Rendering dominates a report's build time,
 * and the images dominate its size.
 */
export class FrameCache {
  readonly pictures: string[] = [];
  readonly #framesBySceneHash = new Map<string, FrameReport[]>();
  readonly #maxPlayCount: number;

  constructor(maxPlayCount: number) {
    this.#maxPlayCount = maxPlayCount;
  }

  getFrames(harnessEvents: readonly EvidenceEvent[]): Pick<PlayReport, 'frames' | 'framesLeftOut'> {
    const scenes = buildScenes(harnessEvents);
    if (scenes.length === 0) return {};
    const sceneHash = hashJson(scenes.map(({ event: _event, ...scene }) => scene));
    if (!this.#framesBySceneHash.has(sceneHash)) {
      if (this.#framesBySceneHash.size >= this.#maxPlayCount) return { framesLeftOut: true };
      const frames = renderMapFrames(harnessEvents, FRAMES_PER_PLAY);
      this.#framesBySceneHash.set(
        sceneHash,
        frames.map(({ tick, caption, png }) => ({ tick, caption, picture: this.#addPicture(png.toString('base64')) })),
      );
    }
    return { frames: this.#framesBySceneHash.get(sceneHash) };
  }

  #addPicture(picture: string): number {
    const index = this.pictures.indexOf(picture);
    return index === -1 ? this.pictures.push(picture) - 1 : index;
  }
}
