import { hashJson } from '../util/digest.ts';

const MANAGED_PACK_SUFFIX = '.labfleet.zip';

/**
 * Whether labfleet installed the pack at `path`. Such packs come from the Lock at each start, and are not saved with a
 * world.
 */
export const isManagedPack = (path: string): boolean => path.endsWith(MANAGED_PACK_SUFFIX);

/**
 * Returns the name in `world/datapacks` of each pack. The game keeps the order in `level.dat` for the packs that it
 * knows, and appends new ones in name order. So a name starts with the pack's index, and includes a hash of the whole
 * list, which makes every pack new to the game after a reorder or an insertion.
 */
export function getPackFileNames(datapacks: { name: string }[]): string[] {
  const listHash = hashJson(datapacks.map(({ name }) => name)).slice(0, 8);
  return datapacks.map(
    ({ name }, index) => `${String(index + 1).padStart(3, '0')}-${listHash}-${name}${MANAGED_PACK_SUFFIX}`,
  );
}

/** Returns the names of the packs that a reply of `datapack list` includes, in the order of the reply. */
export function findListedPacks(reply: string, datapacks: { name: string }[]): string[] {
  // Only the ASCII prefix is compared, since the JVM's file name encoding may alter the rest.
  const positions = getPackFileNames(datapacks).map((fileName) =>
    reply.indexOf(`[file/${fileName.split('-', 2).join('-')}-`),
  );
  return datapacks
    .map(({ name }, index) => ({ name, position: positions[index]! }))
    .filter(({ position }) => position >= 0)
    .toSorted((a, b) => a.position - b.position)
    .map(({ name }) => name);
}
