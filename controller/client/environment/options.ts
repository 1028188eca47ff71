import { randomBytes } from 'node:crypto';
import type { EnvironmentDriver } from '../../../crd/environment.ts';
import type { PlaytestSpec } from '../../../crd/playtest.ts';
import { createDraft, type Draft } from '../../../crd/resource.ts';
import type { Step } from '../../../crd/steps.ts';
import type { GameObservation } from '../../events/event-types.ts';
import type { Transition } from '../../protocol/episode.ts';
import { createTerminalError } from '../../util/failure.ts';

/** One action and its effect. `previous` is the observation before the action. */
export interface RewardInput extends Omit<Transition, 'reward'> {
  action: Step[];
  previous: GameObservation;
}

export type RewardFunction = (input: RewardInput) => number | Promise<number>;

/** The fields of a Playtest that say which scenarios are played, and how often. */
const SCENARIO_FIELDS = ['scenarios', 'only', 'episodes', 'lab', 'reset', 'trials', 'idleTicks', 'rerun'] as const;

export interface EnvironmentOptions
  extends
    Omit<PlaytestSpec, (typeof SCENARIO_FIELDS)[number] | 'fleet' | 'suspend'>,
    Pick<EnvironmentDriver, 'maxTicks' | 'clientTimeout'> {
  fleet: string;
  /** The Playtest that records the episodes. Environments with the same `name` and options share it. */
  name?: string;
  /** Prepares the next episode on a second lab during the current one, if there is spare capacity. Default: `true`, unless `parallelism` is set. */
  prefetch?: boolean;
  /** Default: 1 for the action that wins, and 0 for any other. */
  reward?: RewardFunction;
}

/** A policy may take much longer than a scenario, and `clientTimeout` already ends the episode of a dead client. */
const DEFAULT_EPISODE_TIME = '1h';

/** Builds the Playtest that records the episodes of an environment with `options`. */
export function buildEnvironmentPlaytest(options: EnvironmentOptions): Draft<'Playtest'> {
  const { name, reward, maxTicks, clientTimeout, prefetch: _prefetch, ...fields } = options;
  const scenarioField = SCENARIO_FIELDS.find((field) => field in fields);
  if (scenarioField)
    throw createTerminalError(
      'Usage',
      `An environment has no option \`${scenarioField}\`: each \`reset\` plays one episode on a fresh lab of \`fleet\`.`,
    );
  if ('suspend' in fields)
    throw createTerminalError(
      'Usage',
      'An environment has no option `suspend`, with which `reset` would never return.',
    );
  if (typeof fields.fleet !== 'string')
    throw createTerminalError('Usage', 'The option `fleet` must be the name of a LabFleet.');
  if (reward !== undefined && typeof reward !== 'function')
    throw createTerminalError('Usage', `The option \`reward\` must be a function, got ${typeof reward}.`);
  const environment = { maxTicks, clientTimeout, customReward: reward && true };
  return createDraft(
    'Playtest',
    { name: name ?? `${fields.fleet.slice(0, 40)}-env-${randomBytes(4).toString('hex')}` },
    {
      ...fields,
      judges: fields.judges ?? [],
      budget: { ...fields.budget, time: fields.budget?.time ?? DEFAULT_EPISODE_TIME },
      scenarios: [{ name: 'episode', environment }],
    },
  );
}
