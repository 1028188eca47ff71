import { hash } from 'node:crypto';
import type { UntrustedDirectory } from './untrusted-directory.ts';
import type { Plan } from '../protocol/run-plan.ts';

const USER_CACHE_FILE = 'usercache.json';

/** Computes the UUID that an offline-mode server assigns: Java's `UUID.nameUUIDFromBytes("OfflinePlayer:NAME")`. */
export function computeOfflineUuid(name: string): string {
  const bytes = hash('md5', `OfflinePlayer:${name}`, 'buffer');
  bytes.writeUInt8((bytes.readUInt8(6) & 0x0f) | 0x30, 6);
  bytes.writeUInt8((bytes.readUInt8(8) & 0x3f) | 0x80, 8);
  return bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/**
 * Adds the plan's `playerNames`, and the `restoredPlayers` of a snapshot, to the game's profile cache. For a name that
 * is not cached, Carpet queries Mojang on the server thread, which blocks without a network and can change the case of
 * the name.
 */
export async function writeUserCache(
  serverDirectory: UntrustedDirectory,
  { playerNames, properties }: Pick<Plan, 'playerNames' | 'properties'>,
  restoredPlayers: { name: string; uuid: string }[] = [],
): Promise<void> {
  // In online mode, an offline UUID would hide the real account of the same name.
  const offlineNames = properties['online-mode'] === 'false' ? (playerNames ?? []) : [];
  const profiles = [...offlineNames.map((name) => ({ name, uuid: computeOfflineUuid(name) })), ...restoredPlayers];
  if (profiles.length === 0) return;
  const profilesByName = new Map(profiles.map((profile) => [profile.name.toLowerCase(), profile]));
  const otherEntries = (await readEntries(serverDirectory)).filter(
    ({ name }) => !profilesByName.has(name.toLowerCase()),
  );
  const entries = Array.from(profilesByName.values(), ({ name, uuid }) => ({
    name,
    uuid,
    expiresOn: '2099-01-01 00:00:00 +0000',
  }));
  await serverDirectory.write(USER_CACHE_FILE, JSON.stringify([...entries, ...otherEntries]));
}

/** Returns no entries for a missing or malformed file, as the game does. */
async function readEntries(serverDirectory: UntrustedDirectory): Promise<{ name: string }[]> {
  await using file = await serverDirectory.open(USER_CACHE_FILE);
  try {
    const entries = JSON.parse((await file?.readFile('utf8')) ?? '[]') as { name: string }[];
    return entries.filter(({ name }) => typeof name === 'string');
  } catch {
    return [];
  }
}
