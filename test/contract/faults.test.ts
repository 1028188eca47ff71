import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { sha256 } from '../../controller/util/digest.ts';
import { corruptBlob, expectIntactEvidence, killHarness, killInLab, waitForLabStatus } from '../support/faults.ts';
import { buildEmptyMod } from '../support/jars.ts';
import { startScriptedModel, createBreakpoint, runPlaytest } from '../support/playtests.ts';
import {
  findStatusCondition,
  buildLabManifest,
  RUNTIME,
  createSandbox,
  SERVER_HOST,
  useSharedSandbox,
} from '../support/sandbox.ts';
import { checkAndFinish } from '../support/scripted-model.ts';
import { serveHttp } from '../support/serve-mirror.ts';
import { buildMinimalPlaytest } from '../support/subjects.ts';

describe('a fault during a play', () => {
  const sandbox = useSharedSandbox();
  const name = sandbox.namespace;

  /** Runs a play that would pass, calls `injectFault` during it, and expects the verdict Error. */
  async function playWithFault(injectFault: () => Promise<unknown>, spec: object = {}) {
    const breakpoint = createBreakpoint();
    const { model } = await startScriptedModel(sandbox, breakpoint.wrapScript(checkAndFinish));
    const scenarios = [{ name: 'explores', agent: { model } }];
    const pendingResult = runPlaytest(
      sandbox,
      buildLabManifest(name, spec),
      buildMinimalPlaytest(name, { lab: name, scenarios, reset: false }),
    );
    await breakpoint.reached;
    await injectFault();
    breakpoint.resume();
    const result = await pendingResult;
    expect(result, result.message).toMatchObject({
      code: 3,
      verdict: 'Error',
      variants: [{ failures: { infrastructure: 1 } }],
    });
    return result;
  }

  test('the harness is killed: the verdict is Error, and the lab stays Ready', async () => {
    const { reason } = await playWithFault(() => killHarness(sandbox, name));
    expect(reason).toMatch(/^(HarnessLost|JobFailed|ContainerFailed)$/);
    expect(await sandbox.getLabStatus(name)).toMatchObject({ phase: 'Ready', run: 1 });
  });

  test('the server is killed: the failure class is infrastructure, and the lab is Failed and not restarted', async () => {
    expect(await playWithFault(() => killInLab(sandbox, name, 'server'))).toMatchObject({ reason: 'Killed' });
    await waitForLabStatus(sandbox, name, {
      phase: 'Failed',
      run: 1,
      latest: { end: { reason: 'WorldLost', cause: 'Killed' } },
    });
  });

  test('the sidecar is killed: the play does not pass, and the evidence gap and any lost world are reported', async () => {
    const { reason } = await playWithFault(() => killInLab(sandbox, name, 'audit'), { restart: 1 });
    const status = await waitForLabStatus(sandbox, name, { phase: 'Failed', run: 2 });
    const expected = RUNTIME === 'kubernetes' ? 'WorldLost' : 'AuditLost';
    expect([reason, status.latest.end.reason]).toEqual([expected, expected]);
    expect(status.latest.end.message).toContain('the last events of the run may be missing');

    const events = await expectIntactEvidence(sandbox, name);
    const sealedFlags = events.filter(({ type }) => type === 'run.concluded').map(({ data }) => data.sealed);
    expect(sealedFlags).toEqual([true, false]);
    expect((await sandbox.apply(buildLabManifest(name, { restart: 2 })))[0].status).toMatchObject({
      phase: 'Ready',
      run: 3,
    });
  });
});

test('a corrupt blob is never run, and is downloaded again if its source still serves it', async () => {
  const sandbox = await createSandbox();
  let jar = await buildEmptyMod('mended', { description: sandbox.namespace });
  const originalHash = sha256(jar);
  const requests: unknown[] = [];
  using origin = await serveHttp(({ url }, response) => response.end(requests.push(url) && jar), SERVER_HOST);
  const buildRestartedLab = (restart: number) =>
    buildLabManifest('a', { mods: [{ url: `${origin.url}/mended.jar` }], restart });
  await sandbox.apply(buildRestartedLab(0));

  await corruptBlob(sandbox, originalHash);
  const [{ status }] = await sandbox.apply(buildRestartedLab(1));
  expect([status.phase, status.run, requests.length]).toEqual(['Ready', 3, 2]);
  const events = await sandbox.readEvents('a');
  expect(events.filter(({ type }) => type === 'run.launched')).toHaveLength(2);
  expect(events.findLast(({ type }) => type === 'run.concluded').data).toMatchObject({
    reason: 'StoreDamaged',
    message: expect.stringContaining(originalHash),
  });

  jar = await buildEmptyMod('mended', { version: '2.0.0' });
  await corruptBlob(sandbox, originalHash);
  await corruptBlob(sandbox, status.latest.plan);
  const { settled } = await sandbox.tryApply(buildRestartedLab(2));
  expect(findStatusCondition(settled[0], 'Verified')).toMatchObject({
    reason: 'HashMismatch',
    message: expect.stringMatching(`${originalHash}.*${sha256(jar)}`),
  });
});

test('a lab retries a truncated download, ticks with no players, and restarts with its origin offline', async () => {
  const sandbox = await createSandbox();
  const jar = await buildEmptyMod('halved', { description: sandbox.namespace });
  let requests = 0;
  using origin = await serveHttp((_request, response) => {
    response.setHeader('content-length', jar.length);
    if (requests++ > 0) response.end(jar);
    else response.write(jar.subarray(0, jar.length >> 1), () => response.destroy());
  }, SERVER_HOST);
  const mods = [{ url: `${origin.url}/halved.jar` }];
  expect((await sandbox.apply(buildLabManifest('a', { mods })))[0].status.mods).toMatchObject([
    { sha256: sha256(jar) },
  ]);
  expect(await sandbox.runOrFail('cp', 'a:server.properties', '-')).toMatch(/^pause-when-empty-seconds=0$/m);
  const queryGameTime = () => sandbox.runOrFail('exec', 'a', 'time query gametime');
  expect(await queryGameTime()).not.toBe(await sleep(100).then(queryGameTime));

  origin.close();
  const [{ status }] = await sandbox.apply(buildLabManifest('a', { mods, restart: 1 }));
  expect([status.phase, status.run, requests]).toEqual(['Ready', 2, 2]);
});

test.skipIf(RUNTIME === 'kubernetes')(
  'a port that another program uses is skipped, or reported if the spec fixes it',
  async () => {
    const sandbox = await createSandbox();
    const { server } = (await sandbox.apply(buildLabManifest('a', { running: false })))[0].status.ports;
    using _other = await serveHttp(() => {}, '127.0.0.1', server);
    expect((await sandbox.apply(buildLabManifest('a')))[0].status.ports.server).not.toBe(server);
    const { settled } = await sandbox.tryApply(buildLabManifest('fixed', { ports: { server } }));
    expect(findStatusCondition(settled[0], 'Stalled')).toMatchObject({
      reason: 'PortConflict',
      message: expect.stringContaining(`${server}`),
    });
  },
);
