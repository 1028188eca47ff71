import type { EpisodeRequest, EpisodeStatus } from '../../../crd/environment.ts';
import type { LabSpec } from '../../../crd/lab.ts';
import type { Lab, Playtest } from '../../../crd/resource.ts';
import type { Lock } from '../../artifacts/lock.ts';
import type { AttemptState, Play } from '../../evaluation/attempt-state.ts';
import type { PlayId, ReasonAndMessage } from '../../events/event-types.ts';
import { filterEvents, readEvents } from '../../events/journal.ts';
import { describeRestoration, MISSING_STATE_MESSAGE } from '../../events/restoration.ts';
import { type ForkOrigin, getClientTimeoutMs, getEnvironment } from '../../protocol/episode.ts';
import { buildJobId, formatJobStream } from '../../protocol/play-plan.ts';
import { getLatestRunId } from '../../protocol/run-plan.ts';
import { putJson, readJson } from '../../storage/store.ts';
import { createTerminalError } from '../../util/failure.ts';
import type { ReconcilerContext } from '../context.ts';
import { buildCopySpec } from '../lab/copy-spec.ts';
import { collectEvidence, collectJobEvidence, readLifecycleEvents } from '../lab/run-status.ts';
import { tryCallSidecar } from '../lab/sidecar-call.ts';
import type { Acquisition, PinnedVariant } from './acquisition.ts';
import type { LabSource } from './lab-source.ts';

// The clients of an environment request episodes in the Playtest's spec, and read their labs and outcomes from its
// status. Their actions go directly to the lab's sidecar.

const listRequests = ({ spec }: Playtest): EpisodeRequest[] => (getEnvironment(spec) && spec.episodes?.requests) ?? [];

const getPlay = (attemptState: AttemptState, { variant, trial }: EpisodeRequest): Play =>
  attemptState.getTrial({ variant, trial }).plays[0]!;

/** Lists the plays of the requests that have `prefetch`, or of those that do not. */
export const listRequestedPlays = (playtest: Playtest, attemptState: AttemptState, isPrefetch: boolean): Play[] =>
  listRequests(playtest)
    .filter(({ prefetch = false }) => prefetch === isPrefetch)
    .map((request) => getPlay(attemptState, request));

/** Lists the episodes that a client waits for. */
export const listPendingEpisodes = (playtest: Playtest, attemptState: AttemptState): Play[] =>
  listRequestedPlays(playtest, attemptState, false).filter(({ started }) => !started);

/** Whether the verdict has to wait. A client keeps its last request until it closes, unless it has died. */
export function expectsEpisodes(playtest: Playtest, attemptState: AttemptState, now: number): boolean {
  if (listRequests(playtest).length === 0) return false;
  const timeoutAt = attemptState.lastEventTime + getClientTimeoutMs(getEnvironment(playtest.spec) ?? {});
  return now < timeoutAt || listPendingEpisodes(playtest, attemptState).length > 0;
}

export function listEpisodeStatuses(playtest: Playtest, attemptState: AttemptState): EpisodeStatus[] | undefined {
  if (!attemptState.started || listRequests(playtest).length === 0) return undefined;
  return listRequests(playtest).flatMap((request): EpisodeStatus[] => {
    const { started, finished } = getPlay(attemptState, request);
    const { trial } = request;
    if (!finished) return started ? [{ trial, lab: started.data.lab.name }] : [];
    const { blame, reason, message } = finished.data.outcome;
    return [{ trial, outcome: { blame, reason, message } }];
  });
}

/** Ends each running episode whose request is withdrawn, as when its client closed before it could connect. */
export async function closeWithdrawnEpisodes(
  context: ReconcilerContext,
  attemptState: AttemptState,
  playtest: Playtest,
): Promise<void> {
  if (!getEnvironment(playtest.spec)) return;
  const requestedTrials = new Set(listRequests(playtest).map(({ trial }) => trial));
  for (const play of attemptState.plays)
    if (!play.finished && !requestedTrials.has(play.id.trial)) await endEpisode(context, playtest, play, 'close');
}

