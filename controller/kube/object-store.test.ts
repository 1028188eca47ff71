import { expect, test } from 'vitest';
import { ObjectStore } from './object-store.ts';
import { getObjectKey, type KubeObject } from './resource.ts';

/** The `uid` `a2` denotes the second object with the name `a`. */
const buildObject = (uid: string, version: number): KubeObject => ({
  metadata: { namespace: 'labs', name: uid[0]!, uid, resourceVersion: String(version) },
});
const formatObject = (object?: KubeObject) =>
  object ? `${object.metadata.uid}@${object.metadata.resourceVersion}` : 'none';
const A = { namespace: 'labs', name: 'a' };

/** Returns a store that contains a1 at version 5, from a list at version 9. */
function createListedStore() {
  const changes: string[] = [];
  const store = new ObjectStore((current, previous) =>
    changes.push(`${formatObject(previous)} → ${formatObject(current)}`),
  );
  store.applyList([buildObject('a1', 5)], '9');
  changes.length = 0;
  return { store, changes, listLabels: () => store.list().map(formatObject) };
}

test('a lagging watch neither reverts nor repeats a local write', () => {
  const { store, changes, listLabels } = createListedStore();
  store.recordWrite(buildObject('a1', 11));
  store.applyChange(buildObject('a1', 10));
  store.applyChange(buildObject('a1', 11));
  expect(listLabels()).toEqual(['a1@11']);
  expect(changes).toEqual(['a1@5 → a1@11']);
});

test('a stale list does not revert local writes', () => {
  const { store, listLabels } = createListedStore();
  store.recordWrite(buildObject('b1', 11));
  store.recordWrite(buildObject('c1', 12));
  store.recordDeletion(getObjectKey(buildObject('c1', 12)), 'c1');
  store.recordDeletion(A, 'a1');
  store.applyList([buildObject('a1', 5)], '10');
  store.applyChange(buildObject('c1', 12));
  expect(listLabels()).toEqual(['b1@11']);
});

test('a delayed write response does not restore a deleted object', () => {
  const { store, listLabels } = createListedStore();
  store.applyDeletion(buildObject('a1', 12));
  store.recordWrite(buildObject('a1', 11));
  expect(listLabels()).toEqual([]);
});

test('the deletion of an old object does not remove a new object with the same name', () => {
  const { store, changes, listLabels } = createListedStore();
  store.recordWrite(buildObject('a2', 12));
  store.applyDeletion(buildObject('a1', 11));
  store.recordDeletion(A, 'a1');
  expect(listLabels()).toEqual(['a2@12']);
  expect(changes).toEqual(['a1@5 → none', 'none → a2@12']);
});

test('an object recreated between two lists is reported as a deletion, then a creation', () => {
  const { store, changes } = createListedStore();
  store.applyList([buildObject('a2', 12)], '20');
  expect(changes).toEqual(['a1@5 → none', 'none → a2@12']);
});

test('after etcd is restored, a list with a lower version replaces the cache', () => {
  const { store, listLabels } = createListedStore();
  store.applyList([buildObject('a1', 3)], '4');
  expect(listLabels()).toEqual(['a1@3']);
});

test('keeps nothing for 5,000 names whose deletion was reported by a watch or a list', () => {
  const store = new ObjectStore(() => {});
  for (let n = 1; n <= 5000; n++) {
    const key = { namespace: `team-${n}`, name: `lab-${n}` };
    const buildVersion = (version: number) => ({
      metadata: { ...key, uid: key.name, resourceVersion: String(version) },
    });
    store.recordWrite(buildVersion(2 * n));
    if (n % 2 === 0) store.recordDeletion(key, key.name);
    if (n % 3 === 0) store.applyDeletion(buildVersion(2 * n + 1));
    if (n % 5 === 0) store.recordDeletion(key, key.name);
  }
  expect(store.entryCount).toBeGreaterThan(0);
  store.applyList([], '20000');
  expect(store.entryCount).toBe(0);
});
