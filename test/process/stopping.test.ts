import { readFile, rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { killInLab, waitForLabStatus } from '../support/faults.ts';
import { buildJavaMod } from '../support/java-mods.ts';
import { runPlaytest } from '../support/playtests.ts';
import {
  buildFleetManifest,
  buildLabManifest,
  buildModsSpec,
  buildPlaytestManifest,
  buildResourceManifest,
  createSandbox,
  getFixtureModPath,
  type Sandbox,
} from '../support/sandbox.ts';

const PARK = 'while (true) java.util.concurrent.locks.LockSupport.park();';
const FAILING_SAVE = `
  net.fabricmc.fabric.api.event.lifecycle.v1.ServerLifecycleEvents.BEFORE_SAVE.register((server, flush, force) -> {
    if (counter > 0) throw new IllegalStateException("cannot save");
  });
  registerCommand("breaksave", () -> "" + ++counter);`;

const setScore = (sandbox: Sandbox, score: number) =>
  sandbox.runOrFail('exec', 'a', `scoreboard players set x s ${score}`);
const getScore = async (sandbox: Sandbox) =>
  Number(/\d+/.exec(await sandbox.runOrFail('exec', 'a', 'scoreboard players get x s')));
const getServerPid = async (sandbox: Sandbox, lab: string) =>
  (await sandbox.readEvents(lab, '--type', 'run.ready')).at(-1).data.pid;
const isProcessRunning = async (pid: number) => (await readFile(`/proc/${pid}/cmdline`, 'utf8').catch(() => '')) !== '';

test('a run that does not save is WorldLost until the user continues from its last save', async () => {
  const sandbox = await createSandbox();
  const spec = buildModsSpec(await buildJavaMod(sandbox, 'unsaving', FAILING_SAVE));
  await sandbox.apply(buildLabManifest('a', spec));
  await sandbox.runOrFail('exec', 'a', 'scoreboard objectives add s dummy');
  await setScore(sandbox, 1);
  await sandbox.runOrFail('exec', 'a', 'save-all flush');
  await setScore(sandbox, 2);
  await sandbox.runOrFail('exec', 'a', 'breaksave');

  // The `restart` value that caused the rollout does not accept the loss.
  const { settled } = await sandbox.tryApply(buildLabManifest('a', { ...spec, restart: 1 }));
  expect(settled[0].status).toMatchObject({
    phase: 'Failed',
    run: 1,
    latest: { end: { reason: 'WorldLost', cause: 'Crashed', message: expect.stringContaining('cannot save') } },
  });
  expect(await sandbox.run('start', 'a')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--allow-lost-world'),
  });
  await sandbox.apply(buildLabManifest('a', { ...spec, restart: 2 }));
  expect(await getScore(sandbox)).toBe(1);

  await setScore(sandbox, 3);
  await killInLab(sandbox, 'a', 'audit');
  await waitForLabStatus(sandbox, 'a', { phase: 'Failed', latest: { end: { reason: 'AuditLost' } } });
  await sandbox.runOrFail('start', 'a', '--wait', '120');
  expect(await getScore(sandbox)).toBe(3);

  await sandbox.runOrFail('exec', 'a', 'breaksave');
  await killInLab(sandbox, 'a', 'audit');
  await waitForLabStatus(sandbox, 'a', { latest: { end: { reason: 'WorldLost', cause: 'AuditLost' } } });
  await sandbox.runOrFail('start', 'a', '--allow-lost-world', '--wait', '120');
  expect(await getScore(sandbox)).toBe(3);
});