export async function endEpisode(
  context: ReconcilerContext,
  { metadata: { namespace } }: Playtest,
  { started }: Play,
  name: 'close' | 'evict',
): Promise<void> {
  const lab = started && (await context.records.get('Lab', { namespace, name: started.data.lab.name }));
  if (lab) await tryCallSidecar(context, lab, 'episode', { name });
}

interface EpisodeLabOptions {
  context: ReconcilerContext;
  attemptState: AttemptState;
  playtest: Playtest;
  source: LabSource;
}

/** Claims a fresh lab of `variant` for the episode `id`, or one that starts from its parent's world. */
export async function acquireEpisodeLab(
  { context, attemptState, playtest, source }: EpisodeLabOptions,
  id: PlayId,
  variant: PinnedVariant,
): Promise<Acquisition> {
  if (!variant.revision)
    throw createTerminalError('InvalidSpec', `Episode ${id.trial} requests the unknown variant "${variant.name}".`);
  const { parent } = listRequests(playtest).find(({ trial }) => trial === id.trial) ?? {};
  const fork = parent && (await prepareFork(context, attemptState, variant, parent));
  const { job } = buildJobId(attemptState.id, id);
  const acquisition = await source.acquire(job, { ...variant, ...(fork && { revision: fork.revision }) }, id);
  if ('waiting' in acquisition || acquisition.unplayable) return acquisition;
  const unplayable = await findLabFault(context, acquisition.lab, fork !== undefined);
  return { ...acquisition, unplayable, embedded: unplayable ? undefined : true, forkOrigin: fork?.origin };
}

/** Stores the spec of a lab with the parent's world and files. The state is read from the parent's evidence. */
async function prepareFork(
  context: ReconcilerContext,
  attemptState: AttemptState,
  { name: variant, revision = '' }: PinnedVariant,
  { trial, event }: NonNullable<EpisodeRequest['parent']>,
): Promise<{ revision: string; origin: ForkOrigin }> {
  const { store, id: attempt } = attemptState;
  const { id, started, finished } = getPlay(attemptState, { variant, trial });
  const stream = formatJobStream(attempt, id);
  if (started && !finished) {
    const { name, uid, run } = started.data.lab;
    const runId = { lab: { namespace: attempt.playtest.namespace, name, uid }, run };
    await collectJobEvidence(context, runId, stream);
    await collectEvidence(context, runId);
  }
  const forkEvents = filterEvents(await readEvents(store, { stream, types: ['episode.forked'] }), 'episode.forked');
  const forked = forkEvents.find((candidate) => candidate.id === event);
  if (!forked || !started?.data.lab.lock)
    throw createTerminalError('InvalidSpec', `Episode ${trial} has no \`episode.forked\` event with the id ${event}.`);

  const { world, ...state } = forked.data;
  const [spec, lock] = await Promise.all([
    readJson<LabSpec>(store, revision),
    readJson<Lock>(store, started.data.lab.lock),
  ]);
  // The in-game component then does not run the load functions again, which could reset the game.
  const jvmArgs = [...(spec.jvmArgs ?? []), '-Dlabfleet.resume=true'];
  const { sha256 } = await putJson(store, { ...buildCopySpec(spec, lock, world), jvmArgs, frozen: true });
  return { revision: sha256, origin: { ...state, trial, event } };
}

/** Only a sidecar can play an episode, and a fork has to be an exact copy. */
async function findLabFault(
  context: ReconcilerContext,
  lab: Lab,
  isFork: boolean,
): Promise<ReasonAndMessage | undefined> {
  const { started, ready } = await readLifecycleEvents(context.store(lab.metadata.namespace), getLatestRunId(lab));
  if (started?.data.harness !== (await context.getHarnessDigest()))
    return {
      reason: 'SidecarOutdated',
      message: `Another release of labfleet started the lab ${lab.metadata.name}. The next episode gets a new lab.`,
    };
  const restoration = ready?.data.restoration;
  if (!isFork || restoration?.status === 'exact') return undefined;
  return { reason: 'ForkInexact', message: restoration ? describeRestoration(restoration) : MISSING_STATE_MESSAGE };
}
