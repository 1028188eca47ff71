import { constants } from 'node:fs';
import { type FileHandle, lstat, mkdir, open, readdir, readlink, realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { Readable } from 'node:stream';
import { finished, pipeline } from 'node:stream/promises';
import { createZstdDecompress, constants as zlib } from 'node:zlib';
import { ignoreEnoent, getErrorMessage, createTerminalError, createTransientError } from '../util/failure.ts';

/*
 * A world archive is a zstd-compressed tar of files and directories, without times, owners or permissions, so equal
 * worlds have equal hashes. Region files are already compressed, except for their padding, and gzip would take five
 * times as long.
 */

const CHUNK_BYTES = 2 ** 20;
const ZSTD = { chunkSize: CHUNK_BYTES, params: { [zlib.ZSTD_c_compressionLevel]: 1, [zlib.ZSTD_c_checksumFlag]: 1 } };

const MAX_WORLD_BYTES = 64 * 2 ** 30;
const MAX_WORLD_ENTRIES = 1_000_000;

/** Returns a function to call with each entry's `size`, which throws above `MAX_WORLD_ENTRIES` or `MAX_WORLD_BYTES`. */
export function createWorldSizeLimiter(): (size: number) => void {
  let entryCount = 0;
  let byteCount = 0;
  return (size) => {
    entryCount++;
    byteCount += size;
    if (entryCount > MAX_WORLD_ENTRIES || byteCount > MAX_WORLD_BYTES) {
      throw createTerminalError(
        'WorldTooLarge',
        `The world exceeds the limit of ${MAX_WORLD_BYTES / 2 ** 30} GiB or ${MAX_WORLD_ENTRIES} files.`,
      );
    }
  };
}

/** `path` is slash-separated and relative to the world root. Skipping a directory also skips its contents. */
type SkipPredicate = (path: string) => boolean;

/**
 * Archives `directory`. Mods may write to it concurrently, so only regular files are read and no symlink is followed.
 */
export function packWorld(directory: string, { skip }: { skip?: SkipPredicate } = {}): Readable {
  const chunks = generateArchive(directory, (path) => path === 'session.lock' || skip?.(path) === true);
  return Readable.from(chunks, { objectMode: false });
}

/** Extracts only regular files and directories, and only inside `directory`, which must have no concurrent writer. */
export async function unpackWorld(archive: Readable, directory: string): Promise<void> {
  await pipeline(archive, createZstdDecompress({ chunkSize: CHUNK_BYTES }), (tar) =>
    extractEntries(tar as Readable, directory),
  ).catch(rethrowAsInvalidArchive);
}

/** A `.catch` handler that converts an error of the tar parser or of a decompressor to `InvalidWorld`. */
export function rethrowAsInvalidArchive(error: unknown): never {
  const { code, syscall } = error as NodeJS.ErrnoException;
  if (syscall || !/^(TAR|Z|ZSTD)_/.test(code ?? '')) throw error;
  throw createTerminalError('InvalidWorld', `The world archive cannot be unpacked: ${getErrorMessage(error)}.`);
}

async function extractEntries(tar: Readable, directory: string): Promise<void> {
  const { extract } = await import('tar');
  await mkdir(directory, { recursive: true });
  const countEntry = createWorldSizeLimiter();
  await extract({
    input: tar.iterator({ destroyOnReturn: false }),
    cwd: await resolveRealDirectory(directory),
    strict: true,
    noMtime: true,
    preserveOwner: false,
    filter: (_path, { type }) => type === 'File' || type === 'Directory',
    onEntry(entry) {
      countEntry(entry.size);
      // Apply the process's umask instead of the entry's mode, because the server may run as another user in the group.
      entry.mode = undefined;
    },
  });
  // Extraction stops at the last entry. Drain the stream, so that the zstd checksum and the source's hash are verified.
  await finished(tar.resume());
}

async function* generateArchive(directory: string, skip: SkipPredicate): AsyncGenerator<Uint8Array> {
  const { create, WriteEntry } = await import('tar');
  const root = await resolveRealDirectory(directory);
  const countEntry = createWorldSizeLimiter();

  async function* generateEntries(prefix: string): AsyncGenerator<InstanceType<typeof WriteEntry>> {
    countEntry(0);
    yield new WriteEntry({ path: prefix || './', type: 'Directory', mode: 0o755 });
    const children = (await readdir(join(root, prefix), { withFileTypes: true }).catch(ignoreEnoent)) ?? [];
    for (const child of children.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = prefix + child.name;
      if (skip(path)) continue;
      if (child.isDirectory()) yield* generateEntries(`${path}/`);
      await using file = child.isFile() ? await openRegularFile(join(root, path)) : undefined;
      if (!file) continue;
      const { size } = await file.stat();
      countEntry(size);
      yield new WriteEntry({ path, size, mode: 0o644 }, size === 0 ? '' : streamFirstBytes(file, size));
    }
  }

  yield* create({ zstd: ZSTD, portable: true, noMtime: true, strict: true }, [generateEntries('')]);
}

/**
 * Resolves symlinks in the ancestors of `directory`, which the caller controls. Throws if `directory` itself is a
 * symlink, because a mod can replace it.
 */
export async function resolveRealDirectory(directory: string): Promise<string> {
  const path = join(await realpath(dirname(resolve(directory))), basename(resolve(directory)));
  if ((await lstat(path)).isDirectory()) return path;
  throw createTerminalError(
    'InvalidWorld',
    `The world path ${directory} must be a directory, but is a symbolic link or a file.`,
  );
}

/** Opens the regular file at `path` without following symlinks. Returns `undefined` if the file no longer exists. */
export async function openRegularFile(path: string): Promise<FileHandle | undefined> {
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(ignoreEnoent);
  if (!file) return undefined;
  // O_NOFOLLOW applies only to the last path component. On Linux, /proc shows whether a parent was a symlink.
  const openedPath = (await readlink(`/proc/self/fd/${file.fd}`).catch(ignoreEnoent)) ?? path;
  if ((openedPath === path || openedPath === `${path} (deleted)`) && (await file.stat()).isFile()) return file;
  await file.close();
  throw createTransientError('WorldChanged', `${path} was replaced while the world was being packed.`);
}

/**
 * Streams the first `size` bytes of `file`, which may grow (a mod's log, for example) after the tar header is written.
 */
const streamFirstBytes = (file: FileHandle, size: number): Readable =>
  file.createReadStream({ end: size - 1, highWaterMark: CHUNK_BYTES });
