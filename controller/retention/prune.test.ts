import { existsSync } from 'node:fs';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { Kind, Resource } from '../../crd/resource.ts';
import type { BlobRef } from '../util/digest.ts';
import { NamespaceStore } from '../storage/namespace-store.ts';
import { putJson } from '../storage/store.ts';
import type { EventDraft } from '../events/event.ts';
import { appendDrafts, buildConsoleDraft, getStoredBlobPath, TemporaryStore } from '../../test/fixtures/events.ts';
import { saveSnapshot } from '../events/snapshots.ts';
import { GRACE_PERIOD_MS, type PruneRequest, pruneStore } from './prune.ts';

let store: TemporaryStore;
let resources: object[];

beforeEach(() => {
  store = new TemporaryStore();
  resources = [];
});
afterEach(() => {
  vi.useRealTimers();
  return store[Symbol.asyncDispose]();
});

const listResources = async <K extends Kind>(kind: K) =>
  (resources as Resource<K>[]).filter((resource) => resource.kind === kind);
const runPrune = (request: PruneRequest = {}, withDownloads = true) =>
  pruneStore(
    { backend: store.backend, records: { list: listResources }, namespace: 'default', withDownloads },
    request,
  );

const advancePastGracePeriod = () => vi.setSystemTime(Date.now() + 2 * GRACE_PERIOD_MS);
const putTextBlob = (content: string) => store.putBlob([Buffer.from(content)]);
const isOnDisk = ({ sha256 }: BlobRef) => existsSync(getStoredBlobPath(store.home, sha256));
const listStreamNames = async () => (await store.listStreams('')).map(({ name }) => name);

const recordEndedRun = (lab: string, ...blobs: BlobRef[]) =>
  appendDrafts(store, `lab/${lab}/1/sidecar`, [{ type: 'run.sealed', actor: 'sidecar', data: {}, blobs }]);

const recordAttempt = (playtest: string, spec: object, uid: string) =>
  appendDrafts(store, `playtest/${playtest}/1/controller`, [
    { type: 'attempt.started', actor: 'controller', data: { spec } },
    { type: 'play.started', actor: 'controller', data: { lab: { uid } } },
  ] as EventDraft[]);

const recordSnapshot = (name: string, world: BlobRef) =>
  saveSnapshot(store, 'user', { name, lab: 'a', run: 1, minecraft: '26.1' }, world);

test('a name selects deleted labs with that name, but not the existing lab', async () => {
  await Promise.all(['a/old', 'a/now', 'ab/other'].map((lab) => recordEndedRun(lab)));
  resources.push({ kind: 'Lab', metadata: { uid: 'now' } });
  expect(await runPrune({ labs: ['a'] })).toMatchObject({ evidence: [{ uid: 'old' }], kept: [{ uid: 'now' }] });
  expect(await listStreamNames()).toEqual(['lab/a/now/1/sidecar', 'lab/ab/other/1/sidecar']);
});

test('olderThan selects old evidence except snapshots, and nothing is selected by default', async () => {
  await recordEndedRun('old/1');
  await recordSnapshot('spawn', await putTextBlob('world'));
  advancePastGracePeriod();
  await recordEndedRun('new/2');
  expect((await runPrune()).evidence).toEqual([]);
  expect(await runPrune({ olderThan: '1h' })).toMatchObject({ evidence: [{ name: 'old' }], blobs: [] });
  await expect(runPrune({ olderThan: 'soon' })).rejects.toMatchObject({ reason: 'Usage' });
  await expect(runPrune({ labs: ['new', 'typo'] })).rejects.toMatchObject({ reason: 'NotFound' });
  expect(await listStreamNames()).toEqual(['snapshot/spawn', 'lab/new/2/1/sidecar']);
});

test('a run that has not ended is retained until it has been idle for the grace period', async () => {
  await appendDrafts(store, 'lab/a/1/1/sidecar', [buildConsoleDraft('still here')]);
  expect((await runPrune({ labs: ['a'] })).kept).toMatchObject([{ why: 'it may still be running' }]);
  advancePastGracePeriod();
  expect((await runPrune({ labs: ['a'] })).evidence).toHaveLength(1);
});

test('a playtest retains the labs that it used, and is pruned with its rewards and fleet labs', async () => {
  await Promise.all(['member/m', 'mine/u'].map((lab) => recordEndedRun(lab)));
  await recordAttempt('p/1', { fleet: 'f' }, 'm');
  await recordAttempt('q/2', { lab: 'mine' }, 'u');
  await appendDrafts(store, 'reward/playtest/p/1/1', [
    { type: 'reward', actor: 'user', data: { id: '', content: {} } },
  ]);
  expect((await runPrune({ labs: ['member', 'mine'] })).evidence).toEqual([]);
  await runPrune({ playtests: ['p', 'q'] });
  expect(await listStreamNames()).toEqual(['lab/mine/u/1/sidecar']);
});

