import type { PlaytestSpec } from '../../../crd/playtest.ts';
import type { VariantResult } from '../../../crd/playtest-status.ts';
import { getIdentity, type Playtest } from '../../../crd/resource.ts';
import type { AttemptState } from '../../evaluation/attempt-state.ts';
import { getEnvironment } from '../../protocol/episode.ts';
import type { AttemptId } from '../../protocol/play-plan.ts';
import { readAttemptBounds } from '../../queries/attempt-cache.ts';
import { listAttempts, type Selection } from '../../queries/history.ts';
import { findOutdatedReason } from '../../queries/outdated-verdict.ts';
import { getCurrentAttemptNumber } from '../../queries/report/build.ts';
import { getAttemptOutcome } from '../../queries/report/outline.ts';
import { mapWithConcurrency } from '../../util/concurrency.ts';
import { createTerminalError } from '../../util/failure.ts';
import type { NamespaceScope } from '../namespaces.ts';
import type { ControlState } from '../playtest-controls.ts';
import { describeStatus, describeVerdict, type Status } from './status.ts';

export interface PlaytestView extends Pick<PlaytestSpec, 'fleet' | 'lab' | 'budget'> {
  name: string;
  uid: string;
  attempt: number;
  latestAttempt: number;
  isDeleted: boolean;
  isEnvironment: boolean;
  genre?: PlaytestSpec['genre'];
  status: Status;
  /** Absent until the attempt has started. It then has no trials. */
  startedAt?: string;
  endedAt?: string;
  variants: (VariantResult & { status?: Status })[];
  /** Present for the current attempt of an existing Playtest. */
  controls?: ControlState;
}

export interface AttemptRow {
  attempt: number;
  status: Status;
  startedAt?: string;
  endedAt?: string;
}

/** Describes an attempt by its evidence alone. */
export function describeAttempt(attemptState: AttemptState): Status {
  const { started, finished, abandoned } = attemptState;
  const { reason, message } = getAttemptOutcome(attemptState);
  if (finished) return describeVerdict(finished.data.verdict, message);
  if (abandoned) return { kind: 'idle', label: reason, message };
  return started ? { kind: 'active', label: reason } : { kind: 'idle', label: 'No evidence' };
}

const buildAttemptRow = (bounds: AttemptState): AttemptRow => ({
  attempt: bounds.id.attempt,
  status: describeAttempt(bounds),
  startedAt: bounds.started?.time,
  endedAt: (bounds.finished ?? bounds.abandoned)?.time,
});

/** Returns the id of the selected playtest's latest attempt, and its resource unless that was deleted. */
async function findPlaytest(
  { client, attemptListings }: NamespaceScope,
  { name, uid = '' }: Selection,
): Promise<{ latest: AttemptId; playtest?: Playtest }> {
  const playtest = await client.records.get('Playtest', { namespace: client.namespace, name });
  if (playtest?.metadata.uid.startsWith(uid))
    return { playtest, latest: { playtest: getIdentity(playtest), attempt: getCurrentAttemptNumber(playtest) } };
  const attempts = await attemptListings(`${name}/${uid}`, () => listAttempts(client, { name, uid }));
  return { latest: attempts.at(-1)! };
}

/** Only an abandoned attempt has no stored counts, and needs all its events. */
async function loadVariants(
  { attempts }: NamespaceScope,
  { id, started, finished }: AttemptState,
  current: Playtest | undefined,
): Promise<PlaytestView['variants']> {
  if (!started) return [];
  const variants = finished?.data.variants ?? current?.status?.variants ?? (await attempts.getOutline(id)).variants;
  return variants.map((variant) => ({ ...variant, status: variant.verdict && describeVerdict(variant.verdict) }));
}

export async function loadPlaytest(scope: NamespaceScope, selection: Selection): Promise<PlaytestView> {
  const { latest, playtest } = await findPlaytest(scope, selection);
  const { name, uid } = latest.playtest;
  const { number: attempt = latest.attempt } = selection;
  if (attempt > latest.attempt)
    throw createTerminalError('NotFound', `Playtest ${name} has no attempt ${attempt}. Its last is ${latest.attempt}.`);
  const current = attempt === latest.attempt ? playtest : undefined;
  const bounds = await readAttemptBounds(scope.client.store, { ...latest, attempt });
  const spec = bounds.started?.data.spec ?? current?.spec;
  const { genre, fleet, lab, budget } = spec ?? {};
  return {
    ...buildAttemptRow(bounds),
    ...(current && { status: describeStatus(current), controls: scope.controls.getState(current) }),
    name,
    uid,
    latestAttempt: latest.attempt,
    isDeleted: !playtest,
    isEnvironment: spec !== undefined && getEnvironment(spec) !== undefined,
    genre,
    fleet,
    lab,
    budget,
    variants: await loadVariants(scope, bounds, current),
  };
}

export interface OutdatedReasonView {
  /** Present if the subject changed after the verdict, in which case `labfleet apply` does not accept that verdict. */
  message?: string;
}

/** Is separate from `loadPlaytest`, because it needs every event of the attempt. */
export async function loadOutdatedReason(
  { client, attempts }: NamespaceScope,
  id: AttemptId,
): Promise<OutdatedReasonView> {
  const playtest = await client.records.get('Playtest', id.playtest);
  if (playtest?.metadata.uid !== id.playtest.uid || playtest.status?.attempt !== id.attempt) return {};
  return { message: await findOutdatedReason(client, playtest, await attempts.getState(id)) };
}

const MAX_ATTEMPT_ROW_COUNT = 50;

/** Returns the last attempts of the playtest, newest first. */
export async function loadAttemptRows(scope: NamespaceScope, selection: Selection): Promise<AttemptRow[]> {
  const { latest, playtest } = await findPlaytest(scope, selection);
  const length = Math.min(latest.attempt, MAX_ATTEMPT_ROW_COUNT);
  const ids = Array.from({ length }, (_, index) => ({ ...latest, attempt: latest.attempt - index }));
  return mapWithConcurrency(ids, 8, async (id) => ({
    ...buildAttemptRow(await readAttemptBounds(scope.client.store, id)),
    ...(playtest && id.attempt === latest.attempt && { status: describeStatus(playtest) }),
  }));
}
