import { randomUUID } from 'node:crypto';
import { mkdir, open, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Readable } from 'node:stream';
import { type Failure, createTerminalError } from './failure.ts';

export type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/**
 * Sizes the read buffer to the file: a large buffer is faster for a large file, but adds GC load for many small files.
 */
export async function openFile(path: string): Promise<Readable> {
  const { size } = await stat(path);
  const file = await open(path);
  return file.createReadStream({ highWaterMark: Math.min(Math.max(size, 4096), 2 ** 20) });
}

/** Calls `write` with a temporary path, and renames that file to `path` after `write` succeeds. */
export async function withAtomicFile<T>(path: string, write: (temporaryPath: string) => Promise<T>): Promise<T> {
  const temporaryPath = `${path}.${randomUUID()}.part`;
  await mkdir(dirname(path), { recursive: true });
  try {
    const result = await write(temporaryPath);
    await rename(temporaryPath, path);
    return result;
  } catch (error) {
    await rm(temporaryPath, { force: true });
    throw error;
  }
}

export const writeFileAtomically = (path: string, content: string | Bytes, mode?: number): Promise<void> =>
  withAtomicFile(path, (temporaryPath) => writeFile(temporaryPath, content, { mode }));

export const createTooLargeError = (description: string, limitBytes: number): Failure =>
  createTerminalError('TooLarge', `${description} exceeds the size limit of ${limitBytes / 2 ** 20} MiB.`);

export async function* limitStreamSize(
  bytes: Bytes,
  limitBytes: number,
  description: string,
): AsyncIterable<Uint8Array> {
  let size = 0;
  for await (const chunk of bytes) {
    size += chunk.length;
    if (size > limitBytes) throw createTooLargeError(description, limitBytes);
    yield chunk;
  }
}