test('a snapshot that a spec references is retained', async () => {
  await recordSnapshot('spawn', await putTextBlob('world'));
  resources.push({ kind: 'Lab', metadata: { name: 'a' }, spec: { world: { snapshot: 'spawn' } } });
  expect((await runPrune({ snapshots: ['spawn'] })).kept).toMatchObject([{ why: 'Lab a starts from it' }]);
});

test('every reachable blob is retained, and a dry run reports the same deletions as a real run', async () => {
  const referenced = await Promise.all(['spec', 'lock', 'plan', 'event', 'snapshot'].map(putTextBlob));
  const [inSpec, inLock, inPlan, inEvent, inSnapshot] = referenced as [BlobRef, BlobRef, BlobRef, BlobRef, BlobRef];
  const lock = await putJson(store, { mods: [inLock] });
  const plan = await putJson(store, { lockHash: (await putJson(store, { mods: [inPlan] })).sha256 });
  const spec = { mods: [{ sha256: `SHA256:${inSpec.sha256.toUpperCase()}` }] };
  resources.push({ kind: 'LabFleet', metadata: { uid: 'f' }, spec, status: { lock } });
  await appendDrafts(store, 'lab/kept/k/1/sidecar', [
    { type: 'run.started', actor: 'sidecar', data: { plan: plan.sha256, pid: 1 } },
  ]);
  await recordEndedRun('kept/k', inEvent);
  await recordSnapshot('spawn', inSnapshot);
  const unreferenced = [
    await putTextBlob('world of a pruned lab'),
    await store.backend.blobs.put([Buffer.from('a download')]),
  ];
  await recordEndedRun('gone/g', unreferenced[0]!, inEvent);
  advancePastGracePeriod();
  referenced.push(lock, plan, await putTextBlob('just uploaded'));

  const planned = await runPrune({ labs: ['gone'], dryRun: true });
  expect(planned.blobs).toEqual(unreferenced);
  expect(unreferenced.map(isOnDisk)).toEqual([true, true]);
  expect(await runPrune({ labs: ['gone'] })).toEqual({ ...planned, dryRun: false });
  expect(unreferenced.map(isOnDisk)).toEqual([false, false]);
  expect(await Promise.all(referenced.map(({ sha256 }) => store.findBlob(sha256)))).toEqual(referenced);
});

test("a prune retains another namespace's blob, and shared downloads unless withDownloads is set", async () => {
  const other = new NamespaceStore(store.backend, 'other');
  const shared = await putTextBlob('jar');
  const download = await store.backend.blobs.put([Buffer.from('a download')]);
  await other.putBlob([Buffer.from('jar')]);
  advancePastGracePeriod();
  expect((await runPrune({}, false)).blobs).toEqual([shared]);
  expect([await store.findBlob(shared.sha256), await other.findBlob(shared.sha256)]).toEqual([undefined, shared]);
  expect(isOnDisk(download)).toBe(true);
});

test('a blob that is looked up during a prune is retained', async () => {
  const upload = await putTextBlob('jar');
  const download = await store.backend.blobs.put([Buffer.from('a download')]);
  advancePastGracePeriod();
  const { grants, blobs } = store.backend;
  const revoke = grants.revokeBlobs.bind(grants);
  const revokeSpy = vi.spyOn(grants, 'revokeBlobs').mockImplementation(async (...args) => {
    await Promise.all([store.findBlob(upload.sha256), blobs.has(download.sha256)]);
    return revoke(...args);
  });
  expect((await runPrune()).blobs).toEqual([]);
  expect(revokeSpy).toHaveBeenCalledWith('default', [upload], expect.any(Number));
  expect([upload, download].map(isOnDisk)).toEqual([true, true]);
});

test("a lab's superseded saves are deleted, except the parts that its newest save or a snapshot shares", async () => {
  const [shared, superseded, inSnapshot, newest] = await Promise.all(['a', 'b', 'c', 'd'].map(putTextBlob));
  const putManifest = (...parts: BlobRef[]) => putJson(store, { parts });
  const saves = [await putManifest(shared, superseded, inSnapshot), await putManifest(shared, newest)];
  const jar = await putTextBlob('jar');
  const plan = await putJson(store, { lock: { jar }, world: { restore: saves[0].sha256, parts: [superseded.sha256] } });
  await recordSnapshot('kept', await putManifest(inSnapshot));
  await recordEndedRun('a/uid', saves[0], shared, superseded, inSnapshot);
  await appendDrafts(store, 'lab/a/uid/2/sidecar', [
    { type: 'run.started', actor: 'sidecar', data: { plan: plan.sha256 } },
    { type: 'run.launched', actor: 'sidecar', data: { world: saves[0].sha256 } },
    { type: 'run.sealed', actor: 'sidecar', data: {}, blobs: [saves[1], newest] },
  ] as EventDraft[]);
  advancePastGracePeriod();
  await runPrune();
  expect([saves[0], superseded].filter(isOnDisk)).toEqual([]);
  expect([saves[1], shared, newest, inSnapshot, plan, jar].every(isOnDisk)).toBe(true);
});
