// Resolves Locks for the tests that need the game's files but no lab.

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { onTestFinished } from 'vitest';
import { allowAnyAddress } from '../../controller/artifacts/addresses.ts';
import { ArtifactCache } from '../../controller/artifacts/cache.ts';
import { Downloader } from '../../controller/artifacts/downloader.ts';
import { getLockInputs } from '../../controller/artifacts/inputs.ts';
import { resolveLock } from '../../controller/artifacts/resolve-lock.ts';
import { createKeyedMutex } from '../../controller/util/concurrency.ts';
import { getStoredBlobPath } from '../fixtures/events.ts';
import { createTempDirectory } from '../fixtures/minecraft.ts';
import { openStorageBackend } from '../../controller/storage/local.ts';
import { NamespaceStore } from '../../controller/storage/namespace-store.ts';
import type { LabSpec } from '../../crd/lab.ts';

export const REPOSITORY_ROOT = join(import.meta.dirname, '../..');
export const STANDIN_DIRECTORY = join(REPOSITORY_ROOT, '.build/mirror');
export const STANDIN_MIRROR_URL = pathToFileURL(STANDIN_DIRECTORY).href;

export const buildStandin = (): void =>
  void execFileSync(process.execPath, [join(REPOSITORY_ROOT, 'test/standin/build.ts')]);

/** Resolves `spec` into a new store that contains only what `prepare` adds, so the game is downloaded from `mirror`. */
export async function resolveTestLock(
  mirror: string,
  spec: LabSpec,
  prepare?: (store: NamespaceStore) => Promise<unknown>,
) {
  const home = await createTempDirectory();
  const backend = openStorageBackend(home);
  const downloader = new Downloader({ mirror, policy: allowAnyAddress });
  onTestFinished(async () => {
    await downloader.close();
    await backend.close();
  });
  const resolveContext = {
    cache: new ArtifactCache(backend, downloader, createKeyedMutex()),
    store: new NamespaceStore(backend, 'default'),
    references: { findConfigMap: async () => undefined, getSecret: async () => '' },
  };
  await prepare?.(resolveContext.store);
  return {
    lock: await resolveLock(resolveContext, getLockInputs(spec)),
    getBlobPath: (sha256: string) => getStoredBlobPath(home, sha256),
  };
}
