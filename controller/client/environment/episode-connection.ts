import type { EpisodeRequest } from '../../../crd/environment.ts';
import type { Client } from '../../operations/client.ts';
import { RunningLab } from '../../operations/running-lab.ts';
import { EPISODE_ENDED, EPISODE_UNUSED, type EpisodeCalls } from '../../protocol/episode.ts';
import { CallStream } from '../../util/call-stream.ts';
import { createTerminalError, hasReason } from '../../util/failure.ts';
import type { EpisodeRequester } from './episode-requester.ts';

const HEARTBEATS_PER_TIMEOUT = 4;

interface ConnectionSettings {
  client: Client;
  requester: EpisodeRequester;
  clientTimeoutMs: number;
  /** Aborts the wait for a lab. */
  signal: AbortSignal;
}

/** The calls to one episode. When the episode ends for any reason but its rules, they throw the recorded cause. */
export class EpisodeConnection {
  readonly trial: number;
  readonly variant: string;
  /** Resolves to the name of the episode's lab, once it is connected. */
  readonly opened: Promise<string>;
  /** Whether the episode's play has started, which makes it a part of the record. */
  isStarted = false;
  readonly #settings: ConnectionSettings;
  readonly #resources = new DisposableStack();
  #calls: CallStream | undefined;
  #isActing = false;
  #isLabUnresponsive = false;

  constructor(settings: ConnectionSettings, { trial, variant }: EpisodeRequest) {
    this.trial = trial;
    this.variant = variant;
    this.#settings = settings;
    this.opened = this.#open();
    // Nothing waits for a prepared episode that is never begun.
    this.opened.catch(() => undefined);
  }

  async call<Name extends keyof EpisodeCalls>(
    name: Name,
    request: EpisodeCalls[Name][0],
  ): Promise<EpisodeCalls[Name][1]> {
    this.#isActing = name === 'act';
    try {
      return (await this.#calls!.call({ name, ...request })) as EpisodeCalls[Name][1];
    } catch (error) {
      if (name === 'fork' && !hasReason(error, EPISODE_ENDED, 'Unreachable')) throw error;
      // After a lost connection, it is unknown whether the action was performed.
      await this.abandon();
      return this.#throwOutcome(error);
    } finally {
      this.#isActing = false;
    }
  }

  /** Waits until the ended episode is evaluated. Throws if a gate failed, or if anything else invalidates its reward. */
  async assertPassed(): Promise<void> {
    this.#disconnect();
    const { blame, reason, message } = await this.waitForOutcome();
    if (blame ?? reason === EPISODE_UNUSED) throw this.#createFailure(reason, message);
  }

  async waitForOutcome(): Promise<{ blame?: string; reason: string; message: string }> {
    const { requester } = this.#settings;
    return (await requester.waitForEpisode(this.trial, ({ outcome }) => outcome !== undefined)).outcome!;
  }

  /** Ends the episode if an action is running, whose call then throws. */
  async interrupt(): Promise<void> {
    if (this.#isActing) await this.#tryClose();
  }

  /** Ends the episode if it is running, and returns whether it was. A lab that is unreachable ends it by its timeout. */
  async abandon(): Promise<boolean> {
    const isClosed = await this.#tryClose();
    this.#disconnect();
    return isClosed;
  }

  async #tryClose(): Promise<boolean> {
    if (this.#isLabUnresponsive) return false;
    return (await this.#calls?.call({ name: 'close' }).catch(() => undefined)) !== undefined;
  }

  async #open(): Promise<string> {
    const { client, requester, clientTimeoutMs, signal } = this.#settings;
    const { lab: labName } = await requester.waitForEpisode(this.trial, () => true, signal);
    this.isStarted = true;
    requester.refillWarmPool();
    if (!labName) return this.#throwOutcome(createTerminalError(EPISODE_ENDED, 'The episode ended before it began.'));
    const lab = await RunningLab.open(client, labName).catch((error: unknown) => {
      if (!hasReason(error, 'NotRunning', 'NotFound')) throw error;
      return this.#throwOutcome(error);
    });
    if (this.#resources.disposed) return labName;
    this.#resources.use(lab);
    this.#calls = this.#resources.use(new CallStream(`lab ${labName}`, () => lab.openEpisodeTunnel()));
    const intervalMs = clientTimeoutMs / HEARTBEATS_PER_TIMEOUT;
    this.#resources.use(setInterval(() => void this.#sendHeartbeat(), intervalMs).unref());
    void this.#sendHeartbeat();
    return labName;
  }

  /** An action can take any time, so only an unanswered heartbeat shows that its response will never arrive. */
  async #sendHeartbeat(): Promise<void> {
    const timeout = new AbortController();
    using _timer = setTimeout(() => {
      this.#isLabUnresponsive = true;
      timeout.abort();
    }, this.#settings.clientTimeoutMs).unref();
    await this.#calls?.call({ name: 'heartbeat' }, timeout.signal).then(
      () => (this.#isLabUnresponsive = false),
      () => undefined,
    );
  }

  async #throwOutcome(error: unknown): Promise<never> {
    // The controller may not be able to reach the lab either, and then records no outcome for a long time.
    if (this.#isLabUnresponsive) {
      const seconds = this.#settings.clientTimeoutMs / 1000;
      throw this.#createFailure('Unreachable', `Its lab answered no heartbeat for ${seconds} s.`);
    }
    await this.assertPassed().catch((outcomeError: unknown) => {
      if (!hasReason(outcomeError, 'Abandoned')) throw outcomeError;
    });
    throw error;
  }

  #createFailure(reason: string, message: string): Error {
    const playtest = this.#settings.requester.name;
    return createTerminalError(reason, `Episode ${this.trial} of playtest ${playtest} failed. ${message}`);
  }

  #disconnect(): void {
    this.#resources.dispose();
    this.#calls = undefined;
  }
}
