import { randomUUID } from 'node:crypto';
import { readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { extractHashes } from '../../util/digest.ts';
import { ignoreEnoent } from '../../util/failure.ts';
import { findReachableBlobs } from '../../retention/reachability.ts';
import {
  type PruneReport,
  type PruneRequest,
  type PruneTarget,
  pruneStore,
  listAllResources,
} from '../../retention/prune.ts';
import { formatPortsLockKey } from '../../reconcilers/lab/ports.ts';
import { openFileLocks } from '../../storage/locks.ts';

/** Prunes the local store, and deletes the server installations that no lab references. */
export async function pruneHome(home: string, scope: PruneTarget, request: PruneRequest): Promise<PruneReport> {
  const report = await pruneStore({ ...scope, withDownloads: true }, request);
  // A run is planned under this lock, so either its Plan is visible here, or it unpacks the installation again.
  const directories = await openFileLocks(home).runExclusive(formatPortsLockKey(scope.namespace), async () => {
    const unused = await listUnusedInstallations(join(home, 'games'), scope);
    for (const directory of report.dryRun ? [] : unused) {
      // Renames first, so that a killed process leaves no partial installation that is marked complete.
      const temporaryPath = join(home, 'games', `pruned-${randomUUID()}`);
      await rename(directory, temporaryPath);
      await rm(temporaryPath, { recursive: true, force: true });
    }
    return unused;
  });
  return { ...report, folders: directories };
}

/** An installation's directory name starts with a prefix of its id, and each Lock and Plan that uses it has that id. */
async function listUnusedInstallations(gamesDirectory: string, scope: PruneTarget): Promise<string[]> {
  const reachableHashes = [
    ...(await findReachableBlobs(scope.backend.blobs, extractHashes(JSON.stringify(await listAllResources(scope))))),
  ];
  const names = (await readdir(gamesDirectory).catch(ignoreEnoent)) ?? [];
  return names
    .filter((name) => !reachableHashes.some((id) => name.startsWith(id.slice(0, 16))))
    .map((name) => join(gamesDirectory, name));
}
