import { isUtf8 } from 'node:buffer';
import { createTerminalError } from '../../util/failure.ts';
import { type Json, RESERVED_KEY_PREFIX } from './json.ts';
import { type Numeral, parseNumber } from './numbers.ts';
import { type ByteSource, BufferedReader } from './source.ts';

export const UNREADABLE_REASON = 'UnreadableTrajectory';

const MAX_DEPTH = 127;
const NUMBER_PATTERN = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
const LITERALS = new Map<string, Json>([
  ['true', true],
  ['false', false],
  ['null', null],
]);

const getCharCode = (character: string): number => character.charCodeAt(0);
const QUOTE = getCharCode('"');
const BACKSLASH = getCharCode('\\');
const SPACE = getCharCode(' ');
const TILDE = getCharCode('~');

/** Returns a predicate that tests whether a byte is one of `characters`. */
function createByteMatcher(characters: string): (byte: number | undefined) => boolean {
  const table = new Uint8Array(256);
  for (const character of characters) table[getCharCode(character)] = 1;
  return (byte) => byte !== undefined && table[byte] === 1;
}

const isSpace = createByteMatcher(' \t\r\n');
const isTokenByte = createByteMatcher('0123456789+-.Eaeflnrstu');
const isOpeningBracket = createByteMatcher('[{');
const isClosingBracket = createByteMatcher(']}');

/**
 * An incremental JSON parser. `JSON.parse` is unsuitable: it discards number formatting and duplicate keys, and loads
 * the whole file into memory as objects.
 */
export class JsonCursor {
  /** Violations that the reference implementation accepts and strict verification rejects. */
  readonly strictViolations: string[] = [];
  readonly #reader: BufferedReader;
  #offset = 0;
  #depth = 0;

  constructor(source: ByteSource) {
    this.#reader = new BufferedReader(source);
  }

  throwParseError(message: string): never {
    throw createTerminalError(
      UNREADABLE_REASON,
      this.#appendOffset(this.#peekByte() === undefined ? `${message} (unexpected end of file)` : message),
    );
  }

