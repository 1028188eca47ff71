import { ApiError, hasStatus } from '../kube/api-error.ts';
import { rethrowApiError } from '../runtimes/kubernetes/resource-store.ts';
import { createTransientError, getErrorMessage } from '../util/failure.ts';
import { log } from '../util/log.ts';
import { isTransientError, type RetryPolicy, runWithRetries } from '../util/retry.ts';

/** The duration is long enough for a restart of the API server. */
const RETRY_POLICY: RetryPolicy = { initialMs: 200, maxMs: 1000, maxDurationMs: 120_000 };
/** HTTP 500 rarely indicates a restart, so it has a lower limit. */
const MAX_INTERNAL_ERROR_COUNT = 6;
/** A watch that stayed open for this duration was healthy, so its interruption resets the retry limits. */
const HEALTHY_WATCH_MS = 5000;

export interface WatchUntilOptions<T> {
  /** The watched resource in messages, such as `Lab "smoke"`. */
  description: string;
  done: (value: T) => boolean;
  onProgress?: (text: string) => void;
  signal?: AbortSignal;
}

const isRetryableWatchError = (error: unknown): boolean =>
  error instanceof ApiError ? error.status >= 500 || hasStatus(error, 408, 410, 429) : isTransientError(error);

const describeError = (error: unknown): string =>
  error instanceof ApiError ? `the API server returned HTTP ${error.status}: ${error.message}` : getErrorMessage(error);

/**
 * Returns the first value of `openWatch` that satisfies `done`, and reopens a watch that ends. Reports each new error
 * to `onProgress` immediately, and throws it if it persists until a retry limit or until `signal` times out.
 */
export async function watchUntil<T>(openWatch: () => AsyncIterable<T>, options: WatchUntilOptions<T>): Promise<T> {
  const { description, done, onProgress, signal } = options;
  let unresolvedError: unknown;
  let reportedMessage: string | undefined;

  const watchOnce = async (): Promise<[T] | undefined> => {
    let openedAt = Infinity;
    try {
      for await (const value of openWatch()) {
        openedAt = Math.min(openedAt, performance.now());
        unresolvedError = undefined;
        if (done(value)) return [value];
      }
    } catch (error) {
      if (signal?.aborted || !isRetryableWatchError(error)) throw error;
      if (performance.now() - openedAt < HEALTHY_WATCH_MS) throw error;
      log.info({ resource: description, error: getErrorMessage(error) }, 'reopening an interrupted watch');
    }
    return undefined;
  };

  const recordError = (error: unknown): void => {
    unresolvedError = error;
    const message = `Cannot watch ${description}, retrying: ${describeError(error)}`;
    if (message !== reportedMessage) onProgress?.(message);
    reportedMessage = message;
  };

  const rethrowWatchError = (error: unknown): never => {
    const isTimeout = (signal?.reason as Error | undefined)?.name === 'TimeoutError';
    if (!isTimeout || !unresolvedError) signal?.throwIfAborted();
    const cause = isTimeout ? unresolvedError : error;
    if (!(cause instanceof ApiError) || !isRetryableWatchError(cause)) return rethrowApiError(cause);
    throw createTransientError('ApiError', `Cannot watch ${description}: ${describeError(cause)}`, cause);
  };

  for (;;) {
    let internalErrorCount = 0;
    const match = await runWithRetries(watchOnce, {
      operation: 'watch',
      policy: RETRY_POLICY,
      logFields: { resource: description },
      signal,
      isRetryable(error) {
        if (!isRetryableWatchError(error)) return false;
        // HTTP 410 means only that the resource version has expired.
        if (!hasStatus(error, 410)) recordError(error);
        return !hasStatus(error, 500) || ++internalErrorCount < MAX_INTERNAL_ERROR_COUNT;
      },
    }).catch(rethrowWatchError);
    if (match) return match[0];
  }
}
