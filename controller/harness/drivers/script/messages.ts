import type { Step } from '../../../../crd/steps.ts';
import type { Game } from './scenario.ts';

// The harness and the script send messages alternately. Each message is one JSON string.

export type ScriptState = Pick<Game, 'tick' | 'started' | 'ending'>;

/** The harness's first message. */
export interface InitMessage {
  source: string;
  seed: number;
  state: ScriptState;
}

/** The reply to a successful request. A failed request ends the play, and has no reply. */
export interface ScriptReply {
  value?: unknown;
  state: ScriptState;
}

export type EndReason = 'returned' | 'unmet' | 'threw' | 'stuck';

/** `line` is the number of the script line that made the request. */
export type ScriptRequest = { line?: number } & (
  | { step: Step }
  | { check: string }
  | { log: string }
  | { end: EndReason; message: string }
);

/** The bounds on `game.log` in one play. The harness enforces them, and the script applies them to save memory. */
export const LOG_LIMITS = { maxCount: 1000, maxLength: 1000 };

/** JSON has no bigint, so an NBT long is encoded as an object with its decimal string under this key. */
export const LONG_KEY = '\0long';
