import { addAbortListener } from 'node:events';
import { EPISODE_ENDED, type EpisodeCall } from '../../../protocol/episode.ts';
import { createTerminalError } from '../../../util/failure.ts';

export interface PendingCall extends PromiseWithResolvers<object> {
  call: EpisodeCall;
}

/** Passes the calls of an episode's client to its driver, in order. A call may arrive before the driver starts. */
export class EpisodeCallQueue {
  /** The actor that began the episode. Apart from the controller, no other may make a call afterwards. */
  client: string | undefined;
  readonly #queued: PendingCall[] = [];
  readonly #unanswered = new Set<PendingCall>();
  #notifyDriver: (() => void) | undefined;
  #isClosed = false;
  #lastCallTime = performance.now();

  /** Resolves to the driver's response. */
  async submit(actor: string, call: EpisodeCall): Promise<object> {
    if (call.name === 'evict') {
      if (!this.client) this.submit(actor, { name: 'close' }).catch(() => undefined);
      return {};
    }
    if (call.name === 'begin') this.client ??= actor;
    if (actor !== (this.client ?? actor) && actor !== 'controller')
      throw createTerminalError('Forbidden', `The episode belongs to ${this.client}, and not to ${actor}.`);
    const pending = { call, ...Promise.withResolvers<object>() };
    this.#lastCallTime = performance.now();
    this.#queued.push(pending);
    this.#unanswered.add(pending);
    if (this.#isClosed) this.close();
    else if (call.name === 'heartbeat') pending.resolve({});
    this.#notifyDriver?.();
    return pending.promise.finally(() => this.#unanswered.delete(pending));
  }

  /** Whether a `close` call is queued, or no call has arrived for `timeoutMs`. */
  isClientGone(timeoutMs: number): boolean {
    return this.#queued.some(({ call }) => call.name === 'close') || performance.now() - this.#lastCallTime > timeoutMs;
  }

  /** Returns the next call, or `undefined` if none arrives within `timeoutMs`. Throws once the queue is closed. */
  async take(timeoutMs: number, signal: AbortSignal): Promise<PendingCall | undefined> {
    if (this.#queued.length === 0 && !this.#isClosed && !signal.aborted) {
      const { promise, resolve } = Promise.withResolvers<void>();
      using _timer = setTimeout(resolve, timeoutMs);
      using _abortListener = addAbortListener(signal, () => resolve());
      this.#notifyDriver = resolve;
      await promise;
    }
    signal.throwIfAborted();
    if (this.#isClosed) throw createTerminalError('NotRunning', 'The server exited during the episode.');
    return this.#queued.shift();
  }

  /** Rejects every call that has no response yet, and every later one. */
  close(): void {
    this.#isClosed = true;
    this.#queued.length = 0;
    this.#notifyDriver?.();
    for (const { reject } of this.#unanswered) reject(createTerminalError(EPISODE_ENDED, 'The episode has ended.'));
  }
}
