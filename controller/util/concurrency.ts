import pLimit, { type LimitFunction } from 'p-limit';

/** Runs `task` while holding the lock for `key`. */
export type KeyedMutex = <T>(key: string, task: () => Promise<T>) => Promise<T>;

/** Creates an in-process mutex with a FIFO queue for each key. */
export function createKeyedMutex(): KeyedMutex {
  const mutexes = new Map<string, { runExclusive: LimitFunction; userCount: number }>();
  return async (key, task) => {
    const mutex = mutexes.get(key) ?? { runExclusive: pLimit(1), userCount: 0 };
    mutexes.set(key, mutex);
    mutex.userCount++;
    try {
      return await mutex.runExclusive(task);
    } finally {
      if (--mutex.userCount === 0) mutexes.delete(key);
    }
  };
}

/** Callers with the same `key` share one execution of `task`, but never one that began before their call. */
export function createSingleFlight<T>(): (key: string, task: () => Promise<T>) => Promise<T> {
  const withLock = createKeyedMutex();
  const queued = new Map<string, Promise<T>>();
  return (key, task) => {
    const result = queued.get(key) ?? withLock(key, () => (queued.delete(key), task()));
    queued.set(key, result);
    return result;
  };
}

/**
 * Maps `items` with at most `concurrency` tasks in flight. After an error it starts no new task, and throws only when
 * the running tasks have settled, so that no task outlives the call.
 */
export async function mapWithConcurrency<T, R>(
  items: readonly T[],
  concurrency: number,
  task: (item: T) => Promise<R>,
): Promise<R[]> {
  const errors: unknown[] = [];
  const results = await pLimit(concurrency).map(items, async (item) => {
    try {
      return errors.length === 0 ? await task(item) : undefined;
    } catch (error) {
      return void errors.push(error);
    }
  });
  if (errors.length > 0) throw errors[0];
  return results as R[];
}
