import { constants, deflateRawSync, inflateRawSync } from 'node:zlib';

const BLOCK_LENGTH = 1 << 16;

/** An append-only in-memory buffer of lines, compressed in blocks. */
export class CompressedLineBuffer {
  readonly #blocks: Buffer[] = [];
  #pendingText = '';

  appendLine(line: string): void {
    this.#pendingText += `${line}\n`;
    if (this.#pendingText.length < BLOCK_LENGTH) return;
    // Copy the result, because zlib returns a view of a larger buffer.
    this.#blocks.push(Buffer.from(deflateRawSync(this.#pendingText, { level: constants.Z_BEST_SPEED })));
    this.#pendingText = '';
  }

  *readLines(): Generator<string> {
    for (const block of this.#blocks) yield* splitLines(inflateRawSync(block).toString());
    yield* splitLines(this.#pendingText);
  }
}

const splitLines = (text: string): string[] => text.split('\n').slice(0, -1);
