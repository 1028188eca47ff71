import { constants } from 'node:fs';
import { lstat, mkdir, open, readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { constants as zlib, zstdCompress, zstdDecompress } from 'node:zlib';
import { mapWithConcurrency } from '../util/concurrency.ts';
import { type BlobRef, sha256 } from '../util/digest.ts';
import { createTerminalError, getErrorMessage, ignoreEnoent } from '../util/failure.ts';
import { createWorldSizeLimiter, openRegularFile, resolveRealDirectory } from './world-archive.ts';
import {
  decodePart,
  encodePartHeader,
  MAX_PART_BYTES,
  planParts,
  type Segment,
  type WorldManifest,
  type WorldPart,
} from './world-parts.ts';

const PART_CONCURRENCY = 4;
const COMPRESSION = { params: { [zlib.ZSTD_c_compressionLevel]: 1 } };

/** A file that changed this recently could change again within the resolution of its timestamps. */
const MIN_INDEXED_AGE_MS = 100;

/**
 * Spares reading files that have not changed, as git's index does. A key is the hash of a part's segments with the
 * inode, size and times of their files, and its value is the part's `content`.
 */
export type WorldIndex = Map<string, string>;

interface WorldEntry {
  path: string;
  size: number;
  stamp: string;
  changedAtMs: number;
}

type SkipPredicate = (path: string) => boolean;

export interface SaveOptions {
  putBlob: (bytes: Buffer) => Promise<BlobRef>;
  skip?: SkipPredicate;
  /** The parts that the store already has, by `content`. */
  storedParts?: ReadonlyMap<string, WorldPart>;
  index?: WorldIndex;
}

export interface SavedWorld {
  parts: WorldPart[];
  /** The blobs that `putBlob` was called for. */
  newBlobs: BlobRef[];
  index: WorldIndex;
}

/** Lists regular files and directories, sorted by path. Mods write to a world, so no link is followed. */
async function listWorld(root: string, skip: SkipPredicate | undefined): Promise<Map<string, WorldEntry>> {
  const countEntry = createWorldSizeLimiter();
  const entries: WorldEntry[] = [];
  const directories = [''];
  for (const prefix of directories) {
    const names = (await readdir(join(root, prefix)).catch(ignoreEnoent)) ?? [];
    const paths = names.map((name) => prefix + name).filter((path) => path !== 'session.lock' && !skip?.(path));
    await mapWithConcurrency(paths, 16, async (path) => {
      const stats = await lstat(join(root, path), { bigint: true }).catch(ignoreEnoent);
      if (stats?.isDirectory()) {
        countEntry(0);
        directories.push(`${path}/`);
        entries.push({ path: `${path}/`, size: 0, stamp: '', changedAtMs: 0 });
      } else if (stats?.isFile()) {
        const { ino, size, mtimeNs, ctimeNs, ctimeMs } = stats;
        countEntry(Number(size));
        entries.push({
          path,
          size: Number(size),
          stamp: [ino, size, mtimeNs, ctimeNs].join(),
          changedAtMs: Number(ctimeMs),
        });
      }
    });
  }
  return new Map(entries.toSorted((a, b) => (a.path < b.path ? -1 : 1)).map((entry) => [entry.path, entry]));
}

const computeIndexKey = (segments: Segment[], entries: Map<string, WorldEntry>): string =>
  sha256(JSON.stringify([segments, segments.map(({ path }) => entries.get(path)?.stamp)]));

/** A running mod may delete or shorten a file after it was listed. The part then holds what is left of it. */
async function readPart(root: string, segments: Segment[]): Promise<Buffer> {
  const readSegments: Segment[] = [];
  const buffers: Buffer[] = [];
  for (const segment of segments) {
    if (segment.path.endsWith('/')) {
      readSegments.push(segment);
      continue;
    }
    await using file = await openRegularFile(join(root, segment.path));
    if (!file) continue;
    const { buffer, bytesRead } = await file.read(
      Buffer.allocUnsafe(segment.length),
      0,
      segment.length,
      segment.offset,
    );
    readSegments.push({ ...segment, length: bytesRead });
    buffers.push(buffer.subarray(0, bytesRead));
  }
  return Buffer.concat([encodePartHeader(readSegments), ...buffers]);
}

/** Divides the world in `directory` into parts, and stores those that `storedParts` lacks. */
export async function saveWorldParts(directory: string, options: SaveOptions): Promise<SavedWorld> {
  const { putBlob, skip, storedParts, index: previousIndex } = options;
  const root = await resolveRealDirectory(directory);
  const indexedBefore = Date.now() - MIN_INDEXED_AGE_MS;
  const entries = await listWorld(root, skip);
  const newBlobs: BlobRef[] = [];
  const index: WorldIndex = new Map();

  const savePart = async (segments: Segment[]): Promise<WorldPart> => {
    const bytes = await readPart(root, segments);
    const content = sha256(bytes);
    const stored = storedParts?.get(content);
    if (stored) return stored;
    const { sha256: hash, size } = await putBlob(await promisify(zstdCompress)(bytes, COMPRESSION));
    newBlobs.push({ sha256: hash, size });
    return { sha256: hash, size, content };
  };

  const parts = await mapWithConcurrency(planParts([...entries.values()]), PART_CONCURRENCY, async (segments) => {
    const key = computeIndexKey(segments, entries);
    const part = storedParts?.get(previousIndex?.get(key) ?? '') ?? (await savePart(segments));
    if (segments.every(({ path }) => (entries.get(path)?.changedAtMs ?? 0) < indexedBefore))
      index.set(key, part.content);
    return part;
  });
  return { parts, newBlobs, index };
}

/** Returns the verified bytes of a blob. */
export type PartReader = (part: WorldPart) => Promise<Buffer>;

/** Writes a world into the empty `directory`, which nothing else may be writing to. Returns the index of its files. */
export async function restoreWorldParts(
  { parts }: WorldManifest,
  directory: string,
  readBlob: PartReader,
): Promise<WorldIndex> {
  const root = await resolveRealDirectory(directory);
  const countEntry = createWorldSizeLimiter();
  const contentByHeader = new Map<string, string>();
  await mapWithConcurrency(parts, PART_CONCURRENCY, async (part) => {
    const { header, segments, data } = decodePart(await decompressPart(await readBlob(part)));
    contentByHeader.set(sha256(header), part.content);
    let dataOffset = 0;
    for (const { path, offset, length } of segments) {
      countEntry(length);
      await mkdir(path.endsWith('/') ? join(root, path) : dirname(join(root, path)), { recursive: true });
      if (path.endsWith('/')) continue;
      await using file = await open(join(root, path), constants.O_WRONLY | constants.O_CREAT);
      for (let written = 0; written < length;)
        written += (await file.write(data, dataOffset + written, length - written, offset + written)).bytesWritten;
      dataOffset += length;
    }
  });

  const entries = await listWorld(root, undefined);
  return new Map(
    planParts([...entries.values()]).flatMap((segments) => {
      const content = contentByHeader.get(sha256(encodePartHeader(segments)));
      return content ? [[computeIndexKey(segments, entries), content] as const] : [];
    }),
  );
}

const decompressPart = (bytes: Buffer): Promise<Buffer> =>
  promisify(zstdDecompress)(bytes, { maxOutputLength: MAX_PART_BYTES, chunkSize: 2 ** 20 }).catch((error: unknown) => {
    throw createTerminalError(
      'InvalidWorld',
      `Cannot decompress a part of the saved world: ${getErrorMessage(error)}.`,
    );
  });
