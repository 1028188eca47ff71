import { createTerminalError } from '../../../util/failure.ts';
import { escapeControlCharacters } from '../../../util/escape.ts';
import { streamConsoleLines, streamLabEvents, readPlaytestEvents } from '../../../queries/history.ts';
import type { EvidenceEvent } from '../../../events/event.ts';
import { summarizeEvent } from '../../../events/event-summary.ts';
import type { EventType } from '../../../events/event-types.ts';
import { colorize } from '../../terminal.ts';
import { type Handler, splitNameArgument } from '../../subcommand.ts';

interface Options {
  name?: string;
  uid?: string;
  run?: number;
  follow?: boolean;
}

export const handleLogs: Handler<Options & { tail?: number }> = async (
  terminal,
  { name: nameOption, uid, run, tail, follow },
  args,
) => {
  const client = await terminal.getClient();
  const selection = { name: splitNameArgument(nameOption, args)[0], uid, number: run };
  for await (const line of streamConsoleLines(client, selection, {
    tail,
    follow: follow ? terminal.signal : undefined,
  }))
    terminal.printLine({ line }, () => escapeControlCharacters(line));
};

const describeEvent = (event: EvidenceEvent): string =>
  `${colorize('dim', event.time)} ${escapeControlCharacters(event.actor).padEnd(10)} ${event.type.padEnd(16)} ${escapeControlCharacters(summarizeEvent(event))}`.trimEnd();

export const handleEvents: Handler<
  Options & { lab?: string; playtest?: string; attempt?: number; type?: EventType[] }
> = async (terminal, options, args) => {
  const { playtest, uid, type: types, follow } = options;
  if (playtest && follow)
    throw createTerminalError(
      'Usage',
      '--follow cannot be combined with --playtest. `labfleet apply` shows the progress of a playtest.',
    );
  const client = await terminal.getClient();
  const matchingEvents = playtest
    ? (await readPlaytestEvents(client, { name: playtest, uid, number: options.attempt })).filter(
        ({ type }) => types?.includes(type) ?? true,
      )
    : streamLabEvents(
        client,
        { name: splitNameArgument(options.name ?? options.lab, args)[0], uid, number: options.run },
        { types, follow: follow ? terminal.signal : undefined },
      );
  const unmatchedTypes = new Set(types);
  for await (const event of matchingEvents) {
    unmatchedTypes.delete(event.type);
    terminal.printLine(event, () => describeEvent(event));
  }
  if (unmatchedTypes.size > 0) terminal.showProgress(`No event has the type ${[...unmatchedTypes].join(' or ')}.`);
};
