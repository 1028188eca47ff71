import type { Draft, Key, Kind, Resource } from '../../../crd/resource.ts';
import { createTerminalError, createWaitingError } from '../../util/failure.ts';
import { ApiError, hasStatus } from '../../kube/api-error.ts';
import type { WatchCache } from '../../kube/cache.ts';
import type { KubeClient } from '../../kube/client.ts';
import { createConflictError, type ResourceStore } from '../../resources/resource-store.ts';
import { getResourceType } from './types.ts';

/** Rethrows 403 as a waiting error, since a quota or policy may change, and 400 or 422 as a terminal error. */
export function rethrowApiError(error: unknown): never {
  if (!(error instanceof ApiError)) throw error;
  if (error.status === 403)
    throw createWaitingError(/quota/.test(error.message) ? 'QuotaExceeded' : 'Forbidden', error.message);
  throw error.status === 422 || error.status === 400 ? createTerminalError('InvalidSpec', error.message) : error;
}

const createWriteErrorHandler =
  (draft: Draft, ...conflictStatusCodes: number[]) =>
  (error: unknown): never => {
    if (hasStatus(error, ...conflictStatusCodes)) throw createConflictError(draft);
    return rethrowApiError(error);
  };

/** Stores resources as custom resources. Every read is a request to the API server. */
export class ApiResourceStore implements ResourceStore {
  readonly #client: KubeClient;

  constructor(client: KubeClient) {
    this.#client = client;
  }

  get<K extends Kind>(kind: K, key: Key): Promise<Resource<K> | undefined> {
    return this.#client.get(getResourceType(kind), key);
  }

  async list<K extends Kind>(kind: K, namespace: string): Promise<Resource<K>[]> {
    return (await this.#client.list<Resource<K>>(getResourceType(kind), { namespace })).items;
  }

  async create<K extends Kind>(draft: Draft<K>): Promise<Resource<K>> {
    return this.recordWrite(
      (await this.#client
        .create(getResourceType(draft.kind), draft)
        .catch(createWriteErrorHandler(draft, 409))) as Resource<K>,
    );
  }

  async update<K extends Kind>(resource: Resource<K>): Promise<Resource<K>> {
    return this.recordWrite(
      await this.#client
        .replace(getResourceType(resource.kind), resource)
        .catch(createWriteErrorHandler(resource, 404, 409)),
    );
  }

  async updateStatus<K extends Kind>(resource: Resource<K>): Promise<Resource<K>> {
    return this.recordWrite(
      await this.#client
        .replaceStatus(getResourceType(resource.kind), resource)
        .catch(createWriteErrorHandler(resource, 404, 409)),
    );
  }

  async delete(resource: Resource): Promise<void> {
    const { kind, metadata } = resource;
    const { uid, resourceVersion } = metadata;
    const remaining = await this.#client
      .delete<Resource>(getResourceType(kind), metadata, { uid, resourceVersion })
      .catch(createWriteErrorHandler(resource, 409));
    this.recordWrite(
      remaining?.metadata.deletionTimestamp
        ? remaining
        : { ...resource, metadata: { ...metadata, deletionTimestamp: 'now', finalizers: [] } },
    );
  }

  protected recordWrite<K extends Kind>(resource: Resource<K>): Resource<K> {
    return resource;
  }
}

export type ResourceCaches = { [K in Kind]: WatchCache<Resource<K>> };

/** Reads from watch caches. Each write updates the cache before it returns. */
export class CachedResourceStore extends ApiResourceStore {
  readonly #caches: ResourceCaches;

  constructor(client: KubeClient, caches: ResourceCaches) {
    super(client);
    this.#caches = caches;
  }

  override async get<K extends Kind>(kind: K, key: Key): Promise<Resource<K> | undefined> {
    return this.#caches[kind].get(key);
  }

  override async list<K extends Kind>(kind: K, namespace: string): Promise<Resource<K>[]> {
    return this.#caches[kind].list(namespace);
  }

  protected override recordWrite<K extends Kind>(resource: Resource<K>): Resource<K> {
    const { metadata, kind } = resource;
    if (metadata.deletionTimestamp && !metadata.finalizers?.length)
      this.#caches[kind].recordDeletion(metadata, metadata.uid);
    else this.#caches[kind].recordWrite(resource);
    return resource;
  }
}
