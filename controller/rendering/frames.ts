import type { EvidenceEvent } from '../events/event.ts';
import { truncateText } from '../util/truncate.ts';
import { drawMap } from './map.ts';
import { type Scene, buildScenes, type MapObject } from './scenes.ts';
import { computeViewport } from './viewport.ts';

export interface Frame {
  tick: number;
  event: string;
  png: Buffer;
  /** A text description of the image. Contains untrusted names from the game. */
  caption: string;
}

const MAX_LISTED_OBJECTS = 6;

/** Renders up to `maxCount` top-down maps of one play, at the same scale. Empty if no position was observed. */
export function renderMapFrames(harnessEvents: readonly EvidenceEvent[], maxCount = 8): Frame[] {
  const scenes = selectChangedScenes(buildScenes(harnessEvents));
  const viewport = computeViewport(scenes);
  if (!viewport) return [];
  return sampleIndexes(scenes.length, maxCount).map((index) => {
    const scene = scenes[index]!;
    const png = drawMap(scene, scenes.slice(0, index + 1), viewport);
    return { tick: scene.tick, event: scene.event, png, caption: formatCaption(scene) };
  });
}

/**
 * Returns the scenes that differ from their predecessor, and the last scene if its tick is later than the last change.
 */
function selectChangedScenes(scenes: Scene[]): Scene[] {
  const comparisonKeys = scenes.map((scene) => JSON.stringify({ ...scene, event: undefined, tick: undefined }));
  const changes = scenes.filter((_scene, index) => comparisonKeys[index] !== comparisonKeys[index - 1]);
  const last = scenes.at(-1);
  return last && last.tick !== changes.at(-1)?.tick ? [...changes, last] : changes;
}

/**
 * Returns up to `maxCount` evenly spaced indexes below `length`: always the last, and the first if there are several.
 */
function sampleIndexes(length: number, maxCount: number): number[] {
  const count = Math.min(length, maxCount);
  if (count === 1) return [length - 1];
  return Array.from({ length: count }, (_, index) => Math.round((index * (length - 1)) / (count - 1)));
}

function formatObjectList(title: string, objects: MapObject[]): string[] {
  if (objects.length === 0) return [];
  const descriptions = objects
    .slice(0, MAX_LISTED_OBJECTS)
    .map(({ name, at }) => `${truncateText(name, 40)} at ${at.map((value) => Number(value.toFixed(1))).join(' ')}`);
  const overflowSuffix = objects.length > MAX_LISTED_OBJECTS ? `, and ${objects.length - MAX_LISTED_OBJECTS} more` : '';
  return [`${title}: ${descriptions.join(', ')}${overflowSuffix}.`];
}

function formatCaption({ tick, ending, players, blocks, entities }: Scene): string {
  const { fresh = [], stale = [] } = Object.groupBy(entities, (entity) => (entity.stale ? 'stale' : 'fresh'));
  return [
    `Tick ${tick}${ending ? `, ending ${ending}` : ''}.`,
    ...formatObjectList('Players (discs, with trails)', players),
    ...formatObjectList('Entities (diamonds)', fresh),
    ...formatObjectList('Entities seen earlier (hollow diamonds)', stale),
    ...formatObjectList('Blocks as last seen (squares)', blocks),
  ].join(' ');
}
