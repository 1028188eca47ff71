import { isUtf8 } from 'node:buffer';
import type { Stats } from 'node:fs';
import { type FileHandle, lstat } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate as waitForImmediate } from 'node:timers/promises';
import { createKeyedMutex } from '../util/concurrency.ts';
import { getErrorMessage } from '../util/failure.ts';
import type { Spool } from '../events/spool.ts';
import { DirectoryWatcher } from './directory-watcher.ts';
import { FileCursor } from './file-cursor.ts';
import { OutputQuota, QUOTA_BYTES } from './output-quota.ts';
import type { UntrustedDirectory } from './untrusted-directory.ts';

/** The delay from the creation of a file to its scan, in which the writer usually completes it. */
const SCAN_DELAY_MS = 50;

/** Further gaps are recorded as one gap for the whole directory. */
const MAX_GAP_COUNT = 1000;

/** Records the files that the server writes in one directory as `file` events, and what it cannot record as gaps. */
export class FileRecorder {
  readonly #spool: Spool;
  readonly #name: string;
  readonly #directory: UntrustedDirectory;
  readonly #quota: OutputQuota;
  readonly #watcher: DirectoryWatcher;
  readonly #cursors = new Map<string, FileCursor>();
  /** Every directory that a scan has listed. Removing one loses nothing that its own watcher does not report. */
  readonly #listedDirectories = new Set<string>();
  readonly #recordedGaps = new Set<string>();
  readonly #mutex = createKeyedMutex();
  #scanTimer: NodeJS.Timeout | undefined;
  #isClosed = false;

  /** `name` is the prefix of the recorded paths. */
  constructor(spool: Spool, name: string, directory: UntrustedDirectory, quota = new OutputQuota()) {
    this.#spool = spool;
    this.#name = name;
    this.#directory = directory;
    this.#quota = quota;
    this.#watcher = new DirectoryWatcher(directory, () => {
      this.#scanTimer ??= setTimeout(() => void this.scanFiles(), SCAN_DELAY_MS).unref();
    });
  }

  /** Starts to watch the directory. Its existing content is from an earlier run, and is not recorded. */
  start(): Promise<void> {
    return this.#mutex('scan', async () => {
      let totalBytes = 0;
      for (const path of await this.#listAndWatch()) {
        await using file = await this.#directory.open(path);
        if (!file) continue;
        const statTimeMs = Date.now();
        const stats = await file.stat();
        const cursor = new FileCursor();
        totalBytes += stats.size;
        await cursor.skipContent(file, stats.size, totalBytes <= QUOTA_BYTES);
        cursor.setStats(stats, statTimeMs);
        this.#cursors.set(path, cursor);
      }
    });
  }

  /** Records the changes since the previous scan. */
  scanFiles(): Promise<void> {
    return this.#runScan(false);
  }

  /** Runs the last scan, which also compares the whole content of each file that was appended to. */
  async finish(): Promise<void> {
    await this.#runScan(true);
    this.close();
  }

  /** Stops recording. With `reason`, records a `gap` event. */
  close(reason?: string): void {
    if (reason) this.#recordGap(this.#name, reason);
    this.#isClosed = true;
    this.#watcher.close();
  }

  #runScan(shouldVerify: boolean): Promise<void> {
    return this.#mutex('scan', async () => {
      // Two immediates enclose a poll phase, which delivers the notifications that the kernel has already queued.
      await waitForImmediate();
      await waitForImmediate();
      clearTimeout(this.#scanTimer);
      this.#scanTimer = undefined;
      if (this.#isClosed) return;
      const notifications = this.#watcher.takeNotifications();
      for (const path of await this.#listAndWatch())
        if (await this.#scanFile(path, shouldVerify)) notifications.delete(path);
      for (const [path, { wasWritten }] of notifications) {
        if (!wasWritten && (this.#cursors.has(path) || this.#listedDirectories.has(path))) continue;
        if ((await this.#readStats(path))?.isFile() !== false)
          this.#recordGap(`${this.#name}/${path}`, 'it was removed, renamed or unreadable before it could be recorded');
      }
    }).catch((error: unknown) => this.#recordGap(this.#name, getErrorMessage(error)));
  }

  /** Returns the paths of the files, and watches the directories. */
  async #listAndWatch(): Promise<string[]> {
    const { files, directories } = await this.#directory.listEntries();
    for (const path of directories) this.#listedDirectories.add(path);
    await this.#watcher
      .updateWatchers(directories)
      .catch((error: unknown) => this.#recordGap(`short-lived files in ${this.#name}`, getErrorMessage(error)));
    return files;
  }

  #readStats(path: string): Promise<Stats | undefined> {
    return lstat(join(this.#directory.root, path)).catch(() => undefined);
  }

  /** Returns false if the file could not be opened. */
  async #scanFile(path: string, shouldVerify: boolean): Promise<boolean> {
    const previous = this.#cursors.get(path);
    const listedStats = await this.#readStats(path);
    if (listedStats && previous?.isCurrent(listedStats) && (previous.isVerified || !shouldVerify)) return true;
    await using file = await this.#directory.open(path);
    if (file) await this.#recordChanges(path, file, shouldVerify);
    return file !== undefined;
  }

  async #recordChanges(path: string, file: FileHandle, shouldVerify: boolean): Promise<void> {
    const previous = this.#cursors.get(path);
    const statTimeMs = Date.now();
    const stats = await file.stat();
    const sample = await previous?.matchPrefix(file, stats, shouldVerify);
    const cursor = previous && sample ? previous : new FileCursor();
    const isNewContent = cursor !== previous || stats.size > cursor.offset;
    cursor.setStats(stats, statTimeMs);
    if (isNewContent && !this.#quota.hasCapacity(stats.size - cursor.offset)) {
      const limit = this.#quota.formatLimit();
      this.#recordGap(`${this.#name}/${path}`, `the run's output in ${this.#name} would exceed ${limit}`);
      // A later version that fits in the quota is recorded from its start.
      this.#cursors.delete(path);
      return;
    }
    this.#cursors.set(path, cursor);
    if (isNewContent && stats.size === 0) this.#recordChunk(path, 0, Buffer.alloc(0));
    for await (const { offset, chunk } of cursor.readNewChunks(file, stats.size, sample))
      this.#recordChunk(path, offset, chunk);
  }

  #recordChunk(path: string, offset: number, chunk: Buffer): void {
    if (this.#isClosed) return;
    this.#quota.consumeBytes(path.length + chunk.length);
    const content = isUtf8(chunk)
      ? { text: chunk.toString() }
      : { base64: btoa(this.#spool.redactSecrets(chunk.toString('latin1'))) };
    this.#spool.record({ type: 'file', actor: 'server', data: { path: `${this.#name}/${path}`, offset, ...content } });
  }

  #recordGap(source: string, reason: string): void {
    const isOverLimit = this.#recordedGaps.size >= MAX_GAP_COUNT;
    const of = isOverLimit ? this.#name : source;
    if (this.#isClosed || this.#recordedGaps.has(source) || this.#recordedGaps.has(of)) return;
    this.#recordedGaps.add(of);
    const why = isOverLimit ? `more than ${MAX_GAP_COUNT} files could not be recorded` : reason;
    this.#spool.record({ type: 'gap', actor: 'sidecar', data: { of, why } });
  }
}
