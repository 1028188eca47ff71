import type { EnvironmentDriver } from '../../../../crd/environment.ts';
import type { Step } from '../../../../crd/steps.ts';
import { performAction } from '../../../environment/actions.ts';
import type { DriverResult } from '../../../environment/game-session.ts';
import type { RecordingGameSession } from '../../../environment/recording-game-session.ts';
import type { EpisodeState } from '../../../events/event-types.ts';
import {
  CLIENT_LOST,
  DEFAULT_MAX_TICKS,
  EPISODE_UNUSED,
  type EpisodeCalls,
  getClientTimeoutMs,
  type Transition,
} from '../../../protocol/episode.ts';
import type { PlayPlan } from '../../../protocol/play-plan.ts';
import type { SidecarCaller } from '../../../protocol/sidecar-client.ts';
import { createTerminalError, toFailure } from '../../../util/failure.ts';
import type { JobContext } from '../../job-context.ts';
import type { Driver } from '../driver.ts';
import type { EpisodeCallQueue, PendingCall } from './call-queue.ts';

/**
 * While calls arrive within this interval, the server stays at its highest tick rate, so that an action does not wait
 * 50 ms for a tick. A frozen server at that rate keeps a core busy.
 */
const BURST_TIMEOUT_MS = 100;

/** The time limit runs from the setup, so an episode that waits for more than this part of it is not begun. */
const MAX_PREPARED_FRACTION = 0.1;

export interface EpisodeDependencies {
  calls: EpisodeCallQueue;
  sidecar: SidecarCaller;
  /** Called if the client is gone, since nothing else stops its lab without a cluster. */
  onClientLost: () => void;
}

/** Plays the actions that the client of an environment sends. */
export async function createEpisodeDriver(dependencies: EpisodeDependencies): Promise<Driver> {
  const { validateStep } = await import('../../../environment/validate-step.ts');
  return {
    validateStep: (step) => validateStep(step) ?? findForbiddenStep(step),
    play: (session, jobContext) => new Episode(session, jobContext, dependencies).play(),
  };
}

function findForbiddenStep({ measure, do: action }: Step): string | undefined {
  if (measure) return 'An episode cannot contain `measure`. Use it in a playtest.';
  // Carpet would move the player onto any nearby entity, even through a wall.
  return action?.startsWith('mount anything') ? 'A player cannot `mount anything`. Use `mount`.' : undefined;
}

/** Returns why no reward of the episode could be right, if that is known before its first action. */
function findSetupFault({ state, malformedCondition }: RecordingGameSession): DriverResult | undefined {
  if (malformedCondition) return { result: 'broke', reason: 'InvalidStep', message: malformedCondition };
  const message = `The ${state.ending} condition held before the first action.`;
  return state.ending && { result: 'broke', reason: 'SetupFailed', message };
}

class Episode {
  readonly #session: RecordingGameSession;
  readonly #jobContext: JobContext<PlayPlan>;
  readonly #dependencies: EpisodeDependencies;
  readonly #settings: EnvironmentDriver;
  #state: EpisodeState;
  /** Records the last action once its reward is known. */
  #recordAction: ((reward?: number) => void) | undefined;
  #hasBegun = false;
  #wasInterrupted = false;
  #ending: DriverResult | undefined;

  constructor(session: RecordingGameSession, jobContext: JobContext<PlayPlan>, dependencies: EpisodeDependencies) {
    const { scenario, forkOrigin } = jobContext.assignment.plan;
    this.#session = session;
    this.#jobContext = jobContext;
    this.#dependencies = dependencies;
    this.#settings = scenario.environment ?? {};
    this.#state = forkOrigin ?? { actionCount: 0, observation: { ...session.state, chat: [...session.chatLines] } };
  }

