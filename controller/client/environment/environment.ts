import { AsyncLocalStorage } from 'node:async_hooks';
import { addAbortListener } from 'node:events';
import pLimit from 'p-limit';
import type { EpisodeRequest } from '../../../crd/environment.ts';
import type { Step } from '../../../crd/steps.ts';
import type { ActionStepResult, GameObservation } from '../../events/event-types.ts';
import { assertValidManifest } from '../../manifest/validate.ts';
import type { Client } from '../../operations/client.ts';
import { EPISODE_UNUSED, getClientTimeoutMs, type Transition } from '../../protocol/episode.ts';
import { createTerminalError, hasReason } from '../../util/failure.ts';
import { assertIsAction } from './action-limits.ts';
import { EpisodeConnection } from './episode-connection.ts';
import { EpisodeRequester, type RequestChanges } from './episode-requester.ts';
import { buildEnvironmentPlaytest, type EnvironmentOptions } from './options.ts';

/** The environment whose `reward` function is the caller. Its `step` is waiting for that function. */
const rewardScope = new AsyncLocalStorage<{ environment?: Environment }>();

/** Identifies an episode's trial, for `explain`, `reward` and the other commands. */
export interface EpisodeInfo {
  playtest: string;
  variant: string;
  trial: number;
  lab: string;
}

export interface ResetResult {
  observation: GameObservation;
  info: EpisodeInfo;
}

export interface ActionResult extends Omit<Transition, 'results'> {
  /** `results` has an entry for each step that was attempted. `error` describes a step that was invalid or refused. */
  info: EpisodeInfo & { results: ActionStepResult[]; error?: string };
}

interface SharedState {
  client: Client;
  requester: EpisodeRequester;
  options: EnvironmentOptions;
  /** The environments that have to be closed with their client. */
  openEnvironments: Set<Environment>;
}

/** Plays one episode at a time, each on a fresh lab. Its methods run in the order of their calls. */
export class Environment implements AsyncDisposable {
  readonly #shared: SharedState;
  readonly #runInOrder = pLimit(1);
  readonly #closing = new AbortController();
  #connection: EpisodeConnection | undefined;
  #prepared: Promise<EpisodeConnection | undefined> | undefined;
  /** The episodes that this environment has in the Playtest's spec. */
  #requestedTrials: number[] = [];
  #latest: ResetResult | undefined;
  #isPlaying = false;
  #closed: Promise<void> | undefined;

  private constructor(shared: SharedState) {
    this.#shared = shared;
    shared.openEnvironments.add(this);
  }

  static async create(
    client: Client,
    options: EnvironmentOptions,
    openEnvironments = new Set<Environment>(),
  ): Promise<Environment> {
    const draft = buildEnvironmentPlaytest(options);
    assertValidManifest(draft);
    const requester = await EpisodeRequester.create(client, draft);
    return new Environment({ client, requester, options, openEnvironments });
  }

  /** The name of the Playtest whose trials are the episodes. */
  get playtest(): string {
    return this.#shared.requester.name;
  }

  /** The latest observation, or `undefined` before the first `reset`. */
  get observation(): GameObservation | undefined {
    return this.#latest?.observation;
  }

  get info(): EpisodeInfo | undefined {
    return this.#latest?.info;
  }

  /** Begins an episode of `variant`, which is the fleet's first by default. An unfinished episode is abandoned. */
  reset({ variant = this.#shared.requester.variants[0]! }: { variant?: string } = {}): Promise<ResetResult> {
    const { variants } = this.#shared.requester;
    return this.#runIfOpen(async () => {
      if (!variants.includes(variant))
        throw createTerminalError(
          'NotFound',
          `Fleet ${this.#shared.options.fleet} has no variant "${variant}". Its variants are ${variants.join(', ')}.`,
        );
      this.#isPlaying = false;
      await this.#connection?.abandon();
      const result =
        (await this.#beginPreparedEpisode(variant)) ??
        (await this.#beginEpisode(await this.#requestEpisode({ variant })));
      const { prefetch, parallelism } = this.#shared.options;
      if (prefetch ?? parallelism === undefined) this.#prepared = this.#prefetchEpisode(result.info);
      return result;
    });
  }

  /** Performs the steps of `action`. The last action of an episode returns only if the episode's gates passed. */
  step(action: Step[]): Promise<ActionResult> {
    return this.#runIfOpen(async () => {
      assertIsAction(action);
      const { connection, observation: previous, info } = this.#getRunningEpisode();
      this.#isPlaying = false;
      const { reward: defaultReward, ...transition } = await connection.call('act', { action });
      const reward = (await this.#sendCustomReward(connection, { ...transition, action, previous })) ?? defaultReward;
      const { observation, terminated, truncated, results } = transition;
      this.#latest = { observation, info };
      if (terminated || truncated) await connection.assertPassed();
      else this.#isPlaying = true;
      const error = results.find(({ result }) => result === 'invalid' || result === 'refused')?.observed;
      return { observation, reward, terminated, truncated, info: { ...info, results, ...(error && { error }) } };
    });
  }

