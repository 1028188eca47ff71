import type { AttemptState } from '../../evaluation/attempt-state.ts';
import type { TickTimeSummary } from '../../evaluation/comparison/samples.ts';
import type { CaseSummary, WarningGroup } from '../../evaluation/results.ts';
import { formatCaseName, formatPassCount, getFailureMessages } from '../../evaluation/results-text.ts';
import { computeTrialResult } from '../../evaluation/verdict.ts';
import type { FailureClass } from '../../events/event-types.ts';
import { getEnvironment } from '../../protocol/episode.ts';
import { type AttemptId, getParallelism } from '../../protocol/play-plan.ts';
import { type ComparisonQuery, loadComparison } from '../../queries/comparison.ts';
import type { Cost } from '../../queries/report/model.ts';
import { buildComparisonSections, type ComparisonSection } from '../../report/comparison.ts';
import { type CaseFailure, listFailures } from '../../report/failures.ts';
import { STATUS_CLASSES } from '../../report/html/comparison.ts';
import type { StatusClass } from '../../report/html/parts.ts';
import { getCaseStatusClass } from '../../report/html/results.ts';
import { hasReason, getErrorMessage } from '../../util/failure.ts';
import type { NamespaceScope } from '../namespaces.ts';
import { describeVerdict, type Status, type StatusKind } from './status.ts';

/** One failure of one test case, in all the variants that have it. */
export interface FailureCause {
  caseName: string;
  status: Status;
  reason: string;
  failureClass?: FailureClass;
  messages: string[];
  trialCount: number;
  occurrences: Pick<CaseFailure, 'variant' | 'trials' | 'messageCount'>[];
}

export interface ResultsView {
  causes: FailureCause[];
  cases: (Omit<CaseSummary, 'failures'> & { statusKind: StatusKind; passCount: string })[];
  warnings: WarningGroup[];
  cost: Cost;
  remainingSeconds?: number;
}

function groupFailuresByCause(failures: CaseFailure[]): FailureCause[] {
  const groups = Map.groupBy(failures, (failure) =>
    JSON.stringify([
      formatCaseName(failure),
      failure.outcome.blame,
      failure.outcome.reason,
      getFailureMessages(failure),
    ]),
  );
  return [...groups.values()].map((group) => {
    const first = group[0]!;
    return {
      caseName: formatCaseName(first),
      status: describeVerdict(first.verdict),
      reason: first.outcome.reason,
      failureClass: first.outcome.blame,
      messages: getFailureMessages(first),
      trialCount: group.reduce((sum, { trials }) => sum + trials.length, 0),
      occurrences: group.map(({ variant, trials, messageCount }) => ({ variant, trials, messageCount })),
    };
  });
}

const MIN_RATE_WINDOW_TRIAL_COUNT = 30;

/** Parallel trials tend to finish together, so a rate needs this many batches of them. */
const MIN_RATE_BATCH_COUNT = 3;

/**
 * Extrapolates the rate of the latest trials. `times` has the start of the attempt and the end of each finished trial,
 * in epoch milliseconds.
 */
export function estimateRemainingSeconds(
  times: number[],
  remainingCount: number,
  parallelism: number,
): number | undefined {
  const minGapCount = MIN_RATE_BATCH_COUNT * parallelism;
  const sortedTimes = times.toSorted((a, b) => a - b);
  const gaps = sortedTimes
    .slice(1)
    .map((time, index) => time - sortedTimes[index]!)
    .slice(-Math.max(MIN_RATE_WINDOW_TRIAL_COUNT, minGapCount));
  if (gaps.length === 0) return undefined;
  const totalMs = gaps.reduce((sum, gap) => sum + gap);
  const longestMs = Math.max(...gaps);
  // A gap that is longer than all the others together was a suspension or a pause.
  const hasSuspension = gaps.length >= minGapCount && longestMs > totalMs / 2;
  const meanGapMs = hasSuspension ? (totalMs - longestMs) / (gaps.length - 1) : totalMs / gaps.length;
  return (meanGapMs * remainingCount) / 1000;
}

function estimateAttemptSeconds({ started, finished, abandoned, spec, trials }: AttemptState): number | undefined {
  if (!started || finished || abandoned || getEnvironment(spec)) return undefined;
  const endTimes = trials
    .filter((trial) => computeTrialResult(trial))
    .map(({ plays, hearings }) =>
      Math.max(...[...plays, ...hearings].map((job) => (job.finished ? Date.parse(job.finished.time) : 0))),
    );
  return estimateRemainingSeconds(
    [Date.parse(started.time), ...endTimes],
    trials.length - endTimes.length,
    getParallelism(spec),
  );
}

function buildCaseRow(summary: CaseSummary): ResultsView['cases'][number] {
  const { failures, ...counts } = summary;
  const isUnfinished = failures.length === 0 && counts.passedCount < counts.trialCount;
  const statusKind = isUnfinished ? 'idle' : getCaseStatusClass(summary);
  return { ...counts, statusKind, passCount: formatPassCount(summary) };
}

export async function loadResults({ attempts }: NamespaceScope, id: AttemptId): Promise<ResultsView> {
  const { results, warnings, cost } = await attempts.getOutline(id);
  return {
    causes: groupFailuresByCause(listFailures(results)),
    cases: results.map(buildCaseRow),
    warnings,
    cost: cost.total,
    remainingSeconds: estimateAttemptSeconds(await attempts.getState(id)),
  };
}

export interface ComparisonView {
  tickTimes: TickTimeSummary[];
  /** The tables that `labfleet compare` and the report print. */
  sections: (Omit<ComparisonSection, 'rows'> & { rows: { cells: string[]; statusKind?: StatusClass }[] })[];
  /** Why there is nothing to compare. */
  rejection?: string;
}

export async function loadComparisonView(
  { client, attempts }: NamespaceScope,
  id: AttemptId,
  query: ComparisonQuery,
): Promise<ComparisonView> {
  const { tickTimes } = await attempts.getOutline(id);
  const selection = { name: id.playtest.name, uid: id.playtest.uid, number: id.attempt };
  const { comparisons, rejection } = await loadComparison(client, selection, query).then(
    (comparison) => ({ comparisons: [comparison], rejection: undefined }),
    (error: unknown) => {
      if (!hasReason(error, 'Refused')) throw error;
      return { comparisons: [], rejection: getErrorMessage(error) };
    },
  );
  const sections = buildComparisonSections({ tickTimes, comparisons }).map(({ rows, ...section }) => ({
    ...section,
    rows: rows.map(({ cells, conclusion }) => ({ cells, statusKind: conclusion && STATUS_CLASSES[conclusion] })),
  }));
  return { tickTimes, sections, rejection };
}
