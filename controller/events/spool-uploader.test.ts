import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { buildConsoleDraft, TemporaryStore } from '../../test/fixtures/events.ts';
import { createBlobMissingError } from '../storage/store.ts';
import { createTransientError } from '../util/failure.ts';
import { EVENTS_PER_SEGMENT, RETAINED_BYTES, Spool } from './spool.ts';
import { SpoolUploader } from './spool-uploader.ts';
import { readVerifiedEvents } from './verified-events.ts';

function createWriter(stream = 'lab/a/uid/1/sidecar') {
  const store = new TemporaryStore();
  onTestFinished(() => store[Symbol.asyncDispose]());
  const spool = new Spool(join(store.home, 'spool'), stream);
  const options = { onStoreRollback: vi.fn(), onEvidenceLost: vi.fn(), restorePlan: vi.fn() };
  const uploader = new SpoolUploader(spool, store, options);
  const recordLines = (count: number) => {
    for (let index = 0; index < count; index++) spool.record(buildConsoleDraft('line'));
  };
  return {
    ...options,
    store,
    spool,
    uploader,
    recordLines,
    listTypes: async () => (await readVerifiedEvents(store, stream)).map(({ type }) => type),
    async recordBlob(type: 'snapshot' | 'run.sealed') {
      const blob = await spool.attachBlob([Buffer.from(type)]);
      spool.record({ type, actor: 'sidecar', data: {}, causes: ['x#1'], blobs: [blob] });
      return blob;
    },
    /** Uploads all events, and then simulates a backup from after event `seq`. */
    async restoreStore(seq: number) {
      await uploader.flush();
      const head = `seq = ${seq}, hash = (SELECT hash FROM events WHERE seq = ${seq})`;
      const streamSql = seq ? `UPDATE streams SET ${head}` : 'DELETE FROM streams';
      store.executeSql(`DELETE FROM blobs; DELETE FROM events WHERE seq > ${seq}; ${streamSql}`);
    },
  };
}

test.each([
  [0, 0],
  [0, 1],
  [5, 0],
  [EVENTS_PER_SEGMENT, 3],
])('a store that is restored to event %i gets every event again, with %i new events', async (seq, newEventCount) => {
  const writer = createWriter();
  writer.recordLines(EVENTS_PER_SEGMENT + 2);
  await writer.restoreStore(seq);
  writer.recordLines(newEventCount);
  await writer.uploader.flush();
  expect(await writer.listTypes()).toEqual(Array(writer.spool.seq).fill('console'));
  expect(writer.onStoreRollback).toHaveBeenCalledOnce();
  expect(writer.onEvidenceLost).not.toHaveBeenCalled();
});

test('a missing Plan is stored again before the events', async () => {
  const writer = createWriter();
  const append = vi.spyOn(writer.store, 'append').mockRejectedValue(createBlobMissingError('plan'));
  writer.restorePlan.mockImplementation(() => append.mockRestore());
  writer.recordLines(2);
  await writer.uploader.flush();
  expect(await writer.listTypes()).toEqual(['console', 'console']);
});

test('after a lost snapshot, the stream has one gap, the lifecycle events and the final world', async () => {
  const writer = createWriter();
  writer.spool.registerSecrets('password');
  writer.recordLines(1);
  await writer.recordBlob('snapshot');
  writer.spool.record({ type: 'run.ready', actor: 'password', data: { loaded: [] } });
  writer.onEvidenceLost.mockImplementation(() =>
    writer.spool.record({ type: 'run.stopping', actor: 'sidecar', data: { cause: 'Failure' } }),
  );
  await writer.restoreStore(0);
  await writer.uploader.flush();
  await writer.restoreStore(2);
  const append = writer.store.append.bind(writer.store);
  let appendCount = 0;
  vi.spyOn(writer.store, 'append').mockImplementation(async (...appendArguments) => {
    const head = await append(...appendArguments);
    if (++appendCount === 2) throw createTransientError('Unreachable', 'The response was lost.');
    return head;
  });
  writer.recordLines(1);
  const world = await writer.recordBlob('run.sealed');
  await writer.uploader.flush();

  expect(await writer.listTypes()).toEqual(['console', 'gap', 'run.ready', 'run.stopping', 'run.sealed']);
  expect(JSON.stringify(await writer.store.read({ stream: writer.spool.stream }))).not.toMatch(/password|causes/);
  expect(await writer.store.findBlob(world.sha256)).toEqual(world);
  expect(writer.onEvidenceLost).toHaveBeenCalledExactlyOnceWith(expect.stringContaining('snapshot'));
});

test("a job whose lost events have left the spool ends its stream with a gap, and without 'harness.finished'", async () => {
  const writer = createWriter('playtest/a/uid/1/job');
  writer.recordLines(EVENTS_PER_SEGMENT - 1);
  writer.spool.record(buildConsoleDraft('x'.repeat(RETAINED_BYTES)));
  await writer.restoreStore(1);
  writer.spool.record({ type: 'harness.finished', actor: 'harness', data: {} });
  await writer.uploader.flush();
  expect(await writer.listTypes()).toEqual(['console', 'gap']);
  expect(writer.onEvidenceLost).toHaveBeenCalledOnce();
});

test('a busy writer is uploaded in larger batches, until it is idle again', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const { recordLines, store, spool } = createWriter();
  const expectStoredAfter = async (eventCount: number, elapsedMs: number, expectedCount: number) => {
    recordLines(eventCount);
    vi.advanceTimersByTime(elapsedMs);
    while ((await store.getHead(spool.stream)).seq < expectedCount) await setImmediate();
  };
  const append = vi.spyOn(store, 'append');
  await expectStoredAfter(20, 50, 20);
  for (let index = 0; index < 9; index++) await expectStoredAfter(1, 50, 20);
  await expectStoredAfter(1, 50, 30);
  await expectStoredAfter(1, 50, 31);
  expect(append.mock.calls.map(([, events]) => events.length)).toEqual([20, 10, 1]);
});