  /** Returns an independent environment whose episode continues from the present state, as a trial of its own. */
  async fork(): Promise<Environment> {
    const { request, observation } = await this.#runIfOpen(async () => {
      const { connection, info } = this.#getRunningEpisode();
      if (this.#shared.options.parallelism === 1)
        throw createTerminalError('Usage', 'Cannot fork: `parallelism` is 1, and a fork runs beside its parent.');
      const { event, ...state } = await connection.call('fork', {});
      return { ...state, request: { variant: info.variant, parent: { trial: info.trial, event } } };
    });
    const fork = new Environment(this.#shared);
    // Until this call returns, the caller cannot close the fork.
    using _abortListener = addAbortListener(this.#closing.signal, () => void fork.close().catch(() => undefined));
    try {
      const { info } = await fork.#runIfOpen(async () => fork.#beginEpisode(await fork.#requestEpisode(request)));
      fork.#closing.signal.throwIfAborted();
      // The stored copy has sorted keys, and a policy may use an observation's JSON as a key.
      fork.#latest = { observation, info };
      return fork;
    } catch (error) {
      await fork.close();
      throw error;
    }
  }

  /** Releases the lab. The last environment of a playtest also waits for its verdict. */
  async close(): Promise<void> {
    this.#assertNotInRewardFunction();
    this.#closing.abort(createTerminalError('Closed', 'The environment is closed.'));
    // This does not wait for its turn, because it ends a running action.
    const interruption = this.#closed ? undefined : this.#connection?.interrupt();
    return (this.#closed ??= this.#runInOrder(async () => {
      try {
        await interruption;
        for (const connection of [this.#connection, await this.#prepared])
          if (await connection?.abandon()) await connection?.waitForOutcome().catch(() => undefined);
        if (this.#requestedTrials.length > 0) await this.#shared.requester.release(this.#requestedTrials);
      } finally {
        this.#shared.openEnvironments.delete(this);
      }
    }));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #assertNotInRewardFunction(): void {
    if (rewardScope.getStore()?.environment === this)
      throw createTerminalError(
        'Usage',
        'The `reward` function must not call its own environment, which waits for it.',
      );
  }

  async #runIfOpen<T>(task: () => Promise<T>): Promise<T> {
    this.#assertNotInRewardFunction();
    return this.#runInOrder(() => {
      this.#closing.signal.throwIfAborted();
      return task();
    });
  }

  /** Returns the changes that withdraw every request of this environment but that for `currentTrial`. */
  #buildRequestChanges(currentTrial: number | undefined): RequestChanges {
    return { currentTrial, closedTrials: this.#requestedTrials.filter((trial) => trial !== currentTrial) };
  }

  async #requestEpisode(request: Omit<EpisodeRequest, 'trial'>, currentTrial?: number): Promise<EpisodeConnection> {
    const { client, requester, options } = this.#shared;
    const trial = await requester.request(request, this.#buildRequestChanges(currentTrial));
    this.#requestedTrials = currentTrial ? [currentTrial, trial] : [trial];
    const settings = { client, requester, clientTimeoutMs: getClientTimeoutMs(options), signal: this.#closing.signal };
    return new EpisodeConnection(settings, { ...request, trial });
  }

  /** If the request fails, the next `reset` makes its own, and reports an error that persists. */
  async #prefetchEpisode({ variant, trial }: EpisodeInfo): Promise<EpisodeConnection | undefined> {
    try {
      return await this.#requestEpisode({ variant, prefetch: true }, trial);
    } catch {
      await this.#shared.requester.updateRequests(this.#buildRequestChanges(trial)).catch(() => undefined);
      return undefined;
    }
  }

  async #beginEpisode(connection: EpisodeConnection): Promise<ResetResult> {
    this.#connection = connection;
    const { variant, trial } = connection;
    const lab = await connection.opened;
    const { observation } = await connection.call('begin', {});
    this.#isPlaying = true;
    return (this.#latest = { observation, info: { playtest: this.playtest, variant, trial, lab } });
  }

  /** Returns `undefined` unless an episode of `variant` was requested ahead, and has not been evicted or lost. */
  async #beginPreparedEpisode(variant: string): Promise<ResetResult | undefined> {
    const prepared = await this.#prepared;
    this.#prepared = undefined;
    if (prepared?.variant !== variant) {
      await prepared?.abandon();
      return undefined;
    }
    this.#connection = prepared;
    if (!prepared.isStarted) await this.#shared.requester.updateRequests(this.#buildRequestChanges(prepared.trial));
    return this.#beginEpisode(prepared).catch((error: unknown) => {
      // What kept an episode from starting may be over by now. If not, the next request reports it.
      if (
        hasReason(error, 'Closed') ||
        (prepared.isStarted && !hasReason(error, EPISODE_UNUSED, 'Superseded', 'Unreachable'))
      )
        throw error;
      return undefined;
    });
  }

  #getRunningEpisode(): ResetResult & { connection: EpisodeConnection } {
    if (this.#isPlaying) return { ...this.#latest!, connection: this.#connection! };
    const cause = this.#connection ? `Episode ${this.#connection.trial} has ended` : 'No episode has begun';
    throw createTerminalError('ResetNeeded', `${cause}. Call \`reset\` first.`);
  }

  /** An action without a reward cannot be learned from, so an error of the reward function ends the episode. */
  async #sendCustomReward(
    connection: EpisodeConnection,
    input: Parameters<NonNullable<EnvironmentOptions['reward']>>[0],
  ): Promise<number | undefined> {
    const computeReward = this.#shared.options.reward;
    if (!computeReward) return undefined;
    const scope: { environment?: Environment } = { environment: this };
    try {
      const reward = await rewardScope.run(scope, computeReward, input);
      if (!Number.isFinite(reward))
        throw createTerminalError('Usage', `The \`reward\` function must return a finite number, got ${reward}.`);
      await connection.call('reward', { reward });
      return reward;
    } catch (error) {
      await connection.abandon();
      throw error;
    } finally {
      // A timer that the function has started keeps the scope.
      scope.environment = undefined;
    }
  }
}
