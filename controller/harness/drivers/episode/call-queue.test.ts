import { expect, test } from 'vitest';
import { EpisodeCallQueue } from './call-queue.ts';

const { signal } = new AbortController();

test('accepts calls only from the actor that began the episode, and from the controller', async () => {
  const queue = new EpisodeCallQueue();
  const begun = queue.submit('user:ann', { name: 'begin' });
  await expect(queue.submit('user:bob', { name: 'act', action: [] })).rejects.toMatchObject({ reason: 'Forbidden' });
  const closed = queue.submit('controller', { name: 'close' });
  for (const name of ['begin', 'close']) {
    const pending = await queue.take(1000, signal);
    pending?.resolve({ name: pending.call.name });
    expect(pending?.call.name).toBe(name);
  }
  expect(await Promise.all([begun, closed])).toEqual([{ name: 'begin' }, { name: 'close' }]);
});

test('rejects unanswered and later calls once it is closed', async () => {
  const queue = new EpisodeCallQueue();
  const taken = queue.submit('user:ann', { name: 'begin' });
  await queue.take(1000, signal);
  queue.close();
  await expect(taken).rejects.toMatchObject({ reason: 'EpisodeEnded' });
  await expect(queue.submit('user:ann', { name: 'heartbeat' })).rejects.toMatchObject({ reason: 'EpisodeEnded' });
  await expect(queue.take(1000, signal)).rejects.toMatchObject({ reason: 'NotRunning' });
});

test.each([
  [['evict', 'begin'], 'close'],
  [['begin', 'evict'], 'begin'],
])('after the calls %j, the driver first gets `%s`', async (names, expected) => {
  const queue = new EpisodeCallQueue();
  for (const name of names) void queue.submit(name === 'evict' ? 'controller' : 'user:ann', { name });
  expect((await queue.take(1000, signal))?.call.name).toBe(expected);
  expect(queue.isClientGone(60_000)).toBe(false);
});

test('answers a heartbeat while the driver is busy', async () => {
  expect(await new EpisodeCallQueue().submit('user:ann', { name: 'heartbeat' })).toEqual({});
});
