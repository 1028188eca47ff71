import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import { getErrorMessage, hasReason, toFailure } from './failure.ts';
import { log, type LogFields } from './log.ts';

/** An exponential backoff: the delay starts at `initialMs` and doubles up to `maxMs`. */
export interface Backoff {
  initialMs: number;
  maxMs: number;
}

/** A backoff and its limit. The type requires a limit on the attempt count or on the total duration. */
export type RetryPolicy = Backoff &
  ({ maxAttempts: number; maxDurationMs?: number } | { maxAttempts?: number; maxDurationMs: number });

export interface RetryOptions {
  /** The name of the operation in log records. */
  operation: string;
  policy: RetryPolicy;
  logFields?: LogFields;
  /** Defaults to `isTransientError`. */
  isRetryable?: (error: Error) => boolean;
  /** Returns the delay that the server requested, which replaces the backoff. */
  getRetryAfterMs?: (error: Error) => number | undefined;
  signal?: AbortSignal;
}

/** For a sidecar's or a job's requests to the controller, which must outlast a long controller outage. */
export const CONTROLLER_OUTAGE_POLICY: RetryPolicy = { initialMs: 25, maxMs: 2000, maxDurationMs: 7 * 24 * 3_600_000 };

/** For a compare-and-swap write that lost to a concurrent writer. */
export const CONFLICT_POLICY = { initialMs: 1, maxMs: 100, maxAttempts: 100 } satisfies RetryPolicy;

export const isTransientError = (error: unknown): boolean => toFailure(error).kind === 'transient';

/** Runs `task`, and logs and retries each retryable error. At the limit of `policy`, throws the last error. */
export function runWithRetries<T>(task: (attemptNumber: number) => Promise<T>, options: RetryOptions): Promise<T> {
  const { operation, policy, logFields, isRetryable = isTransientError, getRetryAfterMs, signal } = options;
  return pRetry(task, {
    retries: Infinity,
    minTimeout: policy.initialMs,
    maxTimeout: policy.maxMs,
    maxRetryTime: policy.maxDurationMs,
    randomize: true,
    signal,
    // p-retry skips its backoff for a retry that is not consumed, so `shouldRetry` enforces `maxAttempts`.
    shouldConsumeRetry: ({ error }) => getRetryAfterMs?.(error) === undefined,
    async shouldRetry({ error, attemptNumber, retryDelay }) {
      if (attemptNumber === policy.maxAttempts || !isRetryable(error)) return false;
      const retryAfterMs = getRetryAfterMs?.(error);
      const delayMs = retryAfterMs ?? retryDelay;
      log[hasReason(error, 'Conflict') ? 'debug' : 'warn'](
        { ...logFields, operation, attemptNumber, delayMs, error: getErrorMessage(error) },
        'retrying after an error',
      );
      if (retryAfterMs) await sleep(retryAfterMs, undefined, { signal }).catch(() => signal?.throwIfAborted());
      return true;
    },
  });
}

/** Runs a worker's request to the controller under `CONTROLLER_OUTAGE_POLICY`. */
export const retryTransientErrors = <T>(operation: string, task: () => Promise<T>): Promise<T> =>
  runWithRetries(task, { operation, policy: CONTROLLER_OUTAGE_POLICY });

/** Returns the delay after `failureCount` failures plus up to 10% jitter, for a work queue or a watch, which never end. */
export const computeBackoffMs = ({ initialMs, maxMs }: Backoff, failureCount: number): number =>
  Math.min(initialMs * 2 ** failureCount, maxMs) * (1 + Math.random() / 10);

/** Converts a `Retry-After` value, in seconds or as an HTTP date, to milliseconds. Returns `undefined` if it is invalid. */
export function parseRetryAfter(value: string | string[] | null | undefined, nowMs = Date.now()): number | undefined {
  const text = String(value ?? '').trim();
  const delayMs = /^-?[\d.]+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - nowMs;
  return Number.isNaN(delayMs) ? undefined : Math.max(delayMs, 0);
}
