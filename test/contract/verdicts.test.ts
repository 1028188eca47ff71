import { describe, expect, test } from 'vitest';
import {
  API_KEY,
  buildContainerJudge,
  readAttemptEvidence,
  startScriptedModel,
  createBreakpoint,
  runPlaytest,
} from '../support/playtests.ts';
import {
  getFixtureModPath,
  buildFleetManifest,
  buildLabManifest,
  USES_REAL_GAME,
  RUNTIME,
  createSandbox,
  useSharedSandbox,
  buildModsSpec,
} from '../support/sandbox.ts';
import {
  callTools,
  checkAndFinish,
  replyInSequence,
  buildJudgeScript,
  buildTextReply,
} from '../support/scripted-model.ts';
import {
  LOSE_CONDITION,
  buildRaceFleet,
  buildRacePlaytest,
  buildRaceVariant,
  WINNING_SCENARIO,
  buildMinimalPlaytest,
  LOSING_SCENARIO,
  WIN_CONDITION,
} from '../support/subjects.ts';

const buildAgentScenarios = (model: object) => [{ name: 'explores', agent: { model } }];

const LOSING_SCRIPT = `import { scenario } from 'labfleet/scenario';
export default scenario(async (game) => {
  await game.player().do('move backward');
  while (!game.ending) await game.step(10);
  await game.assert('${LOSE_CONDITION}');
});`;

test('a trial must pass both a model judge and a container judge', async () => {
  const sandbox = await createSandbox();
  const { model, headers } = await startScriptedModel(sandbox, buildJudgeScript('yes'));
  const judges = [{ name: 'model', model }, buildContainerJudge('own', 'yes')];
  const result = await runPlaytest(
    sandbox,
    buildFleetManifest('plain'),
    buildMinimalPlaytest('judged', { fleet: 'plain', judges }),
  );
  expect(result, result.message).toMatchObject({ code: 0, verdict: 'Accepted', spent: { tokens: 120 } });

  const { allEvents, filterByType } = await readAttemptEvidence(sandbox, 'judged');
  const reasons = filterByType('hearing.finished').map(({ data }) => data.criteria[0]?.votes[0]?.reason);
  expect(new Set(reasons)).toEqual(new Set(['A scripted reason for meets-brief.', 'I read ticks']));
  expect(headers[0]?.authorization).toBe(`Bearer ${API_KEY}`);
  expect(JSON.stringify(allEvents)).not.toContain(API_KEY);
});

