import type { Lab, Playtest } from '../../../crd/resource.ts';
import type { EventData, PlayId, ReasonAndMessage } from '../../events/event-types.ts';
import { formatSidecarStreamName } from '../../events/streams.ts';
import type { AttemptState, Play } from '../../evaluation/attempt-state.ts';
import type { EvidenceEvent } from '../../events/event.ts';
import { buildJobId, getParallelism, resolveScenario } from '../../protocol/play-plan.ts';
import { getLatestRunId, isLive } from '../../protocol/run-plan.ts';
import { applyLabDefaults, type LabDefaults } from '../../resources/policy.ts';
import { putJson } from '../../storage/store.ts';
import { hasReason, toFailure } from '../../util/failure.ts';
import { QUOTA_EXCEEDED } from '../admission/warm-labs.ts';
import type { ReconcilerContext } from '../context.ts';
import { collectEvidence } from '../lab/run-status.ts';
import { tryCallSidecar } from '../lab/sidecar-call.ts';
import type { AcquiredLab, Acquisition, PinnedVariant } from './acquisition.ts';
import type { PlaytestAdmission } from './admission.ts';
import { isBudgetReserved } from './budget.ts';
import { hasAttemptHarness, hasFailedToEmbed, mayEmbedJob } from './embedded-jobs.ts';
import { acquireEpisodeLab, endEpisode, listPendingEpisodes } from './episodes.ts';
import { GameTestLabs } from './gametest-labs.ts';
import { isReadyToPlay, listComparedScenarios } from './idle-control.ts';
import type { LabSource } from './lab-source.ts';
import { buildPlayPlan } from './play-plan.ts';
import { getPrefetchState } from './prefetch.ts';

export interface PlayStarterOptions {
  context: ReconcilerContext;
  attemptState: AttemptState;
  /** Its spec has the current `parallelism` and `suspend`, which the attempt's recorded spec may not. */
  playtest: Playtest;
  source: LabSource;
  admission: PlaytestAdmission;
  onStarted: (started: EvidenceEvent<'play.started'>) => Promise<void>;
}

type JobFields = Pick<EventData['play.started'], 'after' | 'fresh' | 'plan' | 'embedded' | 'allowance'>;

const RESERVING: ReasonAndMessage = { reason: 'Waiting', message: "Waiting for the Pod of a play's Job." };

/** Releases the claims and the reserved jobs of plays that were admitted earlier, and are not among `retainedPlays`. */
export async function withdrawOtherPlays(
  context: ReconcilerContext,
  attemptState: AttemptState,
  source: LabSource,
  retainedPlays: Play[],
): Promise<void> {
  const judgeRuns = attemptState.judgeRuns.filter(({ released }) => !released);
  const names = new Set([...retainedPlays, ...judgeRuns].map(({ id }) => buildJobId(attemptState.id, id).job));
  await source.releaseOthers(names);
  await new GameTestLabs(context, attemptState).release((name) => !names.has(name));
  await context.runtime.reservations?.cancelOthers(attemptState.id.playtest, names);
}

/** Acquires a lab and a harness for each admitted play, and starts the plays that have both. */
export class PlayStarter {
  readonly #options: PlayStarterOptions;
  readonly #hasQuota: boolean;
  readonly #parallelism: number;

  constructor(options: PlayStarterOptions) {
    const { context, playtest } = options;
    this.#options = options;
    this.#hasQuota = context.runtime.reservations?.hasQuota(playtest.metadata.namespace) ?? false;
    this.#parallelism = getParallelism(playtest.spec);
  }

  async startPendingPlays(): Promise<void> {
    const { context, attemptState, playtest, source, admission } = this.#options;
    const unfinished = [
      ...attemptState.trials.flatMap(({ plays }) => plays).filter((play) => !play.finished),
      ...listPendingEpisodes(playtest, attemptState),
    ];
    const running = unfinished.filter((play) => play.started);
    const candidates = await this.#listCandidates(
      unfinished.filter((play) => !play.started),
      running.length,
    );
    const { held, pending, demand } = getPrefetchState(playtest, attemptState, running.length + candidates.length);
    const admitted = candidates.slice(0, admission.requestPlays(running.length, candidates.length, demand));
    const prefetched = pending.slice(0, Math.max(admission.prefetchLimit - held.length, 0));
    await withdrawOtherPlays(context, attemptState, source, [...running, ...admitted, ...prefetched]);
    for (const play of held.slice(admission.prefetchLimit)) await endEpisode(context, playtest, play, 'evict');

