// @module-tag not-docker

import { describe, expect, test } from 'vitest';
import {
  findStatusCondition,
  buildFleetManifest,
  buildPlaytestManifest,
  buildResourceManifest,
  useSharedSandbox,
} from '../support/sandbox.ts';

describe('a fleet', () => {
  const sandbox = useSharedSandbox();
  const variants = [{ name: 'easy' }, { name: 'hard', spec: { properties: { difficulty: 'hard' } } }];
  const buildArenaFleet = (replicas: number, template: object = {}) =>
    buildFleetManifest('arena', { properties: { difficulty: 'easy' }, ...template }, { replicas, variants });
  const listLabNames = async () => (await sandbox.runJson('list')).map(({ lab }) => lab);
  let claimedLab: string;

  test('keeps frozen labs of each variant ready, and binds one to a claim', async () => {
    expect((await sandbox.apply(buildArenaFleet(1)))[0].status).toMatchObject({ ready: 2, claimed: 0 });
    const readyLabs = await listLabNames();
    ({ lab: claimedLab } = await sandbox.runJson('claim', 'arena', '--variant', 'hard', '--name', 'mine'));
    expect(readyLabs).toContain(claimedLab);
    expect(await sandbox.runOrFail('exec', claimedLab, 'difficulty')).toBe('The difficulty is Hard');
    expect(await sandbox.runOrFail('exec', claimedLab, 'tick query')).toContain('The game is frozen');
  });

  test('deletes idle labs and keeps the claimed lab when it is edited and scaled to 0', async () => {
    await sandbox.apply(buildArenaFleet(0, { memory: '640M' }));
    await expect.poll(listLabNames).toEqual([claimedLab]);
    expect(await sandbox.getLabStatus(claimedLab)).toMatchObject({ phase: 'Ready', run: 1 });
    await sandbox.runOrFail('delete', 'claim', 'mine');
    await expect.poll(listLabNames).toEqual([]);
  });

  test('creates a lab for a claim when empty, and does not rebind an expired claim', async () => {
    const claim = buildResourceManifest('LabClaim', 'brief', { fleet: 'arena', ttl: '1s' });
    const { lab } = (await sandbox.apply(claim))[0].status;
    expect(lab).toMatch(/^arena-/);
    await expect.poll(async () => (await sandbox.apply(claim))[0].status).toMatchObject({ phase: 'Expired', lab });
    await expect.poll(listLabNames).toEqual([]);
  });

  test('a playtest gets a fresh lab for each trial, a verdict for each variant, and leaves no lab', async () => {
    const steps = [
      { run: 'scoreboard objectives add fresh dummy', expect: 'Created' },
      { run: 'difficulty', expect: 'Easy' },
    ];
    const { settled } = await sandbox.tryApply(
      buildPlaytestManifest('compare', {
        genre: 'test',
        fleet: 'arena',
        trials: 2,
        scenarios: [{ name: 'easy', steps }],
      }),
    );
    expect(settled[0].status).toMatchObject({
      verdict: 'Rejected',
      variants: [
        { name: 'easy', verdict: 'Passed', passed: 2, interval: [0.342, 1] },
        { name: 'hard', verdict: 'Rejected', passed: 0, failures: { subject: 2 } },
      ],
    });
    expect(findStatusCondition(settled[0], 'Ready')?.message).toContain('hard, trial 1');
    await expect.poll(listLabNames).toEqual([]);
  });
});
