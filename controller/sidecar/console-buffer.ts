import type { SidecarCalls } from '../protocol/sidecar-client.ts';
import { containsTokens } from '../minecraft/tokens.ts';

const MAX_BUFFERED_CHARACTERS = 4 * 2 ** 20;

/** The newest console lines of a run, for `expectLog`. Lines are numbered from 1. */
export class ConsoleBuffer {
  #lines: string[] = [];
  #characterCount = 0;
  #droppedCount = 0;
  #startupLineCount = 0;

  get lineCount(): number {
    return this.#droppedCount + this.#lines.length;
  }

  append(line: string): void {
    this.#lines.push(line);
    this.#characterCount += line.length + 1;
    if (this.#characterCount <= MAX_BUFFERED_CHARACTERS) return;
    const dropCount = Math.ceil(this.#lines.length / 2);
    this.#lines = this.#lines.slice(dropCount);
    this.#droppedCount += dropCount;
    this.#characterCount = this.#lines.reduce((count, kept) => count + kept.length + 1, 0);
  }

  markStartupEnd(): void {
    this.#startupLineCount = this.lineCount;
  }

  findLine({ text, after, includeStartup }: SidecarCalls['findLog'][0]): SidecarCalls['findLog'][1] {
    const isInRange = (lineNumber: number): boolean =>
      lineNumber > after || (includeStartup === true && lineNumber <= this.#startupLineCount);
    const firstLineNumber = this.#droppedCount + 1;
    const index = this.#lines.findIndex(
      (line, offset) => isInRange(firstLineNumber + offset) && containsTokens(line, text),
    );
    if (index !== -1) return { match: { lineNumber: firstLineNumber + index, line: this.#lines[index] as string } };
    return { isTruncated: this.#droppedCount > (includeStartup ? 0 : after) };
  }
}
