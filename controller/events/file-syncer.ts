import { closeSync, fsyncSync, openSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { log } from '../util/log.ts';

/** Half of the documented second, which leaves the other half to the disk. */
const SYNC_DELAY_MS = 500;

/** Syncs modified files and directories to disk in the thread pool. It has a timer only while a path is unsynced. */
export class FileSyncer {
  readonly #modifiedPaths = new Set<string>();
  #syncingPaths: string[] = [];
  #isScheduled = false;
  #hasWarned = false;

  markModified(path: string): void {
    this.#modifiedPaths.add(path);
    if (!this.#isScheduled) this.#scheduleSync(SYNC_DELAY_MS);
  }

  /** Blocks until every modified path is synced, including those of a sync in progress. */
  syncNow(): void {
    for (const path of new Set([...this.#syncingPaths, ...this.#modifiedPaths])) {
      try {
        const descriptor = openSync(path, 'r');
        try {
          fsyncSync(descriptor);
        } finally {
          closeSync(descriptor);
        }
      } catch (error) {
        this.#reportError(path, error);
      }
    }
    this.#modifiedPaths.clear();
  }

  #scheduleSync(delayMs: number): void {
    this.#isScheduled = true;
    setTimeout(() => void this.#syncModifiedPaths(), delayMs).unref();
  }

  async #syncModifiedPaths(): Promise<void> {
    const startedAt = performance.now();
    this.#syncingPaths = [...this.#modifiedPaths];
    this.#modifiedPaths.clear();
    // One path at a time, so that a slow disk occupies only one thread of the pool.
    for (const path of this.#syncingPaths) {
      try {
        await using file = await open(path, 'r');
        await file.sync();
      } catch (error) {
        this.#reportError(path, error);
      }
    }
    this.#syncingPaths = [];
    this.#isScheduled = false;
    if (this.#modifiedPaths.size > 0) this.#scheduleSync(Math.max(0, startedAt + SYNC_DELAY_MS - performance.now()));
  }

  /** A path is missing if its events are already in the store. Other errors leave the file readable, so they only warn. */
  #reportError(path: string, error: unknown): void {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT' || this.#hasWarned) return;
    this.#hasWarned = true;
    log.warn({ err: error, path }, 'spool sync failed');
  }
}
