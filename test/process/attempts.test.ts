import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  buildContainerJudge,
  readAttemptEvidence,
  startScriptedModel,
  createBreakpoint,
  runPlaytest,
} from '../support/playtests.ts';
import { buildFleetManifest, buildLabManifest, createSandbox, useSharedSandbox } from '../support/sandbox.ts';
import {
  checkAndFinish,
  buildCompletion,
  replyInSequence,
  buildJudgeScript,
  buildToolCall,
} from '../support/scripted-model.ts';
import { buildRaceFleet, buildRacePack, buildMinimalPlaytest, TRACK_SPEC } from '../support/subjects.ts';

const sandbox = useSharedSandbox();
const LAB = buildLabManifest('one', { datapacks: [buildRacePack('good')] });

const buildLabPlaytest = (name: string, spec: object = {}) => buildMinimalPlaytest(name, { lab: 'one', ...spec });
const buildAgentSpec = (model: object) => ({ scenarios: [{ name: 'explores', agent: { model } }] });

test('an unchanged manifest reruns nothing, and a change or a `rerun` starts a new attempt that overwrites nothing', async () => {
  expect(await runPlaytest(sandbox, LAB, buildLabPlaytest('again'))).toMatchObject({
    code: 0,
    verdict: 'Passed',
    attempt: 1,
  });
  const first = (await readAttemptEvidence(sandbox, 'again')).allEvents;
  expect(await runPlaytest(sandbox, LAB, buildLabPlaytest('again'))).toMatchObject({
    code: 0,
    verdict: 'Passed',
    attempt: 1,
  });

  const failing = { scenarios: [{ name: 'looks', steps: [{ assert: 'if entity @a' }] }] };
  await sandbox.runOrFail('apply', '--no-wait', '-f', await sandbox.writeManifests(buildLabPlaytest('again', failing)));
  expect((await sandbox.run('report', 'again', '--json')).stderr).toContain('has not started an attempt');
  expect(await runPlaytest(sandbox, buildLabPlaytest('again', failing))).toMatchObject({
    code: 1,
    verdict: 'Rejected',
    attempt: 2,
  });
  expect(await runPlaytest(sandbox, buildLabPlaytest('again', { ...failing, rerun: 'once' }))).toMatchObject({
    code: 1,
    attempt: 3,
  });
  expect((await readAttemptEvidence(sandbox, 'again', '--attempt', '1')).allEvents).toEqual(first);
});

test('the rejudge annotation appends a round, and repeats no play', async () => {
  const { model } = await startScriptedModel(sandbox, buildJudgeScript('yes'));
  const judged = buildLabPlaytest('rejudged', { judges: [{ name: 'critic', model }] });
  expect(await runPlaytest(sandbox, LAB, judged)).toMatchObject({ verdict: 'Accepted' });
  const before = (await readAttemptEvidence(sandbox, 'rejudged')).allEvents;
  const rejudgeWith = (judge: object) => {
    const annotations = { 'labfleet.dev/rejudge': JSON.stringify({ judges: [judge] }) };
    return runPlaytest(sandbox, { ...judged, metadata: { name: 'rejudged', annotations } });
  };

  const judgeWithSecret = { name: 'keyed', model: { ...model, secretRef: { name: 'later', key: 'LATER_KEY' } } };
  expect(await rejudgeWith(judgeWithSecret)).toMatchObject({ code: 2, verdict: 'Accepted' });
  sandbox.env.LATER_KEY = sandbox.env.MODEL_KEY;
  expect(await rejudgeWith(judgeWithSecret)).toMatchObject({ code: 0, verdict: 'Accepted' });
  expect(await rejudgeWith(buildContainerJudge('strict', 'no'))).toMatchObject({
    code: 1,
    verdict: 'Rejected',
    attempt: 1,
  });
  expect(await rejudgeWith(buildContainerJudge('exits-badly', 'yes', 1))).toMatchObject({ code: 3, verdict: 'Error' });
  const { allEvents, filterByType, plays } = await readAttemptEvidence(sandbox, 'rejudged');
  expect(allEvents.slice(0, before.length)).toEqual(before);
  expect(filterByType('attempt.finished').map(({ data }) => data.verdict)).toEqual([
    'Accepted',
    'Accepted',
    'Rejected',
    'Error',
  ]);
  expect(plays).toHaveLength(1);
});

test('a setup command with no effect is a driver failure, and no judge runs', async () => {
  const { model, requests } = await startScriptedModel(sandbox, buildJudgeScript('yes'));
  const spec = { setup: [{ run: 'setblock 9000 64 9000 minecraft:stone' }], judges: [{ name: 'critic', model }] };
  expect(await runPlaytest(sandbox, LAB, buildLabPlaytest('unprepared', spec))).toMatchObject({
    verdict: 'Inconclusive',
    reason: 'SetupFailed',
    message: expect.stringContaining('answered "That position is not loaded"'),
  });
  expect(requests).toEqual([]);
});

test('a query of an unloaded position is not a subject failure', async () => {
  const unloadedBlock = 'block 9000 64 9000';
  const endings = { win: `if ${unloadedBlock} minecraft:stone`, lose: 'if entity @e[type=minecraft:tnt]' };
  const scenarios = [
    { name: 'wins', ending: 'win', steps: [{ step: 1 }] },
    { name: 'reads', steps: [{ run: `data get ${unloadedBlock}`, expect: 'Items' }] },
  ];
  expect(await runPlaytest(sandbox, LAB, buildLabPlaytest('far', { endings, scenarios }))).toMatchObject({
    verdict: 'Inconclusive',
  });
  expect((await readAttemptEvidence(sandbox, 'far')).plays.map(({ outcome }) => outcome)).toMatchObject([
    { reason: 'GateUndecided', message: expect.stringContaining('That position is not loaded') },
    { reason: 'InvalidStep', blame: 'driver' },
  ]);
});