    let freeSlotCount = this.#parallelism - running.length;
    for (const { id } of admitted) {
      const acquisition = await this.#acquire(id);
      if ('waiting' in acquisition) admission.notePendingPlay(await this.#isPlaced(acquisition), acquisition.waiting);
      else if ((acquisition.unplayable || (freeSlotCount > 0 && this.#canPlay(id))) && admission.tryStartPlay()) {
        if (!acquisition.unplayable) freeSlotCount--;
        await this.#startPlay(id, acquisition);
      } else admission.notePendingPlay(true, undefined);
    }
    for (const { id } of prefetched) await this.#prefetchEpisode(id);
  }

  /** Whatever keeps the episode `id` from being played is reported only once a client waits for it. */
  async #prefetchEpisode(id: PlayId): Promise<void> {
    const acquisition = await this.#acquire(id).catch((error: unknown) => {
      if (toFailure(error).kind !== 'stalled') throw error;
    });
    if (!acquisition || 'waiting' in acquisition || acquisition.unplayable) return;
    if (this.#options.admission.tryStartPrefetch()) await this.#startPlay(id, { ...acquisition, prefetch: true });
  }

  /** Returns the `pending` plays that the playtest's own settings allow now, those that can start first. */
  async #listCandidates(pending: Play[], runningCount: number): Promise<Play[]> {
    const { context, attemptState, playtest, source, admission } = this.#options;
    if (playtest.spec.suspend || pending.length === 0) return [];
    // A play that waits for another playtest must not hold capacity, which that playtest may need in order to finish.
    const blocker = await source.findBlocker();
    if (blocker) admission.noteWait(blocker);
    // On a cluster, the fleet keeps labs ready. Locally, one more lab is claimed, so that it boots during a play.
    // A GameTest server would run its tests at once, and so exceed `parallelism`.
    const mayClaimEarly = playtest.spec.fleet && !playtest.spec.scenarios.some(({ gametest }) => gametest);
    const earlyClaimCount = mayClaimEarly && !context.runtime.capabilities.keepsWarmPool ? 1 : 0;
    const count = blocker ? 0 : Math.max(this.#parallelism - runningCount + earlyClaimCount, 0);
    const startable = pending.values().filter(({ id }) => isReadyToPlay(attemptState, id));
    // Under a quota, an idle control that is admitted early could take the room of the play that it waits for.
    const early = this.#hasQuota ? [] : pending.slice(0, count);
    return [...new Set([...startable.take(count), ...early])].slice(0, count);
  }

