import { expect, onTestFinished, test } from 'vitest';
import { readAttemptEvidence, startScriptedModel, runPlaytest } from '../support/playtests.ts';
import { buildLabManifest, createSandbox, useSharedSandbox } from '../support/sandbox.ts';
import {
  callFinish,
  callTools,
  checkAndFinish,
  replyInSequence,
  buildJudgeScript,
  buildTextReply,
  type Script,
} from '../support/scripted-model.ts';
import { buildMinimalPlaytest } from '../support/subjects.ts';

const sandbox = useSharedSandbox();
const criteria = [{ name: 'works', question: 'Does it work?' }];

test('an agent that checked nothing, reports a failure or calls `finish` wrongly is Inconclusive', async () => {
  const check = callTools(['step', { ticks: 1 }], ['run', { command: 'list' }]);
  const scripts: Record<string, Script> = {
    unchecked: replyInSequence(callTools(['step', { ticks: 1 }]), callFinish()),
    failure: replyInSequence(check, callFinish('failure')),
    invalid: replyInSequence(check, callTools(['finish', { summary: 'FAILED: the command is broken' }])),
  };
  const scenarios = [];
  for (const [name, script] of Object.entries(scripts))
    scenarios.push({ name, agent: { model: (await startScriptedModel(sandbox, script)).model } });
  expect(
    await runPlaytest(sandbox, buildLabManifest('one'), buildMinimalPlaytest('claims', { lab: 'one', scenarios })),
  ).toMatchObject({
    code: 3,
    verdict: 'Inconclusive',
  });
  const { plays } = await readAttemptEvidence(sandbox, 'claims');
  expect(plays.map(({ outcome }) => outcome.reason)).toEqual(['AgentCheckedNothing', 'AgentReportedFailure', 'Stuck']);
});

test('a judge behind a proxy succeeds after an error with status 200 and leading reasoning, with distinct seeds', async () => {
  const answerAfterReasoning: Script = (request) => {
    const { choices } = buildJudgeScript('yes')(request).body as { choices: [{ message: { content: string } }] };
    return buildTextReply(`<think>Checking.</think>\n${choices[0].message.content}`);
  };
  const rateLimited = { body: { error: { code: 429, message: 'Rate limited upstream' } } };
  const judge = await startScriptedModel(sandbox, replyInSequence(rateLimited, answerAfterReasoning), {
    seed: 10,
    baseURL: 'http://models.invalid/v1',
  });
  const agent = await startScriptedModel(sandbox, checkAndFinish, { seed: 20 });
  // The scripted server also acts as the proxy, and `models.invalid` is reachable only through it.
  Object.assign(sandbox.env, { http_proxy: `http://user:hunter2@${new URL(judge.baseURL).host}`, no_proxy: '' });
  onTestFinished(() => {
    delete sandbox.env.http_proxy;
  });

  const result = await runPlaytest(
    sandbox,
    buildLabManifest('one'),
    buildMinimalPlaytest('judged', {
      lab: 'one',
      trials: 2,
      scenarios: [{ name: 'explores', agent: { model: agent.model } }],
      judges: [{ name: 'critic', model: judge.model, votes: 2, criteria }],
    }),
  );
  expect(result, result.message).toMatchObject({ code: 0, verdict: 'Accepted' });
  expect(agent.requests.map(({ seed }) => seed)).toEqual([20, 20, 21, 21]);
  expect(judge.requests.map(({ seed }) => seed)).toEqual([10, 10, 11, 12, 13]);
  expect(judge.headers[0]).toMatchObject({
    host: 'models.invalid',
    'proxy-authorization': `Basic ${btoa('user:hunter2')}`,
  });
  expect(JSON.stringify((await readAttemptEvidence(sandbox, 'judged')).allEvents)).not.toContain('hunter2');
});

test('on docker, a loopback `baseURL` is rejected before any resource is created', async () => {
  const dockerSandbox = await createSandbox();
  // No engine exists at this path, so a regression cannot start a container.
  Object.assign(dockerSandbox.env, {
    LABFLEET_RUNTIME: 'docker',
    DOCKER_HOST: `unix://${dockerSandbox.home}/absent.sock`,
  });
  const judges = [{ name: 'critic', model: { baseURL: 'http://localhost:11434/v1', name: 'a' }, criteria }];
  const manifest = await dockerSandbox.writeManifests(
    buildLabManifest('one'),
    buildMinimalPlaytest('local', { lab: 'one', judges }),
  );
  const { code, stderr } = await dockerSandbox.run('apply', '-f', manifest);
  expect([code, stderr]).toEqual([2, expect.stringContaining('http://host.docker.internal:11434/v1')]);
  expect(await dockerSandbox.runJson('list')).toEqual([]);
});
