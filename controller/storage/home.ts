// The interfaces of what a home directory stores in place of a Kubernetes API server.

import type { ConfigMap, Key, Kind, Resource } from '../../crd/resource.ts';
import type { ResourceStore } from '../resources/resource-store.ts';
import type { KeyedMutex } from '../util/concurrency.ts';

/** The only namespace of the local runtimes. */
export const LOCAL_NAMESPACE = 'default';

/** The resources and ConfigMaps of `LOCAL_NAMESPACE`. */
export interface HomeResourceStore extends ResourceStore {
  get<K extends Kind>(kind: K, key: Pick<Key, 'name'>): Promise<Resource<K> | undefined>;
  list<K extends Kind>(kind: K): Promise<Resource<K>[]>;
  findConfigMap(name: string): Promise<ConfigMap | undefined>;
  saveConfigMap(configMap: ConfigMap): Promise<void>;
  deleteConfigMap(name: string): Promise<void>;
  close(): void;
}

/** Inter-process mutexes. A lock is released whenever the owning process exits. */
export interface FileLocks {
  readonly runExclusive: KeyedMutex;
  /** Returns `undefined` if the lock `key` is held. Disposal releases the lock. */
  tryLock(key: string): Disposable | undefined;
}
