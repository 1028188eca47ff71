import { buffer } from 'node:stream/consumers';
import { decodeWorldManifest, isWorldManifest, type WorldPart } from '../minecraft/world-parts.ts';
import { ignoreMissingBlob, readVerifiedBytes, type Store } from '../storage/store.ts';
import { mapWithConcurrency } from '../util/concurrency.ts';

/** The parts of the saved world `sha256`, or `undefined` if that blob is a world archive or any other file. */
export async function readWorldParts(store: Store, sha256: string): Promise<WorldPart[] | undefined> {
  const leadingBytes = await buffer((await store.openBlob(sha256)).take(1));
  if (!isWorldManifest(leadingBytes)) return undefined;
  return decodeWorldManifest(await readVerifiedBytes(await store.openBlob(sha256), sha256)).parts;
}

/** The lookups also count as uses, so a concurrent prune keeps these parts. */
export async function findMissingParts(store: Store, parts: WorldPart[]): Promise<WorldPart[]> {
  const blobs = await mapWithConcurrency(parts, 8, ({ sha256 }) => store.findBlob(sha256));
  return parts.filter((_part, index) => !blobs[index]);
}

/** Whether `sha256` is a manifest whose parts are all stored, so that a later save may refer to them. */
export async function isCompleteManifest(store: Store, sha256: string): Promise<boolean> {
  const parts = await readWorldParts(store, sha256).catch(ignoreMissingBlob);
  return parts !== undefined && (await findMissingParts(store, parts)).length === 0;
}

/** Whether the world `sha256`, which may be an archive, can be restored. */
export async function isWorldStored(store: Store, sha256: string): Promise<boolean> {
  if (!(await store.findBlob(sha256))) return false;
  return (await findMissingParts(store, (await readWorldParts(store, sha256)) ?? [])).length === 0;
}