  #acquire(id: PlayId): Promise<Acquisition> {
    const { context, attemptState, playtest, source } = this.#options;
    const variant = attemptState.started?.data.variants.find(({ name }) => name === id.variant) ?? { name: id.variant };
    const { gametest, environment } = resolveScenario(attemptState.spec, id);
    if (environment) return acquireEpisodeLab({ context, attemptState, playtest, source }, id, variant);
    return gametest
      ? new GameTestLabs(context, attemptState).acquire(id, variant)
      : this.#acquireLabAndJob(id, variant);
  }

  /**
   * Under a quota, reserves the harness first: giving up a reservation costs nothing, unlike giving up a lab. A job that
   * may be embedded is reserved only if its lab turns out to lack the harness, or if an earlier lab did.
   */
  async #acquireLabAndJob(id: PlayId, variant: PinnedVariant): Promise<Acquisition> {
    const { attemptState, source } = this.#options;
    const mayEmbed = mayEmbedJob(attemptState, id) && !(this.#hasQuota && hasFailedToEmbed(attemptState));
    try {
      if (!mayEmbed && !(await this.#reserveJob(id, variant))) return { waiting: RESERVING };
      const acquisition = await source.acquire(buildJobId(attemptState.id, id).job, variant, id);
      if (!mayEmbed || 'waiting' in acquisition || acquisition.unplayable) return acquisition;
      if (await hasAttemptHarness(attemptState, acquisition.lab)) return { ...acquisition, embedded: true };
      return (await this.#reserveJob(id, variant)) ? acquisition : { waiting: RESERVING };
    } catch (error) {
      if (!hasReason(error, QUOTA_EXCEEDED)) throw error;
      return { waiting: toFailure(error) };
    }
  }

  /** Returns whether the job of the play `id` can start without exceeding a quota. */
  async #reserveJob(id: PlayId, variant: PinnedVariant): Promise<boolean> {
    const { context, attemptState, source } = this.#options;
    const { reservations } = context.runtime;
    if (!this.#hasQuota || !reservations) return true;
    const scheduling = this.#getScheduling(await source.readLabSpec(variant));
    const model = resolveScenario(attemptState.spec, id).agent?.model;
    return reservations.reserveJob({ ...buildJobId(attemptState.id, id), scheduling, model });
  }

  async #isPlaced({ startingLab }: { startingLab?: Lab }): Promise<boolean> {
    if (!this.#hasQuota) return true;
    if (!startingLab || !isLive(startingLab)) return false;
    return (await this.#options.context.runtime.observeRun(getLatestRunId(startingLab))).state !== 'absent';
  }

  #canPlay(id: PlayId): boolean {
    const { attemptState } = this.#options;
    const usesModel = resolveScenario(attemptState.spec, id).agent !== undefined;
    return isReadyToPlay(attemptState, id) && !(usesModel && isBudgetReserved(attemptState, this.#parallelism));
  }

  #getScheduling(spec: LabDefaults): LabDefaults['scheduling'] {
    const { context, playtest } = this.#options;
    return applyLabDefaults(context.getPolicy(playtest.metadata.namespace).labDefaults, spec).scheduling;
  }

  async #startPlay(id: PlayId, acquired: AcquiredLab): Promise<void> {
    const { attemptState, onStarted } = this.#options;
    const { lab, unplayable, prefetch } = acquired;
    const { name, uid } = lab.metadata;
    // A lab whose new spec was rejected may still run the old spec. Run 0 excludes that run's events from the play.
    const run = unplayable && isLive(lab) ? 0 : getLatestRunId(lab).run;
    const restartPending = (!unplayable && lab.status?.restartPending) || undefined;
    // The play of a GameTest server is the whole run of its lab.
    const jobFields = resolveScenario(attemptState.spec, id).gametest
      ? { after: 0, fresh: true, gametest: true }
      : await this.#prepareJob(id, acquired, run);
    const playedLab = { name, uid, run, lock: lab.status?.lock?.sha256, restartPending };
    const data = {
      ...id,
      lab: playedLab,
      ...jobFields,
      prefetch,
      unplayable,
      compared: listComparedScenarios(attemptState, id),
    };
    await onStarted(
      await attemptState.recordEvent({
        type: 'play.started',
        data,
        causes: attemptState.started && [attemptState.started.id],
      }),
    );
  }

  /** Stores the plan of the play's job, and finds the event of the lab's `run` after which the play begins. */
  async #prepareJob(
    id: PlayId,
    { lab, unplayable, embedded, forkOrigin }: AcquiredLab,
    run: number,
  ): Promise<JobFields> {
    const { context, attemptState } = this.#options;
    const fresh = attemptState.spec.fleet !== undefined;
    // After a restore, the sidecar must first upload its lost events again, or they would count as this play's.
    if (!fresh && context.runtime.capabilities.hasController)
      await tryCallSidecar(context, lab, 'mark', { quietly: true });
    await collectEvidence(context, getLatestRunId(lab));
    const { seq: after } = await attemptState.store.getHead(formatSidecarStreamName(lab.metadata, run));
    const settings = { scheduling: this.#getScheduling(lab.spec), parallelism: this.#parallelism, forkOrigin };
    const planned = unplayable ? undefined : await buildPlayPlan(attemptState, id, lab, settings);
    const plan = planned && (await putJson(attemptState.store, planned)).sha256;
    return { after, fresh, plan, embedded, allowance: planned?.allowance };
  }
}
