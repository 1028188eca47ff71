import { Failure } from './failure.ts';
import type { LogFields } from './log.ts';
import { truncateText } from './truncate.ts';

const MAX_FIELD_LENGTH = 2000;

const secrets = new Set<string>();

/** Redacts `values` in the fields of all later log records of this process. */
export function registerLogSecrets(values: readonly string[]): void {
  for (const value of values) if (value) secrets.add(value);
}

function sanitizeValue(value: unknown): unknown {
  if (typeof value === 'string') {
    const redacted = [...secrets].reduce((text, secret) => text.replaceAll(secret, '[REDACTED]'), value);
    return truncateText(redacted, MAX_FIELD_LENGTH);
  }
  // Other properties are omitted, because a library's error can contain the request and its credentials.
  if (value instanceof Error) {
    const detail = value instanceof Failure ? { reason: value.reason } : { stack: value.stack };
    return sanitizeFields({ message: value.message, ...detail });
  }
  if (Array.isArray(value)) return value.map(sanitizeValue);
  return typeof value === 'object' && value !== null ? sanitizeFields(value as LogFields) : value;
}

/** Redacts the registered secrets in `fields`, truncates long strings, and converts errors to plain objects. */
export const sanitizeFields = (fields: LogFields): LogFields =>
  Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, sanitizeValue(value)]));
