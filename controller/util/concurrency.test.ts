import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { createKeyedMutex, createSingleFlight, mapWithConcurrency } from './concurrency.ts';

it('shares one execution among callers, unless it began before their call', async () => {
  const singleFlight = createSingleFlight<number>();
  const firstRunGate = Promise.withResolvers<void>();
  let runCount = 0;
  const task = async () => {
    const run = ++runCount;
    await firstRunGate.promise;
    return run;
  };
  const early = [singleFlight('a', task), singleFlight('a', task)];
  await nextTurn();
  const late = [singleFlight('a', task), singleFlight('a', task)];
  firstRunGate.resolve();
  expect(await Promise.all([...early, ...late])).toEqual([1, 1, 2, 2]);
});

it('starts no task after an error, and throws only after the running tasks have settled', async () => {
  const ended: number[] = [];
  const mapping = mapWithConcurrency([1, 2, 3, 4], 2, async (item) => {
    if (item === 1) throw new Error('refused');
    await nextTurn();
    ended.push(item);
  });
  await expect(mapping).rejects.toThrow('refused');
  expect(ended).toEqual([2]);
});

it('limits the tasks in flight, and returns the results in input order', async () => {
  const activeCounts: number[] = [];
  let activeCount = 0;
  const results = await mapWithConcurrency([5, 1, 3, 1], 2, async (turnCount) => {
    activeCounts.push(++activeCount);
    for (let turn = 0; turn < turnCount; turn++) await nextTurn();
    activeCount--;
    return turnCount;
  });
  expect([results, Math.max(...activeCounts)]).toEqual([[5, 1, 3, 1], 2]);
});

it('grants a mutex in FIFO order, also after an error, and independently for each key', async () => {
  const withLock = createKeyedMutex();
  const steps: string[] = [];
  const runTask = (key: string, id: number) =>
    withLock(key, async () => {
      steps.push(`+${key}${id}`);
      await nextTurn();
      steps.push(`-${key}${id}`);
      if (id === 1) throw new Error('refused');
    });
  const first = runTask('a', 1).catch(() => runTask('a', 4));
  await Promise.allSettled([first, runTask('a', 2), runTask('a', 3), runTask('b', 1)]);
  expect(steps.slice(0, 2)).toEqual(['+a1', '+b1']);
  expect(steps.filter((step) => step.includes('a')).join('')).toBe('+a1-a1+a2-a2+a3-a3+a4-a4');
});