describe('games', { tags: 'portable' }, () => {
  test('a correct game, won by an agent and lost by a script, is Accepted when the judge passes it', async () => {
    const sandbox = await createSandbox();
    const moves = replyInSequence(callTools(['act', { do: 'move forward' }]), callTools(['step', { ticks: 10 }]));
    const agent = await startScriptedModel(sandbox, moves);
    const judge = await startScriptedModel(sandbox, buildJudgeScript('yes'));
    const scenarios = [
      { name: 'runs', ending: 'win', agent: { model: agent.model } },
      { name: 'strays', ending: 'lose', script: LOSING_SCRIPT },
    ];
    const judges = [
      { name: 'critic', model: judge.model, criteria: [{ name: 'fair', question: 'Is the clock fair?' }] },
    ];
    const result = await runPlaytest(
      sandbox,
      buildRaceFleet('race'),
      buildRacePlaytest('good', { fleet: 'race', scenarios, judges, parallelism: 3 }),
    );
    expect(result, result.message).toMatchObject({ code: 0, verdict: 'Accepted' });

    const { filterByType, plays } = await readAttemptEvidence(sandbox, 'good');
    expect(new Set(filterByType('play.started').map(({ data }) => data.lab.uid)).size).toBe(3);
    expect(plays.map(({ binaries }) => binaries)).toEqual(Array(3).fill(expect.stringMatching(/^[0-9a-f]{16}$/)));
    expect(plays.flatMap(({ gates }) => gates.map(({ gate }) => gate))).toEqual(
      expect.arrayContaining([
        'loaded',
        'noExceptions',
        'ticking',
        'present',
        'wired',
        'wins',
        'loses',
        'idleDoesNotWin',
      ]),
    );
    expect(JSON.stringify(judge.requests)).toContain('Is the clock fair?');
    expect(JSON.stringify(agent.requests)).not.toContain('Is the clock fair?');
  });

  test.skipIf(USES_REAL_GAME)(
    'each broken game is Rejected, and a correct game that never starts is Inconclusive',
    async () => {
      const sandbox = await createSandbox();
      const subjects = ['good', 'needs-trigger', 'never-ends', 'kills-at-once', 'wins-idle', 'does-nothing'] as const;
      // The `does-nothing` game is still running at tick 100, when the probe mod crashes.
      const crashingVariant = {
        name: 'crashes',
        spec: {
          ...buildRaceVariant('does-nothing').spec,
          ...buildModsSpec(getFixtureModPath('probe')),
          jvmArgs: [...buildLabManifest('').spec.jvmArgs, '-Dprobe.crashAtTick=100'],
        },
      };
      const variants = [...subjects.map(buildRaceVariant), crashingVariant];
      const scenarios = [
        { ...WINNING_SCENARIO, steps: [...WINNING_SCENARIO.steps.slice(0, 1), { until: WIN_CONDITION, ticks: 105 }] },
        LOSING_SCENARIO,
      ];
      const result = await runPlaytest(
        sandbox,
        buildRaceFleet('race', { variants }),
        buildRacePlaytest('all', { fleet: 'race', scenarios, parallelism: 3 }),
      );

      const { filterByType, plays } = await readAttemptEvidence(sandbox, 'all');
      const getOutcomeMessage = (variant: string, scenario: string) =>
        plays.find((candidate) => candidate.variant === variant && candidate.scenario === scenario)?.outcome.message;
      const rejected = { verdict: 'Rejected', failures: { subject: 1 } };
      expect(result, JSON.stringify(plays.map(({ variant, outcome }) => [variant, outcome.message]))).toMatchObject({
        code: 1,
        verdict: 'Rejected',
        variants: [
          { name: 'good', verdict: 'Passed' },
          { name: 'needs-trigger', verdict: 'Inconclusive', failures: { driver: 1 } },
          ...['never-ends', 'kills-at-once', 'wins-idle', 'does-nothing', 'crashes'].map((name) => ({
            name,
            ...rejected,
          })),
        ],
      });
      expect(getOutcomeMessage('needs-trigger', 'runs')).toContain('never held');
      expect(getOutcomeMessage('never-ends', 'runs')).toContain(`\`${WIN_CONDITION}\` did not hold`);
      const observations = filterByType('observation').filter(({ stream }) => stream.includes('/never-ends:1:runs:'));
      expect(observations.at(-1)?.data.watched[0]?.value).toBeGreaterThan(50);
      expect(getOutcomeMessage('kills-at-once', 'runs')).toContain('bot is no longer in the game');
      expect(getOutcomeMessage('wins-idle', 'runs')).toContain('Every gate passed');
      expect(getOutcomeMessage('wins-idle', 'strays')).toContain('Every gate passed');
      expect(getOutcomeMessage('wins-idle', 'idle-control')).toContain('held at tick 13 with no player input');
      expect(getOutcomeMessage('crashes', 'runs')).toContain('The server crashed');
    },
    // The test starts up to 21 labs, each of which is two containers and a job on docker.
    600_000,
  );

  test('a scenario that sets the winning score itself is rejected', async () => {
    const sandbox = await createSandbox();
    const cheatingScenario = { ...WINNING_SCENARIO, steps: [{ run: 'scoreboard players set #state race 1' }] };
    const game = buildRacePlaytest('cheats', { fleet: 'race', scenarios: [cheatingScenario, LOSING_SCENARIO] });
    const { code, stdout, stderr } = await sandbox.run(
      'apply',
      '-f',
      await sandbox.writeManifests(buildRaceFleet('race'), game),
    );
    expect([code, stdout + stderr]).toEqual([2, expect.stringContaining('only genre test may `run` commands')]);
    expect(await sandbox.runJson('list', 'playtest')).toEqual([]);
  });
});

