import { setTimeout as sleep } from 'node:timers/promises';
import type { Restoration } from '../events/restoration.ts';
import {
  buildSpawnCommand,
  compareEntityStates,
  computeOrderHashes,
  type EntityRecord,
  type EntityState,
  listFakePlayers,
  parseEntityState,
} from '../minecraft/entity-state.ts';
import { parseGameTime } from '../minecraft/replies.ts';
import { getErrorMessage } from '../util/failure.ts';
import type { AuditedRconClient } from './audited-rcon-client.ts';
import { type PendingRestore, readStateFile } from './entity-state-file.ts';
import type { UntrustedDirectory } from './untrusted-directory.ts';

// A save omits the order of entities and the online players. A snapshot carries them in a file inside the world, and a
// run that starts from the snapshot restores and verifies them before its first tick.

const MAX_DIFFERENCE_COUNT = 100;
const POLL_INTERVAL_MS = 25;
/** Entities load after their chunks. The wait for them ends when none has loaded for this long. */
const LOAD_TIMEOUT_MS = 10_000;
/** Carpet requests a player's profile from Mojang before the spawn, which is slow if Mojang is unreachable. */
const SPAWN_TIMEOUT_MS = 60_000;

type RconClient = Pick<AuditedRconClient, 'sendForResult' | 'sendCommand' | 'execCommand'>;

/** Keeps the state file in the world directory while `saveWorld` runs. The game must be frozen. */
export async function withEntityStateFile<T>(rconClient: RconClient, saveWorld: () => Promise<T>): Promise<T> {
  // The snapshot is still useful without the file, and a run that starts from it is reported as unverified.
  await runEntitiesCommand(rconClient, 'write').catch(() => undefined);
  try {
    return await saveWorld();
  } finally {
    await runEntitiesCommand(rconClient, 'delete').catch(() => undefined);
  }
}

/** Restores and verifies `pending` in the frozen game. A failure is part of the result, so that the lab still starts. */
export async function restoreEntities(
  rconClient: RconClient,
  server: UntrustedDirectory,
  pending: PendingRestore,
): Promise<Restoration> {
  if (!pending.state) return { status: 'unverified', differences: [pending.error] };
  const expected = pending.state;
  try {
    const gameTime = parseGameTime(await rconClient.sendCommand('time query gametime'));
    // The state of another tick would move the players back, as when a killed run left the file in its world.
    if (gameTime !== expected.gameTime)
      throw new Error(`the game time is ${gameTime}, but the state was recorded at ${expected.gameTime}`);
    const spawnErrors = await spawnFakePlayers(rconClient, expected);
    const absentCount = spawnErrors.length + expected.entities.filter(({ kind }) => kind === 'player').length;
    await waitForEntities(rconClient, absentCount);
    await runEntitiesCommand(rconClient, 'restore');
    const actual = await captureEntityState(rconClient, server);
    const differences = [...spawnErrors, ...compareEntityStates(expected, actual)];
    const omittedCount = differences.splice(MAX_DIFFERENCE_COUNT).length;
    if (omittedCount > 0) differences.push(`${omittedCount} more differences are omitted.`);
    return {
      status: differences.length === 0 ? 'exact' : 'different',
      gameTime: actual.gameTime,
      entityCount: actual.entities.length,
      players: listFakePlayers(actual).map(({ name }) => name),
      orderHashes: computeOrderHashes(actual),
      expectedOrderHashes: computeOrderHashes(expected),
      differences,
    };
  } catch (error) {
    return {
      status: 'unverified',
      expectedOrderHashes: computeOrderHashes(expected),
      differences: [`Cannot restore the snapshot's state: ${getErrorMessage(error)}.`],
    };
  }
}

/** Unfreezes a lab that was frozen only for its restore, and waits for the first tick, which runs the load functions. */
export async function resumeGame(rconClient: RconClient): Promise<void> {
  const frozenGameTime = await rconClient.sendCommand('time query gametime');
  await rconClient.sendCommand('tick unfreeze');
  const deadline = Date.now() + LOAD_TIMEOUT_MS;
  await pollUntil(
    async () => (await rconClient.sendCommand('time query gametime')) !== frozenGameTime,
    () => deadline,
  );
}

/** Returns one sentence for each player that did not join. */
async function spawnFakePlayers(rconClient: RconClient, state: EntityState): Promise<string[]> {
  const errors: string[] = [];
  const pendingPlayers: EntityRecord[] = [];
  for (const player of listFakePlayers(state)) {
    const { reply } = await rconClient.execCommand('sidecar', { command: buildSpawnCommand(player) });
    // A Scarpet app or a mod may have spawned the player at startup.
    if (reply === '' || / is (already logged|currently logging) on/.test(reply)) pendingPlayers.push(player);
    else errors.push(`Cannot spawn fake player ${player.name}, which requires Carpet: ${JSON.stringify(reply)}.`);
  }
  const deadline = Date.now() + SPAWN_TIMEOUT_MS;
  for (const { name } of pendingPlayers) {
    const isOnline = async (): Promise<boolean> =>
      (await rconClient.sendCommand(`execute if entity ${name}`)).startsWith('Test passed');
    if (!(await pollUntil(isOnline, () => deadline)))
      errors.push(`Fake player ${name} did not join within ${SPAWN_TIMEOUT_MS} ms.`);
  }
  return errors;
}

/** Waits until at most `absentCount` entities are missing, or until the count has stopped decreasing. */
async function waitForEntities(rconClient: RconClient, absentCount: number): Promise<void> {
  let missingCount = Infinity;
  let deadline = 0;
  const isLoaded = async (): Promise<boolean> => {
    const count = Number(await runEntitiesCommand(rconClient, 'count-missing'));
    if (count < missingCount) [missingCount, deadline] = [count, Date.now() + LOAD_TIMEOUT_MS];
    return count <= absentCount;
  };
  await pollUntil(isLoaded, () => deadline);
}

/** Returns false if `condition` is still false at the deadline. */
async function pollUntil(condition: () => Promise<boolean>, getDeadline: () => number): Promise<boolean> {
  while (!(await condition())) {
    if (Date.now() >= getDeadline()) return false;
    await sleep(POLL_INTERVAL_MS);
  }
  return true;
}

async function captureEntityState(rconClient: RconClient, server: UntrustedDirectory): Promise<EntityState> {
  try {
    await runEntitiesCommand(rconClient, 'write');
    return parseEntityState((await readStateFile(server)) ?? '');
  } finally {
    await runEntitiesCommand(rconClient, 'delete');
  }
}

async function runEntitiesCommand(
  rconClient: RconClient,
  action: 'write' | 'delete' | 'count-missing' | 'restore',
): Promise<string> {
  const { reply, counts } = await rconClient.sendForResult(`labfleet:entities ${action}`);
  if (!counts) throw new Error('the in-game component is not attached');
  if (reply.startsWith('error: ')) throw new Error(`the in-game component reported ${reply.trim()}`);
  return reply;
}
