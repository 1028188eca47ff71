// @module-tag not-docker

import { expect, test } from 'vitest';
import {
  buildFleetManifest,
  buildLabManifest,
  buildPlaytestManifest,
  createSandbox,
  RUNTIME,
  type Sandbox,
} from '../support/sandbox.ts';

const setScore = (sandbox: Sandbox, lab: string, score: number) =>
  sandbox.runOrFail('exec', '--name', lab, `scoreboard players set count o ${score}`);

const expectScore = async (sandbox: Sandbox, lab: string, score: number) =>
  expect(await sandbox.runOrFail('exec', '--name', lab, 'scoreboard players get count o')).toContain(`has ${score} `);

async function startScoredLab(sandbox: Sandbox, score: number, spec = {}) {
  await sandbox.apply(buildLabManifest('one', spec));
  await sandbox.runOrFail('exec', '--name', 'one', 'scoreboard objectives add o dummy');
  await setScore(sandbox, 'one', score);
}

test('neither a fork, a second snapshot nor a changed `world` overwrites a world', async () => {
  const sandbox = await createSandbox();
  const spec = RUNTIME === 'kubernetes' ? { storage: { size: '1Gi' } } : {};
  await startScoredLab(sandbox, 1, spec);
  await sandbox.runOrFail('snapshot', 'one', 'base');
  await setScore(sandbox, 'one', 2);
  const forkResults = await Promise.all([sandbox.run('fork', 'one', 'base'), sandbox.run('fork', 'one', 'base')]);
  expect(forkResults.filter(({ code }) => code !== 0)).toMatchObject([
    { stderr: expect.stringContaining('lab "base" already exists') },
  ]);
  await expectScore(sandbox, 'base', 2);
  expect(await sandbox.runOrFail('snapshot', 'one', 'base')).toContain('kept as base@1');
  expect(await sandbox.runJson('list', 'snapshots')).toMatchObject([
    { snapshot: 'base', version: 2 },
    { snapshot: 'base@1', version: 1 },
  ]);

  await setScore(sandbox, 'one', 3);
  const path = await sandbox.writeManifests(buildLabManifest('one', { ...spec, world: { snapshot: 'base@1' } }));
  expect(await sandbox.runOrFail('apply', '-f', path)).toContain('kept as snapshot one-run-1.');
  expect((await sandbox.getLabStatus('one')).replacedWorld).toEqual({ run: 2, snapshot: 'one-run-1' });
  await expectScore(sandbox, 'one', 1);
  expect(await sandbox.runJson('prune', '--snapshot', 'base')).toMatchObject({ kept: [{ name: 'base' }] });
  await sandbox.apply(buildLabManifest('one', { ...spec, world: { snapshot: 'one-run-1' } }));
  await expectScore(sandbox, 'one', 3);
});

test(
  'a new attempt starts from the newest version of a snapshot, on a fleet with a warm lab and on a named lab',
  { tags: 'portable' },
  async () => {
    const sandbox = await createSandbox();
    await startScoredLab(sandbox, 3);
    await sandbox.runOrFail('snapshot', 'one', 'built');
    const spec = { world: { snapshot: 'built' } };
    const targets = [buildFleetManifest('pool', spec, { replicas: 1 }), buildLabManifest('named', spec)];
    const expectPassWithScore = async (score: number) => {
      const scenarios = [{ name: 'score', steps: [{ assert: `if score count o matches ${score}` }] }];
      const { code, stderr, settled } = await sandbox.tryApply(
        buildPlaytestManifest('on-fleet', { genre: 'test', fleet: 'pool', trials: 1, scenarios }),
        buildPlaytestManifest('on-lab', { genre: 'test', lab: 'named', scenarios }),
      );
      expect([code, ...settled.map(({ status }) => status.verdict)], stderr).toEqual([0, 'Passed', 'Passed']);
    };
    await sandbox.apply(...targets);
    // The user's change makes the first attempt take a checkpoint, which the second attempt must not use.
    await sandbox.runOrFail('exec', '--name', 'named', 'scoreboard players set other o 1');
    await expectPassWithScore(3);

    await sandbox.apply(...targets);
    await setScore(sandbox, 'one', 4);
    await sandbox.runOrFail('snapshot', 'one', 'built');
    await expectPassWithScore(4);
  },
);
