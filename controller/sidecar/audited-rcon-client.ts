import { createKeyedMutex } from '../util/concurrency.ts';
import { hasReason, getErrorMessage, createWaitingError } from '../util/failure.ts';
import { LOOPBACK } from '../util/sockets.ts';
import type { Spool } from '../events/spool.ts';
import type { SidecarCalls } from '../protocol/sidecar-client.ts';
import { CommandBatcher } from '../minecraft/command-batcher.ts';
import {
  type CommandReply,
  evaluateCondition,
  findUncheckedObjectives,
  isRepeatableCondition,
} from '../minecraft/command-result.ts';
import { assertSendable, RconClient } from '../minecraft/rcon-client.ts';
import { isUnknownObjective } from '../minecraft/replies.ts';
import { StepCancelledError, stepTicks, assertTickCount } from '../minecraft/ticks.ts';
import type { PrivateRcon } from './server-directory.ts';

export const isStopCommand = (command: string): boolean => /^\/?stop\s*$/.test(command);

/** Detects `execute … run stop`. Only `reply` shows whether the command's conditions were met. */
export const isStoppedByExecute = (command: string, reply: string): boolean =>
  /^\/?execute .*run stop\s*$/.test(command) && reply.startsWith('Stopping the server');

/** The only RCON connection, since the game shares one reply buffer among clients. Records commands before sending. */
export class AuditedRconClient {
  pendingCount = 0;
  replyCount = 0;
  /** When the server last replied, in epoch milliseconds. */
  lastReplyTime = 0;
  readonly #spool: Spool;
  readonly #rcon: PrivateRcon;
  readonly #mutex = createKeyedMutex();
  #connection: { client: RconClient; batcher: CommandBatcher } | undefined;

  constructor(spool: Spool, rcon: PrivateRcon) {
    this.#spool = spool;
    this.#rcon = rcon;
  }

  async execCommand(
    actor: string,
    { command, causes }: SidecarCalls['exec'][0],
    signal?: AbortSignal,
  ): Promise<SidecarCalls['exec'][1]> {
    assertSendable(command);
    const requestEventIds = [this.#spool.record({ type: 'command', actor, data: { command }, causes })];
    try {
      const { reply: text, counts } = await this.sendForResult(command, signal).catch(
        (error: unknown): CommandReply => {
          // The game may close the socket before it answers `stop`.
          if (!isStopCommand(command) || !hasReason(error, 'RconLost')) throw error;
          return { reply: '', counts: { successCount: 1, failureCount: 0, failureMessageCount: 0 } };
        },
      );
      const flags = { counts, unknownObjective: await this.#findUnknownObjective(command, text) };
      return {
        reply: this.#spool.redactSecrets(text),
        ...flags,
        event: this.#spool.record({
          type: 'reply',
          actor: 'server',
          data: { text, ...flags },
          causes: requestEventIds,
        }),
      };
    } catch (error) {
      this.#spool.record({
        type: 'reply',
        actor: 'sidecar',
        data: { error: getErrorMessage(error) },
        causes: requestEventIds,
      });
      throw error;
    }
  }

  /** Advances the game by `ticks`. The commands that poll for completion, or test `until`, are not recorded. */
  async stepTicks(
    actor: string,
    { ticks, causes, until, isAtMaxRate }: SidecarCalls['step'][0] & { until?: string[] },
    signal?: AbortSignal,
  ): Promise<SidecarCalls['step'][1]> {
    assertTickCount(ticks);
    // Only the caller's recorded command may evaluate a condition that is random or has side effects.
    if (until && !until.every(isRepeatableCondition))
      return this.stepTicks(actor, { ticks: 1, causes, isAtMaxRate }, signal);
    const shouldStop = until && (() => this.#mayAnyHold(until));
    return this.withClockLock(async () => {
      signal?.throwIfAborted();
      const requestEventIds = [this.#spool.record({ type: 'ticks', actor, data: { ticks, until }, causes })];
      try {
        const data = await stepTicks((command) => this.sendCommand(command), ticks, {
          signal,
          shouldStop,
          isAtMaxRate,
        });
        return {
          ...data,
          event: this.#spool.record({ type: 'ticked', actor: 'sidecar', data, causes: requestEventIds }),
        };
      } catch (error) {
        this.#spool.record({
          type: 'ticked',
          actor: 'sidecar',
          data: { ...(error instanceof StepCancelledError && error.progress), error: getErrorMessage(error) },
          causes: requestEventIds,
        });
        throw error;
      }
    });
  }

  /**
   * Serializes tasks that freeze or step the game. A concurrent step would replace another, or tick during a snapshot.
   */
  withClockLock<T>(task: () => Promise<T>): Promise<T> {
    return this.#mutex('clock', task);
  }

  /** Sends `command` without recording an event. Used for the sidecar's internal queries. */
  async sendCommand(command: string): Promise<string> {
    return (await this.sendForResult(command)).reply;
  }

  async sendForResult(command: string, signal?: AbortSignal): Promise<CommandReply> {
    this.pendingCount++;
    try {
      const batcher = this.#connection?.batcher ?? (await this.#mutex('connect', () => this.#connect()));
      const reply = await batcher.exec(command, signal);
      this.lastReplyTime = Date.now();
      this.replyCount++;
      return reply;
    } finally {
      this.pendingCount--;
    }
  }

  close(): void {
    this.#connection?.client.close();
  }

  /** Returns false only if the game reports that each of `conditions` is false. */
  async #mayAnyHold(conditions: string[]): Promise<boolean> {
    const mayHold = async (command: string): Promise<boolean> => {
      const reply = await this.sendCommand(command);
      return evaluateCondition({ reply, unknownObjective: await this.#findUnknownObjective(command, reply) }) !== false;
    };
    return (await Promise.all(conditions.map((condition) => mayHold(`execute ${condition}`)))).includes(true);
  }

  async #findUnknownObjective(command: string, reply: string): Promise<string | undefined> {
    for (const objective of findUncheckedObjectives(command, reply)) {
      if (isUnknownObjective(await this.sendCommand(`scoreboard players get #labfleet ${objective}`))) return objective;
    }
    return undefined;
  }

  async #connect(): Promise<CommandBatcher> {
    if (this.#connection) return this.#connection.batcher;
    const client = await RconClient.connect({ host: LOOPBACK, ...this.#rcon }).catch(() => {
      throw createWaitingError('NotReady', `Cannot connect to the server's RCON port ${this.#rcon.port}.`);
    });
    void client.closed.then(() => (this.#connection = undefined));
    return (this.#connection = { client, batcher: new CommandBatcher(client) }).batcher;
  }
}
