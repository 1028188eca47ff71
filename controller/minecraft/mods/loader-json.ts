import * as z from 'zod';
import { getErrorMessage } from '../../util/failure.ts';
import { parseRanges } from './versions.ts';

/** A `depends` or `breaks` entry. Matches the mod `id` at any version in one of `ranges`. */
export interface Relation {
  id: string;
  ranges: string[];
}

const rangesSchema = z
  .union([z.string(), z.array(z.string())], 'expected a version range or a list of them')
  .transform((value, context) => {
    const list = [value].flat();
    try {
      parseRanges(list);
    } catch (error) {
      context.addIssue(getErrorMessage(error));
    }
    return list;
  });

export const relationsSchema = z
  .record(z.string(), rangesSchema)
  .transform((byId) => Object.entries(byId).map(([id, list]): Relation => ({ id, ranges: list })));

/** Parses `value` with `schema`. Throws a `SyntaxError` that names the first invalid field. */
export function parseWithSchema<T>(schema: z.ZodType<T>, value: unknown): T {
  const { success, data, error } = schema.safeParse(value);
  if (success) return data;
  const { path, message } = error.issues[0]!;
  throw new SyntaxError(path.length > 0 ? `${z.core.toDotPath(path)}: ${message}` : message);
}

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|true|false|null|./gis;

/**
 * Parses JSON like the loader. Allows a byte order mark, raw control characters and `\'` in strings, keywords in any
 * case, and any text after the closing brace. Rejects comments and trailing commas.
 */
export function parseLoaderJson(text: string): unknown {
  let strict = '';
  let depth = 0;
  for (const [token] of text.replace(/^\uFEFF/, '').matchAll(TOKEN)) {
    strict += token.startsWith('"') ? toStrictString(token) : token.toLowerCase();
    if (token === '{') depth++;
    if (token === '}' && --depth === 0) break;
  }
  return JSON.parse(strict);
}

function toStrictString(token: string): string {
  const strict = token.replaceAll(/\\(['\n])|\\.|(\p{Control})/gsu, (match, escaped?: string, control?: string) => {
    const character = escaped ?? control;
    return character === undefined ? match : JSON.stringify(character).slice(1, -1);
  });
  // Append the token's line breaks after the string, so that a later error reports the correct line number.
  return strict + token.replaceAll(/[^\n]/g, '');
}
