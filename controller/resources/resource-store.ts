import { type Draft, FINALIZER, type Key, type Kind, type Resource } from '../../crd/resource.ts';
import { hashJson } from '../util/digest.ts';
import { type Failure, createTransientError } from '../util/failure.ts';
import { logStatusChanges } from './resource-log.ts';

/**
 * Stores resources with Kubernetes semantics: a write needs the current `resourceVersion`, finalizers delay a deletion,
 * and a deletion cascades to owned resources. Reads have read-your-writes consistency.
 */
export interface ResourceStore {
  get<K extends Kind>(kind: K, key: Key): Promise<Resource<K> | undefined>;
  list<K extends Kind>(kind: K, namespace: string): Promise<Resource<K>[]>;
  create<K extends Kind>(draft: Draft<K>): Promise<Resource<K>>;
  /** Writes the metadata and the spec. */
  update<K extends Kind>(resource: Resource<K>): Promise<Resource<K>>;
  updateStatus<K extends Kind>(resource: Resource<K>): Promise<Resource<K>>;
  /** Deletes `resource` only if its `resourceVersion` is current. */
  delete(resource: Resource): Promise<void>;
}

export const createConflictError = ({ kind, metadata }: Draft): Failure =>
  createTransientError('Conflict', `Write conflict: ${kind} ${metadata.name} was modified concurrently.`);

export async function saveStatus<K extends Kind>(
  records: ResourceStore,
  resource: Resource<K>,
  status: NonNullable<Resource<K>['status']>,
): Promise<Resource<K>> {
  if (hashJson(resource.status ?? {}) === hashJson(status)) return resource;
  const updated = await records.updateStatus({ ...resource, status });
  logStatusChanges(resource, updated);
  return updated;
}

/** Sets an annotation, or removes it when the value is `undefined`. */
export function withAnnotation<K extends Kind>(
  resource: Resource<K>,
  name: string,
  value: string | undefined,
): Resource<K> {
  const { [name]: _previous, ...others } = resource.metadata.annotations ?? {};
  const annotations = value === undefined ? others : { ...others, [name]: value };
  return { ...resource, metadata: { ...resource.metadata, annotations } };
}

export async function setFinalizer<K extends Kind>(
  records: ResourceStore,
  resource: Resource<K>,
  isDesired: boolean,
): Promise<Resource<K>> {
  const currentFinalizers = resource.metadata.finalizers ?? [];
  if (currentFinalizers.includes(FINALIZER) === isDesired) return resource;
  const finalizers = isDesired
    ? [...currentFinalizers, FINALIZER]
    : currentFinalizers.filter((name) => name !== FINALIZER);
  return records.update({ ...resource, metadata: { ...resource.metadata, finalizers } });
}
