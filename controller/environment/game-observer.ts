import type { Ending } from '../../crd/playtest.ts';
import type { Observation } from '../../crd/steps.ts';
import type { GameObservation } from '../events/event-types.ts';
import type { PlayPlan } from '../protocol/play-plan.ts';
import type { ChatLog } from './chat-log.ts';
import type { ConditionResult, GameClient } from './game-client.ts';
import { queryObservation } from './observe.ts';

/** Each observation repeats the watched lines, and a timer in the action bar adds one on every tick. */
const MAX_WATCHED_CHAT_LINE_COUNT = 200;

type MalformedConditionHandler = (condition: string, result: ConditionResult) => void;

/** Queries what a playtest watches: its players, `watch`, `started` and `endings`. */
export class GameObserver {
  readonly #gameClient: GameClient;
  readonly #chatLog: ChatLog;
  readonly #plan: PlayPlan;
  readonly #onMalformed: MalformedConditionHandler;
  /** Maps each tested condition to the game's error reply, or to `undefined` once an evaluation has succeeded. */
  readonly #conditionErrors = new Map<string, string | undefined>();

  /** A malformed condition never holds, and `onMalformed` is called once for it. */
  constructor(gameClient: GameClient, chatLog: ChatLog, plan: PlayPlan, onMalformed: MalformedConditionHandler) {
    this.#gameClient = gameClient;
    this.#chatLog = chatLog;
    this.#plan = plan;
    this.#onMalformed = onMalformed;
  }

  get hasTargets(): boolean {
    const { players, started, endings, watch, scenario } = this.#plan;
    return players.length + watch.length > 0 || (started ?? endings ?? scenario.environment) !== undefined;
  }

  /**
   * Returns the state that follows `previous`, in which `conditions` are watched too. `started` and `ending` are final.
   * The queries are concurrent, so that they share a round trip to the game.
   */
  async observe(previous: GameObservation, conditions: string[]): Promise<GameObservation> {
    const { players, watch, watchedConditions = [], started: startCondition } = this.#plan;
    const newChat = this.#chatLog.readUnobservedLines();
    const [chat, positions, watched, ending, isStartConditionMet] = await Promise.all([
      newChat,
      Promise.all(players.map(async ({ name }) => [name, await this.#queryValue({ data: `entity ${name} Pos` })])),
      Promise.all([
        ...watch.map(async (what) => ({ what, value: await this.#queryValue(what, newChat) })),
        ...[...new Set([...conditions, ...watchedConditions])].map(async (condition) => ({
          what: { condition },
          value: (await this.#gameClient.testCondition(condition)).holds ?? null,
        })),
      ]),
      previous.ending ?? this.detectEnding(),
      previous.started || !startCondition || this.#evaluateCondition(startCondition),
    ]);
    return {
      tick: previous.tick,
      // An ending implies `started`, because a game can start and end between two observations.
      started: isStartConditionMet || ending !== undefined,
      ending,
      ...this.#getEndingConditionError(),
      players: Object.fromEntries(positions) as GameObservation['players'],
      watched,
      chat,
      ...(this.#chatLog.error && { chatError: this.#chatLog.error }),
    };
  }

  /** Returns the ending whose condition holds. `lose` takes precedence over `win`. */
  async detectEnding(): Promise<Ending | undefined> {
    const { endings } = this.#plan;
    if (!endings) return undefined;
    const [isLost, isWon] = await Promise.all(
      [endings.lose, endings.win].map((condition) => this.#evaluateCondition(condition)),
    );
    if (isLost) return 'lose';
    return isWon ? 'win' : undefined;
  }

  /** `chatRead` resolves when the chat log has the lines of this observation. */
  async #queryValue(target: Observation, chatRead?: Promise<unknown>): Promise<unknown> {
    if (!target.chat) return (await queryObservation(this.#gameClient, target, [])).value;
    await chatRead;
    return this.#chatLog.lines.slice(-MAX_WATCHED_CHAT_LINE_COUNT);
  }

  #getEndingConditionError(): Pick<GameObservation, 'aimUnreadable'> {
    const { endings, scenario } = this.#plan;
    const getError = (ending?: Ending): string | undefined =>
      endings && ending && this.#conditionErrors.get(endings[ending]);
    const errorMessage = scenario.environment ? (getError('win') ?? getError('lose')) : getError(scenario.ending);
    return errorMessage ? { aimUnreadable: errorMessage } : {};
  }

  async #evaluateCondition(condition: string): Promise<boolean> {
    const conditionResult = await this.#gameClient.testCondition(condition);
    const isNew = !this.#conditionErrors.has(condition);
    if (conditionResult.malformed && isNew) this.#onMalformed(condition, conditionResult);
    if (conditionResult.holds !== undefined) this.#conditionErrors.set(condition, undefined);
    else if (isNew) this.#conditionErrors.set(condition, conditionResult.reply);
    return conditionResult.holds === true;
  }
}
