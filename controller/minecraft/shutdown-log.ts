import { parseChatMessage, parseLine, stripFormatting } from './console-lines.ts';

/** The messages of a complete shutdown save, in order. The last one alone is also logged by every start and flush. */
const SAVE_MESSAGES = ['Stopping server', 'Saving worlds', 'ThreadedAnvilChunkStorage: All dimensions are saved'];
const FAILURE_MESSAGE = 'Exception stopping the server';
const MAX_LINE_LENGTH = 1000;

/** Whether `line` is a record with exactly `message`. Under an unsupported log layout, compares the end of the line. */
function hasMessage(line: string, message: string): boolean {
  if (line.length > MAX_LINE_LENGTH || !line.includes(message)) return false;
  const parsed = parseLine(line);
  if (parsed) return parsed.message.trimEnd() === message;
  return parseChatMessage(line) === undefined && stripFormatting(line).trimEnd().endsWith(message);
}

/** Tracks the game's shutdown save in its console output. */
export class ShutdownLog {
  #matchedCount = 0;
  #hasFailed = false;

  get isSaveComplete(): boolean {
    return this.#matchedCount === SAVE_MESSAGES.length;
  }

  /** An exception after a complete save, such as one from a mod's `SERVER_STOPPED` listener, does not count. */
  get hasSaveFailed(): boolean {
    return this.#hasFailed && !this.isSaveComplete;
  }

  push(line: string): void {
    const expected = SAVE_MESSAGES[this.#matchedCount];
    if (expected && hasMessage(line, expected)) this.#matchedCount++;
    else if (hasMessage(line, FAILURE_MESSAGE)) this.#hasFailed = true;
  }

  /** Discards the progress. Called when the server is known to be running, so earlier matches came from a mod. */
  reset(): void {
    this.#matchedCount = 0;
    this.#hasFailed = false;
  }
}
