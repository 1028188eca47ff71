import { randomUUID } from 'node:crypto';
import type { ConfigMap, Draft, Key, Kind, Resource } from '../../../crd/resource.ts';
import { hashJson } from '../../util/digest.ts';
import { createConflictError } from '../../resources/resource-store.ts';
import { type HomeResourceStore, LOCAL_NAMESPACE } from '../home.ts';
import { SqliteDatabase } from './database.ts';

const MIGRATIONS = [
  `CREATE TABLE records (
     kind TEXT NOT NULL, name TEXT NOT NULL COLLATE NOCASE, owner TEXT, body TEXT NOT NULL, UNIQUE (kind, name)) STRICT;
   CREATE INDEX records_by_owner ON records (owner);
   CREATE TABLE config_maps (name TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;`,
];

type Row = { body: string };

/** Stores resources without a cluster. Names are case-insensitive, because lab directory names may be too. */
export class SqliteResourceStore implements HomeResourceStore {
  readonly #database: SqliteDatabase;

  constructor(path: string) {
    this.#database = new SqliteDatabase(path, MIGRATIONS);
  }

  async get<K extends Kind>(kind: K, { name }: Pick<Key, 'name'>): Promise<Resource<K> | undefined> {
    return this.#findResource(kind, name);
  }

  async list<K extends Kind>(kind: K): Promise<Resource<K>[]> {
    const rows = this.#database.getRows<Row>('SELECT body FROM records WHERE kind = ? ORDER BY rowid', kind);
    return rows.map(({ body }) => JSON.parse(body) as Resource<K>);
  }

  async create<K extends Kind>(draft: Draft<K>): Promise<Resource<K>> {
    return this.#database.runTransaction(() => {
      if (this.#findResource(draft.kind, draft.metadata.name)) throw createConflictError(draft);
      const initialMetadata = {
        uid: randomUUID(),
        creationTimestamp: new Date().toISOString(),
        generation: 1,
        resourceVersion: '0',
      };
      return this.#writeResource({
        ...draft,
        metadata: { ...draft.metadata, namespace: LOCAL_NAMESPACE, ...initialMetadata },
      });
    });
  }

  async update<K extends Kind>(resource: Resource<K>): Promise<Resource<K>> {
    return this.#compareAndSwap(resource, (stored) => {
      const changed = hashJson(stored.spec) !== hashJson(resource.spec);
      const generation = stored.metadata.generation + (changed ? 1 : 0);
      return { ...stored, metadata: { ...resource.metadata, generation }, spec: resource.spec };
    });
  }

  async updateStatus<K extends Kind>(resource: Resource<K>): Promise<Resource<K>> {
    return this.#compareAndSwap(resource, (stored) => ({ ...stored, status: resource.status }));
  }

  async delete(resource: Resource): Promise<void> {
    this.#compareAndSwap(resource, addDeletionTimestamp);
  }

  async findConfigMap(name: string): Promise<ConfigMap | undefined> {
    const row = this.#database.getRow<Row>('SELECT body FROM config_maps WHERE name = ?', name);
    return row && (JSON.parse(row.body) as ConfigMap);
  }

  async saveConfigMap(map: ConfigMap): Promise<void> {
    this.#database.runStatement(
      'INSERT OR REPLACE INTO config_maps VALUES (?, ?)',
      map.metadata.name,
      JSON.stringify(map),
    );
  }

  async deleteConfigMap(name: string): Promise<void> {
    this.#database.runStatement('DELETE FROM config_maps WHERE name = ?', name);
  }

  close(): void {
    this.#database.close();
  }

  #findResource<K extends Kind>(kind: K, name: string): Resource<K> | undefined {
    const row = this.#database.getRow<Row>('SELECT body FROM records WHERE kind = ? AND name = ?', kind, name);
    return row && (JSON.parse(row.body) as Resource<K>);
  }

  #compareAndSwap<K extends Kind>(expected: Resource<K>, change: (stored: Resource<K>) => Resource<K>): Resource<K> {
    return this.#database.runTransaction(() => {
      const stored = this.#findResource(expected.kind, expected.metadata.name);
      const { uid, resourceVersion } = expected.metadata;
      if (stored?.metadata.uid !== uid || stored.metadata.resourceVersion !== resourceVersion)
        throw createConflictError(expected);
      return this.#writeResource(change(stored));
    });
  }

  #writeResource<K extends Kind>(resource: Resource<K>): Resource<K> {
    const { kind, metadata } = resource;
    const next = {
      ...resource,
      metadata: { ...metadata, resourceVersion: String(Number(metadata.resourceVersion) + 1) },
    };
    if (metadata.deletionTimestamp && !metadata.finalizers?.length) {
      this.#database.runStatement('DELETE FROM records WHERE kind = ? AND name = ?', kind, metadata.name);
      const owned = this.#database.getRows<Row>('SELECT body FROM records WHERE owner = ?', metadata.uid);
      for (const { body } of owned) this.#writeResource(addDeletionTimestamp(JSON.parse(body) as Resource));
    } else {
      const sql =
        'INSERT INTO records VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET owner = excluded.owner, body = excluded.body';
      this.#database.runStatement(
        sql,
        kind,
        metadata.name,
        metadata.ownerReferences?.[0]?.uid ?? null,
        JSON.stringify(next),
      );
    }
    return next;
  }
}

function addDeletionTimestamp<K extends Kind>(resource: Resource<K>): Resource<K> {
  return { ...resource, metadata: { deletionTimestamp: new Date().toISOString(), ...resource.metadata } };
}
