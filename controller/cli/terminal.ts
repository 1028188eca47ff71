import { styleText } from 'node:util';
import { escapeControlCharacters } from '../util/escape.ts';
import type { Client, ClientOptions } from '../operations/client.ts';
import { openClient } from '../client/connect.ts';
import { readLogLevel } from '../util/log.ts';

export interface GlobalOptions extends Pick<ClientOptions, 'runtime' | 'context' | 'namespace'> {
  json?: boolean;
  quiet?: boolean;
  verbose?: boolean;
}

/** Applies `color` to `text`. Returns `text` unchanged if stdout is not a TTY. */
export const colorize = (color: 'green' | 'red' | 'yellow' | 'dim' | 'bold', text: string): string =>
  styleText(color, text);

/** A subcommand's options, client and output streams. Results go to stdout, and progress to stderr. */
export class Terminal implements AsyncDisposable {
  readonly options: GlobalOptions;
  /** Aborts on Ctrl-C. */
  readonly signal: AbortSignal;
  #client: Promise<Client> | undefined;
  #isProgressVisible = false;

  constructor(options: GlobalOptions, signal: AbortSignal) {
    this.options = options;
    this.signal = signal;
  }

  /** Validates `LABFLEET_LOG_LEVEL` and, with `--verbose`, writes log records to stderr. */
  async startLogging(): Promise<void> {
    const level = readLogLevel() ?? 'debug';
    if (!this.options.verbose) return;
    const { configureLogging, formatLogRecord } = await import('../util/log-output.ts');
    configureLogging({ level, write: (line) => this.warn(formatLogRecord(line)) });
  }

  getClient(defaults: ClientOptions = {}): Promise<Client> {
    const { runtime, context, namespace = defaults.namespace } = this.options;
    return (this.#client ??= openClient({
      runtime,
      context,
      namespace,
      onProgress: (text) => this.showProgress(text),
    }));
  }

  /** Prints `value` as indented JSON if `--json` is set, otherwise the result of `formatText`. */
  print(value: unknown, formatText: () => string): void {
    this.write(this.options.json ? JSON.stringify(value, undefined, 2) : formatText());
  }

  /** Like `print`, for one item of a stream: with `--json`, each `value` is a single line. */
  printLine(value: unknown, formatText: () => string): void {
    this.write(this.options.json ? JSON.stringify(value) : formatText());
  }

  write(text: string): void {
    this.#clearProgress();
    process.stdout.write(`${text}\n`);
  }

  warn(text: string): void {
    this.#clearProgress();
    process.stderr.write(`${escapeControlCharacters(text)}\n`);
  }

  /** Writes `text` to stderr. On a TTY it replaces the previous progress line; otherwise it is appended. */
  showProgress(text: string): void {
    if (this.options.quiet) return;
    const line = escapeControlCharacters(text).replaceAll('\n', ' ');
    if (!process.stderr.isTTY) return this.warn(line);
    this.#clearProgress();
    process.stderr.write(
      styleText('dim', line.slice(0, (process.stderr.columns || 80) - 1), { stream: process.stderr }),
    );
    this.#isProgressVisible = true;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#clearProgress();
    await (await this.#client?.catch(() => undefined))?.[Symbol.asyncDispose]();
  }

  #clearProgress(): void {
    if (this.#isProgressVisible) process.stderr.write('\r\u001B[K');
    this.#isProgressVisible = false;
  }
}
