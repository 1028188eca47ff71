import { randomBytes } from 'node:crypto';
import { appendFileSync, rmSync, statSync } from 'node:fs';
import { isDiskFull } from './failure.ts';

const BLOCK_BYTES = 256 * 1024;

/** A file that reserves disk space for writes that must succeed when the disk is full. */
export class DiskSpaceReservation {
  readonly #path: string;
  readonly #bytes: number;

  constructor(path: string, bytes: number) {
    this.#path = path;
    this.#bytes = bytes;
  }

  /** Grows the file to the reserved size. The bytes are random, so that a file system cannot compress them. */
  allocate(): void {
    const block = randomBytes(BLOCK_BYTES);
    const allocatedBytes = statSync(this.#path, { throwIfNoEntry: false })?.size ?? 0;
    for (let missingBytes = this.#bytes - allocatedBytes; missingBytes > 0; missingBytes -= BLOCK_BYTES)
      appendFileSync(this.#path, block.subarray(0, missingBytes));
  }

  release(): void {
    rmSync(this.#path, { force: true });
  }

  /** Runs `task`. If the disk is full, frees the reservation, retries once, and reserves the available space again. */
  retryWithReservedSpace<T>(task: () => T): T {
    try {
      return task();
    } catch (error) {
      if (!isDiskFull(error)) throw error;
    }
    this.release();
    try {
      return task();
    } finally {
      this.allocateAvailableSpace();
    }
  }

  allocateAvailableSpace(): void {
    try {
      this.allocate();
    } catch (error) {
      if (!isDiskFull(error)) throw error;
    }
  }
}
