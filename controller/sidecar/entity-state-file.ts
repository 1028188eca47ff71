import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { MISSING_STATE_MESSAGE } from '../events/restoration.ts';
import { type EntityState, parseEntityState } from '../minecraft/entity-state.ts';
import type { Plan } from '../protocol/run-plan.ts';
import { getErrorMessage } from '../util/failure.ts';
import type { UntrustedDirectory } from './untrusted-directory.ts';

/** The in-game component writes and deletes this file, because the sidecar cannot do so safely while mods run. */
const STATE_FILE = 'world/labfleet-entities.tsv';
const MAX_STATE_BYTES = 64 * 2 ** 20;

/** The state that a run has to restore and the path of the component's copy, or the reason why a snapshot has none. */
export type PendingRestore =
  | { state: EntityState; path: string }
  | { state?: undefined; path?: undefined; error: string };

/**
 * Moves the state file from the world to `stageDirectory`, where the server can only read it. Returns `undefined` if
 * the run does not start from a snapshot. Safe only while no mod runs.
 */
export async function stageEntityState(
  server: UntrustedDirectory,
  { world, lock }: Pick<Plan, 'world' | 'lock'>,
  stageDirectory: string,
): Promise<PendingRestore | undefined> {
  try {
    if (world.inPlace || !world.restore) return undefined;
    const text = await readStateFile(server);
    if (text === undefined) {
      const isSnapshot = lock.world?.sha256 === world.restore && lock.world.origin.startsWith('snapshot:');
      return isSnapshot ? { error: MISSING_STATE_MESSAGE } : undefined;
    }
    const path = join(stageDirectory, 'entities.tsv');
    await writeFile(path, text);
    return { state: parseEntityState(text), path };
  } catch (error) {
    return { error: `The snapshot's entity state is invalid: ${getErrorMessage(error)}.` };
  } finally {
    if (await server.has(STATE_FILE)) await server.remove(STATE_FILE);
  }
}

export async function readStateFile(server: UntrustedDirectory): Promise<string | undefined> {
  await using file = await server.open(STATE_FILE);
  if (file && (await file.stat()).size > MAX_STATE_BYTES)
    throw new Error(`${STATE_FILE} exceeds ${MAX_STATE_BYTES} bytes`);
  return await file?.readFile('utf8');
}
