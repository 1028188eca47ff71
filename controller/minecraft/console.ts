import { parseChatMessage, type ConsoleLine, parseLine, stripFormatting } from './console-lines.ts';
import {
  findCauseReason,
  findFatalReason,
  isWarningOrError,
  type FatalReason,
  FATAL_REASON_SUMMARIES,
} from './log-patterns.ts';

export interface Diagnosis {
  reason: string;
  message: string;
  /** The console lines on which the diagnosis is based, at most `MAX_QUOTED_LINES`. */
  lines: string[];
}

export interface LoadedMod {
  id: string;
  version: string;
}

const MAX_LINE_LENGTH = 1000;
const MAX_QUOTED_LINES = 6;
const MAX_LISTED_MODS = 10_000;

/** A JVM exits with 128 plus the number of the signal that ended it. */
const SIGKILL_EXIT_CODE = 137;
const SIGTERM_EXIT_CODE = 143;

const STACK_FRAME = /^\s+(at |\.\.\. \d+ more)/;
const EXCEPTION = /^(Caused by: )?([\w$]+\.)+[\w$]+(: |$)/;
/**
 * These two patterns are not anchored, so that a lab becomes ready even if `parseLine` does not support its log layout.
 */
const RCON_LISTENING = /\bRCON running on \S+:\d+/;
const LISTING_HEADER = /\bLoading \d+ mods?:/;
const RCON_FAILURE = /^(No rcon password set in |Invalid rcon port |Unable to initialise RCON on )/;

/**
 * Parses the console output of one run, in bounded memory. The game exits with code 0 after most failures, so only the
 * console output identifies them.
 */
export class ConsoleWatcher {
  #rconListening = false;
  #rconFailure: string | undefined;
  #listing: LoadedMod[] | undefined;
  #inListing = false;
  #inFatalRecord = false;
  /** The root cause: the last exception line of the first fatal record that contains an exception. */
  #rootCause: string | undefined;
  #isRootCauseFinal = false;
  readonly #linesByReason = new Map<FatalReason, string[]>();
  readonly #lastLines: string[] = [];

  get rconListening(): boolean {
    return this.#rconListening;
  }

  /** The message that the game logs once if RCON fails to start. The game then continues without RCON. */
  get rconFailure(): string | undefined {
    return this.#rconFailure;
  }

  /** Whether the server has logged a fatal error. */
  get hasFatalError(): boolean {
    return this.#linesByReason.size > 0;
  }

  /** The top-level entries of the loader's complete mod list. Nested entries also include mods that were not loaded. */
  get loadedMods(): LoadedMod[] | undefined {
    return this.#inListing ? undefined : this.#listing;
  }

  push(line: string): void {
    const text = stripFormatting(line.slice(0, MAX_LINE_LENGTH)).trimEnd();
    if (text === '' || STACK_FRAME.test(text)) return;
    if (this.#lastLines.push(text) > MAX_QUOTED_LINES) this.#lastLines.shift();
    const parsed = parseLine(text);
    if (this.#inListing && !parsed && /^\s/.test(text)) return this.#continueListing(text);
    this.#detectStartupMessage(text);
    if (parsed) this.#startRecord(parsed, text);
    else if (this.#inFatalRecord) this.#continueFatalRecord(text);
  }

  /** Returns the cause of the server's exit, or `undefined` for a clean exit with `stopRequested`. */
  diagnoseTermination({
    code,
    stopRequested,
  }: {
    code: number | undefined;
    stopRequested: boolean;
  }): Diagnosis | undefined {
    const reason = (Object.keys(FATAL_REASON_SUMMARIES) as FatalReason[]).find((candidate) =>
      this.#linesByReason.has(candidate),
    );
    if (reason) return buildDiagnosis(reason, this.#linesByReason.get(reason)!, this.#rootCause);
    if (stopRequested && (code === 0 || code === SIGTERM_EXIT_CODE)) return undefined;
    return diagnoseExit(code, [...this.#lastLines]);
  }

  #detectStartupMessage(text: string): void {
    this.#inListing = !this.#listing && LISTING_HEADER.test(text);
    if (this.#inListing) this.#listing = [];
    if (RCON_LISTENING.test(text) && parseChatMessage(text) === undefined) this.#rconListening = true;
  }

  #startRecord(line: ConsoleLine, text: string): void {
    if (isWarningOrError(line) && RCON_FAILURE.test(line.message)) this.#rconFailure ??= line.message;

    const reason = findFatalReason(line);
    this.#inFatalRecord = reason !== undefined;
    this.#isRootCauseFinal = this.#rootCause !== undefined;
    if (reason) this.#recordFatalLine(reason, text);
  }

  #continueListing(text: string): void {
    const [, id, version] = /^\t- (\S+) (.+)$/.exec(text) ?? [];
    if (id && version && this.#listing!.length < MAX_LISTED_MODS) this.#listing!.push({ id, version });
  }

  #continueFatalRecord(text: string): void {
    const reason = findCauseReason(text);
    if (reason) this.#recordFatalLine(reason, text);
    if (!this.#isRootCauseFinal && EXCEPTION.test(text)) this.#rootCause = text;
  }

  #recordFatalLine(reason: FatalReason, text: string): void {
    const lines = this.#linesByReason.get(reason) ?? [];
    if (lines.length < MAX_QUOTED_LINES - 1 && !lines.includes(text)) this.#linesByReason.set(reason, [...lines, text]);
  }
}

/** Appends `rootCause` to `matchedLines`, except for dependency and watchdog errors, whose lines state the cause. */
function buildDiagnosis(reason: FatalReason, matchedLines: string[], rootCause?: string): Diagnosis {
  const isSelfExplanatory = reason === 'MissingDependency' || reason === 'IncompatibleMods' || reason === 'Watchdog';
  const lines = [
    ...new Set(isSelfExplanatory || rootCause === undefined ? matchedLines : [...matchedLines, rootCause]),
  ];
  const decisiveLine = (reason === 'Crashed' ? rootCause : undefined) ?? matchedLines.at(-1)!;
  const detail = parseLine(decisiveLine)?.message ?? decisiveLine.replace(/^(\s+- |Caused by: |\s+)/, '');
  return { reason, message: `${FATAL_REASON_SUMMARIES[reason]}: ${detail}`, lines };
}

/** Diagnoses an exit without a fatal log record, from the exit `code` and the JVM's final output `lines`. */
function diagnoseExit(code: number | undefined, lines: string[]): Diagnosis {
  if (code === 0) return { reason: 'Exited', message: 'The server exited with code 0 without a stop request.', lines };
  if (code === undefined) return { reason: 'Killed', message: 'The server terminated without an exit code.', lines };
  if (code === SIGTERM_EXIT_CODE)
    return { reason: 'Killed', message: 'The server received SIGTERM from another process (exit code 143).', lines };
  if (code === SIGKILL_EXIT_CODE) {
    return {
      reason: 'Killed',
      message: 'The server was killed (exit code 137), possibly for exceeding a memory limit.',
      lines,
    };
  }
  for (const line of lines) {
    const reason = parseLine(line) ? undefined : findCauseReason(line);
    if (reason) return buildDiagnosis(reason, [line]);
  }
  return { reason: 'Crashed', message: `The server terminated with exit code ${code}.`, lines };
}
