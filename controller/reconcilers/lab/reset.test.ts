import { expect, it } from 'vitest';
import { ANNOTATIONS, type Lab } from '../../../crd/resource.ts';
import {
  buildRunEnd,
  type LabChanges,
  buildRunStatus,
  READY_LIFECYCLE,
  buildStartedLab,
  WORLD_ID,
} from '../../../test/support/resources.ts';
import type { Lock } from '../../artifacts/lock.ts';
import { TemporaryStore } from '../../../test/fixtures/events.ts';
import { findSnapshot, saveSnapshot } from '../../events/snapshots.ts';
import { computeRunResult } from './run-result.ts';
import { decideLabAction } from './decide.ts';
import { planWorld, computeLabRevision, computeWorldId } from './plan.ts';
import { beginWorld } from './reset.ts';
import { RUNTIME_CAPABILITIES } from '../../protocol/runtime-capabilities.ts';

const CHECKPOINT = 'c'.repeat(64);
const LOCK = { world: { sha256: 'initial' } } as Lock;

function buildLab(changes: LabChanges = {}, request: object = {}) {
  const state = { worldId: WORLD_ID, run: 1, checkpoint: CHECKPOINT };
  const reset = JSON.stringify({ id: 'a', afterRun: 1, state, saveSnapshot: true, ...request });
  return buildStartedLab({
    ...changes,
    metadata: { annotations: { [ANNOTATIONS.heldBy]: 'uid', [ANNOTATIONS.reset]: reset } },
  });
}

const serving = buildRunStatus('running', READY_LIFECYCLE);
const crashed = { latest: buildRunEnd('Crashed', { failed: true, final: true }) };
const lostWorld = { ...crashed, status: { world: { id: WORLD_ID, lostInRun: 1 } } };
const malformed = buildStartedLab({ metadata: { annotations: { [ANNOTATIONS.reset]: 'true' } } });

it.each([
  ['stops a held lab', buildLab(), serving, 'stop Reset'],
  ['stops a lab with manual rollout', buildLab({ spec: { rollout: 'Manual' } }), serving, 'stop Reset'],
  ['is done once the next run has begun', buildLab({ status: { run: 2 } }), serving, 'none'],
  ['is ignored if malformed', malformed, serving, 'none'],
  [
    'is ignored if its checkpoint is not a hash',
    buildLab({}, { state: { run: 1, checkpoint: '../a' } }),
    serving,
    'none',
  ],
  ['starts a crashed lab', buildLab(crashed), undefined, 'begin'],
  ['starts an expired lab', buildLab({ latest: buildRunEnd('Expired', { final: true }) }), undefined, 'begin'],
  ['starts a lab whose world is lost', buildLab(lostWorld), undefined, 'begin'],
  ['does not start a lab with running: false', buildLab({ ...crashed, spec: { running: false } }), undefined, 'none'],
])('a reset request %s', (_title, lab, run, expected) => {
  expect(Object.values(decideLabAction({ lab, run, verified: true, now: 0 })).join(' ')).toBe(expected);
});

it('leaves the server running if the spec is not verified, and does not change the revision', () => {
  expect(decideLabAction({ lab: buildLab(), run: serving, verified: false, now: 0 })).toEqual({ action: 'none' });
  expect(computeLabRevision(buildLab(), 'content')).toBe(computeLabRevision(buildStartedLab(), 'content'));
});

async function beginNextRun(store: TemporaryStore, lab: Lab) {
  const changes = await beginWorld(store, lab, computeWorldId(lab.spec));
  return { ...lab, status: { ...lab.status, ...changes, run: lab.status!.run! + 1 } };
}

it.each([true, false])('restores the checkpoint until a run has saved a world, with local = %s', async (local) => {
  await using store = new TemporaryStore();
  const { sha256 } = await store.putBlob([Buffer.from('replaced')]);
  const resetLab = await beginNextRun(store, buildLab({ status: { world: { id: WORLD_ID, run: 1, sha256 } } }));
  const expected = { inPlace: false, restore: CHECKPOINT, discardPrevious: true, listingRun: undefined };
  expect(planWorld(resetLab, LOCK, local)).toMatchObject(expected);

  const input = {
    status: resetLab.status,
    capabilities: RUNTIME_CAPABILITIES[local ? 'process' : 'kubernetes'],
    storage: false,
    lostFiles: [],
  };
  const { world } = computeRunResult(buildRunStatus('absent'), input);
  const retriedLab = await beginNextRun(store, { ...resetLab, status: { ...resetLab.status, world } });
  expect(planWorld(retriedLab, LOCK, local)).toMatchObject(expected);
  expect(computeRunResult(buildRunStatus('ended'), { ...input, lostFiles: [CHECKPOINT] })).toMatchObject({
    reason: 'WorldLost',
    final: true,
  });
});

it("uses the spec's world if `world` changed, and keeps a world on disk that has no archive", async () => {
  await using store = new TemporaryStore();
  const lab = buildLab({ spec: { world: { snapshot: 'other' } }, status: { world: { id: WORLD_ID } } });
  expect(planWorld(await beginNextRun(store, lab), LOCK, true)).toMatchObject({
    restore: 'initial',
    discardPrevious: false,
    listingRun: 1,
  });
});

it("saves the replaced world once, and never over a user's snapshot", async () => {
  await using store = new TemporaryStore();
  const userWorld = await store.putBlob([Buffer.from('a')]);
  const replacedWorld = await store.putBlob([Buffer.from('b')]);
  await saveSnapshot(store, 'user', { name: 'a-run-1', lab: 'a', run: 1, minecraft: '26.2' }, userWorld);
  const lab = buildLab({ status: { world: { id: WORLD_ID, run: 1, sha256: replacedWorld.sha256 } } });

  const changes = await beginWorld(store, lab, WORLD_ID);
  expect(changes.worldOrigin?.reset?.snapshot).toBe('a-run-1-2');
  expect(await beginWorld(store, lab, WORLD_ID)).toEqual(changes);
  expect((await store.listStreams('snapshot/')).map(({ seq }) => seq)).toEqual([1, 1]);
  expect(await findSnapshot(store, 'a-run-1')).toEqual(userWorld);
  expect(await findSnapshot(store, 'a-run-1-2')).toEqual(replacedWorld);
});

it.each([
  ['its last run saved it', { run: 1 }, true, { snapshot: 'a-run-1' }],
  [
    'its last run did not save it',
    { run: 0, lostInRun: 1 },
    true,
    { snapshot: 'a-run-0', lostInRun: 1, directory: 'world-before-run-2' },
  ],
  ['its Pod is gone', { run: 0, lostInRun: 1 }, false, { snapshot: 'a-run-0', lostInRun: 1 }],
  ['it is only on a volume', { sha256: undefined }, true, { directory: 'world-before-run-2' }],
])(
  'says where a world is kept that a changed `world` replaces, if %s',
  async (_title, save, persistsWorld, expected) => {
    await using store = new TemporaryStore();
    const { sha256 } = await store.putBlob([Buffer.from('played')]);
    const lab = buildStartedLab({
      spec: { world: { preset: 'flat' } },
      status: { world: { id: WORLD_ID, sha256, ...save } },
    });
    const changes = await beginWorld(store, lab, computeWorldId(lab.spec), { persistsWorld });
    expect(changes.replacedWorld).toEqual({ run: 2, ...expected });

    // If the start fails and `world` is changed back, the server directory no longer has the old world.
    const revertedLab = buildStartedLab({ status: changes });
    expect(planWorld(revertedLab, LOCK, true)).toMatchObject({ inPlace: false });
  },
);
