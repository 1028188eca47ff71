import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { ApiError } from '../kube/api-error.ts';
import { createTransientError } from '../util/failure.ts';
import { watchUntil } from './watch-retry.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const internalError = new ApiError({ code: 500, message: 'etcd is down' });
const unreachableError = createTransientError('ApiUnreachable', 'connection refused');
const API_FAILURE = { reason: 'ApiError', message: expect.stringContaining('HTTP 500: etcd is down') };

function startWatch(openWatch: (watchCount: number) => AsyncIterable<string>, signal?: AbortSignal) {
  const onProgress = vi.fn();
  let watchCount = 0;
  const options = { description: 'Lab "a"', done: (phase: string) => phase === 'Ready', onProgress, signal };
  const outcome = watchUntil(() => openWatch(++watchCount), options).catch((error: unknown) => error);
  return { outcome, onProgress, getWatchCount: () => watchCount };
}

const createFailingWatch = (error: Error, failureCount = Infinity) =>
  async function* (watchCount: number) {
    if (watchCount <= failureCount) throw error;
    yield 'Ready';
  };

it('reports HTTP 500 immediately and once, and then fails with it', async () => {
  const { outcome, onProgress, getWatchCount } = startWatch(createFailingWatch(internalError));
  await vi.advanceTimersByTimeAsync(0);
  expect(onProgress).toHaveBeenCalledWith(API_FAILURE.message);
  await vi.runAllTimersAsync();
  expect(await outcome).toMatchObject(API_FAILURE);
  expect([getWatchCount(), onProgress.mock.calls.length]).toEqual([6, 1]);
});

it('fails if each list succeeds and each watch gets HTTP 500', async () => {
  const { outcome } = startWatch(async function* () {
    yield 'Pending';
    throw internalError;
  });
  await vi.runAllTimersAsync();
  expect(await outcome).toMatchObject(API_FAILURE);
});

it.each([
  ['TimeoutError', API_FAILURE],
  ['AbortError', { name: 'AbortError' }],
])('during an outage, a signal with a %s gives %o', async (name, expected) => {
  const controller = new AbortController();
  const { outcome } = startWatch(createFailingWatch(internalError), controller.signal);
  await vi.advanceTimersByTimeAsync(100);
  controller.abort(new DOMException('aborted', name));
  expect(await outcome).toMatchObject(expected);
});

it.each([
  [60, 'Ready'],
  [Infinity, unreachableError],
])('after %d connection failures, gives %s', async (failureCount, expected) => {
  const { outcome } = startWatch(createFailingWatch(unreachableError, failureCount));
  await vi.runAllTimersAsync();
  expect(await outcome).toBe(expected);
});

it('resets the limits after a healthy watch', async () => {
  const { outcome } = startWatch(async function* (watchCount) {
    yield watchCount > 10 ? 'Ready' : 'Pending';
    await new Promise((resolve) => setTimeout(resolve, 60_000));
    throw internalError;
  });
  await vi.runAllTimersAsync();
  expect(await outcome).toBe('Ready');
});

it.each([new TypeError('defect'), new ApiError({ code: 403 }), new ApiError({ code: 404 })])(
  'does not retry %s',
  async (error) => {
    const { outcome, getWatchCount } = startWatch(createFailingWatch(error));
    expect(await outcome).toMatchObject({ message: error.message });
    expect(getWatchCount()).toBe(1);
  },
);