describe('on one lab', { tags: 'portable' }, () => {
  const sandbox = useSharedSandbox();

  test.each([
    ['fails it', buildJudgeScript('no'), { verdict: 'Rejected', reason: 'JudgeFailed', blame: 'subject' }],
    ['returns nothing', () => buildTextReply(''), { verdict: 'Error', reason: 'AnswerMissing', blame: 'judge' }],
    [
      'cites what it was not shown',
      buildJudgeScript('yes', ['e999']),
      { verdict: 'Error', reason: 'CitationInvalid', blame: 'judge' },
    ],
  ])(
    'a trial with passing gates does not pass with a judge that %s',
    async (_description, script, { blame, ...expected }) => {
      const { model } = await startScriptedModel(sandbox, script);
      const result = await runPlaytest(
        sandbox,
        buildLabManifest('one'),
        buildMinimalPlaytest('judged', { lab: 'one', judges: [{ name: 'critic', model }], rerun: expected.reason }),
      );
      expect(result, result.message).toMatchObject({
        ...expected,
        variants: [{ passedGates: 1, passed: 0, failures: { [blame]: 1 } }],
      });
      expect(result.code).not.toBe(0);
    },
  );

  test('an agent that loops is Inconclusive, and its usage stays under the budget', async () => {
    const { model, requests } = await startScriptedModel(sandbox, () => callTools(['step', { ticks: 1 }]));
    const spec = { lab: 'one', scenarios: buildAgentScenarios(model), budget: { tokens: 50_000 } };
    const result = await runPlaytest(sandbox, buildLabManifest('one'), buildMinimalPlaytest('loops', spec));
    expect(result, result.message).toMatchObject({
      code: 3,
      verdict: 'Inconclusive',
      reason: 'Stuck',
      spent: { tokens: 480 },
    });
    expect(requests).toHaveLength(4);
  });

  test('a lab that is deleted during a play gives Error, and its evidence is kept', async () => {
    const breakpoint = createBreakpoint();
    const { model } = await startScriptedModel(
      sandbox,
      breakpoint.wrapScript(() => callTools(['step', { ticks: 1 }])),
    );
    const pendingResult = runPlaytest(
      sandbox,
      buildLabManifest('one'),
      buildMinimalPlaytest('robbed', { lab: 'one', scenarios: buildAgentScenarios(model) }),
    );
    await breakpoint.reached;
    await sandbox.runOrFail('delete', 'lab', 'one');
    breakpoint.resume();
    const result = await pendingResult;
    expect(result, result.message).toMatchObject({
      verdict: 'Error',
      reason: 'LabStopped',
      variants: [{ failures: { infrastructure: 1 } }],
    });
    expect((await readAttemptEvidence(sandbox, 'robbed')).filterByType('run.stopping')).toHaveLength(1);
  });
});

test(
  'a play whose lab is deleted is retried on a fleet, and both plays are recorded',
  { tags: 'not-docker' },
  async () => {
    const sandbox = await createSandbox();
    const breakpoint = createBreakpoint();
    const { model } = await startScriptedModel(sandbox, breakpoint.wrapScript(checkAndFinish));
    const pendingResult = runPlaytest(
      sandbox,
      buildFleetManifest('plain'),
      buildMinimalPlaytest('retried', { fleet: 'plain', scenarios: buildAgentScenarios(model) }),
    );
    await breakpoint.reached;
    const [first] = (await readAttemptEvidence(sandbox, 'retried')).filterByType('play.started');
    await sandbox.runOrFail('delete', 'lab', first!.data.lab.name);
    breakpoint.resume();
    const result = await pendingResult;
    expect(result, result.message).toMatchObject({ code: 0, verdict: 'Passed' });
    const { plays } = await readAttemptEvidence(sandbox, 'retried');
    const [interruptedTokens, retriedTokens] = plays.map(({ spent }) => spent!.tokens);
    const [firstRequest] = (await readAttemptEvidence(sandbox, 'retried')).filterByType('model.request');
    const reservedTokens = firstRequest!.data.reserved.tokens;
    // On docker a job shares its lab's network, so the pending call loses its reply and is charged its reservation.
    expect(interruptedTokens).toSatisfy((tokens) =>
      [120, RUNTIME === 'docker' ? reservedTokens : 120].includes(tokens),
    );
    expect(retriedTokens).toBe(240);
    expect(result.spent.tokens).toBe(interruptedTokens + retriedTokens);
    expect(plays.map(({ retry, outcome }) => [retry, outcome.blame])).toEqual([
      [0, 'infrastructure'],
      [1, undefined],
    ]);
  },
);
