import { createTerminalError } from './failure.ts';

export type LogLevel = 'debug' | 'info' | 'warn' | 'error' | 'fatal';

/** The fields of a log record. `err` takes an error. A field must never contain a secret or a credential. */
export type LogFields = Record<string, unknown>;

export type LogSink = Record<LogLevel, (fields: LogFields, message: string) => void>;

/** The part of pino's `Logger` that labfleet uses. A message is a constant, and variable values are fields. */
export interface Logger extends LogSink {
  child(bindings: LogFields): Logger;
}

let activeSink: LogSink | undefined;

/** Sends all later records to `sink`, including those of existing child loggers. `undefined` discards them. */
export function setLogSink(sink: LogSink | undefined): void {
  activeSink = sink;
}

function createLogger(bindings: LogFields): Logger {
  const createMethod = (level: LogLevel) => (fields: LogFields, message: string) =>
    activeSink?.[level]({ ...bindings, ...fields }, message);
  return {
    debug: createMethod('debug'),
    info: createMethod('info'),
    warn: createMethod('warn'),
    error: createMethod('error'),
    fatal: createMethod('fatal'),
    child: (childBindings) => createLogger({ ...bindings, ...childBindings }),
  };
}

/** The logger of the process. It discards records, and does not load pino, until an entry point configures it. */
export const log: Logger = createLogger({});

/** The values of `LABFLEET_LOG_LEVEL`, which are pino's level names. */
const LEVEL_NAMES = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'];

/** Returns `LABFLEET_LOG_LEVEL`, or `undefined` if it is empty or unset. Throws if it is not a level name. */
export function readLogLevel(): string | undefined {
  const level = process.env.LABFLEET_LOG_LEVEL;
  if (!level || LEVEL_NAMES.includes(level)) return level || undefined;
  throw createTerminalError(
    'Usage',
    `Invalid LABFLEET_LOG_LEVEL ${JSON.stringify(level)}. Set it to one of: ${LEVEL_NAMES.join(', ')}.`,
  );
}

/** Builds the environment variables that give a sidecar or a job the log level of this process. */
export const buildLogVariables = (): Record<'LABFLEET_LOG_LEVEL', string> => ({
  LABFLEET_LOG_LEVEL: readLogLevel() ?? 'info',
});

/** Removes the JSON log records from a worker's `output`, which leaves its crash message. */
export const removeLogRecords = (output: string): string => output.replaceAll(/^\{"level":.*\n?/gm, '');
