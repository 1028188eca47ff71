import { afterAll, beforeAll, expect, test } from 'vitest';
import { AGENT_TOOLS } from '../../crd/models.ts';
import { preferTokens, startLlamaServer } from '../support/llama-server.ts';
import { readAttemptEvidence, runPlaytest } from '../support/playtests.ts';
import { buildLabManifest, buildPlaytestManifest, useSharedSandbox } from '../support/sandbox.ts';

// The server is real and its weights are random, so these tests cover the protocol and not the quality of any model.

const sandbox = useSharedSandbox();
let server: Awaited<ReturnType<typeof startLlamaServer>>;
beforeAll(async () => {
  server = await startLlamaServer(16_384);
});
afterAll(() => server?.stopServer());

const PUNCTUATION = ['{', ']', '}', '"', ',', ':', '<'];

const buildModel = (tokens: string[], extraBody: object = {}) => ({
  baseURL: server.baseURL,
  name: 'random',
  maxOutputTokens: 300,
  seed: 7,
  extraBody: { logit_bias: preferTokens(...tokens, ...PUNCTUATION), ...extraBody },
});

const buildAgent = (...tokens: string[]) => ({
  model: buildModel(['<tool_call>\n', ...tokens], { tool_choice: 'required', parallel_tool_calls: false }),
});

test('llama.cpp accepts every tool schema and the tool results, and its tool calls are executed', async () => {
  const scenarios = [
    { name: 'runs', agent: buildAgent('"list"', '"run"') },
    { name: 'finishes', agent: buildAgent('"success"', '"finish"') },
  ];
  await runPlaytest(
    sandbox,
    buildLabManifest('one'),
    buildPlaytestManifest('agents', { genre: 'test', lab: 'one', scenarios, budget: { steps: 2 } }),
  );
  const { filterByType, plays } = await readAttemptEvidence(sandbox, 'agents');
  expect(filterByType('model.reply').map(({ data }) => data.error)).toEqual([undefined, undefined, undefined]);
  expect(filterByType('model.request')[0]?.data.body.tools).toMatchObject(
    AGENT_TOOLS.map((name) => ({ function: { name } })),
  );
  expect(filterByType('step').map(({ data }) => [data.step, data.result])).toEqual([
    [{ run: 'list' }, 'done'],
    [{ run: 'list' }, 'done'],
  ]);
  expect(plays.map(({ outcome }) => outcome.reason)).toEqual(['OutOfTurns', 'AgentCheckedNothing']);
});

test('llama.cpp enforces the response format, and its answers and usage are read', async () => {
  // The model writes "e1" for every free string, which is both the criterion's name and a valid citation.
  const criteria = [{ name: 'e1', question: 'Does it work?' }];
  const judges = ['yes', 'no'].map((answer) => ({
    name: answer,
    criteria,
    model: buildModel(['"e1"', `"${answer}"`]),
  }));
  const scenarios = [{ name: 'lists', steps: [{ run: 'list' }, { step: 1 }] }];
  const result = await runPlaytest(
    sandbox,
    buildLabManifest('one'),
    buildPlaytestManifest('judged', { genre: 'test', lab: 'one', scenarios, judges }),
  );
  const { filterByType } = await readAttemptEvidence(sandbox, 'judged');
  expect(
    Object.fromEntries(filterByType('hearing.finished').map(({ data }) => [data.judge, data.outcome.reason])),
    result.message,
  ).toEqual({
    yes: 'Accepted',
    no: 'JudgeFailed',
  });
  const [first, second] = filterByType('model.reply').map(
    ({ data }) => (data.body as { usage: { total_tokens: number } }).usage.total_tokens,
  );
  expect(result.spent.tokens).toBe(first! + second!);
});
