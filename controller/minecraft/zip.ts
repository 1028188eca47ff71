import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { pipeline, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createInflateRaw } from 'node:zlib';
import { hasReason, getErrorMessage, createTerminalError } from '../util/failure.ts';
import { type ByteSource, findDataPosition, readCentralDirectory } from './zip-directory.ts';

export interface Zip extends Disposable {
  /**
   * The names of the file entries, without directories. They are unvalidated: check a name before using it as a path.
   */
  names: string[];
  /** The declared uncompressed size. `stream` enforces it; `read` ignores it, as Java does. */
  getDeclaredSize(name: string): number | undefined;
  isSymbolicLink(name: string): boolean;
  read(name: string, limitBytes?: number): Promise<Buffer | undefined>;
  stream(name: string): Promise<Readable>;
  /** Releases the entry index. Open streams remain readable. */
  close(): void;
}

interface StreamSource extends ByteSource {
  stream(position: number, length: number): Readable;
}

const DEFAULT_MAX_READ_BYTES = 256 * 2 ** 20;
const METHODS = { stored: 0, deflated: 8 };
const ENCRYPTED_FLAG = 1;

/**
 * A smaller zip is loaded into memory, which is much faster, because reading an entry from disk opens the file twice.
 */
const MAX_IN_MEMORY_BYTES = 32 * 2 ** 20;

/** Opens `input`, a file path or a buffer. A malformed archive causes a terminal `InvalidZip` failure. */
export async function openZip(input: string | Buffer): Promise<Zip> {
  const source = typeof input === 'string' ? await createFileSource(input) : createBufferSource(input);
  const entries = await readCentralDirectory(source).catch(rethrowAsInvalidZip);
  const getDeclaredSize = (name: string) => entries.get(name)?.declaredSize;
  const isSymbolicLink = (name: string) => entries.get(name)?.isSymbolicLink ?? false;

  async function openEntry(name: string): Promise<Readable> {
    const entry = entries.get(name);
    if (!entry) throw createTerminalError('InvalidZip', `the zip has no entry ${name}`);
    if (entry.flags & ENCRYPTED_FLAG) throw new Error(`${name} is encrypted`);
    if (!Object.values(METHODS).includes(entry.method))
      throw new Error(`${name} uses compression method ${entry.method}, and Java reads only stored and deflate`);
    const raw = source.stream(await findDataPosition(source, entry), entry.compressedSize);
    // The reader of the inflater receives any error of the pipeline.
    return entry.method === METHODS.stored || entry.compressedSize === 0
      ? raw
      : pipeline(raw, createInflateRaw(), () => {});
  }

  async function stream(name: string): Promise<Readable> {
    const chunks = await openEntry(name).catch(rethrowAsInvalidZip);
    return Readable.from(enforceEntrySize(name, chunks, getDeclaredSize(name)!, getDeclaredSize(name)!), {
      objectMode: false,
    });
  }

  async function read(name: string, limitBytes = DEFAULT_MAX_READ_BYTES): Promise<Buffer | undefined> {
    if (!entries.has(name)) return undefined;
    const chunks = await openEntry(name).catch(rethrowAsInvalidZip);
    return Buffer.concat(
      await Array.fromAsync(enforceEntrySize(name, chunks, 0, limitBytes)).catch(rethrowAsInvalidZip),
    );
  }

  const close = (): void => entries.clear();
  return { names: [...entries.keys()], getDeclaredSize, isSymbolicLink, read, stream, close, [Symbol.dispose]: close };
}

/** A `.catch` handler that rethrows file system errors unchanged, and converts any other `error` to `InvalidZip`. */
export function rethrowAsInvalidZip(error: unknown): never {
  if ((error as NodeJS.ErrnoException).syscall || hasReason(error, 'InvalidZip')) throw error;
  throw createTerminalError('InvalidZip', `it is not a readable zip file (${getErrorMessage(error)})`);
}

async function* enforceEntrySize(
  name: string,
  chunks: AsyncIterable<Buffer>,
  minBytes: number,
  maxBytes: number,
): AsyncIterable<Buffer> {
  let byteCount = 0;
  for await (const chunk of chunks) {
    byteCount += chunk.length;
    if (byteCount > maxBytes) throw createTerminalError('InvalidZip', `${name} is over the limit of ${maxBytes} bytes`);
    yield chunk;
  }
  if (byteCount < minBytes)
    throw createTerminalError('InvalidZip', `${name} has ${byteCount} bytes, and declares ${minBytes}`);
}

const createBufferSource = (bytes: Buffer): StreamSource => ({
  size: bytes.length,
  read: async (position, length) => bytes.subarray(position, position + length),
  stream: (position, length) => Readable.from([bytes.subarray(position, position + length)]),
});

async function createFileSource(path: string): Promise<StreamSource> {
  const { size } = await stat(path);
  if (size < MAX_IN_MEMORY_BYTES) return createBufferSource(await readFile(path));
  const stream = (start: number, length: number): Readable =>
    length === 0 ? Readable.from([]) : createReadStream(path, { start, end: start + length - 1 });
  return { size, stream, read: (position, length) => buffer(stream(position, length)) };
}
