import { stripVTControlCharacters } from 'node:util';

export interface ConsoleLine {
  /** Empty if the layout has no thread name. Before the game's logging is set up, the loader's log category. */
  thread: string;
  level: string;
  message: string;
  /** Absent for the game's default layout, which has no logger name. */
  logger?: string;
}

const DATE_TIME = String.raw`(?:[\w./-]{5,12}[ T])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?`;
const TIMESTAMP = String.raw`\[?${DATE_TIME}\]? ?`;
const LEVEL = ' ?(?<level>TRACE|DEBUG|INFO|WARN|ERROR|FATAL)';
/** Brackets must be balanced, so that a match cannot extend into the message. */
const THREAD = String.raw`(?<thread>(?:[^\[\]]|\[[^\]]*\]){1,200}?)`;
const LOGGER = String.raw`(?<logger>[^\[\]()]{0,200})`;

/** The prefixes of the supported log4j patterns. Each is anchored, so that message text cannot spoof a level. */
const LAYOUTS = [
  // The loader: `[12:00:00] [INFO] [FabricLoader/Mixin]: `
  String.raw`${TIMESTAMP}\[${LEVEL} ?\] \[${THREAD}\]:`,
  // Loom: `[12:00:00] [main/INFO] (Minecraft) `
  String.raw`(?:${TIMESTAMP})?\[${THREAD}/${LEVEL} ?\] \(${LOGGER}\):?`,
  // The game, optionally with a logger name: `[12:00:00] [main/INFO] [Minecraft]: `
  String.raw`(?:${TIMESTAMP})?\[${THREAD}/${LEVEL} ?\](?: \[${LOGGER}\]:|:)?`,
  // better-fabric-console: `[12:00:00 INFO] [main]: [Minecraft] `, and its shorter forms
  String.raw`\[${DATE_TIME} ${LEVEL} ?\](?: \[${THREAD}\]:(?: \[(?!Not Secure\])${LOGGER}\](?!:))?|:)?`,
  // log4j's default: `12:00:00.000 [main] INFO  a.Logger - `
  String.raw`${TIMESTAMP}\[${THREAD}\] \[?${LEVEL}\b(?: ?\])?:?(?: +(?<logger>[\w.$/-]+) +(?:-|:))?`,
  // Level first: `2026-01-01 12:00:00 INFO [main] a.Logger: `
  String.raw`${TIMESTAMP}\[?${LEVEL}\b(?: ?\])?:?(?: +\[(?!Not Secure\])${THREAD}\](?: (?<logger>[\w.$/-]+)(?: -|:))?)?`,
].map((prefix) => new RegExp(`^${prefix} ?(?<message>.*)`, 's'));

/** The JVM prints this prefix with no line break, so the log record of the exception follows on the same line. */
const UNCAUGHT_PREFIX = /^Exception in thread "[^"]*" /;

/** Removes ANSI escape sequences and the carriage return of a Windows line ending. */
export const stripFormatting = (line: string): string => stripVTControlCharacters(line).replace(/\r$/, '');

/** Parses the first line of a log record. Returns `undefined` for a continuation line or direct JVM output. */
export function parseLine(line: string): ConsoleLine | undefined {
  const text = stripFormatting(line).replace(UNCAUGHT_PREFIX, '');
  for (const layout of LAYOUTS) {
    const groups = layout.exec(text)?.groups;
    if (groups)
      return { thread: groups.thread ?? '', level: groups.level!, message: groups.message!, logger: groups.logger };
  }
  return undefined;
}

/**
 * Returns the text of a `say`, `me` or player message. A lab's chat is unsigned, and the game marks it `[Not Secure]`,
 * which distinguishes it from a logger's `[Mod] text`. The server does not log `tellraw` and titles.
 */
export function parseChatMessage(line: string): string | undefined {
  if (!line.includes('[Not Secure] ')) return undefined;
  const parsed = parseLine(line);
  if (!parsed) return /\[Not Secure\] (.+)$/s.exec(stripFormatting(line))?.[1];
  return parsed.level === 'INFO' ? /^\[Not Secure\] (.+)$/s.exec(parsed.message)?.[1] : undefined;
}
