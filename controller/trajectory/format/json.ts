import { formatNumber, Numeral, isRoundTripSafe } from './numbers.ts';

export type Json = null | boolean | number | Numeral | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** The JSON library of the reference implementation treats keys with this prefix as internal markers. */
export const RESERVED_KEY_PREFIX = '$serde_json::private::';

/** Lower than the parser's depth limit, to allow for the records that enclose a value. */
const MAX_VALUE_DEPTH = 100;

export const isJsonObject = (value: Json): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Numeral);

/** Serializes `value` in the form that is hashed: no whitespace, and keys sorted by UTF-8 bytes. */
export function serializeCanonicalJson(value: Json): string {
  if (typeof value === 'number') return formatNumber(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (value instanceof Numeral) return value.text;
  if (Array.isArray(value)) return `[${value.map(serializeCanonicalJson).join(',')}]`;
  const keys = Object.keys(value).sort(compareUtf8);
  return `{${keys.map((key) => `${JSON.stringify(key)}:${serializeCanonicalJson(value[key] ?? null)}`).join(',')}}`;
}

export function compareUtf8(a: string, b: string): number {
  let index = 0;
  while (index < a.length && a.charCodeAt(index) === b.charCodeAt(index)) index++;
  return (a.codePointAt(index) ?? -1) - (b.codePointAt(index) ?? -1);
}

export const sortUniqueStrings = (texts: Iterable<string>): string[] => [...new Set(texts)].sort(compareUtf8);

export type Adjustment = 'numbers_as_strings' | 'surrogate_replacement' | 'reserved_key_escape' | 'depth_truncation';

/** Converts `data` to JSON that all implementations hash identically. Adds each kind of change to `adjustments`. */
export function toPortableJson(data: unknown, adjustments = new Set<Adjustment>()): Json {
  const recordAdjustment = (adjustment: Adjustment, replacement: string): string => {
    adjustments.add(adjustment);
    return replacement;
  };
  const convertString = (value: string): string =>
    value.isWellFormed() ? value : recordAdjustment('surrogate_replacement', value.toWellFormed());
  const convertKey = (name: string): string =>
    convertString(name.startsWith(RESERVED_KEY_PREFIX) ? recordAdjustment('reserved_key_escape', `_${name}`) : name);

  function convertValue(value: unknown, depth: number): Json {
    switch (typeof value) {
      case 'boolean':
        return value;
      case 'string':
        return convertString(value);
      case 'number':
      case 'bigint':
        return typeof value === 'number' && isRoundTripSafe(value)
          ? value
          : recordAdjustment('numbers_as_strings', String(value));
      case 'object':
        return value === null || value instanceof Numeral ? value : convertContainer(value, depth + 1);
      default:
        return null;
    }
  }

  function convertContainer(value: object, depth: number): Json {
    if (depth > MAX_VALUE_DEPTH) return recordAdjustment('depth_truncation', '[TOO DEEP]');
    if (value instanceof Date) return value.toJSON();
    if (Array.isArray(value)) return Array.from(value, (item) => convertValue(item, depth));
    const definedEntries = Object.entries(value).filter(([, item]) => item !== undefined);
    return Object.fromEntries(definedEntries.map(([name, item]) => [convertKey(name), convertValue(item, depth)]));
  }

  return convertValue(data, 0);
}
