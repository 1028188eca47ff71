import { createReadStream } from 'node:fs';
import type { LockedDatapack } from '../artifacts/lock.ts';
import { getErrorMessage } from '../util/failure.ts';
import type { DatapackStatus } from '../events/event-types.ts';
import type { RunDirectories } from '../protocol/worker-config.ts';
import { getDefinedId } from '../minecraft/function-ids.ts';
import { findListedPacks, getPackFileNames, isManagedPack } from '../minecraft/pack-order.ts';
import { openZip } from '../minecraft/zip.ts';
import { getDatapackPath } from './staging.ts';
import type { UntrustedDirectory } from './untrusted-directory.ts';

/** The size limit for a zip pack saved with the world, which the sidecar reads into memory. */
const MAX_WORLD_PACK_BYTES = 64 * 2 ** 20;

/** Replaces the Lock's packs in the world's `datapacks` directory. Copies them, because the game rejects symlinks. */
export async function installDatapacks(
  directory: UntrustedDirectory,
  datapacks: LockedDatapack[],
  directories: RunDirectories,
): Promise<void> {
  for (const previous of (await directory.list()).filter(isManagedPack)) await directory.remove(previous);
  for (const [index, fileName] of getPackFileNames(datapacks).entries())
    await directory.write(fileName, createReadStream(getDatapackPath(directories, datapacks[index]!.name)));
}

/** Asks the game which of `datapacks` it has enabled. Returns `undefined` if there are none, and never rejects. */
export async function queryDatapackStatus(
  sendCommand: (command: string) => Promise<string>,
  directory: UntrustedDirectory,
  datapacks: LockedDatapack[],
): Promise<DatapackStatus | undefined> {
  if (datapacks.length === 0) return undefined;
  try {
    const reply = await sendCommand('datapack list enabled');
    if (!/\[(vanilla|file\/)/.test(reply)) throw new Error(`unexpected reply: ${reply.slice(0, 200)}`);
    const enabled = findListedPacks(reply, datapacks);
    const disabled =
      enabled.length < datapacks.length ? findListedPacks(await sendCommand('datapack list available'), datapacks) : [];
    return { enabled, disabled, definedByWorld: await findWorldDefinitions(directory, datapacks) };
  } catch (error) {
    return { enabled: [], disabled: [], definedByWorld: [], error: getErrorMessage(error) };
  }
}

/** Returns the functions that are undefined in the Lock, and that a pack saved with the world defines. */
async function findWorldDefinitions(directory: UntrustedDirectory, datapacks: LockedDatapack[]): Promise<string[]> {
  const undefinedIds = new Set(
    datapacks.flatMap(({ undefinedFunctions = [] }) => undefinedFunctions.map(({ id }) => id)),
  );
  if (undefinedIds.size === 0) return [];
  const definedIds = new Set<string | undefined>();
  for (const path of await directory.list()) {
    if (isManagedPack(path)) continue;
    const names = /^[^/]+\.zip$/.test(path) ? await listZipEntries(directory, path) : [path];
    for (const name of names) definedIds.add(getDefinedId(name));
  }
  return [...undefinedIds.intersection(definedIds)];
}

async function listZipEntries(directory: UntrustedDirectory, path: string): Promise<string[]> {
  await using file = await directory.open(path);
  if (!file || (await file.stat()).size > MAX_WORLD_PACK_BYTES) return [];
  using zip = await openZip(await file.readFile()).catch(() => undefined);
  return zip?.names ?? [];
}
