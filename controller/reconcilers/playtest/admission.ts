import type { Playtest } from '../../../crd/resource.ts';
import type { ReasonAndMessage } from '../../events/event-types.ts';
import type { Allocation, PrefetchDemand } from '../admission/allocate.ts';
import { evictWarmLab, QUOTA_EXCEEDED } from '../admission/warm-labs.ts';
import type { ReconcilerContext } from '../context.ts';
import { SIDECAR_UNREACHABLE } from './embedded-jobs.ts';

/** Why a playtest's plays are or are not progressing, at the end of one reconcile. */
export interface AdmissionReport {
  activePlays: number;
  waitingPlays: number;
  queuePosition?: number;
  /** The cause of the waiting plays, or else of the first admitted play that cannot start yet. */
  cause?: ReasonAndMessage;
  isPlaying: boolean;
  /** Set if the allocation changed during the reconcile, or if progress depends on a change that no watch reports. */
  afterMs?: number;
}

const POLL_INTERVAL_MS = 1000;

/** One reconcile's view of the `PlayQueue`. Without a cluster there is no queue, and every play is admitted. */
export class PlaytestAdmission {
  readonly #context: ReconcilerContext;
  readonly #playtest: Playtest;
  #allocation: Allocation = { limit: 0 };
  #desiredCount = 0;
  #runningCount = 0;
  #placedCount = 0;
  #incompleteCount = 0;
  #hasBlockedJob = false;
  #hasUnreachableSidecar = false;
  #isUnschedulable = false;
  #isEvicting = false;
  #rejection: ReasonAndMessage | undefined;
  #cause: ReasonAndMessage | undefined;

  constructor(context: ReconcilerContext, playtest: Playtest) {
    this.#context = context;
    this.#playtest = playtest;
  }

  /** How many prepared episodes the playtest may have, as of `requestPlays`. */
  get prefetchLimit(): number {
    return this.#allocation.prefetchLimit ?? 0;
  }

  /** Returns how many of `pendingCount` more plays are admitted. */
  requestPlays(runningCount: number, pendingCount: number, prefetch?: PrefetchDemand): number {
    const desiredCount = runningCount + pendingCount;
    this.#desiredCount = desiredCount;
    this.#runningCount = runningCount;
    this.#allocation = this.#context.playQueue?.requestPlays(this.#playtest, {
      runningCount,
      desiredCount,
      prefetch,
    }) ?? {
      limit: desiredCount,
      prefetchLimit: prefetch?.desiredCount,
    };
    this.#isEvicting = (prefetch?.heldCount ?? 0) > this.prefetchLimit;
    return this.#allocation.limit - runningCount;
  }

  tryStartPlay(): boolean {
    const isAdmitted = this.#context.playQueue?.tryStartPlay(this.#playtest) ?? true;
    if (isAdmitted) this.#runningCount++;
    return isAdmitted;
  }

  tryStartPrefetch(): boolean {
    if (this.#context.playQueue?.tryStartPrefetch(this.#playtest) === false) return false;
    this.#runningCount++;
    this.#desiredCount++;
    return true;
  }

  /** Records an admitted play that has not started. `isPlaced` means that its lab and harness are both accepted. */
  notePendingPlay(isPlaced: boolean, cause: ReasonAndMessage | undefined): void {
    if (isPlaced) this.#placedCount++;
    else if (cause?.reason !== QUOTA_EXCEEDED) this.#incompleteCount++;
    if (cause) this.noteWait(cause);
  }

  /** Records a job that is recorded as started, but that the platform does not run yet. */
  noteBlockedJob(cause: ReasonAndMessage): void {
    this.#hasBlockedJob = true;
    this.#hasUnreachableSidecar ||= cause.reason === SIDECAR_UNREACHABLE;
    this.noteWait(cause);
  }

  noteWait({ reason, message }: ReasonAndMessage): void {
    this.#isUnschedulable ||= reason === 'Unschedulable';
    if (reason === QUOTA_EXCEEDED) this.#rejection ??= { reason, message };
    else if (!this.#cause || this.#cause.reason === 'Waiting') this.#cause = { reason, message };
  }

  /** Reports this reconcile's results to the queue. */
  async finishReconcile(): Promise<AdmissionReport> {
    if (this.#rejection) await this.#makeRoom();
    const placement = {
      placedCount: this.#placedCount,
      incompleteCount: this.#incompleteCount,
      rejection: this.#rejection,
      isUnschedulable: this.#isUnschedulable,
    };
    const allocation = this.#context.playQueue?.reportPlacement(this.#playtest, placement) ?? this.#allocation;
    const activePlays = this.#runningCount + this.#placedCount + this.#incompleteCount;
    const waitingPlays = Math.max(this.#desiredCount - activePlays, 0);
    const { queuePosition, cause } = waitingPlays > 0 ? allocation : ({} as Partial<Allocation>);
    const hasChanged =
      allocation.limit !== this.#allocation.limit || (allocation.prefetchLimit ?? 0) !== this.prefetchLimit;
    return {
      activePlays,
      waitingPlays,
      queuePosition,
      isPlaying: this.#runningCount > 0 && !this.#hasBlockedJob,
      cause: this.#rejection ?? this.#findCause(cause),
      afterMs: hasChanged ? 0 : this.#getPollInterval(),
    };
  }

  /** If a quota keeps rejecting a Pod, a warm lab gives up its room. */
  async #makeRoom(): Promise<void> {
    const { playQueue, records } = this.#context;
    if (playQueue?.needsEviction(this.#playtest) && (await evictWarmLab(records, this.#playtest.metadata.namespace)))
      playQueue.noteRelease(this.#playtest);
  }

  #getPollInterval(): number | undefined {
    const isUnplaced = this.#incompleteCount > 0 || this.#hasBlockedJob || this.#rejection !== undefined;
    const hasQuota = this.#context.runtime.reservations?.hasQuota(this.#playtest.metadata.namespace);
    return (isUnplaced && hasQuota) || this.#hasUnreachableSidecar || this.#isEvicting ? POLL_INTERVAL_MS : undefined;
  }

  /** A lab that is not starting normally says more than a limit does, since it is why the capacity stays in use. */
  #findCause(limitCause: ReasonAndMessage | undefined): ReasonAndMessage | undefined {
    return this.#cause?.reason === 'Waiting' ? (limitCause ?? this.#cause) : (this.#cause ?? limitCause);
  }
}
