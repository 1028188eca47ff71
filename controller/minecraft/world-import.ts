import { createWriteStream, existsSync } from 'node:fs';
import { copyFile, glob, mkdir, mkdtemp, readdir, realpath, rm, stat } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createTerminalError, hasReason } from '../util/failure.ts';
import {
  isMetadataFile,
  findRootDirectory,
  rethrowInvalidZipAs,
  listZippedFiles,
  requireContainedPath,
} from './paths.ts';
import { detectTarFormat, iterateTarEntries, type TarFormat } from './tar-file.ts';
import { packWorld, createWorldSizeLimiter, rethrowAsInvalidArchive } from './world-archive.ts';
import { rethrowAsInvalidZip, openZip } from './zip.ts';

const WORLD_KIND = { marker: 'level.dat', noun: 'world', reason: 'InvalidWorld' };
const SERVER_WORLD_MARKER = `world/${WORLD_KIND.marker}`;

/** Player data, which is not imported. Matched only at the world root, because a data pack may use the same names. */
const PLAYER_DIRECTORIES = new Set(['players', 'playerdata', 'stats', 'advancements']);

/** Whether `path`, which is relative to the world root, is left out of an import. */
const isExcluded = (path: string): boolean => PLAYER_DIRECTORIES.has(path.split('/')[0] ?? '') || isMetadataFile(path);

/**
 * Converts the save at `source`, which is a directory, a zip or a tar with any extension, to a world archive. Temporary
 * files in `tempDirectory` are removed when the stream closes.
 */
export async function importWorld(source: string, tempDirectory: string): Promise<Readable> {
  if ((await stat(source)).isDirectory()) return packSave(await findSaveDirectory(source));

  await mkdir(tempDirectory, { recursive: true });
  const stagingDirectory = await mkdtemp(join(tempDirectory, 'world-'));
  const removeStagingDirectory = () => rm(stagingDirectory, { recursive: true, force: true });
  try {
    const format = await detectTarFormat(source);
    const saveDirectory = format
      ? await extractTar(source, format, stagingDirectory).catch(rethrowAsInvalidArchive)
      : await extractZip(source, stagingDirectory).catch(rethrowInvalidZipAs(WORLD_KIND));
    // Ignore cleanup errors: the stream has already closed, and the caller is responsible for `tempDirectory`.
    return (await packSave(saveDirectory)).once('close', () => void removeStagingDirectory().catch(() => {}));
  } catch (error) {
    await removeStagingDirectory();
    throw error;
  }
}

async function findSaveDirectory(directory: string): Promise<string> {
  const markers = await Array.fromAsync(glob(`{,*/,*/*/}${WORLD_KIND.marker}`, { cwd: directory }));
  const paths = new Set(markers.map((path) => path.replaceAll(sep, '/')));
  // A glob does not follow links, and a server directory's `world` is often a link to another disk.
  if (existsSync(join(directory, SERVER_WORLD_MARKER))) paths.add(SERVER_WORLD_MARKER);
  return join(directory, findRootDirectory([...paths], WORLD_KIND));
}

async function packSave(directory: string): Promise<Readable> {
  const root = await realpath(directory);
  assertNoSymbolicLinks(await Array.fromAsync(iterateSymbolicLinks(root, '')));
  return packWorld(root, { skip: isExcluded });
}

async function* iterateSymbolicLinks(root: string, prefix: string): AsyncGenerator<string> {
  for (const child of await readdir(join(root, prefix), { withFileTypes: true })) {
    const path = prefix + child.name;
    if (child.isSymbolicLink()) yield path;
    else if (child.isDirectory() && !isExcluded(path)) yield* iterateSymbolicLinks(root, `${path}/`);
  }
}

/** A link is not followed, because a downloaded world could use one to copy any file of the user into a lab. */
function assertNoSymbolicLinks(linkPaths: string[]): void {
  const [first, ...others] = linkPaths.filter((path) => !isExcluded(path)).toSorted();
  if (first === undefined) return;
  const otherCount = others.length > 0 ? ` (and ${others.length} more)` : '';
  throw createTerminalError(
    WORLD_KIND.reason,
    `The world contains the symbolic link ${JSON.stringify(first)}${otherCount}. Replace each link with a copy of its target, as \`cp -RL\` does, or list a linked data pack under \`datapacks\`.`,
  );
}

/** Whether `file` is already a world archive, such as the CLI uploads for a directory, and so needs no import. */
export async function isWorldArchive(file: string): Promise<boolean> {
  if ((await detectTarFormat(file)) !== 'zstd') return false;
  const countEntry = createWorldSizeLimiter();
  let hasMarker = false;
  try {
    for await (const { type, path, size } of iterateTarEntries(file, 'zstd')) {
      countEntry(size);
      // Unpacking a world archive omits links, so a user's tar that has one must be imported.
      if (type !== 'File' && type !== 'Directory') return false;
      hasMarker ||= path === WORLD_KIND.marker;
    }
  } catch (error) {
    if (hasReason(error, 'WorldTooLarge')) throw error;
    // `importWorld` reports the cause.
    return false;
  }
  return hasMarker;
}

async function prepareTargetPath(directory: string, path: string): Promise<string> {
  const target = join(directory, requireContainedPath(path, WORLD_KIND));
  await mkdir(dirname(target), { recursive: true });
  return target;
}

/** Extracts the save in the zip `source` to `directory`, and returns the directory of its `level.dat`. */
async function extractZip(source: string, directory: string): Promise<string> {
  using zip = await openZip(source);
  const files = listZippedFiles(zip.names, WORLD_KIND);
  assertNoSymbolicLinks(files.filter(({ name }) => zip.isSymbolicLink(name)).map(({ path }) => path));
  const countEntry = createWorldSizeLimiter();
  for (const { name } of files) countEntry(zip.getDeclaredSize(name)!);
  for (const { path, name } of files) {
    const target = await prepareTargetPath(directory, path);
    await pipeline(await zip.stream(name), createWriteStream(target)).catch(rethrowAsInvalidZip);
  }
  return directory;
}

const normalizeTarPath = (path: string): string => path.replace(/^\.?\//, '');

/** Extracts the tar `source` to `directory`, and returns the directory of its `level.dat`. Creates no link. */
async function extractTar(source: string, format: TarFormat, directory: string): Promise<string> {
  const countEntry = createWorldSizeLimiter();
  const sizeByPath = new Map<string, number>();
  const linkPaths: string[] = [];
  for await (const entry of iterateTarEntries(source, format)) {
    const path = normalizeTarPath(entry.path);
    const linkTarget = normalizeTarPath(entry.linkpath ?? '');
    const size = entry.type === 'Link' ? sizeByPath.get(linkTarget) : entry.size;
    countEntry(size ?? 0);
    if (entry.type === 'Directory') continue;
    // A hard link to anything but an earlier file is refused like a symbolic link.
    if (entry.type === 'SymbolicLink' || size === undefined) {
      linkPaths.push(path);
      continue;
    }
    const target = await prepareTargetPath(directory, path);
    if (entry.type === 'Link') await copyFile(join(directory, linkTarget), target);
    else await pipeline(entry.body, createWriteStream(target));
    sizeByPath.set(path, size);
  }
  const paths = [...sizeByPath.keys()];
  // If no file is the marker, the save itself may be a link.
  if (!paths.some((path) => path.endsWith(WORLD_KIND.marker))) assertNoSymbolicLinks(linkPaths);
  const root = findRootDirectory(paths, WORLD_KIND);
  assertNoSymbolicLinks(linkPaths.filter((path) => path.startsWith(root)).map((path) => path.slice(root.length)));
  return join(directory, root);
}
