import { createTerminalError } from '../../../util/failure.ts';
import { escapeControlCharacters } from '../../../util/escape.ts';
import { RunningLab } from '../../../operations/running-lab.ts';
import { isCommandFailure } from '../../../minecraft/command-result.ts';
import { type Handler, splitNameArgument, type NameOption } from '../../subcommand.ts';

export const handleExec: Handler<NameOption> = async (terminal, options, args) => {
  const [name, ...rest] = splitNameArgument(options.name, args);
  const command = rest.join(' ');
  if (!command)
    throw createTerminalError(
      'Usage',
      `Missing the command to run in lab "${name}". Example: labfleet exec smoke list`,
    );
  using lab = await RunningLab.open(await terminal.getClient(), name);
  const result = await lab.abortOn(terminal.signal).runCommand(command);
  const { output, status, message } = result;
  terminal.print({ lab: name, command, output, status }, () => escapeControlCharacters(output));
  if (status === 'unverified' || isCommandFailure(result)) terminal.warn(message);
  return isCommandFailure(result) ? 1 : 0;
};

export const handleStep: Handler<NameOption> = async (terminal, options, args) => {
  const [name, tickCount = '', ...extraArguments] = splitNameArgument(options.name, args);
  if (!/^\d+$/.test(tickCount) || extraArguments.length > 0)
    throw createTerminalError(
      'Usage',
      `Expected a lab and a number of ticks, got "${args.join(' ')}". Example: labfleet step smoke 200`,
    );
  using lab = await RunningLab.open(await terminal.getClient(), name);
  const { from, to } = await lab.abortOn(terminal.signal).step(Number(tickCount));
  terminal.print(
    { lab: name, ticks: to - from, from, to },
    () => `Game time went from ${from} to ${to}. The game is frozen.`,
  );
};
