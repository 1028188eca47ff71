import type { FSWatcher } from 'node:fs';
import { posix } from 'node:path';
import type { UntrustedDirectory } from './untrusted-directory.ts';

const LIMITS = { directoryCount: 1000, notifiedPathCount: 10_000 };

/** Collects the paths under a directory that changed between two scans. Node's recursive watcher follows symlinks. */
export class DirectoryWatcher {
  readonly #directory: UntrustedDirectory;
  readonly #onEntryChange: () => void;
  readonly #watchers = new Map<string, FSWatcher>();
  /** The directories that were removed or moved, so that their path may now name another directory. */
  readonly #stalePaths = new Set<string>();
  #notifications = new Map<string, { wasWritten: boolean }>();
  #pendingWatchCount = 0;
  #hasOverflowed = false;
  #isClosed = false;

  /** `onEntryChange` is called when an entry is created, renamed or removed. */
  constructor(directory: UntrustedDirectory, onEntryChange: () => void) {
    this.#directory = directory;
    this.#onEntryChange = onEntryChange;
  }

  /** Returns and clears the notifications by path. */
  takeNotifications(): Map<string, { wasWritten: boolean }> {
    const notifications = this.#notifications;
    this.#notifications = new Map();
    return notifications;
  }

  /** Watches exactly the directories `paths`. Throws if a notification was or may be lost. */
  async updateWatchers(paths: string[]): Promise<void> {
    const watchedPaths = new Set(paths.slice(0, LIMITS.directoryCount));
    for (const [path, watcher] of this.#watchers) {
      if (watchedPaths.has(path)) continue;
      watcher.close();
      this.#watchers.delete(path);
      this.#stalePaths.delete(path);
    }
    for (const path of watchedPaths)
      if (this.#stalePaths.delete(path) || !this.#watchers.has(path)) await this.#watchDirectory(path);
    if (paths.length > watchedPaths.size) throw new Error(`there are more than ${LIMITS.directoryCount} directories`);
    if (this.#hasOverflowed) throw new Error(`more than ${LIMITS.notifiedPathCount} paths changed between two scans`);
  }

  close(): void {
    this.#isClosed = true;
    for (const watcher of this.#watchers.values()) watcher.close();
  }

  async #watchDirectory(path: string): Promise<void> {
    const watcher = await this.#directory.watch(path, (type, name) => {
      if (name === '.') this.#stalePaths.add(path);
      else if (name) this.#addNotification(posix.join(path, name), type === 'change');
      if (type !== 'rename') return;
      if (name && name !== '.') void this.#watchNewEntry(posix.join(path, name));
      this.#onEntryChange();
    });
    // Without a replacement, the previous watcher may still have notifications of a removed directory to deliver.
    if (!watcher) return;
    this.#watchers.get(path)?.close();
    if (this.#isClosed) watcher.close();
    else
      this.#watchers.set(
        path,
        watcher.on('error', () => this.#stalePaths.add(path)),
      );
  }

  /** Watches `path` before the next scan, if it is a directory. After an error, that scan retries and reports it. */
  async #watchNewEntry(path: string): Promise<void> {
    if (this.#watchers.size + this.#pendingWatchCount >= LIMITS.directoryCount) return;
    this.#pendingWatchCount++;
    await this.#watchDirectory(path).catch(() => undefined);
    this.#pendingWatchCount--;
  }

  #addNotification(path: string, wasWritten: boolean): void {
    const notification = this.#notifications.get(path);
    if (notification) notification.wasWritten ||= wasWritten;
    else if (this.#notifications.size < LIMITS.notifiedPathCount) this.#notifications.set(path, { wasWritten });
    else this.#hasOverflowed = true;
  }
}
