import type { EvidenceEvent } from '../../events/event.ts';

type Bindings = Record<string, (string | undefined)[]>;

const formatHashReference = (sha256: string | undefined, name?: string): string | undefined =>
  sha256 && `${name === undefined ? '' : `${name}@`}sha256:${sha256}`;

/** Returns the versions and hashes in `event` that results depend on, such as mods, scripts and models. */
export function extractBindings(event: EvidenceEvent): Bindings | undefined {
  const { type, data } = event;
  switch (type) {
    case 'run.launched':
      return {
        minecraft: [data.minecraft],
        loaders: [data.loader],
        games: [formatHashReference(data.game)],
        locks: [formatHashReference(data.lock)],
        jars: data.mods.map(({ name, sha256 }) => formatHashReference(sha256, name)),
        datapacks: data.datapacks.map(({ name, sha256 }) => formatHashReference(sha256, name)),
        worlds: [formatHashReference(data.world)],
        images: data.images ?? [],
        mirrors: [data.mirror],
      };
    case 'attempt.started':
      return {
        harnesses: [formatHashReference(data.harness)],
        scripts: Object.entries(data.scripts ?? {}).map(([name, sha256]) => formatHashReference(sha256, name)),
      };
    case 'hearing.started':
      return { rubrics: [formatHashReference(data.rubric, data.judge)] };
    case 'model.request':
      return { models: [`${String(data.body.model)}@${data.baseURL}`] };
    default:
      return undefined;
  }
}
