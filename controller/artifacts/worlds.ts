import { join } from 'node:path';
import { unpackWorld } from '../minecraft/world-archive.ts';
import { importWorld, isWorldArchive } from '../minecraft/world-import.ts';
import { encodeWorldManifest } from '../minecraft/world-parts.ts';
import { saveWorldParts } from '../minecraft/world-save.ts';
import type { BlobStore } from '../storage/backend.ts';
import type { BlobRef } from '../util/digest.ts';
import { createWaitingError } from '../util/failure.ts';
import { openFile } from '../util/files.ts';
import type { SourceContext } from './sources.ts';
import { findMissingParts, readWorldParts } from './stored-worlds.ts';

/**
 * Returns the manifest of the world in the blob `source`, and grants its parts to the namespace. An imported world is
 * divided into parts here, once, so that the first save of every lab that starts from it is incremental too.
 */
export async function resolveWorldManifest({ cache, store }: SourceContext, source: BlobRef): Promise<BlobRef> {
  const { blobs, grants } = cache.backend;
  await grants.grantBlobs(store.namespace, [source]);
  const parts = await readWorldParts(store, source.sha256);
  if (!parts) {
    const entry = { key: ['world-parts', source.sha256], listBlobs: (converted: BlobRef[]) => converted };
    const [manifest, ...partBlobs] = await cache.getOrCompute(entry, () => convertWorld(blobs, source.sha256));
    await grants.grantBlobs(store.namespace, partBlobs);
    return manifest as BlobRef;
  }
  // A manifest is user input too. Naming a part in it must not grant that part.
  const [missingPart] = await findMissingParts(store, parts);
  if (!missingPart) return source;
  throw createWaitingError(
    'BlobMissing',
    `Cannot restore the world sha256:${source.sha256}: its part sha256:${missingPart.sha256} is missing from the store.`,
  );
}

/** Returns the manifest, followed by the parts. */
async function convertWorld(blobs: BlobStore, sha256: string): Promise<BlobRef[]> {
  await using source = await blobs.openLocalFile(sha256);
  await using temporaryDirectory = await blobs.createTemporaryDirectory();
  const archive = (await isWorldArchive(source.path))
    ? await openFile(source.path)
    : await importWorld(source.path, temporaryDirectory.path);
  const worldDirectory = join(temporaryDirectory.path, 'unpacked');
  await unpackWorld(archive, worldDirectory);
  const { parts, newBlobs } = await saveWorldParts(worldDirectory, { putBlob: (bytes) => blobs.put([bytes]) });
  return [await blobs.put([encodeWorldManifest(parts)]), ...newBlobs];
}
