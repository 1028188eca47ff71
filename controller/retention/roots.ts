import type { EventType } from '../events/event-types.ts';
import { readEvents } from '../events/journal.ts';
import { parseStreamName } from '../events/streams.ts';
import type { NamespaceStore } from '../storage/namespace-store.ts';
import { ignoreMissingBlob, readJson } from '../storage/store.ts';
import { extractHashes } from '../util/digest.ts';
import { BULK_EVENT_TYPES } from './reachability.ts';

/** These name the world that a run started from or saved, which a later save of the lab supersedes. */
const RUN_EVENT_TYPES = ['run.started', 'run.launched', 'run.sealed'] as const satisfies EventType[];

export interface EvidenceRoots {
  /** Retained, with everything that they reference. */
  roots: Set<string>;
  /** The Plans of runs. They are retained, but the worlds that they name are not. */
  plans: Set<string>;
}

const extractHashesWithoutWorld = (value: object): string[] =>
  extractHashes(JSON.stringify({ ...value, world: undefined }));

/** Finds the blobs that `streams` need. Of the saves that end a lab's runs, only the newest is needed. */
export async function findEvidenceRoots(store: NamespaceStore, streams: string[]): Promise<EvidenceRoots> {
  const roots = new Set<string>();
  const plans = new Set<string>();
  const newestSaveByLab = new Map<string, { run: number; sha256: string }>();
  const addRoots = (hashes: string[]): void => hashes.forEach((hash) => roots.add(hash));
  for (const stream of streams) {
    const skippedTypes = [...BULK_EVENT_TYPES, ...RUN_EVENT_TYPES];
    addRoots(await store.backend.events.listReferencedHashes(store.namespace, stream, skippedTypes));
    const { uid, number: run } = parseStreamName(stream);
    for (const event of await readEvents(store, { stream, types: [...RUN_EVENT_TYPES] })) {
      if (event.type === 'run.launched') addRoots(extractHashesWithoutWorld(event.data));
      else if (event.type === 'run.started') {
        plans.add(event.data.plan);
        addRoots(
          extractHashesWithoutWorld((await readJson<object>(store, event.data.plan).catch(ignoreMissingBlob)) ?? {}),
        );
      } else if (event.blobs?.[0] && run > (newestSaveByLab.get(uid)?.run ?? 0))
        newestSaveByLab.set(uid, { run, sha256: event.blobs[0].sha256 });
    }
  }
  addRoots([...newestSaveByLab.values()].map(({ sha256 }) => sha256));
  return { roots, plans };
}
