import { sha256 } from '../util/digest.ts';
import { createTerminalError } from '../util/failure.ts';

/*
 * A saved world is a manifest that lists parts, and each part is a blob of its own. The parts depend only on the
 * world's content, so equal worlds have one hash, and a save stores only the parts that changed.
 *
 * A part is zstd-compressed: a JSON line that lists its segments, followed by their bytes in that order.
 */

export const WORLD_MANIFEST_FORMAT = 'labfleet-world-1';

export interface WorldPart {
  /** The hash and the size of the blob. */
  sha256: string;
  size: number;
  /** The hash of the uncompressed bytes, by which a save recognizes the part without compressing it. */
  content: string;
}

export interface WorldManifest {
  format: typeof WORLD_MANIFEST_FORMAT;
  parts: WorldPart[];
}

/** A range of a file, or a directory if `path` ends with a slash. */
export interface Segment {
  path: string;
  offset: number;
  length: number;
}

/** The game rewrites a region file in place, sector by sector, so fixed offsets find its unchanged ranges. */
const CHUNK_BYTES = 4 * 2 ** 20;

/** Smaller files share parts, since each blob costs a request and an fsync. */
const SMALL_FILE_BYTES = 128 * 2 ** 10;
const TARGET_BUNDLE_BYTES = 256 * 2 ** 10;

/** Bounds the memory that reading a part takes. No part that `planParts` returns comes near it. */
export const MAX_PART_BYTES = 4 * CHUNK_BYTES;

const computeStoredBytes = ({ path, length }: Segment): number => length + Buffer.byteLength(JSON.stringify(path)) + 50;

/** Divides a world into parts. `entries` lists its files and directories, sorted by path. */
export function planParts(entries: readonly { path: string; size: number }[]): Segment[][] {
  const chunks: Segment[][] = [];
  const smallFiles: Segment[] = [];
  for (const { path, size } of entries) {
    if (size < SMALL_FILE_BYTES) smallFiles.push({ path, offset: 0, length: size });
    else
      for (let offset = 0; offset < size; offset += CHUNK_BYTES)
        chunks.push([{ path, offset, length: Math.min(CHUNK_BYTES, size - offset) }]);
  }
  return [...bundleSmallFiles(smallFiles), ...chunks];
}

/** A file's bundle follows from its path, so that adding or changing a file leaves the other bundles as they are. */
function bundleSmallFiles(files: Segment[]): Segment[][] {
  const totalBytes = files.reduce((sum, file) => sum + computeStoredBytes(file), 0);
  const bucketCount = 2 ** Math.ceil(Math.log2(Math.max(totalBytes / TARGET_BUNDLE_BYTES, 1)));
  const buckets = Map.groupBy(files, ({ path }) => Number.parseInt(sha256(path).slice(0, 8), 16) % bucketCount);
  return [...buckets.values()].flatMap((bucket) => {
    let bucketBytes = 0;
    const bundles = Map.groupBy(bucket, (file) => Math.floor((bucketBytes += computeStoredBytes(file)) / CHUNK_BYTES));
    return [...bundles.values()];
  });
}

export const encodePartHeader = (segments: Segment[]): Buffer => Buffer.from(`${JSON.stringify(segments)}\n`);

const createInvalidWorldError = (cause: string): Error =>
  createTerminalError('InvalidWorld', `Cannot read the saved world: ${cause}.`);

function parseJsonAs<T>(bytes: Buffer, description: string, isValid: (value: T) => boolean): T {
  try {
    const value = JSON.parse(bytes.toString()) as T;
    if (isValid(value)) return value;
  } catch {
    // Reported below, like any other invalid value.
  }
  throw createInvalidWorldError(`${description} is malformed`);
}

const isContainedPath = (path: string): boolean => !/\0|(^|\/)\.{0,2}(\/|$)/.test(path);

const isByteCount = (value: number): boolean => Number.isSafeInteger(value) && value >= 0;

/** A user can upload any bytes as a world, so every path and range is checked. */
export function decodePart(bytes: Buffer): { header: Buffer; segments: Segment[]; data: Buffer } {
  const header = bytes.subarray(0, bytes.indexOf('\n') + 1);
  const data = bytes.subarray(header.length);
  const segments = parseJsonAs<Segment[]>(
    header,
    'the header of a part',
    (list) =>
      list.every(
        ({ path, offset, length }) =>
          isContainedPath(path.replace(/\/$/, '')) && isByteCount(offset) && isByteCount(length),
      ) && list.reduce((sum, { length }) => sum + length, 0) === data.length,
  );
  return { header, segments, data };
}

const MANIFEST_PREFIX = `{"format":"${WORLD_MANIFEST_FORMAT}"`;

/** Tells a manifest from a world archive, a zip or any other file. */
export const isWorldManifest = (leadingBytes: Buffer): boolean =>
  leadingBytes.toString('latin1', 0, MANIFEST_PREFIX.length) === MANIFEST_PREFIX;

export const encodeWorldManifest = (parts: WorldPart[]): Buffer =>
  Buffer.from(JSON.stringify({ format: WORLD_MANIFEST_FORMAT, parts } satisfies WorldManifest));

export const decodeWorldManifest = (bytes: Buffer): WorldManifest =>
  parseJsonAs<WorldManifest>(bytes, 'its manifest', ({ parts }) =>
    parts.every((part) => /^[0-9a-f]{128}$/.test(part.sha256 + part.content) && isByteCount(part.size)),
  );
