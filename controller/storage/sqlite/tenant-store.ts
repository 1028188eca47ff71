import type { TenantStore } from '../backend.ts';
import type { MetadataDatabase } from './metadata-database.ts';

/** Archives the data of a previous UID by moving it to the namespace NAME/UID. */
export class SqliteTenantStore implements TenantStore {
  readonly #database: MetadataDatabase;

  constructor(database: MetadataDatabase) {
    this.#database = database;
  }

  async findNamespaceUid(namespace: string): Promise<string | undefined> {
    return this.#findUid(namespace);
  }

  async registerNamespaceUid(namespace: string, uid: string): Promise<boolean> {
    const previousUid = this.#findUid(namespace);
    if (previousUid === uid) return false;
    this.#database.runTransactionWithReservedSpace(() => {
      this.#database.runStatement('INSERT OR REPLACE INTO tenants VALUES (?, ?)', namespace, uid);
      for (const table of previousUid ? ['blobs', 'streams'] : [])
        this.#database.runStatement(
          `UPDATE ${table} SET namespace = ? WHERE namespace = ?`,
          `${namespace}/${previousUid}`,
          namespace,
        );
    });
    return previousUid !== undefined;
  }

  async inheritArchivedData(namespace: string, uid: string): Promise<void> {
    await this.registerNamespaceUid(namespace, uid);
    const isArchived = `namespace > ?1 || '/' AND namespace < ?1 || '0'`;
    this.#database.runTransactionWithReservedSpace(() => {
      for (const sql of [
        `UPDATE OR IGNORE streams SET namespace = ?1 WHERE ${isArchived}`,
        `INSERT OR IGNORE INTO blobs SELECT ?1, sha256, size, stored_at FROM blobs WHERE ${isArchived}`,
        `DELETE FROM blobs WHERE ${isArchived} AND namespace NOT IN (SELECT namespace FROM streams WHERE ${isArchived})`,
      ])
        this.#database.runStatement(sql, namespace);
    });
  }

  #findUid(namespace: string): string | undefined {
    return this.#database.getRow<{ uid: string }>('SELECT uid FROM tenants WHERE namespace = ?', namespace)?.uid;
  }
}
