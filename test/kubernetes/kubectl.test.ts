import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  findStatusCondition,
  getFixtureModPath,
  buildLabManifest,
  buildPlaytestManifest,
  ROOT,
  createSandbox,
} from '../support/sandbox.ts';

test('with only kubectl, a lab with a mod becomes Ready and runs commands, and playtests get verdicts', async () => {
  const sandbox = await createSandbox();
  const buildVersionPlaytest = (name: string, text: string) =>
    buildPlaytestManifest(name, {
      genre: 'test',
      lab: 'smoke',
      scenarios: [{ name: 'version', steps: [{ run: 'smoke version', expect: text }] }],
    });
  await sandbox.runKubectl('create', 'configmap', 'mods', `--from-file=smoke.jar=${getFixtureModPath('smoke-1.0.0')}`);
  const smoke = buildLabManifest('smoke', {
    mods: [{ modrinth: 'fabric-api' }, { configMap: { name: 'mods', key: 'smoke.jar' } }],
  });
  const file = await sandbox.writeManifests(
    smoke,
    buildVersionPlaytest('right', '1.0.0'),
    buildVersionPlaytest('wrong', '2.0.0'),
  );
  await sandbox.runKubectl('apply', '-f', file);
  await sandbox.runKubectl('wait', 'lab/smoke', '--for=condition=Ready', '--timeout=120s');
  await sandbox.runKubectl('wait', 'playtest', '--all', '--for=condition=Complete', '--timeout=120s');

  expect(await sandbox.runKubectl('get', 'labfleet-all')).toMatch(
    /smoke +Ready +True .*right +Finished +Passed .*wrong +Finished +Rejected/s,
  );
  expect(await sandbox.runKubectl('describe', 'playtest', 'wrong')).toMatch(/Warning +Rejected .*lacks "2.0.0"/);
  const pod = await sandbox.runKubectl('get', 'pod', '-l', 'labfleet.dev/lab=smoke', '-o', 'name');
  expect(await sandbox.runKubectl('exec', pod, '--', 'labfleet', 'exec', 'smoke', 'version')).toBe('smoke 1.0.0');
  expect(await sandbox.runKubectl('logs', pod)).toContain('Smoke mod 1.0.0 loaded');

  const listResourceVersions = async () =>
    (await sandbox.kubectlGet('labs,playtests')).items.map(({ metadata }) => metadata.resourceVersion);
  const before = await listResourceVersions();
  expect(await sandbox.runKubectl('apply', '-f', file)).not.toMatch(/created|configured/);
  expect(await listResourceVersions()).toEqual(before);
  await sandbox.runKubectl('delete', '-f', file);
  await expect.poll(async () => (await sandbox.kubectlGet('pods,jobs')).items).toEqual([]);
});

test('two mod versions under two settings get a verdict each, one Rejected, and leave no lab or Job', async () => {
  const sandbox = await createSandbox();
  const example = join(ROOT, 'manifests/examples/compare');
  for (const name of ['greeter-1', 'greeter-2'])
    await sandbox.runOrFail('build-mod', '--source', join(example, name), '--out', `${name}.jar`);
  await sandbox.runKubectl('create', 'configmap', 'greeter', '--from-file=greeter-1.jar', '--from-file=greeter-2.jar');
  await sandbox.runKubectl(
    'apply',
    '-f',
    await sandbox.write('compare.yaml', await readFile(join(example, 'compare.yaml'))),
  );
  await sandbox.runKubectl('wait', 'playtest/compare', '--for=condition=Complete', '--timeout=280s');

  const played = await sandbox.kubectlGet('playtest', 'compare');
  expect(await sandbox.runKubectl('get', 'playtest')).toMatch(/Rejected +v\d\.\w+ +20\/20/);
  expect(played.status.variants.map(({ name, verdict, passed }) => `${name} ${verdict} ${passed}`)).toEqual([
    'v1.english Passed 5',
    'v1.chinese Rejected 0',
    'v2.english Passed 5',
    'v2.chinese Passed 5',
  ]);
  expect(findStatusCondition(played, 'Complete')).toMatchObject({
    reason: 'Rejected',
    message: expect.stringContaining('greeter'),
  });
  await expect.poll(async () => (await sandbox.kubectlGet('labs,labclaims,pods,jobs')).items).toEqual([]);
}, 360_000);
