import { setTimeout as sleep } from 'node:timers/promises';
import { createTerminalError, createTransientError, Failure } from '../util/failure.ts';
import { parseGameTime, parseTickState } from './replies.ts';

/** Runs commands in the order of its calls. Concurrent calls can share a round trip. */
type Exec = (command: string) => Promise<string>;

export const MAX_TICK_RATE = 10_000;

/** The game parses a tick count as a 32-bit float, which represents integers exactly up to this value. */
const MAX_TICKS = 2 ** 24;

const MAX_POLL_INTERVAL_MS = 25;

/** One tick ends within a few round trips, which take less time than the shortest timer. */
const IMMEDIATE_POLL_COUNT = 4;

/**
 * The number of consecutive polls without a tick after which the game counts as stalled. Commands run between ticks, so
 * a slow tick only delays a poll.
 */
const MAX_IDLE_POLLS = 200;

/** `progress` has the game time before the step and at its cancellation. */
export class StepCancelledError extends Failure {
  readonly progress: { from: number; to: number };

  constructor(ticks: number, from: number, to: number) {
    super('stalled', 'Cancelled', `The step was cancelled after ${to - from} of ${ticks} ticks, at game time ${to}.`);
    this.progress = { from, to };
  }
}

export function assertTickCount(ticks: number): void {
  if (Number.isInteger(ticks) && ticks >= 1 && ticks <= MAX_TICKS) return;
  throw createTerminalError('InvalidStep', `\`ticks\` must be an integer from 1 to ${MAX_TICKS}, got ${ticks}.`);
}

export interface StepOptions {
  /** Cancels the remaining ticks when it aborts. */
  signal?: AbortSignal;
  /** Called after each tick except the last. The step ends early if it returns true. */
  shouldStop?: () => Promise<boolean>;
  /** The caller has frozen the game and set `MAX_TICK_RATE`, which saves four commands. */
  isAtMaxRate?: boolean;
}

/**
 * Runs exactly `ticks` ticks at `MAX_TICK_RATE`, then leaves the game frozen at its previous tick rate. Does not use
 * `tick sprint`, which runs one extra tick on a frozen game.
 */
export async function stepTicks(
  exec: Exec,
  ticks: number,
  { signal, shouldStop, isAtMaxRate }: StepOptions = {},
): Promise<{ from: number; to: number }> {
  assertTickCount(ticks);
  const [, tickState] = isAtMaxRate
    ? []
    : await Promise.all([exec('tick freeze'), queryServer(exec, 'tick query', parseTickState)]);
  const ticksPerCommand = shouldStop ? 1 : ticks;
  const stepCommand = `tick step ${ticksPerCommand}`;
  let from = 0;
  try {
    [, from] = await Promise.all([
      tickState && exec(`tick rate ${MAX_TICK_RATE}`),
      queryGameTime(exec),
      exec(stepCommand),
    ]);
    for (let to = from + ticksPerCommand; ; to += ticksPerCommand) {
      await waitUntilGameTime(exec, to - ticksPerCommand, to, signal);
      if (to === from + ticks || (await shouldStop?.())) return { from, to };
      await exec(stepCommand);
    }
  } catch (error) {
    // `tick freeze` also cancels the remaining ticks of the step.
    await exec('tick freeze');
    throw signal?.aborted ? new StepCancelledError(ticks, from, await queryGameTime(exec)) : error;
  } finally {
    if (tickState) await exec(`tick rate ${tickState.rate}`);
  }
}

async function waitUntilGameTime(exec: Exec, from: number, to: number, signal?: AbortSignal): Promise<void> {
  let currentTick = from;
  for (let pollCount = 0, idlePollCount = 0; currentTick < to; pollCount++) {
    signal?.throwIfAborted();
    if (idlePollCount === MAX_IDLE_POLLS) {
      throw createTransientError(
        'TicksStalled',
        `The game stopped advancing after ${currentTick - from} of ${to - from} ticks.`,
      );
    }
    if (pollCount >= IMMEDIATE_POLL_COUNT)
      await sleep(Math.min(pollCount - IMMEDIATE_POLL_COUNT + 1, MAX_POLL_INTERVAL_MS));
    const previousTick = currentTick;
    currentTick = await queryGameTime(exec);
    idlePollCount = currentTick > previousTick ? 0 : idlePollCount + 1;
  }
  if (currentTick > to) {
    throw createTransientError(
      'TicksOverran',
      `The game ran ${currentTick - from} ticks, expected ${to - from}: another command or a mod unfroze the game.`,
    );
  }
}

const queryGameTime = (exec: Exec): Promise<number> => queryServer(exec, 'time query gametime', parseGameTime);

async function queryServer<T>(exec: Exec, command: string, parse: (reply: string) => T | undefined): Promise<T> {
  const reply = await exec(command);
  const value = parse(reply);
  if (value === undefined)
    throw createTerminalError('UnexpectedReply', `Cannot parse the server's reply to "${command}": "${reply}".`);
  return value;
}
