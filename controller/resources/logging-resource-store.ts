import { log } from '../util/log.ts';
import { getResourceLogFields } from './resource-log.ts';
import type { ResourceStore } from './resource-store.ts';

/** Wraps `records` to log each creation and deletion. `saveStatus` logs status changes, as it has both versions. */
export const withWriteLogging = (records: ResourceStore): ResourceStore => ({
  get: (kind, key) => records.get(kind, key),
  list: (kind, namespace) => records.list(kind, namespace),
  updateStatus: (resource) => records.updateStatus(resource),
  async create(draft) {
    const created = await records.create(draft);
    log.info(getResourceLogFields(created), 'resource created');
    return created;
  },
  async update(resource) {
    const updated = await records.update(resource);
    const { deletionTimestamp, finalizers } = resource.metadata;
    if (deletionTimestamp && !finalizers?.length) log.info(getResourceLogFields(resource), 'resource finalized');
    return updated;
  },
  async delete(resource) {
    await records.delete(resource);
    if (!resource.metadata.deletionTimestamp) log.info(getResourceLogFields(resource), 'resource deletion requested');
  },
});
