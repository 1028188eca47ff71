import { createTerminalError } from '../util/failure.ts';

const ESCAPES: Record<string, string> = { '\\': '\\\\', '"': '\\"', '\n': '\\n', '\r': '\\r' };

/**
 * Returns the text of a `java @file` argument file, to be written as UTF-8. The format cannot escape non-ASCII
 * characters and Java decodes it by locale, so start Java with a locale such as `LC_ALL=C.UTF-8`.
 */
export const renderArgumentFile = (args: string[]): string => args.map((arg) => `${quoteArgument(arg)}\n`).join('');

function quoteArgument(arg: string): string {
  if (arg.includes('\0'))
    throw createTerminalError('InvalidArgument', 'A JVM argument must not contain a NUL character.');
  return `"${arg.replaceAll(/[\\"\n\r]/g, (character) => ESCAPES[character]!)}"`;
}

/** Whether a JVM that exited with `code` waited for the server thread: a normal exit, or the shutdown hook of SIGTERM. */
export const isOrderlyExit = (code: number | undefined): boolean => code === 0 || code === 143;
