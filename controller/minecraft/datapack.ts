import { readdir, readFile, stat } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { ZipFile } from 'yazl';
import { createTerminalError } from '../util/failure.ts';
import { DEFAULT_METADATA, METADATA_FILE } from './pack-metadata.ts';
import { requireContainedPath, isMetadataFile, rethrowInvalidZipAs, listZippedFiles } from './paths.ts';
import { openZip } from './zip.ts';

export interface PackFile {
  path: string;
  content: Buffer;
}

export const DATAPACK_KIND = { marker: METADATA_FILE, noun: 'data pack', reason: 'InvalidDatapack' };

/** Limits packs that are repacked in memory. A zip that already has the required layout has no size limit. */
const MAX_REPACKED_BYTES = 256 * 2 ** 20;

/**
 * Zips `files` reproducibly: entries are sorted, have a fixed date, and are not compressed, because zlib builds differ.
 */
export async function packDatapack(files: PackFile[]): Promise<Buffer> {
  const contents = new Map<string, Buffer>([[DATAPACK_KIND.marker, Buffer.from(DEFAULT_METADATA)]]);
  for (const { path, content } of files) contents.set(requireContainedPath(path, DATAPACK_KIND), content);

  return buildSortedZip(contents, { mtime: new Date(2000, 0, 1, 12), compress: false });
}

/** Zips `contents`, sorted by path. Zip stores local time, so a local-time `mtime` is the same in every time zone. */
export function buildSortedZip(
  contents: Map<string, Buffer>,
  options: { mtime: Date; compress: boolean },
): Promise<Buffer> {
  const zip = new ZipFile();
  for (const path of [...contents.keys()].toSorted())
    zip.addBuffer(contents.get(path)!, path, { ...options, forceDosTimestamp: true });
  zip.end();
  return buffer(zip.outputStream);
}

/** Reads the files under `directory`, sorted by path. Like the game, rejects symbolic links. */
export async function readDirectoryFiles(directory: string): Promise<PackFile[]> {
  const files: PackFile[] = [];
  let byteCount = 0;
  for (const entry of await readdir(directory, { recursive: true, withFileTypes: true })) {
    const file = join(entry.parentPath, entry.name);
    const path = relative(directory, file).replaceAll(sep, '/');
    if (entry.isDirectory() || isMetadataFile(path)) continue;
    if (!entry.isFile()) throwSpecialFileError(file);
    assertWithinRepackLimit((byteCount += (await stat(file)).size));
    files.push({ path, content: await readFile(file) });
  }
  return files.toSorted((a, b) => (a.path < b.path ? -1 : 1));
}

export function throwSpecialFileError(path: string): never {
  throw createTerminalError(
    DATAPACK_KIND.reason,
    `${path} is a symbolic link or a special file. Replace it with a regular file or directory.`,
  );
}

export function assertWithinRepackLimit(byteCount: number): void {
  if (byteCount <= MAX_REPACKED_BYTES) return;
  const limit = `${MAX_REPACKED_BYTES / 2 ** 20} MiB`;
  throw createTerminalError(
    DATAPACK_KIND.reason,
    `A data pack of over ${limit} must be zipped with ${DATAPACK_KIND.marker} at the root.`,
  );
}

/**
 * Repacks the zip at `zipPath` with pack.mcmeta at its root, because the game ignores any other layout. Returns
 * `undefined` if the layout is already correct.
 */
export const normalizeDatapack = (zipPath: string): Promise<Buffer | undefined> =>
  repackZip(zipPath).catch(rethrowInvalidZipAs(DATAPACK_KIND));

async function repackZip(zipPath: string): Promise<Buffer | undefined> {
  using zip = await openZip(zipPath);
  if (zip.names.includes(DATAPACK_KIND.marker) && !zip.names.some((name) => /^\.\/|\\/.test(name))) return undefined;
  const entries = listZippedFiles(zip.names, DATAPACK_KIND);
  if (entries.every(({ path, name }) => path === name)) return undefined;
  const files: PackFile[] = [];
  let byteCount = 0;
  for (const { path, name } of entries) {
    const content = (await zip.read(name))!;
    assertWithinRepackLimit((byteCount += content.length));
    files.push({ path, content });
  }
  return packDatapack(files);
}
