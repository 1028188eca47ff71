import { closeSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs';

const WINDOW_BYTES = 1 << 16;

/** A random-access byte source, which avoids loading a large file into memory. */
export interface RandomAccessSource {
  size: number;
  /** Returns fewer than `length` bytes at the end of the source. */
  read: (position: number, length: number) => Uint8Array;
}

export type ByteSource = Uint8Array | RandomAccessSource;

/** Opens the file at `path`, passes it to `callback`, and closes it. */
export function withFile<T>(path: string, callback: (source: ByteSource) => T): T {
  const descriptor = openSync(path, 'r');
  try {
    const stats = fstatSync(descriptor);
    // A pipe is not seekable, so read it completely.
    if (!stats.isFile()) return callback(readFileSync(descriptor));
    return callback({
      size: stats.size,
      read(position, length) {
        const buffer = Buffer.allocUnsafe(length);
        return buffer.subarray(0, readSync(descriptor, buffer, 0, length, position));
      },
    });
  } finally {
    closeSync(descriptor);
  }
}

/** Reads a `ByteSource` through a buffer of at least `WINDOW_BYTES`. */
export class BufferedReader {
  readonly #source: RandomAccessSource;
  #start = 0;
  #bytes: Buffer = Buffer.alloc(0);

  constructor(source: ByteSource) {
    this.#source =
      source instanceof Uint8Array
        ? { size: source.length, read: (position, length) => source.subarray(position, position + length) }
        : source;
  }

  readByte(position: number): number | undefined {
    const offset = position - this.#start;
    if (offset >= 0 && offset < this.#bytes.length) return this.#bytes[offset];
    if (position >= this.#source.size) return undefined;
    this.#loadRange(position, position + 1);
    return this.#bytes[0];
  }

  readBytes(start: number, end: number): Buffer {
    this.#loadRange(start, end);
    return this.#bytes.subarray(start - this.#start, end - this.#start);
  }

  readAscii(start: number, end: number): string {
    this.#loadRange(start, end);
    return this.#bytes.toString('latin1', start - this.#start, end - this.#start);
  }

  #loadRange(start: number, end: number): void {
    if (start >= this.#start && end <= this.#start + this.#bytes.length) return;
    const bytes = this.#source.read(start, Math.max(end - start, WINDOW_BYTES));
    this.#bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    this.#start = start;
  }
}
