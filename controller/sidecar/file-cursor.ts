import { createHash } from 'node:crypto';
import type { Stats } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { sha256 } from '../util/digest.ts';

const CHUNK_BYTES = 2 ** 20;

/** The number of bytes at each end of the known content that are compared when a file has grown. */
const SAMPLE_BYTES = 4096;

/** File timestamps advance once per kernel tick, so a write within this interval may leave `ctimeMs` unchanged. */
const TIMESTAMP_RESOLUTION_MS = 20;

async function readRange(file: FileHandle, start: number, end: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(end - start), 0, end - start, start);
  return buffer.subarray(0, bytesRead);
}

/** Yields the range [start, end). Splits at a line end where possible, so that no UTF-8 character or secret is split. */
async function* readChunks(file: FileHandle, start: number, end: number): AsyncGenerator<Buffer> {
  for (let offset = start; offset < end;) {
    const bytes = await readRange(file, offset, Math.min(offset + CHUNK_BYTES, end));
    if (bytes.length === 0) return;
    const lineEnd = offset + bytes.length < end ? bytes.lastIndexOf('\n') + 1 : 0;
    const chunk = bytes.subarray(0, lineEnd || bytes.length);
    offset += chunk.length;
    yield chunk;
  }
}

/** Returns the first and the last `SAMPLE_BYTES` of `bytes`, or all of `bytes` if they overlap. */
const extractSample = (bytes: Buffer): Buffer =>
  bytes.length <= 2 * SAMPLE_BYTES
    ? bytes
    : Buffer.concat([bytes.subarray(0, SAMPLE_BYTES), bytes.subarray(-SAMPLE_BYTES)]);

async function readSample(file: FileHandle, size: number): Promise<Buffer> {
  if (size <= 2 * SAMPLE_BYTES) return readRange(file, 0, size);
  return Buffer.concat([await readRange(file, 0, SAMPLE_BYTES), await readRange(file, size - SAMPLE_BYTES, size)]);
}

/** The position up to which a file has been read, with the hashes that distinguish an append from a rewrite. */
export class FileCursor {
  offset = 0;
  /** False if the content before `offset` has only been compared by its sample since the file last changed. */
  isVerified = true;
  /** Unset if the content before `offset` was skipped. */
  #contentHash: ReturnType<typeof createHash> | undefined = createHash('sha256');
  #sampleHash = sha256('');
  #stats: Pick<Stats, 'ino' | 'size' | 'ctimeMs'> | undefined;
  #isTimestampAmbiguous = false;

  /** Returns whether the file is certain to be unchanged since `setStats`. */
  isCurrent(stats: Stats): boolean {
    return this.#hasSameStats(stats) && !this.#isTimestampAmbiguous;
  }

  /** `statTimeMs` is a time before `stats` was read. */
  setStats({ ino, size, ctimeMs }: Stats, statTimeMs: number): void {
    this.#stats = { ino, size, ctimeMs };
    this.#isTimestampAmbiguous = Math.abs(statTimeMs - ctimeMs) < TIMESTAMP_RESOLUTION_MS;
  }

  /**
   * Returns the sample to pass to `readNewChunks` if `file` still starts with the known content. Of a file that has
   * grown in place, only the sample is compared, unless `shouldVerify` is set.
   */
  async matchPrefix(file: FileHandle, stats: Stats, shouldVerify: boolean): Promise<Buffer | undefined> {
    if (stats.size < this.offset) return undefined;
    const sample = await readSample(file, this.offset);
    if (sha256(sample) !== this.#sampleHash) return undefined;
    if (sample.length === this.offset) return sample;
    const hasGrown = stats.ino === this.#stats?.ino && stats.size > this.#stats.size;
    this.isVerified = shouldVerify || !(hasGrown || this.#hasSameStats(stats));
    if (!this.isVerified) return sample;
    if (!this.#contentHash) return undefined;
    const hash = createHash('sha256');
    for await (const chunk of readChunks(file, 0, this.offset)) hash.update(chunk);
    return hash.digest().equals(this.#contentHash.copy().digest()) ? sample : undefined;
  }

  /** Yields the content from `offset` to `end`, and advances the cursor. */
  async *readNewChunks(
    file: FileHandle,
    end: number,
    prefixSample: Buffer = Buffer.alloc(0),
  ): AsyncGenerator<{ offset: number; chunk: Buffer }> {
    let sample = prefixSample;
    for await (const chunk of readChunks(file, this.offset, end)) {
      sample = extractSample(Buffer.concat([sample, chunk]));
      this.#sampleHash = sha256(sample);
      this.#contentHash?.update(chunk);
      this.offset += chunk.length;
      yield { offset: this.offset - chunk.length, chunk };
    }
  }

  /** Advances a new cursor to `end`. Without `shouldHash`, it reads only the sample, and a later verification fails. */
  async skipContent(file: FileHandle, end: number, shouldHash: boolean): Promise<void> {
    if (shouldHash) for await (const chunk of readChunks(file, 0, end)) this.#contentHash?.update(chunk);
    else this.#contentHash = undefined;
    this.#sampleHash = sha256(await readSample(file, end));
    this.offset = end;
  }

  #hasSameStats({ ino, size, ctimeMs }: Stats): boolean {
    return ino === this.#stats?.ino && size === this.#stats.size && ctimeMs === this.#stats.ctimeMs;
  }
}
