export interface ResourceType {
  apiVersion: string;
  kind: string;
  plural: string;
}

/** `namespace` is empty for a cluster-scoped kind. */
export interface ObjectKey {
  namespace: string;
  name: string;
}

export interface KubeObject {
  metadata: { name: string; namespace?: string; uid?: string; resourceVersion?: string };
}

/** An object to send to the API server. `metadata` is optional, as in client-node's types. */
export interface Manifest {
  metadata?: Partial<KubeObject['metadata']>;
}

export const getObjectKey = ({ metadata }: Manifest): ObjectKey => ({
  namespace: metadata?.namespace ?? '',
  name: metadata?.name ?? '',
});

/** Without `namespace`, returns the path of the cluster-wide collection. */
export function buildCollectionPath({ apiVersion, plural }: ResourceType, namespace?: string): string {
  const group = apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
  return namespace ? `${group}/namespaces/${encodeURIComponent(namespace)}/${plural}` : `${group}/${plural}`;
}

export function buildObjectPath(type: ResourceType, { namespace, name }: ObjectKey): string {
  // With an empty `name` the path would address the collection, and a DELETE would remove all its objects.
  if (!name) throw new TypeError(`Cannot build the API path of a ${type.kind}: \`name\` is empty.`);
  return `${buildCollectionPath(type, namespace)}/${encodeURIComponent(name)}`;
}

export function appendQuery(path: string, query: Record<string, string | number | boolean | undefined>): string {
  const definedEntries = Object.entries(query).filter(([, value]) => value !== undefined);
  return `${path}?${definedEntries.map(([name, value]) => `${name}=${encodeURIComponent(value!)}`).join('&')}`;
}
