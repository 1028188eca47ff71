import { isDeepStrictEqual } from 'node:util';
import type { EventData } from '../../../events/event-types.ts';

const LOOP_REPEAT_COUNT = 4;
const MAX_CYCLE_LENGTH = 4;
const MAX_IDLE_REPLY_COUNT = 3;

export interface ToolCallRecord {
  tool: string;
  toolArguments: unknown;
  comparisonKey: unknown;
  game: EventData['observation'];
}

/** Detects an agent that repeats calls with equal results, or calls no tool. The comparison ignores `tick`. */
export class LoopDetector {
  #calls: ToolCallRecord[] = [];
  #idleReplyCount = 0;

  recordCall(call: ToolCallRecord): void {
    this.#idleReplyCount = 0;
    const callWithoutTick = structuredClone({ ...call, game: { ...call.game, tick: 0 } });
    this.#calls = [...this.#calls, callWithoutTick].slice(-LOOP_REPEAT_COUNT * MAX_CYCLE_LENGTH);
  }

  recordIdleReply(): void {
    this.#idleReplyCount++;
  }

  /** A description of the detected loop, or `undefined` if there is none. */
  get loopDescription(): string | undefined {
    if (this.#idleReplyCount >= MAX_IDLE_REPLY_COUNT)
      return `The agent replied ${MAX_IDLE_REPLY_COUNT} times in a row without a complete tool call.`;
    for (let period = 1; period <= MAX_CYCLE_LENGTH; period++) {
      const calls = this.#calls.slice(-period * LOOP_REPEAT_COUNT);
      if (calls.length < period * LOOP_REPEAT_COUNT) break;
      if (!calls.every((call, index) => isDeepStrictEqual(call, calls[index % period]))) continue;
      const cycle = calls.slice(0, period).map(({ tool }) => tool);
      return `The agent repeated the same ${period > 1 ? 'calls' : 'call'} (${cycle.join(', ')}) ${LOOP_REPEAT_COUNT} times with no change in the results or the game state.`;
    }
    return undefined;
  }
}
