/** The limit for the console of one run, and separately for each of its recorded directories. */
export const QUOTA_BYTES = 512 * 2 ** 20;

/** The bytes that each event counts toward a quota in addition to its content. */
const EVENT_OVERHEAD_BYTES = 160;

/** Counts the bytes of untrusted output that one source has recorded. */
export class OutputQuota {
  readonly #limitBytes: number;
  #consumedBytes = 0;

  constructor(limitBytes = QUOTA_BYTES) {
    this.#limitBytes = limitBytes;
  }

  hasCapacity(byteCount: number): boolean {
    return this.#consumedBytes + byteCount + EVENT_OVERHEAD_BYTES <= this.#limitBytes;
  }

  /** Counts one event with `byteCount` bytes of content. */
  consumeBytes(byteCount: number): void {
    this.#consumedBytes += byteCount + EVENT_OVERHEAD_BYTES;
  }

  formatLimit(): string {
    return `${this.#limitBytes / 2 ** 20} MiB`;
  }
}
