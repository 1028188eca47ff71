import { expect, it } from 'vitest';
import { TemporaryStore } from '../../test/fixtures/events.ts';
import { createSnapshot, findSnapshot, saveSnapshot } from './snapshots.ts';

const DATA = { name: 'base', lab: 'a', run: 1, minecraft: '26.2' };

it('finds each version of a snapshot by number or by hash, and the newest by name', async () => {
  await using store = new TemporaryStore();
  const first = await store.putBlob([Buffer.from('first')]);
  const second = await store.putBlob([Buffer.from('second')]);
  expect(await saveSnapshot(store, 'user', DATA, first)).toEqual({ ...first, version: 1 });
  expect(await saveSnapshot(store, 'user', DATA, second)).toEqual({ ...second, version: 2, replaced: 'base@1' });

  const references = ['base', 'base@1', 'base@2', 'base@3', 'bas'];
  const worlds = await Promise.all(references.map((reference) => findSnapshot(store, reference)));
  expect(worlds).toEqual([second, first, second, undefined, undefined]);
  expect(await findSnapshot(store, 'base', first.sha256)).toEqual(first);
  expect(await findSnapshot(store, 'base@2', first.sha256)).toEqual(second);
});

it('does not create a snapshot under a name that is taken', async () => {
  await using store = new TemporaryStore();
  const userWorld = await store.putBlob([Buffer.from('user')]);
  await saveSnapshot(store, 'user', DATA, userWorld);
  const otherWorld = await store.putBlob([Buffer.from('other')]);
  await expect(createSnapshot(store, 'controller', DATA, otherWorld)).rejects.toThrow(/snapshot\/base/);
  expect(await findSnapshot(store, 'base')).toEqual(userWorld);
});
