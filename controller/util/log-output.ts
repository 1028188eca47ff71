import { pino } from 'pino';
import { type LogFields, setLogSink } from './log.ts';
import { sanitizeFields } from './log-redaction.ts';

// Only entry points import this module, because it loads pino.

export interface LogOptions {
  level: string;
  /** Fields for every record. */
  bindings?: LogFields;
  /** Receives each record as one line of JSON, with its newline. */
  write: (line: string) => void;
}

/** Escapes what JSON permits unescaped: C1 controls, bidirectional overrides, and Unicode line separators. */
const escapeUnsafeCharacters = (line: string): string =>
  line.replaceAll(
    /[\u007F-\u009F\u2028-\u202E\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/** Sends the records of `log` at `level` or above to `write`. */
export function configureLogging({ level, bindings, write }: LogOptions): void {
  const options = {
    level,
    base: null,
    serializers: { err: (error: unknown) => error },
    formatters: {
      level: (label: string) => ({ level: label }),
      log: (fields: LogFields) => sanitizeFields({ ...bindings, ...fields }),
    },
    timestamp: pino.stdTimeFunctions.isoTime,
  };
  setLogSink(pino(options, { write: (line) => write(escapeUnsafeCharacters(line)) }));
}

/** Formats a JSON log record as `TIME LEVEL message key=value`. A value that is not a single token remains JSON. */
export function formatLogRecord(line: string): string {
  const { time, level, msg, ...fields } = JSON.parse(line) as Record<'time' | 'level' | 'msg', string> & LogFields;
  const pairs = Object.entries(fields).map(
    ([key, value]) =>
      `${key}=${typeof value === 'string' && /^[\w./:@-]+$/.test(value) ? value : JSON.stringify(value)}`,
  );
  return escapeUnsafeCharacters([time.slice(11, 23), level.toUpperCase().padEnd(5), msg, ...pairs].join(' '));
}
