import { expect, test, vi } from 'vitest';
import { appendDrafts, buildConsoleDraft, TemporaryStore } from '../../test/fixtures/events.ts';
import { formatSidecarStreamName } from '../events/streams.ts';
import { streamConsoleLines } from './history.ts';

const STREAM = formatSidecarStreamName({ name: 'lab', uid: 'uid' }, 1);

const createClient = (store, lab) => ({ store, records: { get: async () => undefined }, get: async () => lab });

test('`tail` reads only the last console lines, also between other events and across pages', async () => {
  await using store = new TemporaryStore();
  const lines = Array.from({ length: 5000 }, (_, index) => `line ${index}.`);
  const mark = { type: 'mark', actor: 'harness', data: {} };
  await appendDrafts(store, STREAM, [
    ...lines.flatMap((line) => [buildConsoleDraft(line), mark]),
    ...Array(3000).fill(mark),
  ]);
  const read = vi.spyOn(store, 'read');
  const readLines = (options) => Array.fromAsync(streamConsoleLines(createClient(store), { name: 'lab' }, options));
  for (const tail of [0, 1, 10, 2500, 6000]) {
    read.mockClear();
    expect(await readLines({ tail })).toEqual(lines.slice(Math.max(0, lines.length - tail)));
    expect(read.mock.settledResults.flatMap(({ value }) => value)).toHaveLength(Math.min(tail, lines.length));
  }
  expect(await readLines({ tail: 2, contains: '999.' })).toEqual(['line 3999.', 'line 4999.']);
  expect(await readLines({ tail: 2, contains: 'line 0.' })).toEqual(['line 0.']);
  await expect(readLines({ tail: -1 })).rejects.toThrow('`tail` must be a non-negative integer, got -1');
});

test('`follow` continues after the tail without repeating or skipping a line', async () => {
  await using store = new TemporaryStore();
  await appendDrafts(
    store,
    STREAM,
    ['a', 'b', 'c'].map((line) => buildConsoleDraft(line)),
  );
  const client = createClient(store, { metadata: {}, spec: {}, status: { phase: 'Starting', run: 1, latest: {} } });
  const lines = streamConsoleLines(client, { name: 'lab' }, { tail: 1, follow: new AbortController().signal });
  expect((await lines.next()).value).toBe('c');
  await appendDrafts(store, STREAM, [buildConsoleDraft('d')]);
  expect((await lines.next()).value).toBe('d');
  await lines.return();
});
