import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { afterEach, expect, test, vi } from 'vitest';
import { createTempDirectory } from '../../../test/fixtures/minecraft.ts';
import { SqliteDatabase } from './database.ts';

afterEach(() => {
  vi.restoreAllMocks();
});

test('a journal mode change that stays busy is retried with a delay, and fails after the busy timeout', async () => {
  const path = join(await createTempDirectory(), 'test.db');
  vi.spyOn(DatabaseSync.prototype, 'exec').mockImplementation((sql) => {
    if (sql.includes('journal_mode')) throw Object.assign(new Error('database is locked'), { errcode: 5 });
  });
  let elapsedMs = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => elapsedMs);
  vi.spyOn(Atomics, 'wait').mockImplementation((_array, _index, _value, timeoutMs) => {
    elapsedMs += timeoutMs!;
    return 'timed-out';
  });
  expect(() => new SqliteDatabase(path, ['CREATE TABLE t (a)'])).toThrow('database is locked');
  expect(elapsedMs).toBe(60_000);
});
