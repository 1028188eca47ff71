import { getErrorMessage, hasReason } from '../util/failure.ts';
import { log } from '../util/log.ts';
import { retryTransientErrors } from '../util/retry.ts';
import { isBlobLossReason, type Store } from '../storage/store.ts';
import { drainSpool } from './drain.ts';
import { createDirectoryReader, type Spool } from './spool.ts';
import { StreamContinuation } from './stream-continuation.ts';

const BATCH_DELAY_MS = 50;

/** Each upload costs milliseconds of CPU time at both ends, so a busy writer sends fewer and larger batches. */
const BUSY_WRITER = { eventsPerSecond: 300, batchDelayMs: 500 };

/** The callbacks of a writer whose store has lost data that it had acknowledged. */
export interface StoreLossHandlers {
  /** Called for each loss. Any blob that the store had may now be missing. */
  onStoreRollback?(): void;
  /** Called once, if the spool cannot replace the lost events. The writer must then end its work. */
  onEvidenceLost?(why: string): void;
}

export interface UploaderOptions extends StoreLossHandlers {
  /** Stores the writer's Plan again, without which the controller accepts none of its events. */
  restorePlan?(): Promise<unknown>;
}

const isStoreLossError = (error: unknown): boolean =>
  hasReason(error, 'BrokenChain') || isBlobLossReason((error as { reason?: string }).reason);

/**
 * Drains a spool continuously in the writer's process, and retries while the store is unavailable. If the store has lost
 * events, uploads them again. If that is impossible, continues the stream with a `StreamContinuation`.
 */
export class SpoolUploader {
  readonly #spool: Spool;
  readonly #store: Store;
  readonly #options: UploaderOptions;
  readonly #continuation: StreamContinuation;
  #acknowledgedSeq = 0;
  #activeUpload: Promise<void> | undefined;
  #isUploadScheduled = false;

  constructor(spool: Spool, store: Store, options: UploaderOptions = {}) {
    this.#spool = spool;
    this.#store = store;
    this.#options = options;
    this.#continuation = new StreamContinuation(store, spool.stream);
    spool.onRecord = (event, type): void => {
      this.#continuation.retainIfLifecycleEvent(event, type);
      if (!this.#isUploadScheduled) this.#scheduleUpload(BATCH_DELAY_MS);
    };
  }

  /** Resolves when the store has every event that was recorded before this call, or a gap in place of some. */
  flush(): Promise<void> {
    // Without a new event, only a request shows whether the store still has the acknowledged ones.
    return this.#acknowledgedSeq < this.#spool.seq ? this.#uploadPendingEvents() : this.#joinUpload();
  }

  #scheduleUpload(delayMs: number): void {
    const startSeq = this.#spool.seq;
    this.#isUploadScheduled = true;
    setTimeout(() => {
      this.#isUploadScheduled = false;
      const eventsPerSecond = (1000 * (this.#spool.seq - startSeq)) / delayMs;
      if (eventsPerSecond > BUSY_WRITER.eventsPerSecond) this.#scheduleUpload(BUSY_WRITER.batchDelayMs);
      // The events stay in the spool, so the next `flush` uploads them or reports its own error.
      this.#uploadPendingEvents().catch((error: unknown) =>
        log.error({ err: error, stream: this.#spool.stream }, 'event upload failed'),
      );
    }, delayMs);
  }

  async #uploadPendingEvents(): Promise<void> {
    const targetSeq = this.#spool.seq;
    while (this.#acknowledgedSeq < targetSeq) await this.#joinUpload();
  }

  #joinUpload(): Promise<void> {
    return (this.#activeUpload ??= retryTransientErrors('event upload', () => this.#upload()).finally(
      () => (this.#activeUpload = undefined),
    ));
  }

  async #upload(): Promise<void> {
    try {
      if (this.#continuation.isStarted) return await this.#continueStream();
      if (this.#acknowledgedSeq < this.#spool.seq) return await this.#drainAfter(this.#acknowledgedSeq);
      if ((await this.#readStoredSeq()) === this.#acknowledgedSeq) return;
    } catch (error) {
      if (!isStoreLossError(error)) throw error;
    }
    await this.#recoverStream();
  }

  async #recoverStream(): Promise<void> {
    this.#options.onStoreRollback?.();
    await this.#options.restorePlan?.();
    if (this.#continuation.isStarted) return this.#continueStream();
    const storedSeq = await this.#readStoredSeq();
    log.warn({ storedSeq, acknowledgedSeq: this.#acknowledgedSeq }, 'store lost acknowledged data');
    const why = await this.#uploadAgain(storedSeq);
    if (why === undefined) return;
    this.#continuation.start(why);
    this.#options.onEvidenceLost?.(why);
    await this.#continueStream();
  }

  /** Uploads the events after `storedSeq`. Returns the cause if that is impossible. */
  async #uploadAgain(storedSeq: number): Promise<string | undefined> {
    const loss = `the store has ${storedSeq} events of the stream, but had acknowledged ${this.#acknowledgedSeq}`;
    if (storedSeq > this.#spool.seq || !this.#spool.hasEventsAfter(storedSeq))
      return `${loss}, and the spool cannot replace the difference`;
    try {
      await this.#drainAfter(storedSeq);
      return undefined;
    } catch (error) {
      // For a blob that has left the spool, the drain asks the store, which a Pod's token does not permit.
      if (!hasReason(error, 'BrokenChain', 'SpoolDamaged', 'Forbidden')) throw error;
      log.warn({ detail: getErrorMessage(error) }, 'lost events not uploaded');
      return hasReason(error, 'BrokenChain')
        ? `${loss}, and they differ from the spool's`
        : `${loss}, and the spool no longer has the files of a snapshot`;
    }
  }

  async #drainAfter(fromSeq: number): Promise<void> {
    const { directory, stream } = this.#spool;
    this.#acknowledgedSeq = await drainSpool(createDirectoryReader(directory), this.#store, stream, { fromSeq });
    this.#spool.discardAcknowledged(this.#acknowledgedSeq);
  }

  async #continueStream(): Promise<void> {
    const { seq, directory } = this.#spool;
    await this.#continuation.upload(createDirectoryReader(directory));
    this.#acknowledgedSeq = seq;
  }

  /** Appends nothing, because a Pod's token does not permit `getHead`. */
  async #readStoredSeq(): Promise<number> {
    return (await this.#store.append(this.#spool.stream, [])).seq;
  }
}
