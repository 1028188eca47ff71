import { open } from 'node:fs/promises';
import { basename } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { buildConsoleDraft } from '../../test/fixtures/events.ts';
import { createTempDirectory } from '../../test/fixtures/minecraft.ts';
import { EVENTS_PER_SEGMENT, Spool } from './spool.ts';

vi.mock('node:fs/promises', { spy: true });

test('a spool syncs its directory and each modified segment within a second, and has no timer while idle', async () => {
  const directory = await createTempDirectory({});
  const syncedNames = [];
  vi.mocked(open).mockImplementation(async (path) => ({
    sync: async () => syncedNames.push(basename(path)),
    [Symbol.asyncDispose]: async () => {},
  }));
  vi.useFakeTimers();
  onTestFinished(() => {
    vi.useRealTimers();
    vi.mocked(open).mockReset();
  });
  const spool = new Spool(`${directory}/spool`, 's');
  for (let index = 0; index <= EVENTS_PER_SEGMENT; index++) spool.record(buildConsoleDraft('line'));
  expect(syncedNames).toEqual([]);
  await vi.advanceTimersByTimeAsync(999);
  expect(syncedNames.splice(0)).toEqual([basename(directory), 'spool', 'events-0', 'events-1']);
  expect(vi.getTimerCount()).toBe(0);

  // Continuous output does not postpone the sync.
  for (let index = 0; index < 9; index++) {
    spool.record(buildConsoleDraft('line'));
    await vi.advanceTimersByTimeAsync(100);
  }
  expect(syncedNames).toEqual(['events-1']);
});
