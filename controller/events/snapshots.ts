// Each snapshot name has its own stream. Saving under the same name appends an event, whose `seq` is its version.

import type { BlobRef } from '../util/digest.ts';
import { createEmptyHead } from '../storage/chain.ts';
import type { Store } from '../storage/store.ts';
import { type EvidenceEvent, hashEvent } from './event.ts';
import { readEvents, recordEvent } from './journal.ts';
import type { EventData } from './event-types.ts';

export interface SavedSnapshot extends BlobRef {
  version: number;
  /** `NAME@N` of the version that the name referred to before. Absent for a new name. */
  replaced?: string;
}

export const formatSnapshotStreamName = (name: string): string => `snapshot/${name}`;

export const formatSnapshotVersion = (name: string, version: number): string => `${name}@${version}`;

/** Saves `world` as the newest version of the snapshot `data.name`. */
export async function saveSnapshot(
  store: Store,
  actor: string,
  data: EventData['snapshot'],
  world: BlobRef,
): Promise<SavedSnapshot> {
  const stream = formatSnapshotStreamName(data.name);
  const { seq } = await recordEvent(store, stream, { type: 'snapshot', actor, data, blobs: [world] });
  return { ...world, version: seq, ...(seq > 1 && { replaced: formatSnapshotVersion(data.name, seq - 1) }) };
}

/** Saves `world` as version 1. The store rejects the event if another writer has taken `data.name`. */
export async function createSnapshot(
  store: Store,
  actor: string,
  data: EventData['snapshot'],
  world: BlobRef,
): Promise<void> {
  const stream = formatSnapshotStreamName(data.name);
  await store.append(stream, [hashEvent(createEmptyHead(stream), { type: 'snapshot', actor, data, blobs: [world] })]);
}

/** Returns the versions that `reference` matches, oldest first: all of them for `NAME`, and at most one for `NAME@N`. */
export async function listSnapshotVersions(store: Store, reference: string): Promise<EvidenceEvent<'snapshot'>[]> {
  const [name = '', version] = reference.split('@');
  const events = await readEvents(store, { stream: formatSnapshotStreamName(name), types: ['snapshot'] });
  return version === undefined ? events : events.filter(({ seq }) => seq === Number(version));
}

/** Returns the world of the newest version that `reference` matches, or of the version that has `preferredSha256`. */
export async function findSnapshot(
  store: Store,
  reference: string,
  preferredSha256?: string,
): Promise<BlobRef | undefined> {
  const worlds = (await listSnapshotVersions(store, reference)).flatMap(({ blobs }) => blobs?.[0] ?? []);
  return worlds.find(({ sha256 }) => sha256 === preferredSha256) ?? worlds.at(-1);
}
