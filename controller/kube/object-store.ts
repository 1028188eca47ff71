import { getObjectKey, type KubeObject, type ObjectKey } from './resource.ts';

/** An object that is recreated with the same name causes two calls: a deletion, then a creation. */
export type ChangeListener<T> = (current: T | undefined, previous: T | undefined) => void;

/** Within one kind, resource versions are monotonically increasing integers. */
const getResourceVersion = ({ metadata }: KubeObject): bigint => BigInt(metadata.resourceVersion ?? 0);

/**
 * The objects of one kind, merged from two sources: lists and watches, which are ordered but delayed, and this
 * process's writes, which are immediate but incomplete. The higher resource version takes precedence.
 */
export class ObjectStore<T extends KubeObject> {
  readonly #namespaces = new Map<string, Map<string, T>>();
  /** The last known version, by UID, of each object that this process deleted and the watch has not yet confirmed. */
  readonly #tombstones = new Map<string | undefined, bigint>();
  readonly #onChange: ChangeListener<T>;
  #syncedVersion = 0n;

  constructor(onChange: ChangeListener<T>) {
    this.#onChange = onChange;
  }

  /** The resource version up to which lists and watches have delivered every change. */
  get syncedVersion(): string {
    return String(this.#syncedVersion);
  }

  /** The total number of entries in all internal maps, for memory leak tests. */
  get entryCount(): number {
    return this.#namespaces.size + this.list().length + this.#tombstones.size;
  }

  get({ namespace, name }: ObjectKey): T | undefined {
    return this.#namespaces.get(namespace)?.get(name);
  }

  list(namespace?: string): T[] {
    if (namespace !== undefined) return [...(this.#namespaces.get(namespace)?.values() ?? [])];
    return [...this.#namespaces.values()].flatMap((names) => [...names.values()]);
  }

  applyList(objects: T[], resourceVersion: string): void {
    const listVersion = BigInt(resourceVersion);
    // The version decreases only if etcd was restored from a backup, which invalidates all cached versions.
    const restored = listVersion < this.#syncedVersion;
    const uids = new Set(objects.map(({ metadata }) => metadata.uid));
    const isObsolete = (uid: string | undefined, version: bigint) =>
      restored || (version <= listVersion && !uids.has(uid));

    this.#syncedVersion = listVersion;
    for (const [uid, version] of this.#tombstones) if (isObsolete(uid, version)) this.#tombstones.delete(uid);
    for (const object of this.list())
      if (isObsolete(object.metadata.uid, getResourceVersion(object))) this.#removeObject(object);
    for (const object of objects) this.#putObject(object);
  }

  applyChange(object: T): void {
    this.applyBookmark(object);
    this.#putObject(object);
  }

  applyDeletion(object: T): void {
    this.applyBookmark(object);
    this.#tombstones.delete(object.metadata.uid);
    const current = this.get(getObjectKey(object));
    if (current && getResourceVersion(current) <= getResourceVersion(object)) this.#removeObject(current);
  }

  applyBookmark(bookmark: KubeObject): void {
    if (getResourceVersion(bookmark) > this.#syncedVersion) this.#syncedVersion = getResourceVersion(bookmark);
  }

  recordWrite(object: T): void {
    // If the watch has passed this version, it has delivered the write and possibly a later deletion.
    if (getResourceVersion(object) > this.#syncedVersion) this.#putObject(object);
  }

  recordDeletion(key: ObjectKey, uid: string | undefined): void {
    const current = this.get(key);
    if (!current || current.metadata.uid !== uid) return;
    this.#tombstones.set(uid, getResourceVersion(current));
    this.#removeObject(current);
  }

  #putObject(object: T): void {
    const key = getObjectKey(object);
    const existing = this.get(key);
    if (
      this.#tombstones.has(object.metadata.uid) ||
      (existing && getResourceVersion(existing) >= getResourceVersion(object))
    )
      return;

    const previous = existing?.metadata.uid === object.metadata.uid ? existing : undefined;
    if (existing && !previous) this.#removeObject(existing);
    const names = this.#namespaces.get(key.namespace) ?? new Map<string, T>();
    this.#namespaces.set(key.namespace, names.set(key.name, object));
    this.#onChange(object, previous);
  }

  #removeObject(object: T): void {
    const { namespace, name } = getObjectKey(object);
    const names = this.#namespaces.get(namespace);
    names?.delete(name);
    if (names?.size === 0) this.#namespaces.delete(namespace);
    this.#onChange(undefined, object);
  }
}
