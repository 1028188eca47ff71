import * as z from 'zod';
import { qualifyId } from './function-ids.ts';
import { parseLoaderJson } from './mods/loader-json.ts';

export interface FunctionReference {
  /** A function's id with its namespace, or `#` and a tag's id. */
  id: string;
  /** The 1-based line on which the command starts. Absent for an entry of a tag. */
  line?: number;
}

const CONDITIONS = new Set(['if', 'unless']);
const SCORE_PREFIXES = new Set([...CONDITIONS, 'result', 'success']);
const COMPARISON_OPERATORS = new Set(['<', '<=', '=', '>=', '>']);

/** Returns the calls in the source of a `.mcfunction` file. */
export function findFunctionCalls(source: string): FunctionReference[] {
  const lines = source.split(/\r\n|\r|\n/).map((line) => line.trim());
  const calls: FunctionReference[] = [];
  for (let index = 0; index < lines.length; index++) {
    const line = index + 1;
    let command = lines[index]!;
    // The game joins continuation lines before it looks for `#`, so a comment can be continued too.
    const parts: string[] = [];
    while (command.endsWith('\\') && index + 1 < lines.length) {
      parts.push(command.slice(0, -1));
      command = lines[++index]!;
    }
    command = parts.join('') + command;
    if (command.startsWith('#') || !command.includes('function ')) continue;
    for (const argument of findCallArguments(splitArguments(command.replace(/^\$/, '')))) {
      const id = qualifyId(argument);
      if (id) calls.push({ id, line });
    }
  }
  return calls;
}

/** Splits at the spaces that are outside quotes and brackets. */
function splitArguments(command: string): string[] {
  const words = [''];
  let depth = 0;
  for (const [token] of command.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'|[^"'[\]{} ]+|./gs)) {
    if (token === '[' || token === '{') depth++;
    if (token === ']' || token === '}') depth--;
    if (token === ' ' && depth <= 0) words.push('');
    else words[words.length - 1] += token;
  }
  return words.filter(Boolean);
}

/** Follows `execute` and `return run` to the final command, so that the text of a `say` is never read as a call. */
function* findCallArguments(words: string[]): Iterable<string | undefined> {
  let index = 0;
  while (words[index] === 'execute' || (words[index] === 'return' && words[index + 1] === 'run')) {
    for (index++; index < words.length; index++) {
      const [previous = '', word = '', next] = words.slice(index - 1, index + 2);
      if (word === 'run' && next !== 'run') break;
      if (isBeforeScore(previous, word)) index += 2;
      else if (word === 'function' && CONDITIONS.has(previous)) yield next;
    }
    index++;
  }
  if (words[index] === 'schedule') index++;
  if (words[index] === 'function') yield words[index + 1];
}

/** Whether a score holder and an objective follow `word`. Both may have any name, including `run` and `if`. */
const isBeforeScore = (previous: string, word: string): boolean =>
  (word === 'score' && SCORE_PREFIXES.has(previous)) || COMPARISON_OPERATORS.has(word);

const FunctionTag = z.object({
  values: z.array(z.union([z.string(), z.object({ id: z.string(), required: z.boolean().optional() })])),
});

/** Returns the required entries of a function tag. A malformed tag has none: the game reports it on the console. */
export function findTagEntries(source: string): FunctionReference[] {
  try {
    return FunctionTag.parse(parseLoaderJson(source)).values.flatMap((value) => {
      const id = typeof value === 'string' ? qualifyId(value) : value.required !== false && qualifyId(value.id);
      return id ? [{ id }] : [];
    });
  } catch {
    return [];
  }
}