  addStrictViolation(message: string): void {
    this.strictViolations.push(this.#appendOffset(message));
  }

  /** Returns a function that restores the current offset and depth. */
  savePosition(): () => void {
    const offset = this.#offset;
    const depth = this.#depth;
    return () => {
      this.#offset = offset;
      this.#depth = depth;
    };
  }

  isNextCharacter(character: string): boolean {
    return this.#peekByte() === getCharCode(character);
  }

  expectEnd(): void {
    if (this.#peekByte() !== undefined) this.throwParseError('Expected the end of the file');
  }

  /** Consumes the opening bracket of an object or array. Returns true if the cursor is then at a first entry. */
  enterContainer(brackets: '{}' | '[]'): boolean {
    this.#expectCharacter(brackets.charAt(0));
    if (++this.#depth > MAX_DEPTH) this.throwParseError(`The nesting depth exceeds ${MAX_DEPTH}`);
    return !this.#tryLeaveContainer(brackets);
  }

  /** Advances to the next entry and returns true, or consumes the closing bracket and returns false. */
  advanceEntry(brackets: '{}' | '[]'): boolean {
    if (this.#tryLeaveContainer(brackets)) return false;
    this.#expectCharacter(',');
    return true;
  }

  readKey(): string {
    const key = this.readString();
    this.#expectCharacter(':');
    return key;
  }

  readArray<T>(readItem: () => T): T[] {
    const items: T[] = [];
    for (let hasEntry = this.enterContainer('[]'); hasEntry; hasEntry = this.advanceEntry('[]')) items.push(readItem());
    return items;
  }

  readObject<T>(readMember: () => T): Record<string, T> {
    const members = new Map<string, T>();
    for (let hasEntry = this.enterContainer('{}'); hasEntry; hasEntry = this.advanceEntry('{}')) {
      const key = this.readKey();
      if (key.startsWith(RESERVED_KEY_PREFIX)) this.#reportReservedKey(members.size === 0);
      if (members.has(key)) this.addStrictViolation(`The key ${JSON.stringify(key)} is duplicated`);
      members.set(key, readMember());
    }
    return Object.fromEntries(members);
  }

  readString(): string {
    if (!this.isNextCharacter('"')) this.throwParseError('Expected a string');
    const start = this.#offset;
    if (this.#skipString()) return this.#reader.readAscii(start + 1, this.#offset - 1);
    const text = decodeJsonString(this.#reader.readBytes(start, this.#offset));
    return text?.isWellFormed()
      ? text
      : this.throwParseError('Invalid escape sequence or Unicode in the string that ends');
  }

  readValue(): Json {
    if (this.isNextCharacter('"')) return this.readString();
    if (this.isNextCharacter('{')) return this.readObject(() => this.readValue());
    if (this.isNextCharacter('[')) return this.readArray(() => this.readValue());
    const start = this.#offset;
    while (isTokenByte(this.#reader.readByte(this.#offset))) this.#offset++;
    const token = this.#reader.readAscii(start, this.#offset);
    const literal = LITERALS.get(token);
    return literal === undefined ? this.#parseNumberToken(token) : literal;
  }

  /** Skips a value by matching brackets, without validation. The caller must parse the skipped value later. */
  skipValue(): void {
    if (!isOpeningBracket(this.#peekByte())) return void this.readValue();
    let depth = 0;
    do {
      const byte = this.#reader.readByte(this.#offset) ?? this.throwParseError('Expected a closing bracket');
      if (byte === QUOTE) this.#skipString();
      else this.#offset++;
      depth += Number(isOpeningBracket(byte)) - Number(isClosingBracket(byte));
    } while (depth > 0);
  }

  #parseNumberToken(token: string): number | Numeral {
    if (!NUMBER_PATTERN.test(token)) this.throwParseError('Expected a JSON value');
    return parseNumber(token) ?? this.throwParseError(`The number ${token} is out of range`);
  }

  /** A reserved first key is a parse error: the reference implementation would hash other content than the file's. */
  #reportReservedKey(isFirst: boolean): void {
    const message = `An object key has the reserved prefix ${RESERVED_KEY_PREFIX}`;
    if (isFirst) this.throwParseError(message);
    this.addStrictViolation(message);
  }

  /** Skips a string. Returns true if it is printable ASCII without escapes and needs no decoding. */
  #skipString(): boolean {
    const reader = this.#reader;
    let isPlainAscii = true;
    for (let offset = this.#offset + 1; ; offset++) {
      const byte = reader.readByte(offset) ?? this.throwParseError('Unterminated string');
      if (byte === QUOTE) {
        this.#offset = offset + 1;
        return isPlainAscii;
      }
      if (byte === BACKSLASH) offset++;
      if (byte === BACKSLASH || byte < SPACE || byte > TILDE) isPlainAscii = false;
    }
  }

  #tryLeaveContainer(brackets: string): boolean {
    if (!this.isNextCharacter(brackets.charAt(1))) return false;
    this.#offset++;
    this.#depth--;
    return true;
  }

  #expectCharacter(character: string): void {
    if (!this.isNextCharacter(character)) this.throwParseError(`Expected ${character}`);
    this.#offset++;
  }

  #peekByte(): number | undefined {
    while (isSpace(this.#reader.readByte(this.#offset))) this.#offset++;
    return this.#reader.readByte(this.#offset);
  }

  #appendOffset(message: string): string {
    return `${message} at byte ${this.#offset}.`;
  }
}

function decodeJsonString(quoted: Buffer): string | undefined {
  if (!isUtf8(quoted)) return undefined;
  try {
    return JSON.parse(quoted.toString()) as string;
  } catch {
    return undefined;
  }
}

export function parseJson(source: string | Uint8Array): Json {
  const cursor = new JsonCursor(typeof source === 'string' ? Buffer.from(source) : source);
  const value = cursor.readValue();
  cursor.expectEnd();
  return value;
}
