import { type Draft, type Kind, type Resource } from '../../crd/resource.ts';
import { hashJson } from '../util/digest.ts';
import { hasReason, createTerminalError } from '../util/failure.ts';
import { CONFLICT_POLICY, runWithRetries } from '../util/retry.ts';
import { findCondition, isCurrent, isSettled, findRejectedCondition } from '../resources/conditions.ts';
import type { Client } from './client.ts';

export const createNotFoundError = (kind: Kind, name: string): Error =>
  createTerminalError('NotFound', `${kind} "${name}" was not found. \`labfleet list\` shows the current resources.`);

export async function getResourceOrThrow<K extends Kind>(client: Client, kind: K, name: string): Promise<Resource<K>> {
  const resource = await client.get(kind, name);
  if (!resource) throw createNotFoundError(kind, name);
  return resource;
}

/** Repeats `task` on a `Conflict` error, which occurs when a reconciler writes between a read and a write. */
export const retryOnConflict = <T>(task: () => Promise<T>): Promise<T> =>
  runWithRetries(task, {
    operation: 'resource write',
    policy: CONFLICT_POLICY,
    isRetryable: (error) => hasReason(error, 'Conflict'),
  });

export interface WriteResult<K extends Kind = Kind> {
  resource: Resource<K>;
  change: 'created' | 'configured' | 'unchanged';
}

/** Creates the resource or replaces its spec. Preserves the labels and annotations that `draft` does not set. */
export function writeResource<K extends Kind>(
  client: Client,
  draft: Draft<K>,
  signal?: AbortSignal,
): Promise<WriteResult<K>> {
  const { records, namespace } = client;
  const { kind, metadata, spec } = draft;
  return retryOnConflict(async () => {
    let stored = await records.get(kind, { namespace, name: metadata.name });
    if (stored?.metadata.deletionTimestamp)
      stored = await client.waitUntil(kind, metadata.name, {
        signal,
        done: (resource) => !resource?.metadata.deletionTimestamp,
      });
    if (!stored)
      return { resource: await records.create({ ...draft, metadata: { ...metadata, namespace } }), change: 'created' };

    const current = await client.markReapplied(stored);
    const [labels, annotations] = (['labels', 'annotations'] as const).map((part) => ({
      ...current.metadata[part],
      ...metadata[part],
    }));
    const isUnchanged =
      hashJson([labels, annotations, spec]) ===
      hashJson([current.metadata.labels ?? {}, current.metadata.annotations ?? {}, current.spec]);
    if (isUnchanged) return { resource: current, change: 'unchanged' };
    return {
      resource: await records.update({ ...current, metadata: { ...current.metadata, labels, annotations }, spec }),
      change: 'configured',
    };
  });
}

export function editResource<K extends Kind>(
  client: Client,
  kind: K,
  name: string,
  change: (stored: Resource<K>) => Resource<K>,
): Promise<Resource<K>> {
  return retryOnConflict(async () => {
    const stored = await client.records.get(kind, { namespace: client.namespace, name });
    if (!stored) throw createNotFoundError(kind, name);
    return client.records.update(change(stored));
  });
}

/**
 * Also true for `Verified=False`, such as a missing dependency, so that an interactive command does not block on it.
 */
export const isSettledOrRejected = (resource: Resource): boolean =>
  isSettled(resource) || (isCurrent(resource) && findRejectedCondition(resource) !== undefined);

interface SettleOptions<K extends Kind> {
  signal?: AbortSignal;
  done?: (resource: Resource<K>) => boolean;
}

/** Waits until `done` returns true, and reports each new `Reconciling` message to `client.onProgress`. */
export async function waitUntilSettled<K extends Kind>(
  client: Client,
  kind: K,
  name: string,
  { signal, done = isSettledOrRejected }: SettleOptions<K> = {},
): Promise<Resource<K>> {
  let reportedText = '';
  const settled = await client.waitUntil(kind, name, {
    signal,
    done(resource) {
      if (!resource || done(resource)) return true;
      const { progress } = (resource as Resource<'Playtest'>).status ?? {};
      const progressMessage = findCondition(resource, 'Reconciling')?.message;
      const text = progressMessage
        ? `${kind} ${name}: ${progress ? `${progress} trials. ` : ''}${progressMessage}`
        : reportedText;
      if (text !== reportedText) client.onProgress((reportedText = text));
      return false;
    },
  });
  if (!settled) throw createTerminalError('Deleted', `${kind} ${name} was deleted.`);
  return settled;
}

/**
 * Throws the failure of the settled resource. Does not throw for a playtest's verdict or, with `ignoreRunFailure`, for
 * a failed run of a verified lab.
 */
export async function waitUntilSettledOrThrow<K extends Kind>(
  client: Client,
  kind: K,
  name: string,
  options: SettleOptions<K> & { ignoreRunFailure?: boolean },
): Promise<Resource<K>> {
  const resource = await waitUntilSettled(client, kind, name, options);
  const isResult =
    findCondition(resource, 'Complete') ||
    (options.ignoreRunFailure && findCondition(resource, 'Verified')?.status === 'True');
  const failure = isResult ? findRejectedCondition(resource) : getFailureCondition(resource);
  if (failure) throw createTerminalError(failure.reason, failure.message);
  return resource;
}

/** Deletes the resource, and returns whether it existed. Its events are collected first, and remain in the store. */
export async function deleteResource(client: Client, kind: Kind, name: string, signal?: AbortSignal): Promise<boolean> {
  const removed = await retryOnConflict(async () => {
    const stored = await client.records.get(kind, { namespace: client.namespace, name });
    if (stored) await client.records.delete(stored);
    return stored;
  });
  if (removed)
    await client.waitUntil(kind, name, {
      signal,
      last: removed,
      done: (resource) => resource?.metadata.uid !== removed.metadata.uid,
    });
  return removed !== undefined;
}

/** Returns the `Verified=False` or `Stalled` condition of a settled resource, or `undefined`. */
export function getFailureCondition(resource: Resource): { reason: string; message: string } | undefined {
  return findRejectedCondition(resource) ?? findCondition(resource, 'Stalled');
}
