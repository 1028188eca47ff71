import * as z from 'zod';

/** Returns `undefined` unless the whole of `text` is valid JSON. */
export function parseJson(text: string, reviver?: (key: string, value: unknown) => unknown): unknown {
  try {
    return JSON.parse(text, reviver);
  } catch {
    return undefined;
  }
}

/** Matches only a code fence around the whole reply. JSON inside other text may be quoted from the game. */
const CODE_FENCE_PATTERN = /^```(?:json)?\n(.*)\n```$/s;

export const parseFencedJson = (text: string): unknown => parseJson(text.trim().replace(CODE_FENCE_PATTERN, '$1'));

/** llama.cpp rejects a `pattern` that does not start with `^` and end with `$`. */
function anchorPattern(pattern: string): string {
  return `${pattern.startsWith('^') ? '' : '^.*'}${pattern}${pattern.endsWith('$') ? '' : '.*$'}`;
}

const UNPORTABLE_KEYWORDS = new Set(['$schema', 'not', 'x-kubernetes-validations']);

/** Omits `UNPORTABLE_KEYWORDS`, which some endpoints reject. `schema` still enforces those constraints locally. */
export const toPortableJsonSchema = (schema: z.ZodType): Record<string, unknown> =>
  JSON.parse(
    JSON.stringify(z.toJSONSchema(schema), (key, value: unknown) => {
      if (UNPORTABLE_KEYWORDS.has(key)) return undefined;
      return key === 'pattern' && typeof value === 'string' ? anchorPattern(value) : value;
    }),
  ) as Record<string, unknown>;

/** Formats the first five `issues` on one line, as feedback for a model. */
export const formatZodIssues = ({ issues }: z.ZodError): string =>
  issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message))
    .join('; ');
