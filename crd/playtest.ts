import * as z from 'zod';
import { Duration, ObjectName, Token } from './common.ts';
import { EnvironmentDriver, EpisodeRequests } from './environment.ts';
import { VariantName } from './fleet.ts';
import { Agent, Judge } from './models.ts';
import { IDLE_SCENARIO, isIdleControl } from './play-rules.ts';
import {
  allowAtMostOneOf,
  requireExactlyOneOf,
  createNamedList,
  createPatternString,
  type Rule,
  withRules,
} from './rules.ts';
import { FileSource, ModSource } from './source.ts';
import { GameCondition, Observation, PlayerName, Position, Step, Ticks } from './steps.ts';

const Ending = z.enum(['win', 'lose']);
export type Ending = z.infer<typeof Ending>;

const Script = z
  .union([z.string().min(1).max(262_144), FileSource], {
    error: 'expected TypeScript code, or a source such as { path: play.ts }',
  })
  .meta({ 'x-kubernetes-preserve-unknown-fields': true });

const GameTests = z.strictObject({
  mods: z
    .array(ModSource)
    .max(16)
    .optional()
    .describe("Mods that only the tests need, such as a jar of tests or PackTest. They merge by name with the lab's."),
  filter: createPatternString(
    /^[a-z0-9_.*?-]+:[a-z0-9_./*?-]+$/,
    'expected one lower-case pattern with a namespace, such as "bank:*" or "*:*door*"',
    200,
  )
    .optional()
    .describe('The ids of the tests to run, with `*` and `?` as wildcards. Default: all tests.'),
});

const Scenario = withRules(
  z.strictObject({
    name: VariantName.describe('The name that reports use.'),
    ending: Ending.optional().describe('Which of `endings` it has to reach.'),
    setup: z
      .array(Step)
      .max(1000)
      .optional()
      .describe('Operator steps for this scenario alone. They run after the players have spawned and been set up.'),
    steps: z.array(Step).min(1).max(1000).optional().describe('What to do and check, in order.'),
    script: Script.optional().describe('TypeScript against `labfleet/scenario`: the text, or a source as for a mod.'),
    agent: Agent.optional().describe('A model that plays with tools.'),
    gametest: GameTests.optional().describe(
      "Runs Fabric GameTests and PackTest functions, on a GameTest server with the lab's mods and data packs.",
    ),
    environment: EnvironmentDriver.optional().describe(
      'A client of `createEnvironment` chooses the steps, and each of its episodes is a trial.',
    ),
  }),
  // CEL cannot access a field with a union type, so only the controller validates `script`.
  {
    ...requireExactlyOneOf('steps', 'script', 'agent', 'gametest', 'environment'),
    cel: allowAtMostOneOf('steps', 'agent', 'gametest', 'environment').cel,
  },
  {
    message: 'a GameTest server accepts no commands, so a scenario with `gametest` cannot have `setup` or `ending`',
    cel: '!has(self.gametest) || !(has(self.setup) || has(self.ending))',
    isValid: ({ gametest, setup, ending }) => !gametest || !(setup ?? ending),
  },
  {
    message: `the names ${IDLE_SCENARIO} and ${IDLE_SCENARIO}.* are reserved for the scenarios that labfleet adds`,
    cel: `self.name != '${IDLE_SCENARIO}' && !self.name.startsWith('${IDLE_SCENARIO}.')`,
    isValid: ({ name }) => !isIdleControl(name),
  },
);
export type Scenario = z.infer<typeof Scenario>;

const Player = z.strictObject({
  name: PlayerName.describe('Its name in the game.'),
  at: Position.describe('Where it spawns, as x, y and z.'),
  facing: z.array(z.number()).length(2).optional().describe('Its yaw and pitch. Default: south and level.'),
  gamemode: z.enum(['survival', 'adventure', 'creative']).optional().describe('Default: `survival`.'),
  setup: z.array(Step).max(1000).optional().describe('Operator steps that run once all players have spawned.'),
});
export type Player = z.infer<typeof Player>;

const Budget = z.strictObject({
  money: z
    .number()
    .gt(0)
    .optional()
    .describe("The attempt's hard limit, for agents and judges together. Each model needs a `price`."),
  tokens: z.int().min(1).optional().describe("The attempt's hard limit, in tokens. Default: 5,000,000."),
  softStop: z
    .number()
    .gt(0)
    .max(1)
    .optional()
    .describe('The fraction of a limit after which no agent takes another turn. Default: 0.8.'),
  steps: z
    .int()
    .min(1)
    .max(10_000)
    .optional()
    .describe("An agent's turns in one scenario, or the actions of an episode. Default: 150, or 10,000 actions."),
  time: Duration.optional().describe('The wall time of one scenario, or of one judge. Default: `10m`.'),
});

const Fields = z.strictObject({
  genre: z.enum(['test', 'sandbox', 'game']).describe('Decides the gates, and what play may do.'),
  lab: ObjectName.optional().describe('Play on this lab, one scenario after another.'),
  reset: z
    .boolean()
    .optional()
    .describe(
      'With `lab`: each attempt and trial after the first gets a new JVM and the same starting world. `false` plays on the lab as it is. Default: `true`.',
    ),
  fleet: ObjectName.optional().describe('Play each scenario of each trial on a fresh lab of this fleet.'),
  trials: z.int().min(1).max(1000).optional().describe('For each variant. Default: 5 on a fleet, 1 on a lab.'),
  passRate: z
    .number()
    .gt(0)
    .max(1)
    .optional()
    .describe("The fraction of a variant's trials that has to pass. Default: 1."),
  parallelism: z
    .int()
    .min(1)
    .max(500)
    .optional()
    .describe(
      'How many scenarios play at once on a fleet. A change starts no new attempt. Default: 2, or 500 for an environment.',
    ),
  suspend: z
    .boolean()
    .optional()
    .describe(
      'With `true`, running plays finish and no new play or judge starts. A change starts no new attempt. Default: `false`.',
    ),
  priority: z
    .int()
    .min(-1000)
    .max(1000)
    .optional()
    .describe(
      "On a cluster, a playtest with a higher value gets the namespace's free capacity first. A change starts no new attempt. Default: 0.",
    ),
  keepFailed: z
    .int()
    .min(0)
    .max(100)
    .optional()
    .describe('Keeps the worlds of the first plays that fail, up to this many, for `labfleet reopen`. Default: 0.'),
  brief: z.string().max(16_384).optional().describe('What the subject is meant to be.'),
  subject: z
    .array(z.string().min(1).max(200))
    .max(200)
    .optional()
    .describe(
      'The mods and data packs under test, by id or name. Each has to be loaded. Default: all but Fabric API and Carpet.',
    ),
  ignoreLogs: z
    .array(z.string().min(1).max(1000))
    .max(200)
    .optional()
    .describe(
      'A console record whose message or exception contains one of these strings does not affect `noExceptions`. A crash cannot be ignored.',
    ),
  setup: z.array(Step).max(1000).optional().describe('Operator steps before each scenario, kept apart from play.'),
  players: createNamedList(Player, 8).optional().describe('Carpet players, which spawn after `setup`.'),
  started: GameCondition.optional().describe(
    'Holds once play has begun. Until then, nothing counts against the subject.',
  ),
  endings: z
    .strictObject({
      win: GameCondition.describe('Holds once it is won.'),
      lose: GameCondition.describe('Holds once it is lost.'),
    })
    .optional()
    .describe('The ends of a `game`. The first one reached counts.'),
  watch: z
    .array(Observation)
    .max(32)
    .optional()
    .describe('What to record after every step, beside chat and where the players are.'),
  idleTicks: Ticks.optional().describe(
    'How long an idle control waits. For a `game`, the default is 600, or the longest `steps` if that is more, and it is never less than a win took. For a `sandbox`, it is at least as long as the scenarios took.',
  ),
  scenarios: createNamedList(Scenario, 64).min(1).describe('The scenarios to play.'),
  only: z
    .array(VariantName)
    .min(1)
    .max(64)
    .optional()
    .describe(
      'Play only these scenarios, as `labfleet apply --scenario` does. If any is left out, no judge runs, and a pass is `Inconclusive` with the reason `SelectionPassed`.',
    ),
  episodes: EpisodeRequests.optional().describe(
    'With an `environment` scenario: the episodes that its clients request. A change starts no new attempt.',
  ),
  judges: createNamedList(Judge, 8).optional().describe('Each has to pass a trial that passed its gates.'),
  budget: Budget.optional().describe('Limits on cost, tokens, turns and time.'),
  rights: z
    .strictObject({
      training: z.boolean().optional().describe('Models may be trained on the evidence. Default: `false`.'),
    })
    .optional()
    .describe('What the evidence may be used for.'),
  rerun: Token.optional().describe('A new value starts a new attempt.'),
});

const genreRules: Rule<z.infer<typeof Fields>>[] = [
  {
    message: 'genres sandbox and game require `players`, `started` and `judges`. Set `judges: []` for no judges',
    cel: "self.genre == 'test' || (has(self.players) && size(self.players) > 0 && has(self.started) && has(self.judges))",
    isValid: ({ genre, players, started, judges }) => genre === 'test' || Boolean(players?.length && started && judges),
  },
  {
    message:
      'only genre test may `run` commands in a scenario, because a player has no operator permissions. Move them to `setup`',
    cel: "self.genre == 'test' || self.scenarios.all(s, !has(s.steps) || s.steps.all(t, !has(t.run)))",
    isValid: ({ genre, scenarios }) =>
      genre === 'test' || scenarios.every(({ steps = [] }) => steps.every(({ run }) => !run)),
  },
  {
    message: 'a scenario with `gametest` requires genre test',
    cel: "self.genre == 'test' || self.scenarios.all(s, !has(s.gametest))",
    isValid: ({ genre, scenarios }) => genre === 'test' || scenarios.every(({ gametest }) => !gametest),
  },
  {
    message: 'genre game requires `endings`, a scenario with `ending: win` and one with `ending: lose`',
    cel: "self.genre != 'game' || (has(self.endings) && ['win', 'lose'].all(e, self.scenarios.exists(s, has(s.environment) || (has(s.ending) && s.ending == e))))",
    isValid: ({ genre, endings, scenarios }) =>
      genre !== 'game' ||
      (endings !== undefined &&
        Ending.options.every((end) => scenarios.some(({ ending, environment }) => environment ?? ending === end))),
  },
  {
    message: 'a scenario with `ending` requires `endings`',
    cel: 'has(self.endings) || self.scenarios.all(s, !has(s.ending))',
    isValid: ({ endings, scenarios }) => endings !== undefined || scenarios.every(({ ending }) => !ending),
  },
];

export const PlaytestSpec = withRules(
  Fields,
  requireExactlyOneOf('lab', 'fleet'),
  {
    message: 'each entry of `only` must be the name of a scenario',
    cel: '!has(self.only) || self.only.all(n, self.scenarios.exists(s, s.name == n))',
    isValid: ({ only = [], scenarios }) => only.every((selected) => scenarios.some(({ name }) => name === selected)),
  },
  {
    message: 'a scenario with `environment` requires `fleet`, must be the only scenario, and cannot have `ending`',
    cel: 'self.scenarios.all(s, !has(s.environment) || (has(self.fleet) && size(self.scenarios) == 1 && !has(s.ending)))',
    isValid: ({ fleet, scenarios }) =>
      scenarios.every(({ environment, ending }) => !environment || (fleet && scenarios.length === 1 && !ending)),
  },
  ...genreRules,
);
export type PlaytestSpec = z.infer<typeof PlaytestSpec>;
