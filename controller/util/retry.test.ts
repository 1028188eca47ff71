import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { retryOnConflict } from '../operations/resources.ts';
import { createTerminalError, createTransientError, createWaitingError, toFailure } from './failure.ts';
import { setLogSink } from './log.ts';
import { parseRetryAfter, retryTransientErrors, runWithRetries } from './retry.ts';

const DAY_MS = 86_400_000;
const sink = { debug: vi.fn(), info: vi.fn(), warn: vi.fn(), error: vi.fn(), fatal: vi.fn() };
const unreachableError = createTransientError('Unreachable', 'connection refused');

beforeEach(() => {
  vi.useFakeTimers();
  vi.clearAllMocks();
  setLogSink(sink);
});
afterEach(() => {
  vi.useRealTimers();
  setLogSink(undefined);
});

async function settleWithTimers(promise: Promise<unknown>) {
  const outcome = promise.catch((error: unknown) => error);
  await vi.runAllTimersAsync();
  return outcome;
}

it('logs each retry, and throws the last error at maxAttempts', async () => {
  const task = vi.fn().mockRejectedValue(unreachableError);
  const policy = { initialMs: 10, maxMs: 10, maxAttempts: 3 };
  expect(await settleWithTimers(runWithRetries(task, { operation: 'read', policy }))).toBe(unreachableError);
  expect(task).toHaveBeenCalledTimes(3);
  expect(sink.warn.mock.calls.map(([fields]) => fields)).toEqual(
    [1, 2].map((attemptNumber) => ({ operation: 'read', attemptNumber, delayMs: 10, error: 'connection refused' })),
  );
});

it('replaces the backoff with the requested delay, and counts those attempts', async () => {
  const task = vi.fn().mockRejectedValue(unreachableError);
  const policy = { initialMs: DAY_MS, maxMs: DAY_MS, maxAttempts: 3 };
  await expect(runWithRetries(task, { operation: 'read', policy, getRetryAfterMs: () => 0 })).rejects.toBe(
    unreachableError,
  );
  expect(task).toHaveBeenCalledTimes(3);
});

it.each([TypeError, ReferenceError, RangeError, SyntaxError])('does not retry a %o', async (ErrorClass) => {
  const error = new ErrorClass('defect');
  const task = vi.fn().mockRejectedValue(error);
  expect(await settleWithTimers(retryTransientErrors('read', task))).toBe(error);
  expect(task).toHaveBeenCalledOnce();
  expect(toFailure(error)).toMatchObject({ kind: 'stalled', reason: 'Unexpected', cause: error });
});

it.each([createTerminalError('Refused', ''), createWaitingError('Forbidden', '')])(
  'does not retry a $kind failure',
  async (error) => {
    const task = vi.fn().mockRejectedValue(error);
    await settleWithTimers(retryTransientErrors('read', task));
    expect(task).toHaveBeenCalledOnce();
  },
);

it.each([new TypeError('fetch failed'), new TypeError('terminated'), new Error('ECONNRESET')])(
  'retries the network failure %s',
  async (error) => {
    const task = vi.fn().mockRejectedValueOnce(error).mockResolvedValue('ok');
    expect(await settleWithTimers(retryTransientErrors('read', task))).toBe('ok');
  },
);

it.each([
  [6, 'ok'],
  [8, unreachableError],
])('after a controller outage of %i days, a worker gets %s', async (outageDayCount, expected) => {
  const outageEnd = Date.now() + outageDayCount * DAY_MS;
  const task = async () => {
    await new Promise((resolve) => setTimeout(resolve, DAY_MS / 4));
    if (Date.now() < outageEnd) throw unreachableError;
    return 'ok';
  };
  expect(await settleWithTimers(retryTransientErrors('upload', task))).toBe(expected);
});

it('logs a write conflict, and throws it after 100 attempts', async () => {
  const conflict = createTransientError('Conflict', 'modified concurrently');
  const task = vi.fn().mockRejectedValue(conflict);
  expect(await settleWithTimers(retryOnConflict(task))).toBe(conflict);
  expect([task.mock.calls.length, sink.debug.mock.calls.length]).toEqual([100, 99]);
});

it.each([
  ['7', 7000],
  ['0.5', 500],
  ['-3', 0],
  [new Date(5000).toUTCString(), 3000],
  [new Date(0).toUTCString(), 0],
  ['soon', undefined],
  ['', undefined],
  [undefined, undefined],
])('parses the Retry-After value %s as %s ms', (value, expectedMs) => {
  expect(parseRetryAfter(value, 2000)).toBe(expectedMs);
});
