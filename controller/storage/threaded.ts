import { Worker } from 'node:worker_threads';
import { wrap } from 'comlink';
import { createStorageBackend, type MetadataStore, type StorageBackend } from './backend.ts';
import { FileBlobStore } from './filesystem/file-blob-store.ts';
import { getBlobDirectory, getMetadataStorePath } from './local.ts';
import { createThreadEndpoint } from './sqlite/thread-endpoint.ts';

/**
 * Opens the backend of `home` with its database in a worker thread, so that disk syncs do not block the calling thread.
 * `workerPath` is the bundle of `sqlite/worker.ts`. Deletes temporary files, so the caller must be the only writer.
 */
export async function openThreadedStorageBackend(home: string, workerPath: string): Promise<StorageBackend> {
  const blobs = new FileBlobStore(getBlobDirectory(home));
  await blobs.clearScratchDirectory();
  const worker = new Worker(workerPath, {
    workerData: getMetadataStorePath(home),
    resourceLimits: { maxYoungGenerationSizeMb: 4 },
  });
  // comlink types a nested object as a promise, although it also forwards calls to that object's methods.
  const metadata = wrap(createThreadEndpoint(worker)) as unknown as MetadataStore;
  return {
    ...createStorageBackend(metadata, blobs),
    async close() {
      await metadata.close();
      await worker.terminate();
    },
  };
}
