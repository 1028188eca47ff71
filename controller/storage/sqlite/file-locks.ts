import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { type KeyedMutex, createKeyedMutex } from '../../util/concurrency.ts';
import { sha256 } from '../../util/digest.ts';
import type { FileLocks } from '../home.ts';
import { isBusyError } from './database.ts';

/** SQLite's file locks are portable and are released whenever the owning process exits. */
export class SqliteFileLocks implements FileLocks {
  readonly #directory: string;
  readonly #mutex = createKeyedMutex();

  constructor(directory: string) {
    this.#directory = directory;
  }

  readonly runExclusive: KeyedMutex = (key, task) =>
    this.#mutex(key, async () => {
      for (;;) {
        using lock = this.tryLock(key);
        if (lock) return await task();
        await sleep(15);
      }
    });

  tryLock(key: string): Disposable | undefined {
    mkdirSync(this.#directory, { recursive: true, mode: 0o700 });
    const file = new DatabaseSync(join(this.#directory, sha256(key).slice(0, 32)));
    try {
      file.exec('PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
      return file;
    } catch (error) {
      file.close();
      if (isBusyError(error)) return undefined;
      throw error;
    }
  }
}