test('an attempt resumes after its `apply` process is killed', async () => {
  const breakpoint = createBreakpoint();
  const { model, requests } = await startScriptedModel(sandbox, breakpoint.wrapScript(checkAndFinish));
  const manifest = buildLabPlaytest('resumed', { ...buildAgentSpec(model), trials: 2 });
  const killed = sandbox.run('apply', '-f', await sandbox.writeManifests(LAB, manifest));
  await breakpoint.reached;
  killed.child.kill('SIGKILL');
  await killed;
  breakpoint.resume();
  expect(await runPlaytest(sandbox, manifest)).toMatchObject({ verdict: 'Passed', attempt: 1, progress: '2/2' });
  expect(requests).toHaveLength(4);
});

test('a killed job keeps its evidence and is charged its reservation, and the budget applies across trials', async () => {
  const breakpoint = createBreakpoint();
  const tokenLimit = 30_000;
  const usage = { prompt_tokens: 4000, completion_tokens: 100 };
  const replyExpensively = (_body: unknown, index: number) =>
    buildCompletion({ tool_calls: [buildToolCall('step', { ticks: index })] }, { usage });
  const { model, requests } = await startScriptedModel(
    sandbox,
    replyInSequence(breakpoint.wrapScript(checkAndFinish), replyExpensively),
    {
      maxOutputTokens: 100,
    },
  );
  const spec = { ...buildAgentSpec(model), trials: 3, budget: { tokens: tokenLimit, softStop: 1 } };
  const pendingResult = runPlaytest(sandbox, LAB, buildLabPlaytest('capped', spec));
  await breakpoint.reached;
  const [job] = (await readdir(join(sandbox.home, 'running'))).filter((name) => name.startsWith('capped-'));
  process.kill(Number(await readFile(join(sandbox.home, 'running', job!, 'job.pid'), 'utf8')), 'SIGKILL');

  const { code, spent } = await pendingResult;
  const { filterByType, plays } = await readAttemptEvidence(sandbox, 'capped');
  const { reserved } = filterByType('model.request')[0]!.data;
  expect(plays.map(({ outcome }) => outcome.reason)).toEqual(['HarnessLost', 'BudgetExceeded', 'BudgetExceeded']);
  expect([code, plays[0]!.spent]).toEqual([3, reserved]);
  expect(requests.length).toBeGreaterThan(2);
  expect(spent.tokens).toBe(reserved.tokens + (requests.length - 1) * 4100);
  expect(spent.tokens).toBeLessThanOrEqual(tokenLimit);
});

test('an external command makes a play Inconclusive', async () => {
  const breakpoint = createBreakpoint();
  const { model } = await startScriptedModel(sandbox, breakpoint.wrapScript(checkAndFinish));
  const pendingResult = runPlaytest(sandbox, LAB, buildLabPlaytest('meddled', buildAgentSpec(model)));
  await breakpoint.reached;
  await sandbox.runOrFail('exec', '--name', 'one', 'say hello');
  breakpoint.resume();
  expect(await pendingResult).toMatchObject({ code: 3, verdict: 'Inconclusive', reason: 'Interference' });
});

test('Carpet is added to a lab for the players of genre `sandbox`, which needs no ending', async () => {
  const listModIds = async () => (await sandbox.getLabStatus('one')).mods?.map(({ id }: { id: string }) => id) ?? [];
  await sandbox.apply(LAB);
  expect(await listModIds()).not.toContain('carpet');
  const steps = [{ do: 'move forward' }, { until: 'at bot if block ~ ~-1 ~ minecraft:gold_block' }];
  const result = await runPlaytest(
    sandbox,
    buildLabPlaytest('walks', { genre: 'sandbox', ...TRACK_SPEC, scenarios: [{ name: 'walks', steps }] }),
  );
  expect(result, result.message).toMatchObject({ code: 0, verdict: 'Passed' });
  expect(await listModIds()).toContain('carpet');
  expect(await sandbox.runOrFail('exec', '--name', 'one', 'list')).toContain('There are 0 of');
  expect(await sandbox.runOrFail('exec', '--name', 'one', 'tick query')).toMatch(/running.*rate: 20\.0/s);
});

test('a script that does not compile is rejected before any lab starts', async () => {
  const ownSandbox = await createSandbox();
  const script = `import { scenario } from 'labfleet/scenario';\nexport default scenario((game) => game.step('one'));`;
  const manifest = buildMinimalPlaytest('typed', { fleet: 'plain', scenarios: [{ name: 'steps', script }] });
  const { code, message } = await runPlaytest(ownSandbox, buildFleetManifest('plain'), manifest);
  expect([code, message]).toEqual([2, expect.stringContaining("not assignable to parameter of type 'number'")]);
  expect(await readdir(ownSandbox.home)).not.toContain('labs');
});

test('a Passed verdict is outdated once the subject changes', async () => {
  const ownSandbox = await createSandbox();
  const manifest = buildMinimalPlaytest('stale', { fleet: 'race' });
  expect(await runPlaytest(ownSandbox, buildRaceFleet('race'), manifest)).toMatchObject({ code: 0, verdict: 'Passed' });
  const { code, stderr } = await ownSandbox.tryApply(
    buildFleetManifest('race', { datapacks: [buildRacePack('does-nothing')] }),
    manifest,
  );
  expect([code, stderr]).toEqual([3, expect.stringContaining('is from before fleet race changed')]);
  const rerun = await ownSandbox.runJson('apply', '--rerun', '-f', await ownSandbox.writeManifests(manifest));
  expect(rerun).toMatchObject([{ status: { attempt: 2, verdict: 'Passed' } }]);
});
