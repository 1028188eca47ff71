import { type EpisodeRequest, type EpisodeStatus, MAX_EPISODE_REQUEST_COUNT } from '../../../crd/environment.ts';
import type { Draft, Playtest } from '../../../crd/resource.ts';
import { type Client, getCapabilities } from '../../operations/client.ts';
import {
  getFailureCondition,
  getResourceOrThrow,
  retryOnConflict,
  waitUntilSettledOrThrow,
} from '../../operations/resources.ts';
import { CLIENT_LOST, EPISODE_UNUSED } from '../../protocol/episode.ts';
import { computePlaytestRevision } from '../../reconcilers/playtest/revision.ts';
import { computeSubjectFingerprint } from '../../reconcilers/playtest/subject.ts';
import { findRejectedCondition, isCurrent, isSettled } from '../../resources/conditions.ts';
import { createKeyedMutex } from '../../util/concurrency.ts';
import { createTerminalError } from '../../util/failure.ts';

/** The writes of one process to a Playtest would otherwise conflict with each other. */
const withPlaytestLock = createKeyedMutex();

export interface RequestChanges {
  closedTrials: number[];
  /** The episode that its client plays or waits for, and that is therefore no longer a `prefetch`. */
  currentTrial?: number;
}

/** Requests episodes in the spec of one Playtest, and follows them in its status. The first request creates it. */
export class EpisodeRequester {
  readonly name: string;
  readonly variants: string[];
  readonly #client: Client;
  readonly #draft: Draft<'Playtest'>;
  readonly #backgroundTasks = new Set<Promise<unknown>>();
  /** The requested episodes of an environment and its forks. */
  readonly #openTrials = new Set<number>();
  #refill: Promise<unknown> | undefined;
  #releaseCount = 0;

  private constructor(client: Client, draft: Draft<'Playtest'>, variants: string[]) {
    this.name = draft.metadata.name;
    this.variants = variants;
    this.#client = client;
    this.#draft = draft;
  }

  static async create(client: Client, draft: Draft<'Playtest'>): Promise<EpisodeRequester> {
    const { records, namespace } = client;
    const { fleet: fleetName = '' } = draft.spec;
    await getResourceOrThrow(client, 'LabFleet', fleetName);
    const fleet = await waitUntilSettledOrThrow(client, 'LabFleet', fleetName, { done: isCurrent });
    // An attempt keeps the fleet's variants as they were at its start, so it must not be continued after a change.
    const rerun = (await computeSubjectFingerprint(records, namespace, draft.spec))?.slice(0, 16);
    const variants = fleet.status?.variants?.map(({ name }) => name) ?? [];
    const requester = new EpisodeRequester(client, { ...draft, spec: { ...draft.spec, rerun } }, variants);
    await requester.#readPlaytest();
    return requester;
  }

  /** Applies `changes` and adds `request`, in one write. Returns the new episode's number. */
  async request(request: Omit<EpisodeRequest, 'trial'>, changes: RequestChanges): Promise<number> {
    const { records, namespace } = this.#client;
    const { spec } = await this.#withPlaytest((playtest) => {
      const trial = (playtest?.spec.episodes?.count ?? 0) + 1;
      const requests = [...listOpenRequests(playtest, changes), { ...request, trial }];
      // Half of the limit is reserved for episodes that a client waits for.
      if (requests.length > MAX_EPISODE_REQUEST_COUNT / (request.prefetch ? 2 : 1))
        throw createTerminalError(
          'TooManyEnvironments',
          `Playtest ${this.name} has ${MAX_EPISODE_REQUEST_COUNT} open episodes, which is the limit.`,
        );
      const episodes = { count: trial, requests };
      const { metadata, spec: draftSpec } = this.#draft;
      return playtest
        ? records.update({ ...playtest, spec: { ...playtest.spec, episodes } })
        : records.create({ ...this.#draft, metadata: { ...metadata, namespace }, spec: { ...draftSpec, episodes } });
    });
    for (const trial of changes.closedTrials) this.#openTrials.delete(trial);
    this.#openTrials.add(spec.episodes!.count);
    return spec.episodes!.count;
  }