test('a subject that hangs is Rejected, and the next attempt resets the lost lab', async () => {
  const sandbox = await createSandbox();
  const playWithHandler = async (body: string, rerun: number) => {
    const jar = await buildJavaMod(sandbox, 'worker', `registerCommand("work", () -> { ${body} });`);
    return runPlaytest(
      sandbox,
      buildLabManifest('a', { ...buildModsSpec(jar), properties: { 'max-tick-time': 4000 } }),
      buildPlaytestManifest('p', {
        lab: 'a',
        genre: 'test',
        rerun,
        subject: ['worker'],
        scenarios: [{ name: 'works', steps: [{ run: 'work', expect: 'done' }] }],
      }),
    );
  };
  expect(await playWithHandler(PARK, 1)).toMatchObject({ code: 1, verdict: 'Rejected' });
  await waitForLabStatus(sandbox, 'a', { latest: { end: { reason: 'WorldLost', cause: 'Watchdog' } } });
  const result = await playWithHandler('return "done";', 2);
  expect(result, result.message).toMatchObject({ code: 0 });
});

test.each([
  ['with', []],
  ['without', ['-Dlabfleet.component.disabled=true']],
])('a non-daemon thread and a blocked shutdown hook do not delay a stop %s the component', async (_, jvmArgs) => {
  const sandbox = await createSandbox();
  const body = `new Thread(() -> { ${PARK} }).start(); Runtime.getRuntime().addShutdownHook(new Thread(() -> { ${PARK} }));`;
  await sandbox.apply(
    buildLabManifest('a', { ...buildModsSpec(await buildJavaMod(sandbox, 'parked', body)), jvmArgs }),
  );
  await sandbox.runOrFail('stop', 'a');
  const { stopping, end } = (await sandbox.getLabStatus('a')).latest;
  expect(end).toMatchObject({ reason: 'Stopped', failed: false });
  expect(Date.parse(end.time) - Date.parse(stopping.since)).toBeLessThan(30_000);
});

test('the first Ctrl-C ends `step` and `exec`, and the sidecar cancels their work', async () => {
  const sandbox = await createSandbox();
  await sandbox.apply(buildLabManifest('a', { ...buildModsSpec(getFixtureModPath('probe')), frozen: true }));
  const readData = async (type: string) => (await sandbox.readEvents('a', '--type', type)).map(({ data }) => data);

  const step = sandbox.run('step', 'a', '10000000');
  await expect.poll(() => readData('ticks')).toHaveLength(1);
  step.child.kill('SIGINT');
  expect((await step).code).toBe(130);
  await expect.poll(() => readData('ticked')).toHaveLength(1);
  const [{ from, to, error }] = await readData('ticked');
  expect(error).toContain(`cancelled after ${to - from} of 10000000 ticks`);
  await sleep(200);
  expect(await sandbox.runOrFail('exec', 'a', 'time query gametime')).toContain(` ${to} `);

  const startCommand = async (command: string) => {
    const running = sandbox.run('exec', 'a', command);
    await expect.poll(() => readData('command')).toContainEqual({ command });
    return { running };
  };
  const blocking = await startCommand('probe sleep 12000');
  const queued = await startCommand('scoreboard objectives add cancelled dummy');
  for (const { running } of [queued, blocking]) {
    running.child.kill('SIGINT');
    expect((await running).code).toBe(130);
  }
  await sandbox.runOrFail('exec', 'a', 'scoreboard objectives add cancelled dummy');
  expect(await readData('reply')).toContainEqual({ error: 'The caller disconnected.' });
});

test.skipIf(process.platform !== 'linux')('a server exits when its claim expires or its home is removed', async () => {
  const sandbox = await createSandbox();
  await sandbox.apply(buildLabManifest('a'));
  const pid = await getServerPid(sandbox, 'a');
  const [, claim] = await sandbox.apply(
    buildFleetManifest('f', {}, { replicas: 0 }),
    buildResourceManifest('LabClaim', 'c', { fleet: 'f', ttl: '8s' }),
  );
  const claimedPid = await getServerPid(sandbox, claim.status.lab);
  await expect.poll(() => isProcessRunning(claimedPid)).toBe(false);

  expect(await isProcessRunning(pid)).toBe(true);
  await rm(sandbox.home, { recursive: true, maxRetries: 5 });
  await expect.poll(() => isProcessRunning(pid)).toBe(false);
});
