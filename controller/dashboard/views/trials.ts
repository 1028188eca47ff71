import type { AttemptState, Trial } from '../../evaluation/attempt-state.ts';
import { computeTrialResult, VERDICT_BY_FAILURE_CLASS } from '../../evaluation/verdict.ts';
import type { TrialId } from '../../events/event-types.ts';
import type { AttemptId } from '../../protocol/play-plan.ts';
import { readAttemptBounds } from '../../queries/attempt-cache.ts';
import { loadTrialDetails, type TrialDetails } from '../../queries/trial.ts';
import { truncateText } from '../../util/truncate.ts';
import type { NamespaceScope } from '../namespaces.ts';
import { describeVerdict, type Status, type StatusKind } from './status.ts';

export const TRIAL_PAGE_SIZE = 400;

const MAX_CELL_MESSAGE_LENGTH = 200;

export const TRIAL_FILTERS = ['all', 'failed', 'running'] as const;
export type TrialFilter = (typeof TRIAL_FILTERS)[number];

export interface TrialCell extends TrialId {
  status: Status;
}

export interface TrialPageView {
  cells: TrialCell[];
  /** The number of trials that match the filter. */
  totalCount: number;
  pageCount: number;
}

export interface TrialView extends TrialDetails {
  status: Status;
  /** The status of each of `results`. */
  resultStatuses: Status[];
  /** The kind of status of each of `plays`. */
  playKinds: StatusKind[];
}

/** An attempt that finishes with the verdict `Error` can leave trials without a result, as an abandoned one does. */
function describeTrial(trial: Trial, bounds: AttemptState): Status {
  const result = computeTrialResult(trial);
  if (result) return describeVerdict(result.verdict, result.outcome.blame && result.outcome.message);
  if (bounds.finished ?? bounds.abandoned) return { kind: 'idle', label: 'Unfinished' };
  const isRunning = [...trial.plays, ...trial.hearings].some(
    ({ started, finished, released }) => started && !finished && !released,
  );
  return isRunning ? { kind: 'active', label: 'Running' } : { kind: 'idle', label: 'Waiting' };
}

const FILTER_PREDICATES: Record<Exclude<TrialFilter, 'all'>, (status: Status) => boolean> = {
  failed: ({ kind }) => kind === 'fail' || kind === 'indeterminate',
  running: ({ kind }) => kind === 'active',
};

/** Returns a page of the trials in the order in which they start. `page` counts from 1. */
export async function loadTrialPage(
  { client, attempts }: NamespaceScope,
  id: AttemptId,
  { page, filter }: { page: number; filter: TrialFilter },
): Promise<TrialPageView> {
  const endIndex = page * TRIAL_PAGE_SIZE;
  const bounds = await readAttemptBounds(client.store, id);
  const trials =
    filter === 'all'
      ? await attempts.getLeadingTrials(id, endIndex)
      : (await attempts.getState(id)).trials.filter((trial) => FILTER_PREDICATES[filter](describeTrial(trial, bounds)));
  const cells = trials.slice(endIndex - TRIAL_PAGE_SIZE, endIndex).map((trial): TrialCell => {
    const { message, ...status } = describeTrial(trial, bounds);
    const { variant, trial: number } = trial;
    return {
      variant,
      trial: number,
      status: { ...status, message: message && truncateText(message, MAX_CELL_MESSAGE_LENGTH) },
    };
  });
  return { cells, totalCount: trials.length, pageCount: Math.ceil(trials.length / TRIAL_PAGE_SIZE) };
}

export async function loadTrial({ attempts }: NamespaceScope, id: AttemptId, trialId: TrialId): Promise<TrialView> {
  const attemptState = await attempts.getState(id);
  const details = await loadTrialDetails(attemptState, trialId);
  const status = describeTrial(attemptState.getTrial(trialId), attemptState);
  return {
    ...details,
    status,
    playKinds: details.plays.map(({ outcome }) => {
      if (!outcome) return status.kind;
      return describeVerdict(outcome.blame ? VERDICT_BY_FAILURE_CLASS[outcome.blame] : 'Passed').kind;
    }),
    resultStatuses: details.results.map(({ verdict, outcome, skipped, skipMessage }) =>
      verdict
        ? describeVerdict(verdict, outcome?.blame && outcome.message)
        : { kind: 'idle', label: skipped ? 'Skipped' : 'Unfinished', message: skipMessage },
    ),
  };
}
