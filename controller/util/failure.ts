/**
 * The retry class of a failure:
 * - `stalled`: a retry fails until the user changes the input;
 * - `waiting`: a retry succeeds after a dependency becomes available;
 * - `transient`: a retry after a backoff may succeed.
 */
export type FailureKind = 'stalled' | 'waiting' | 'transient';

/** An expected error. `reason` is the cause as it appears in a status condition, and `message` is for the user. */
export class Failure extends Error {
  override readonly name = 'Failure';
  readonly kind: FailureKind;
  readonly reason: string;

  constructor(kind: FailureKind, reason: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
    this.reason = reason;
  }
}

export const createTerminalError = (reason: string, message: string): Failure =>
  new Failure('stalled', reason, message);

export const createWaitingError = (reason: string, message: string): Failure => new Failure('waiting', reason, message);

export const createTransientError = (reason: string, message: string, cause?: unknown): Failure =>
  new Failure('transient', reason, message, { cause });

export const getErrorMessage = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const hasReason = (error: unknown, ...reasons: string[]): boolean =>
  error instanceof Failure && reasons.includes(error.reason);

/** Matches the message, because an error from a worker thread or the Docker engine has no `code`. */
export const isDiskFull = (error: unknown): boolean =>
  /no space left on device|disk quota exceeded|database or disk is full/i.test(getErrorMessage(error));

/** `fetch` reports a network failure as a `TypeError` with one of these messages. */
const FETCH_FAILURE_MESSAGE = /^(fetch failed|terminated)$/;

/** Whether `error` indicates a defect in the code, which a retry would only repeat. */
export const isProgrammingError = (error: unknown): boolean =>
  [TypeError, ReferenceError, RangeError, SyntaxError].some((errorClass) => error instanceof errorClass) &&
  !FETCH_FAILURE_MESSAGE.test(getErrorMessage(error));

/** Converts `error` to a `Failure`. A programming error is `stalled`, and any other unexpected error is transient. */
export function toFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (isProgrammingError(error)) return new Failure('stalled', 'Unexpected', getErrorMessage(error), { cause: error });
  return isDiskFull(error)
    ? createTransientError(
        'DiskFull',
        `A disk is full (${getErrorMessage(error)}). \`labfleet prune\` frees space in the store.`,
        error,
      )
    : createTransientError('Unexpected', getErrorMessage(error), error);
}

/** A `.catch` handler that returns `undefined` for `ENOENT`, and rethrows any other error. */
export function ignoreEnoent(error: unknown): undefined {
  if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
  throw error;
}

/** Returns a `.catch` handler that prepends `prefix` to the message of a `Failure`, and rethrows. */
export const prefixErrorMessage =
  (prefix: string) =>
  (error: unknown): never => {
    throw error instanceof Failure ? new Failure(error.kind, error.reason, `${prefix}: ${error.message}`) : error;
  };
