import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildEmptyMod } from '../support/jars.ts';
import { buildJavaMod } from '../support/java-mods.ts';
import { readAttemptEvidence, runPlaytest } from '../support/playtests.ts';
import {
  buildFleetManifest,
  buildLabManifest,
  buildPlaytestManifest,
  createSandbox,
  buildModsSpec,
} from '../support/sandbox.ts';
import { buildLoadPack } from '../support/subjects.ts';

const buildPlaytest = (name: string, steps: object[], spec: object = {}) =>
  buildPlaytestManifest(name, { genre: 'test', lab: 'one', scenarios: [{ name: 'checks', steps }], ...spec });

const buildConfigMap = async (script: string, modDescription: string) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'content' },
  data: { 'play.ts': script },
  binaryData: {
    'small.jar': Buffer.from(await buildEmptyMod('small', { description: modDescription })).toString('base64'),
  },
});

const BANK_MOD = `registerCommand("deposit", () -> {
  try {
    boolean isNew = new java.io.File("config/bank.dat").createNewFile();
    return "Balance is " + (counter += 10) + ", file is " + (isNew ? "new." : "old.");
  } catch (java.io.IOException error) { throw new RuntimeException(error); }
});`;

const SCRIPT = `import { scenario } from 'labfleet/scenario';
export default scenario(async (game) => {
  await game.assert('unless entity @a');
});`;

test('an emptied data pack fails every playtest on the lab, also after a query and after a delete', async () => {
  const sandbox = await createSandbox();
  const steps = [{ step: 1 }, { assert: 'if score loaded o matches 1' }];
  const goodLab = buildLabManifest('one', { datapacks: [buildLoadPack('scoreboard players set loaded o 1')] });
  const emptiedLab = buildLabManifest('one', { datapacks: [buildLoadPack()] });
  await sandbox.apply(goodLab);
  await sandbox.runOrFail('exec', '--name', 'one', 'scoreboard objectives list');
  await sandbox.apply(goodLab, buildPlaytest('first', steps), buildPlaytest('second', steps));

  await sandbox.runOrFail('delete', 'playtest', 'first');
  expect(await runPlaytest(sandbox, emptiedLab, buildPlaytest('first', steps))).toMatchObject({
    attempt: 1,
    verdict: 'Rejected',
  });
  expect(await runPlaytest(sandbox, buildPlaytest('second', steps, { rerun: 1 }))).toMatchObject({
    verdict: 'Rejected',
  });
  expect((await readdir(join(sandbox.home, 'labs/one'))).filter((name) => name.startsWith('world'))).toEqual(['world']);
});

test('each trial and each attempt gets a new JVM and no file of the previous one, unless `reset` is false', async () => {
  const sandbox = await createSandbox();
  const mods = buildModsSpec(await buildJavaMod(sandbox, 'bank', BANK_MOD));
  const bankLab = buildLabManifest('one', { ...mods, rollout: 'Manual', storage: { size: '1Gi' } });
  const steps = [{ run: 'deposit', expect: 'Balance is 10, file is new.' }];
  const userFile = await sandbox.write('home/labs/one/config/user.txt', 'written by hand');

  const first = await runPlaytest(sandbox, bankLab, buildPlaytest('bank', steps, { trials: 2 }));
  expect(first, first.message).toMatchObject({ verdict: 'Passed', progress: '2/2' });
  expect(await runPlaytest(sandbox, buildPlaytest('bank', steps))).toMatchObject({
    code: 0,
    replacedWorld: 'one-run-2',
  });
  expect(await runPlaytest(sandbox, buildPlaytest('bank', steps, { reset: false }))).toMatchObject({
    verdict: 'Rejected',
  });
  expect(await sandbox.getLabStatus('one')).toMatchObject({ run: 3 });
  expect(await readFile(userFile, 'utf8')).toBe('written by hand');
});