  async updateRequests(changes: RequestChanges): Promise<void> {
    await this.#withPlaytest(async (playtest) => {
      if (!playtest?.spec.episodes) return;
      const episodes = { ...playtest.spec.episodes, requests: listOpenRequests(playtest, changes) };
      await this.#client.records.update({ ...playtest, spec: { ...playtest.spec, episodes } });
    }, false);
    for (const trial of changes.closedTrials) this.#openTrials.delete(trial);
  }

  /** Returns the first status of the episode `trial` for which `isReached` is true. */
  waitForEpisode(
    trial: number,
    isReached: (status: EpisodeStatus) => boolean,
    signal?: AbortSignal,
  ): Promise<EpisodeStatus> {
    const { promise, resolve, reject } = Promise.withResolvers<EpisodeStatus>();
    let isDone = false;
    const done = (playtest: Playtest | undefined): boolean => {
      const status = playtest?.status?.episodes?.find((candidate) => candidate.trial === trial);
      const failure = this.#findFailure(playtest, trial);
      if (status && isReached(status)) resolve(status);
      else if (failure) reject(failure);
      else return isDone;
      return (isDone = true);
    };
    // Without a cluster, the wait goes on to delete the labs of earlier episodes, which the caller does not wait for.
    this.#runInBackground(this.#client.waitUntil('Playtest', this.name, { done, signal }).catch(reject));
    return promise;
  }

  /** Without a cluster, a fleet replaces a claimed lab only while a client waits for it. */
  refillWarmPool(): void {
    if (getCapabilities(this.#client).keepsWarmPool || this.#refill) return;
    const releaseCount = this.#releaseCount;
    this.#refill = this.#client
      .waitUntil('LabFleet', this.#draft.spec.fleet ?? '', {
        done: (fleet) => !fleet || isSettled(fleet) || this.#releaseCount > releaseCount,
      })
      .finally(() => (this.#refill = undefined));
    this.#runInBackground(this.#refill);
  }

  /** Withdraws the requests for `closedTrials`. If they were the last, waits for the verdict and for the release of every lab. */
  async release(closedTrials: number[]): Promise<void> {
    const client = this.#client;
    await this.updateRequests({ closedTrials });
    this.#releaseCount++;
    await client.waitUntil('Playtest', this.name, {
      done: (playtest) =>
        !playtest || isSettled(playtest) || (isCurrent(playtest) && Boolean(playtest.spec.episodes?.requests.length)),
    });
    // Another fork may wait for a lab that only a later `close` frees.
    if (this.#openTrials.size === 0) await Promise.all(this.#backgroundTasks);
    if (!getCapabilities(client).keepsWarmPool)
      await client.waitUntil('LabFleet', this.#draft.spec.fleet ?? '', { done: () => true });
  }

  /** An error that persists is thrown by the next wait. */
  #runInBackground(task: Promise<unknown>): void {
    const tracked: Promise<unknown> = task.catch(() => undefined).finally(() => this.#backgroundTasks.delete(tracked));
    this.#backgroundTasks.add(tracked);
  }

  #withPlaytest<T>(write: (playtest: Playtest | undefined) => Promise<T>, mustMatch = true): Promise<T> {
    return withPlaytestLock(`${this.#client.namespace}/${this.name}`, () =>
      retryOnConflict(async () => write(await this.#readPlaytest(mustMatch))),
    );
  }

  async #readPlaytest(mustMatch = true): Promise<Playtest | undefined> {
    const { records, namespace } = this.#client;
    const playtest = await records.get('Playtest', { namespace, name: this.name });
    if (!playtest || this.#isOwn(playtest)) return playtest;
    if (!mustMatch) return undefined;
    throw createTerminalError(
      'Exists',
      `Playtest "${this.name}" exists with other options, or for another version of the fleet. Delete it, or choose another \`name\`.`,
    );
  }

  #isOwn(playtest: Playtest): boolean {
    return computePlaytestRevision(playtest) === computePlaytestRevision(this.#draft as Playtest);
  }

  /** Returns why the episode `trial` can make no progress. */
  #findFailure(playtest: Playtest | undefined, trial: number): Error | undefined {
    if (!playtest || playtest.metadata.deletionTimestamp)
      return createTerminalError('Deleted', `Playtest ${this.name} was deleted.`);
    if (!this.#isOwn(playtest) || !playtest.spec.episodes?.requests.some((request) => request.trial === trial))
      return createTerminalError('Superseded', `The spec of playtest ${this.name} was changed during the episode.`);
    const failure = isSettled(playtest) ? getFailureCondition(playtest) : undefined;
    const { reason, message } = failure ?? (isCurrent(playtest) ? findRejectedCondition(playtest) : undefined) ?? {};
    return reason === undefined ? undefined : createTerminalError(reason, message ?? '');
  }
}

/** Omits the requests for `closedTrials`. A verdict, `ClientLost` or `Unused` shows that a request's client is dead or idle. */
function listOpenRequests(
  playtest: Playtest | undefined,
  { closedTrials, currentTrial }: RequestChanges,
): EpisodeRequest[] {
  if (!playtest?.spec.episodes || (playtest.status?.phase === 'Finished' && isCurrent(playtest))) return [];
  const lostEpisodes =
    playtest.status?.episodes?.filter(({ outcome }) => [CLIENT_LOST, EPISODE_UNUSED].includes(outcome?.reason ?? '')) ??
    [];
  const omittedTrials = new Set([...closedTrials, ...lostEpisodes.map(({ trial }) => trial)]);
  return playtest.spec.episodes.requests
    .filter(({ trial }) => !omittedTrials.has(trial))
    .map((request) => (request.trial === currentTrial ? { ...request, prefetch: undefined } : request));
}
