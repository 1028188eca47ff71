import { createTerminalError } from '../util/failure.ts';
import type { Selection } from '../queries/history.ts';
import { splitNameArgument } from './subcommand.ts';

export interface PlaytestOptions {
  name?: string;
  playtest?: string;
  uid?: string;
  attempt?: number;
}

export function parsePlaytestSelection(
  { name: nameOption, playtest, uid, attempt }: PlaytestOptions,
  args: string[],
): Selection {
  const [name, extraArgument] = splitNameArgument(nameOption ?? playtest, args, 'playtest');
  if (extraArgument)
    throw createTerminalError('Usage', `Expected one playtest name, got "${name}" and "${extraArgument}".`);
  return { name, uid, number: attempt };
}
