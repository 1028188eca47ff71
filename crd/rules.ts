import * as z from 'zod';

/**
 * A cross-field validation rule, as a CEL expression for the API server (`cel`) and as a predicate for zod (`isValid`).
 */
export interface Rule<T> {
  message: string;
  cel: string;
  /** Absent for a rule that only the API server applies. */
  isValid?: (value: T) => boolean;
}

export function withRules<S extends z.ZodType>(schema: S, ...rules: Rule<z.output<S>>[]): S {
  const refined = rules.reduce(
    (next, { isValid, message }) => (isValid ? next.refine(isValid, message) : next),
    schema,
  );
  const inherited = (schema.meta()?.['x-kubernetes-validations'] ?? []) as unknown[];
  return refined.meta({
    ...schema.meta(),
    'x-kubernetes-validations': [...inherited, ...rules.map(({ cel, message }) => ({ rule: cel, message }))],
  });
}

type Fields = Record<string, unknown>;

const countSetFields = (fields: string[], value: Fields): number =>
  fields.filter((key) => value[key] !== undefined).length;
const buildCelFieldCount = (fields: string[]): string => fields.map((key) => `(has(self.${key}) ? 1 : 0)`).join(' + ');

export const requireExactlyOneOf = (...fields: string[]): Rule<Fields> => ({
  message: `set exactly one of: ${fields.join(', ')}`,
  cel: `${buildCelFieldCount(fields)} == 1`,
  isValid: (value) => countSetFields(fields, value) === 1,
});

export const allowAtMostOneOf = (...fields: string[]): Rule<Fields> => ({
  message: `set at most one of: ${fields.join(', ')}`,
  cel: `${buildCelFieldCount(fields)} <= 1`,
  isValid: (value) => countSetFields(fields, value) <= 1,
});

export const requireAtLeastOneOf = (...fields: string[]): Rule<Fields> => ({
  message: `set at least one of: ${fields.join(', ')}`,
  cel: `${buildCelFieldCount(fields)} >= 1`,
  isValid: (value) => countSetFields(fields, value) >= 1,
});

export const allowOnlyWith = (field: string, ...others: string[]): Rule<Fields> => ({
  message: `${field} is valid only with ${others.join(' or ')}`,
  cel: `!has(self.${field}) || ${buildCelFieldCount(others)} >= 1`,
  isValid: (value) => value[field] === undefined || countSetFields(others, value) >= 1,
});

/** Creates a schema for a list of at most `maxLength` entries with unique names. */
export function createNamedList<S extends z.ZodType<{ name: string }>>(entry: S, maxLength: number): z.ZodArray<S> {
  return z
    .array(entry)
    .max(maxLength)
    .refine(
      (list) => new Set(list.map(({ name }) => name)).size === list.length,
      'each entry must have a unique `name`',
    )
    .meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] });
}

/** Rejects a string that matches a `forbidden` pattern. A CEL rule on every step would exceed the CEL cost budget. */
export const forbidPatterns = (text: z.ZodString, ...forbidden: [pattern: RegExp, advice: string][]): z.ZodString =>
  forbidden
    .reduce((next, [pattern, errorMessage]) => next.refine((value) => !pattern.test(value), errorMessage), text)
    .meta({ not: { pattern: forbidden.map(([pattern]) => pattern.source).join('|') } });

/** Creates a schema for a string that matches `pattern`. A mismatch reports `errorMessage` instead of the pattern. */
export const createPatternString = (
  pattern: RegExp,
  errorMessage: string | ((text: string) => string),
  maxLength = 253,
): z.ZodString =>
  z
    .string()
    .max(maxLength)
    .regex(pattern, {
      error: ({ input = '' }) => (typeof errorMessage === 'string' ? errorMessage : errorMessage(input)),
    });
