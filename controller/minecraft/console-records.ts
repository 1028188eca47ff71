import { type ConsoleLine, parseLine, stripFormatting } from './console-lines.ts';

export interface StackFrame {
  className: string;
  method: string;
}

/** One log record or one printed stack trace. `level` is empty for output that did not pass through a logger. */
export interface ConsoleRecord extends ConsoleLine {
  /** The index of the record's first line in the input. */
  lineIndex: number;
  /** The lines after the first, except stack frames. */
  details: string[];
  /** The frames of each throwable, throw site first: the outermost throwable, then its causes. */
  traces: StackFrame[][];
}

const MAX_LINE_LENGTH = 4000;

/** Allows a class loader and a module before the class, and log4j's `~[jar:version]` after the location. */
const FRAME = /^\s+at (?:[^\s(/]*\/){0,2}([^\s(]+)\.([^\s.(]+)\([^()]*\)(?: ~?\[.*\])?(?: \{.*\})?$/;
const NESTED_THROWABLE = /^\s*(Caused by|Suppressed): /;
const OMITTED_FRAMES = /^\s+\.\.\. \d+ /;
const THROWABLE = /^([\w$]+\.)+[\w$]*(Exception|Error|Throwable)(: |$)/;
const UNCAUGHT = /^Exception in thread "/;
/** The game logs each line of `System.out` and `System.err` as a separate record with this prefix. */
const STREAM_PREFIX = /^\[STD(?:OUT|ERR)\]: ?/;

const continuesTrace = (text: string): boolean =>
  FRAME.test(text) || NESTED_THROWABLE.test(text) || OMITTED_FRAMES.test(text);

export const isUncaughtException = ({ level, message }: ConsoleRecord): boolean =>
  level === '' && UNCAUGHT.test(message);

/** Groups console lines into records. Printed stack traces of different threads may be interleaved. */
export function parseRecords(lines: readonly string[]): ConsoleRecord[] {
  const records: ConsoleRecord[] = [];
  const printedByThread = new Map<string, ConsoleRecord>();
  let current: ConsoleRecord | undefined;

  function startRecord(header: ConsoleLine, lineIndex: number): ConsoleRecord {
    const record: ConsoleRecord = { ...header, lineIndex, details: [], traces: [] };
    if (FRAME.test(header.message)) appendLine(record, header.message);
    records.push(record);
    return record;
  }

  for (const [lineIndex, line] of lines.entries()) {
    const text = stripFormatting(line.slice(0, MAX_LINE_LENGTH)).trimEnd();
    const header = parseLine(text);
    if (!header) {
      if (current && !startsUnloggedTrace(text, current)) appendLine(current, text);
      else current = startRecord({ thread: '', level: '', message: text }, lineIndex);
    } else if (STREAM_PREFIX.test(header.message)) {
      const message = header.message.replace(STREAM_PREFIX, '');
      current = printedByThread.get(header.thread);
      if (current && continuesTrace(message)) appendLine(current, message);
      else current = startRecord({ thread: header.thread, level: '', message }, lineIndex);
      printedByThread.set(header.thread, current);
    } else {
      current = startRecord(header, lineIndex);
    }
  }
  return records;
}

/** A record has at most one top-level throwable, so a second throwable was written directly to stderr. */
const startsUnloggedTrace = (text: string, current: ConsoleRecord): boolean =>
  UNCAUGHT.test(text) || (current.traces.length > 0 && THROWABLE.test(text));

function appendLine({ details, traces }: ConsoleRecord, text: string): void {
  const [, className, method] = FRAME.exec(text) ?? [];
  if (className && method) {
    if (traces.length === 0) traces.push([]);
    traces.at(-1)!.push({ className, method });
  } else if (text !== '' && !OMITTED_FRAMES.test(text)) {
    details.push(text);
    if (traces.length > 0 && NESTED_THROWABLE.test(text)) traces.push([]);
  }
}

/** Returns the record's `message`, followed by the root cause in `details`, if any. */
export function summarizeRecord({ message, details }: ConsoleRecord): string {
  const cause = details.findLast((text) => text.startsWith('Caused by: ') || THROWABLE.test(text));
  return cause ? `${message} (${cause.replace(NESTED_THROWABLE, '')})`.trim() : message;
}

/** Messages that every server logs at INFO after its mods have initialized. */
const STARTUP_MESSAGE = String.raw`(Starting minecraft server version |Done \([\d.,]+s\)! For help|RCON running on )`;
const PARSED_STARTUP_LINE = new RegExp(`^${STARTUP_MESSAGE}`);
const UNPARSED_RECORD = new RegExp(String.raw`${STARTUP_MESSAGE}|Thread RCON Client |^\[?\d\d:\d\d:\d\d[.,\d]*\]? `);

/** Whether the game's startup messages were parsed with their level. If not, an error record could go unnoticed. */
export const hasStartupRecord = (records: readonly ConsoleRecord[]): boolean =>
  records.some(({ level, message }) => level === 'INFO' && PARSED_STARTUP_LINE.test(message));

/** Whether `line` is a log record in a layout that `parseLine` does not support. */
export const isUnparsedRecord = (line: string): boolean =>
  UNPARSED_RECORD.test(stripFormatting(line)) && !parseLine(line);
