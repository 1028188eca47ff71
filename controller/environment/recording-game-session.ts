import { DEFAULT_UNTIL_TICKS } from '../../crd/play-rules.ts';
import type { Measure, Step } from '../../crd/steps.ts';
import { toFailure } from '../util/failure.ts';
import type { Spool } from '../events/spool.ts';
import type { EventData } from '../events/event-types.ts';
import type { PlayPlan } from '../protocol/play-plan.ts';
import { ChatLog } from './chat-log.ts';
import { GameObserver } from './game-observer.ts';
import type { GameSession, StepResult } from './game-session.ts';
import { LogExpectations } from './log-expectations.ts';
import { executeMeasureStep } from './measure-step.ts';
import {
  executePlayerAction,
  toAssertionResult,
  executeObserveStep,
  executeRunStep,
  appendActualValue,
} from './steps.ts';
import { mayHoldLater, type GameClient } from './game-client.ts';

/**
 * A long step is observed every `intervalTicks`, or at a longer interval that gives at most `maxCount` observations.
 */
const OBSERVATION_SCHEDULE = { intervalTicks: 20, maxCount: 200 };

/**
 * An ending may hold for only one tick before the game resets, so it is checked on every tick for five minutes of game
 * time, and throughout an episode.
 */
const PER_TICK_CHECK_LIMIT_TICKS = 6000;

/** A play's measurements are stored in one event. */
const MAX_MEASUREMENT_COUNT = 100;

const affectsGame = (step: Step): boolean => step.assert === undefined && step.observe === undefined;

type GameState = EventData['observation'];

export interface SessionOptions {
  /** The number of console lines that the run had printed before this play. */
  lineCountAtStart?: number;
  /** Returns why a step is invalid. Steps from a manifest have been validated already, and need none. */
  validateStep?: (step: Step) => string | undefined;
}

/**
 * Executes a driver's steps. Enforces the genre's restrictions, and records each step and the resulting observations.
 */
export class RecordingGameSession implements GameSession {
  readonly genre: PlayPlan['genre'];
  readonly players: string[];
  state: GameState = { tick: 0, started: false, players: {}, watched: [], chat: [] };
  /** The error of the first condition in `started` or `endings` that the game could not parse. */
  malformedCondition: string | undefined;
  /** A long step of an episode ends early once this returns true. */
  isAbandoned = (): boolean => false;
  readonly #validateStep: SessionOptions['validateStep'];
  readonly #gameClient: GameClient;
  readonly #spool: Spool;
  readonly #plan: PlayPlan;
  readonly #logExpectations: LogExpectations;
  readonly #chatLog: ChatLog;
  readonly #observer: GameObserver;
  #phase: EventData['step']['phase'] = 'setup';
  #stepIndex = 0;
  #measurementCount = 0;

