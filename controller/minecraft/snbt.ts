import { type Failure, createTerminalError } from '../util/failure.ts';

/** The game's limit on NBT nesting depth. */
const MAX_DEPTH = 512;

const SPACE = /\s*/y;
const WORD = /[\w.+-]+/y;
/** Matches up to the first unescaped closing quote. Matching each escape would overflow the stack on a long string. */
const QUOTED = /(["']).*?(?<!\\)(?:\\\\)*\1/sy;
const ARRAY_TYPE = /[BIL]\s*;/y;
const LONG = /^([+-]?\d{1,19})l$/i;
const NUMBER = /^(?:([+-]?\d+)[bs]|([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)[fd]?)$/i;
const NOT_FINITE = /^(NaN|-?Infinity)[fd]$/;
const ESCAPE = /\\(?:x[\dA-Fa-f]{2}|u[\dA-Fa-f]{4}|.)/gs;
const ESCAPED: Record<string, string> = { b: '\b', t: '\t', n: '\n', f: '\f', r: '\r', s: ' ' };

/**
 * Parses SNBT `text`. Compounds become objects, lists and arrays become arrays, longs become bigints, and other numeric
 * types become numbers. NBT has no booleans, so `true` becomes 1, like `1b`.
 */
export function parseSnbt(text: string): unknown {
  const reader = new SnbtReader(text);
  const value = reader.readValue(0);
  reader.assertEnd();
  return value;
}

class SnbtReader {
  readonly #text: string;
  #offset = 0;

  constructor(text: string) {
    this.#text = text;
  }

  readValue(depth: number): unknown {
    if (depth > MAX_DEPTH) throw this.#createSyntaxError(`at most ${MAX_DEPTH} levels`);
    if (this.#skipCharacter('{'))
      return Object.fromEntries(this.#readItems('}', () => [this.#readKey(), this.readValue(depth + 1)]));
    if (this.#skipCharacter('[')) {
      this.#matchPattern(ARRAY_TYPE);
      return this.#readItems(']', () => this.readValue(depth + 1));
    }
    return this.#readQuoted() ?? parseScalar(this.#readWord('a value'));
  }

  assertEnd(): void {
    this.#matchPattern(SPACE);
    if (this.#offset < this.#text.length) throw this.#createSyntaxError('the end');
  }

  #readItems<T>(closingDelimiter: string, readItem: () => T): T[] {
    const items: T[] = [];
    while (!this.#skipCharacter(closingDelimiter)) {
      items.push(readItem());
      if (!this.#skipCharacter(',') && !this.#text.startsWith(closingDelimiter, this.#offset))
        throw this.#createSyntaxError(`"," or "${closingDelimiter}"`);
    }
    return items;
  }

  #readKey(): string {
    const key = this.#readQuoted() ?? this.#readWord('a key');
    if (!this.#skipCharacter(':')) throw this.#createSyntaxError('":"');
    return key;
  }

  #readQuoted(): string | undefined {
    return this.#matchPattern(QUOTED)?.slice(1, -1).replaceAll(ESCAPE, decodeEscape);
  }

  #readWord(expectedToken: string): string {
    const word = this.#matchPattern(WORD);
    if (word === undefined) throw this.#createSyntaxError(expectedToken);
    return word;
  }

  /** Skips whitespace, then consumes `character` if it is next. Returns whether `character` was consumed. */
  #skipCharacter(character: string): boolean {
    this.#matchPattern(SPACE);
    const found = this.#text[this.#offset] === character;
    if (found) this.#offset++;
    return found;
  }

  #matchPattern(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#offset;
    const matched = pattern.exec(this.#text)?.[0];
    this.#offset += matched?.length ?? 0;
    return matched;
  }

  #createSyntaxError(expected: string): Failure {
    const rest = this.#text.slice(this.#offset, this.#offset + 20);
    if (!rest.startsWith('<...>')) {
      return createTerminalError(
        'InvalidSnbt',
        `Expected ${expected} at position ${this.#offset} of the SNBT, before "${rest}".`,
      );
    }
    const cause = 'as it does beyond 128 elements of an array or 64 levels. Query a more specific NBT path';
    return createTerminalError('SnbtCutShort', `The game truncated the SNBT with <...>, ${cause}.`);
  }
}

function parseScalar(word: string): unknown {
  if (word === 'true' || word === 'false') return Number(word === 'true');
  const long = LONG.exec(word)?.[1];
  if (long) return BigInt(long);
  const number = NUMBER.exec(word) ?? NOT_FINITE.exec(word);
  return number ? Number(number[1] ?? number[2]) : word;
}

const decodeEscape = (escape: string): string =>
  escape.length > 2 ? String.fromCharCode(parseInt(escape.slice(2), 16)) : (ESCAPED[escape[1]!] ?? escape[1]!);