  async play(): Promise<DriverResult> {
    const { assignment, signal } = this.#jobContext;
    const setupFault = findSetupFault(this.#session);
    if (setupFault) return setupFault;

    const timeoutMs = getClientTimeoutMs(this.#settings);
    this.#session.isAbandoned = () => (this.#wasInterrupted ||= this.#dependencies.calls.isClientGone(timeoutMs));
    const beginDeadline = Date.now() + assignment.plan.timeLimitMs * MAX_PREPARED_FRACTION;
    try {
      while (!this.#isOver()) {
        const pending = await this.#dependencies.calls.take(timeoutMs, signal);
        if (!pending || (!this.#hasBegun && Date.now() > beginDeadline)) {
          this.#dependencies.onClientLost();
          return this.#buildAbandonedResult(CLIENT_LOST, `The client sent no heartbeat for ${timeoutMs / 1000} s.`);
        }
        if (pending.call.name === 'act') await this.#session.withMaxTickRate(() => this.#serveBurst(pending));
        else await this.#serve(pending);
      }
      return this.#ending as DriverResult;
    } finally {
      this.#recordAction?.();
    }
  }

  #buildAbandonedResult(reason: string, message: string): DriverResult {
    return this.#hasBegun
      ? { result: 'broke', reason, message }
      : { result: 'done', reason: EPISODE_UNUSED, message: 'The episode was prepared, and no client began it.' };
  }

  #isOver(): boolean {
    return this.#ending !== undefined && !this.#recordAction;
  }

  async #serveBurst(first: PendingCall): Promise<void> {
    for (let pending: PendingCall | undefined = first; pending;) {
      await this.#serve(pending);
      pending = this.#isOver()
        ? undefined
        : await this.#dependencies.calls.take(BURST_TIMEOUT_MS, this.#jobContext.signal);
    }
  }

  /** An error of the game ends the play, whose outcome then tells the client the cause. */
  async #serve({ call, resolve, reject }: PendingCall): Promise<void> {
    switch (call.name) {
      case 'begin':
        return resolve(this.#begin());
      case 'act':
        if (!this.#hasBegun || this.#recordAction)
          return reject(createTerminalError('Usage', 'The episode has not begun, or its last action has no reward.'));
        return this.#act(call.action as Step[]).then((transition) => transition && resolve(transition));
      case 'reward':
        this.#recordAction?.(call.reward);
        return resolve({});
      case 'fork':
        // A world that cannot be stored, as at a storage limit, does not end the episode.
        return this.#fork().then(resolve, (error: unknown) => reject(toFailure(error)));
      case 'close':
        this.#ending = this.#buildAbandonedResult('Abandoned', 'The client closed the episode before its end.');
        this.#recordAction?.();
        return resolve({});
      default:
        return resolve({});
    }
  }

  #begin(): Pick<Transition, 'observation'> {
    const { assignment, spool } = this.#jobContext;
    const { forkOrigin } = assignment.plan;
    const { observation } = this.#state;
    const parent = forkOrigin && { trial: forkOrigin.trial, event: forkOrigin.event };
    const data = { observation, parent, client: this.#dependencies.calls.client };
    if (!this.#hasBegun) spool.record({ type: 'episode.reset', actor: 'harness', data });
    this.#hasBegun = true;
    return { observation };
  }

  /** An interrupted action is not a transition. It ends the episode, which rejects its call. */
  async #act(action: Step[]): Promise<Transition | undefined> {
    const { assignment, spool } = this.#jobContext;
    const { maxTicks = DEFAULT_MAX_TICKS, customReward } = this.#settings;
    const session = this.#session;
    const chatLineCount = session.chatLines.length;
    const { results, events: causes } = await performAction(session, action, maxTicks);
    if (this.#wasInterrupted) {
      this.#dependencies.onClientLost();
      this.#ending = this.#buildAbandonedResult(
        'Abandoned',
        'The client closed the episode, or died, during an action.',
      );
      return undefined;
    }

    const observation = { ...session.state, chat: session.chatLines.slice(chatLineCount) };
    const actionCount = this.#state.actionCount + 1;
    const { ending, tick } = observation;
    const terminated = ending !== undefined;
    const truncated = !terminated && (tick >= maxTicks || actionCount >= assignment.plan.turns);
    this.#state = { observation, actionCount };
    if (terminated || truncated) {
      const message = `The episode ${ending ? `reached the ending ${ending}` : 'was truncated'} at tick ${tick}, after ${actionCount} action(s).`;
      this.#ending = { result: 'done', reason: terminated ? 'Terminated' : 'Truncated', message };
    }

    const transition = { results, observation, terminated, truncated };
    const defaultReward = ending === 'win' ? 1 : 0;
    this.#recordAction = (reward) => {
      this.#recordAction = undefined;
      spool.record({ type: 'episode.step', actor: 'harness', data: { action, ...transition, reward }, causes });
    };
    if (!customReward) this.#recordAction(defaultReward);
    return { ...transition, reward: defaultReward };
  }

  async #fork(): Promise<EpisodeCalls['fork'][1]> {
    const { spool, flush, signal } = this.#jobContext;
    const { sha256: world } = await this.#dependencies.sidecar.call('snapshot', { name: 'fork' }, signal);
    const { observation, actionCount } = this.#state;
    const event = spool.record({ type: 'episode.forked', actor: 'harness', data: { world, observation, actionCount } });
    await flush();
    return { event, observation };
  }
}