  constructor(
    gameClient: GameClient,
    spool: Spool,
    plan: PlayPlan,
    { lineCountAtStart = 0, validateStep }: SessionOptions = {},
  ) {
    this.#validateStep = validateStep;
    this.genre = plan.genre;
    this.players = plan.players.map(({ name }) => name);
    this.#gameClient = gameClient;
    this.#spool = spool;
    this.#plan = plan;
    this.#logExpectations = new LogExpectations(gameClient, lineCountAtStart);
    const inheritedChat = plan.forkOrigin?.observation.watched.find(({ what }) => 'chat' in what)?.value;
    this.#chatLog = new ChatLog(gameClient, inheritedChat as string[] | undefined);
    // An invalid step keeps the subject from being blamed for a condition that can never hold.
    this.#observer = new GameObserver(gameClient, this.#chatLog, plan, (condition, conditionResult) => {
      const { observed } = this.#recordStep({ assert: condition }, toAssertionResult(condition, conditionResult), []);
      this.malformedCondition ??= observed;
    });
  }

  get chatLines(): readonly string[] {
    return this.#chatLog.lines;
  }

  withMaxTickRate(task: () => Promise<void>): Promise<void> {
    return this.#gameClient.withMaxTickRate(task);
  }

  /**
   * Ends the setup, and records the initial values of the scenario's conditions so that later changes are detectable.
   */
  async beginPlay(): Promise<void> {
    this.#phase = 'play';
    this.#stepIndex = 0;
    const { tick = 0, started = false } = this.#plan.forkOrigin?.observation ?? {};
    this.state = { ...this.state, tick, started };
    const assertedConditions =
      this.genre === 'test' ? [] : (this.#plan.scenario.steps ?? []).flatMap((step) => step.assert ?? step.until ?? []);
    await this.#recordObservation([...new Set(assertedConditions)].slice(0, 32));
  }

  async performStep(step: Step, causes: string[] = []): Promise<StepResult> {
    const previousChatCount = this.#chatLog.lines.length;
    const executeAndDescribe = async (): Promise<StepResult> =>
      appendActualValue(this.#gameClient, step.assert ?? step.until ?? '', await this.#tryStep(step));
    const stepResult = this.#recordStep(
      step,
      await this.#gameClient.withCauseEvents(causes, executeAndDescribe),
      causes,
    );
    if (step.run !== undefined || step.trigger !== undefined) await this.#recordObservation();
    // A long step records several observations, so `chat` is set to the lines of the whole step.
    this.state = { ...this.state, chat: this.#chatLog.lines.slice(previousChatCount) };
    return stepResult;
  }

  async checkCondition(condition: string, causes: string[] = []): Promise<StepResult> {
    const stepResult = await this.#gameClient.withCauseEvents(causes, () => this.#tryStep({ assert: condition }));
    return this.#recordStep(
      { assert: condition },
      stepResult.result === 'unmet' ? { ...stepResult, result: 'done' } : stepResult,
      causes,
    );
  }

  #recordStep(step: Step, { event, ...stepResult }: StepResult, causes: string[]): StepResult {
    const data = { phase: this.#phase, index: this.#stepIndex++, step, ...stepResult };
    return {
      ...stepResult,
      event: this.#spool.record({
        type: 'step',
        actor: 'harness',
        data,
        causes: [...causes, ...(event ? [event] : [])],
      }),
    };
  }

  async #tryStep(step: Step): Promise<StepResult> {
    const errorMessage = this.#validateStep?.(step);
    if (errorMessage) return { result: 'invalid', observed: errorMessage };
    if (step.run !== undefined && this.#phase === 'play' && this.genre !== 'test') {
      return {
        result: 'refused',
        observed: `Cannot run \`${step.run}\`: genre ${this.genre} allows \`run\` steps only in \`setup\`.`,
      };
    }
    try {
      return await this.#executeStep(step);
    } catch (error) {
      const { reason, message } = toFailure(error);
      if (reason === 'CommandTooLong' || reason === 'InvalidCommand') return { result: 'invalid', observed: message };
      throw error;
    }
  }

  async #executeStep(step: Step): Promise<StepResult> {
    const gameClient = this.#gameClient;
    if (step.expectLog !== undefined) return this.#logExpectations.waitForLine(step.expectLog);
    if (step.expectChat !== undefined) return this.#chatLog.waitForLine(step.expectChat);
    if (this.#phase === 'play' && affectsGame(step)) {
      this.#chatLog.excludeEarlierLines();
      await this.#logExpectations.excludeEarlierLines();
    }
    if (step.run !== undefined) return executeRunStep(gameClient, { ...step, run: step.run });
    if (step.assert !== undefined) return toAssertionResult(step.assert, await gameClient.testCondition(step.assert));
    if (step.until !== undefined) return this.#stepUntil(step.until, step.ticks ?? DEFAULT_UNTIL_TICKS);
    if (step.observe !== undefined) return executeObserveStep(gameClient, step.observe, this.#chatLog);
    if (step.step !== undefined) return this.#stepTicks(step.step);
    if (step.measure !== undefined) return this.#measureTicks(step.measure);
    return this.#actAsPlayer(step);
  }

  async #measureTicks(measure: Measure): Promise<StepResult> {
    if (this.#phase === 'setup')
      return { result: 'invalid', observed: '`setup` cannot contain `measure`. Move it to `steps`.' };
    if (++this.#measurementCount > MAX_MEASUREMENT_COUNT)
      return { result: 'invalid', observed: `A play can have at most ${MAX_MEASUREMENT_COUNT} \`measure\` steps.` };
    return executeMeasureStep(this.#gameClient, measure, (ticks) => this.#stepTicks(ticks));
  }

  async #actAsPlayer(step: Step): Promise<StepResult> {
    const player = step.player ?? this.players[0];
    if (player === undefined || !this.players.includes(player))
      return {
        result: 'invalid',
        observed:
          player === undefined
            ? 'The step requires a player, but `players` is empty.'
            : `Player ${player} is not in \`players\`.`,
      };
    if (this.#phase === 'setup')
      return {
        result: 'invalid',
        observed: '`setup` cannot contain player actions. Move `do` and `trigger` to `steps`.',
      };
    const actionResult = this.state.players[player] && (await executePlayerAction(this.#gameClient, player, step));
    if (actionResult) return actionResult;
    return {
      result: this.state.ending ? 'done' : 'unmet',
      observed: `${player} is no longer in the game. A Carpet player leaves when it dies.`,
    };
  }

  async #stepTicks(ticks: number): Promise<StepResult> {
    const intervalTicks = this.#shouldObserve()
      ? Math.max(OBSERVATION_SCHEDULE.intervalTicks, Math.ceil(ticks / OBSERVATION_SCHEDULE.maxCount))
      : ticks;
    const runTicks = async (): Promise<StepResult> => {
      let startTime: number | undefined;
      let stepResult: StepResult | undefined;
      for (let elapsedTicks = 0; elapsedTicks < ticks;) {
        const { from, to, event } = await this.#advanceTicks(
          Math.min(ticks - elapsedTicks, intervalTicks - (elapsedTicks % intervalTicks)),
        );
        elapsedTicks += to - from;
        stepResult = { result: 'done', observed: `Game time went from ${(startTime ??= from)} to ${to}.`, event };
        if (elapsedTicks % intervalTicks === 0 || elapsedTicks === ticks || (await this.#hasJustEnded()))
          await this.#recordObservation();
        if (this.#hasEpisodeEnded()) break;
      }
      return stepResult as StepResult;
    };
    return ticks > 1 && this.#shouldCheckEndingEveryTick() ? this.#gameClient.withMaxTickRate(runTicks) : runTicks();
  }

  #stepUntil(condition: string, timeoutTicks: number): Promise<StepResult> {
    return this.#gameClient.withMaxTickRate(async () => {
      let conditionResult = await this.#gameClient.testCondition(condition);
      const { intervalTicks } = OBSERVATION_SCHEDULE;
      let ticks = 0;
      while (mayHoldLater(conditionResult) && ticks < timeoutTicks && !this.#hasEpisodeEnded()) {
        const maxTicks = Math.min(timeoutTicks - ticks, intervalTicks - (ticks % intervalTicks));
        const { from, to } = await this.#advanceTicks(maxTicks, [condition]);
        ticks += to - from;
        conditionResult = await this.#gameClient.testCondition(condition);
        const isDue = ticks % intervalTicks === 0 || !mayHoldLater(conditionResult) || ticks === timeoutTicks;
        if (isDue || (await this.#hasJustEnded())) await this.#recordObservation();
      }
      return toAssertionResult(condition, conditionResult, ` after ${ticks} ticks`);
    });
  }

  /** An episode's last observation, from which a reward may be computed, must precede the game's own reset. */
  #hasEpisodeEnded(): boolean {
    return this.#plan.scenario.environment !== undefined && (this.state.ending !== undefined || this.isAbandoned());
  }

  #shouldCheckEndingEveryTick(): boolean {
    const { ending, tick } = this.state;
    const { endings, scenario } = this.#plan;
    const isWithinLimit = tick <= PER_TICK_CHECK_LIMIT_TICKS || scenario.environment !== undefined;
    return this.#phase === 'play' && endings !== undefined && !ending && isWithinLimit;
  }

  async #hasJustEnded(): Promise<boolean> {
    return this.#shouldCheckEndingEveryTick() && (await this.#observer.detectEnding()) !== undefined;
  }

  /** Runs up to `maxTicks` ticks, and stops at the first one at which an ending or one of `conditions` may hold. */
  async #advanceTicks(maxTicks: number, conditions: string[] = []): ReturnType<GameClient['stepUntil']> {
    const endings = this.#shouldCheckEndingEveryTick() ? Object.values(this.#plan.endings ?? {}) : [];
    const result = await this.#gameClient.stepUntil([...new Set([...conditions, ...endings])], maxTicks);
    this.state = { ...this.state, tick: this.state.tick + result.to - result.from };
    return result;
  }

  #shouldObserve(): boolean {
    return this.#phase === 'play' && this.#observer.hasTargets;
  }

  async #recordObservation(conditions: string[] = []): Promise<void> {
    if (!this.#shouldObserve()) {
      await this.#chatLog.readUnobservedLines();
      return;
    }
    this.state = await this.#observer.observe(this.state, conditions);
    this.#spool.record({ type: 'observation', actor: 'harness', data: this.state });
  }
}
