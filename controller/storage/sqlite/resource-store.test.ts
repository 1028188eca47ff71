import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { createDraft, type DraftMetadata, getIdentity, buildOwnerReferences } from '../../../crd/resource.ts';
import { createTempDirectory } from '../../../test/fixtures/minecraft.ts';
import { SqliteResourceStore } from './resource-store.ts';

const CONFLICT = { kind: 'transient', reason: 'Conflict' };
const buildLabDraft = (name: string, metadata: Partial<DraftMetadata> = {}) =>
  createDraft('Lab', { name, ...metadata }, { acceptEula: true, ttl: '1h' });

async function openStore(directory?: string) {
  const store = new SqliteResourceStore(join(directory ?? (await createTempDirectory()), 'records.db'));
  onTestFinished(() => store.close());
  return store;
}

it('enforces case-insensitive unique names within a kind', async () => {
  const store = await openStore();
  const created = await store.create(buildLabDraft('Smoke'));
  await expect(store.create(buildLabDraft('smoke'))).rejects.toMatchObject(CONFLICT);
  await store.create(createDraft('LabClaim', { name: 'smoke' }, { fleet: 'f' }));
  expect([await store.list('Lab'), await store.get('Lab', { name: 'SMOKE' })]).toEqual([[created], created]);
});

it('increments the generation only when the spec changes, and updates spec and status separately', async () => {
  const store = await openStore();
  const created = await store.create(buildLabDraft('a'));
  const withStatus = await store.updateStatus({ ...created, spec: { acceptEula: false }, status: { run: 1 } });
  const reordered = await store.update({ ...withStatus, spec: { ttl: '1h', acceptEula: true }, status: { run: 9 } });
  expect(reordered).toMatchObject({ metadata: { generation: 1 }, spec: created.spec, status: { run: 1 } });
  expect((await store.update({ ...reordered, spec: { acceptEula: true } })).metadata.generation).toBe(2);
});

it('rejects every write of a version that another connection has replaced', async () => {
  const directory = await createTempDirectory();
  const firstStore = await openStore(directory);
  const secondStore = await openStore(directory);
  const stale = await firstStore.create(buildLabDraft('a'));
  const current = await secondStore.updateStatus({ ...stale, status: { run: 1 } });
  for (const write of ['update', 'updateStatus', 'delete'] as const)
    await expect(firstStore[write](stale)).rejects.toMatchObject(CONFLICT);
  expect(await firstStore.list('Lab')).toEqual([current]);
});

it('does not let an old delete remove a new resource of the same name', async () => {
  const store = await openStore();
  const first = await store.create(buildLabDraft('a'));
  await store.delete(first);
  const second = await store.create(buildLabDraft('a'));
  await expect(store.delete(first)).rejects.toMatchObject(CONFLICT);
  expect(await store.list('Lab')).toEqual([second]);
});

it('cascades a deletion to owned resources and respects their finalizers', async () => {
  const store = await openStore();
  const owner = await store.create(createDraft('LabClaim', { name: 'owner' }, { fleet: 'f' }));
  const ownerReferences = buildOwnerReferences('LabClaim', getIdentity(owner));
  await store.create(buildLabDraft('owned', { ownerReferences }));
  await store.create(buildLabDraft('held', { ownerReferences, finalizers: ['evidence'] }));
  const transferred = await store.create(buildLabDraft('handed-on', { ownerReferences }));
  const unowned = await store.update({ ...transferred, metadata: { ...transferred.metadata, ownerReferences: [] } });

  await store.delete(owner);
  const [held, ...rest] = await store.list('Lab');
  expect([held?.metadata, rest]).toMatchObject([{ name: 'held', deletionTimestamp: expect.any(String) }, [unowned]]);
  await store.update({ ...held!, metadata: { ...held!.metadata, finalizers: [] } });
  expect(await store.list('Lab')).toEqual([unowned]);
});
