import { randomUUID } from 'node:crypto';
import { createTransientError } from '../util/failure.ts';
import { type CommandReply, parseRconReply, quoteText } from './command-result.ts';
import { assertSendable, MAX_COMMAND_BYTES, type RconClient } from './rcon-client.ts';

/** The in-game component handles this command. See images/component/dev/labfleet/component/RconCommand.java. */
const BATCH_PREFIX = 'labfleet:batch ';
const SEPARATOR_LENGTH = 9;

interface QueuedCommand extends PromiseWithResolvers<CommandReply> {
  command: string;
  signal?: AbortSignal;
}

/** Splits `queue`, in order, into batches that each fit in one request. */
function splitIntoBatches(queue: QueuedCommand[]): QueuedCommand[][] {
  const batches: QueuedCommand[][] = [];
  let freeByteCount = 0;
  for (const queued of queue) {
    const byteCount = SEPARATOR_LENGTH + Buffer.byteLength(queued.command);
    if (byteCount > freeByteCount) {
      batches.push([]);
      freeByteCount = MAX_COMMAND_BYTES - BATCH_PREFIX.length;
    }
    batches.at(-1)!.push(queued);
    freeByteCount -= byteCount;
  }
  return batches;
}

/** A command that threw has no trailer. Its earlier output is dropped, as the game drops that of a single command. */
function parseBatchedReply(text: string): CommandReply {
  const parsed = parseRconReply(text);
  return parsed.counts ? parsed : { reply: text.slice(Math.max(text.indexOf('Error executing: '), 0)) };
}

/**
 * Sends the commands that are issued together, as by `Promise.all`, in one round trip. They run in order, with no tick
 * between them. The game accepts no pipelined requests, so without the in-game component each has its own round trip.
 */
export class CommandBatcher {
  readonly #client: Pick<RconClient, 'exec'>;
  #queue: QueuedCommand[] = [];
  #hasComponent = false;

  constructor(client: Pick<RconClient, 'exec'>) {
    this.#client = client;
  }

  /** `signal` cancels a command that has not been sent, unless it is in a batch. */
  async exec(command: string, signal?: AbortSignal): Promise<CommandReply> {
    assertSendable(command);
    const queued = { command, signal, ...Promise.withResolvers<CommandReply>() };
    if (this.#queue.push(queued) === 1) void Promise.resolve().then(() => this.#flushQueue());
    return queued.promise;
  }

  #flushQueue(): void {
    const batches = this.#hasComponent ? splitIntoBatches(this.#queue) : this.#queue.map((queued) => [queued]);
    this.#queue = [];
    for (const batch of batches)
      this.#sendBatch(batch).then(
        (replies) => batch.forEach(({ resolve }, index) => resolve(replies[index]!)),
        (error: unknown) => batch.forEach(({ reject }) => reject(error)),
      );
  }

  async #sendBatch(batch: QueuedCommand[]): Promise<CommandReply[]> {
    if (batch.length === 1) {
      const reply = parseRconReply(await this.#client.exec(batch[0]!.command, batch[0]!.signal));
      this.#hasComponent = reply.counts !== undefined;
      return [reply];
    }
    // Replies quote the subject's data, which could contain any fixed separator.
    const separator = `\u001F${randomUUID()}`.slice(0, SEPARATOR_LENGTH);
    const text = await this.#client.exec(BATCH_PREFIX + batch.map(({ command }) => separator + command).join(''));
    const replies = text.split(separator);
    if (replies.pop() === '' && replies.length === batch.length) return replies.map(parseBatchedReply);
    this.#hasComponent = false;
    throw createTransientError('UnexpectedReply', `Cannot parse the reply to a batch of commands: ${quoteText(text)}.`);
  }
}