test('a rerun restarts a lab that ended, starts from a changed `world`, and leaves a disabled lab stopped', async () => {
  const sandbox = await createSandbox();
  const steps = [{ run: 'scoreboard objectives add unique dummy', expect: 'Created new objective' }];
  const buildRerun = (rerun: number) => buildPlaytest('creates', steps, { rerun });
  await sandbox.apply(buildLabManifest('one'));
  await sandbox.runOrFail('exec', '--name', 'one', 'scoreboard objectives add mine dummy');
  expect(await runPlaytest(sandbox, buildRerun(1))).toMatchObject({ verdict: 'Passed' });

  await sandbox.run('exec', '--name', 'one', 'stop');
  await expect.poll(() => sandbox.getLabStatus('one')).toMatchObject({ phase: 'Stopped' });
  expect(await runPlaytest(sandbox, buildRerun(2))).toMatchObject({ code: 0, replacedWorld: 'one-run-1' });
  expect(await sandbox.runOrFail('exec', '--name', 'one', 'scoreboard objectives list')).toContain('mine');

  const flatWorld = { world: { preset: 'flat' } };
  expect(await runPlaytest(sandbox, buildLabManifest('one', flatWorld), buildRerun(3))).toMatchObject({ code: 0 });
  expect(await sandbox.runOrFail('exec', '--name', 'one', 'scoreboard objectives list')).not.toContain('mine');

  expect(
    await runPlaytest(sandbox, buildLabManifest('one', { ...flatWorld, running: false }), buildRerun(4)),
  ).toMatchObject({ code: 3 });
  expect(await sandbox.getLabStatus('one')).toMatchObject({ phase: 'Stopped', run: 3 });
});

test('a changed heap, ConfigMap, script or snapshot outdates a verdict, and so does a pending restart', async () => {
  const sandbox = await createSandbox();
  const configMap = await buildConfigMap(SCRIPT, 'first');
  const scenarios = [{ name: 'scripted', script: { configMap: { name: 'content', key: 'play.ts' } } }];
  const manifest = buildPlaytestManifest('check', { genre: 'test', lab: 'one', scenarios });
  const mods = [{ configMap: { name: 'content', key: 'small.jar' } }];
  const spec = { mods, world: { snapshot: 'start' }, rollout: 'Manual' };
  const expectOutdated = async (cause: string, ...manifests: object[]) => {
    const { code, stderr } = await sandbox.tryApply(...manifests);
    expect([code, stderr]).toEqual([3, expect.stringContaining(`is from before ${cause}`)]);
  };
  await sandbox.apply(buildLabManifest('source'));
  await sandbox.runOrFail('snapshot', 'source', 'start');
  await sandbox.apply(configMap, buildLabManifest('one', spec), manifest);

  await expectOutdated('the key small.jar of ConfigMap content', await buildConfigMap(SCRIPT, 'second'), manifest);
  await expectOutdated(
    'the script of scenario scripted',
    { ...configMap, data: { 'play.ts': `${SCRIPT}\n` } },
    manifest,
  );
  await expectOutdated('lab one changed', configMap, buildLabManifest('one', { ...spec, memory: '300Mi' }), manifest);
  await expectOutdated('lab one restarted', buildPlaytest('pending', [{ step: 1 }]));
  await sandbox.apply(buildLabManifest('one', { ...spec, ttl: '1h' }), manifest);
  await sandbox.runOrFail('snapshot', 'one', 'start');
  await expectOutdated('snapshot start', manifest);
});

test('a selector matches a player by its name in the spec, whether or not the profile cache had that name', async () => {
  const sandbox = await createSandbox();
  const carpet = { mods: [{ modrinth: 'carpet' }] };
  const steps = [{ assert: 'if entity @a[name=romuser]' }];
  const players = [{ name: 'romuser', at: [0, 64, 0] }];
  const readListReply = async (name: string) =>
    (await readAttemptEvidence(sandbox, name))
      .filterByType('reply')
      .findLast(({ data }) => /There are 1 of/.test(data.text ?? ''))?.data.text;

  await sandbox.apply(buildLabManifest('one', carpet));
  expect(await runPlaytest(sandbox, buildPlaytest('uncached', steps, { players }))).toMatchObject({
    verdict: 'Passed',
  });
  expect(await readListReply('uncached')).toContain('Romuser');

  const onFleet = buildPlaytest('cached', steps, { players, lab: undefined, fleet: 'pool', trials: 1 });
  expect(await runPlaytest(sandbox, buildFleetManifest('pool', carpet), onFleet)).toMatchObject({ verdict: 'Passed' });
  expect(await readListReply('cached')).toContain('romuser');
});
