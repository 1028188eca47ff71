import {
  type AttemptComparison,
  type ComparedAttempt,
  compareVariants,
  compareWithBaseline,
  type ComparisonOptions,
} from '../evaluation/comparison/comparison.ts';
import type { Client } from '../operations/client.ts';
import { createTerminalError } from '../util/failure.ts';
import { loadAttemptState, type Selection } from './history.ts';
import { loadCurrentAttempt } from './report/build.ts';
import type { Report } from './report/model.ts';
import { buildReportOutline } from './report/outline.ts';

export interface ComparisonQuery extends ComparisonOptions {
  /** A report, or the number of another attempt of the same playtest. Without it, the variants are compared. */
  baseline?: ComparedAttempt | number;
}

export type PlaytestComparison = Pick<Report, 'playtest' | 'tickTimes'> & AttemptComparison;

async function loadOtherAttempt(
  client: Client,
  { name, uid, attempt }: Report['playtest'],
  number: number,
): Promise<Report> {
  if (number === attempt)
    throw createTerminalError('Usage', `Cannot use attempt ${number} as the baseline: it is the compared attempt.`);
  return buildReportOutline(await loadAttemptState(client, { name, uid, number }));
}

/** Reads only the streams of the attempts. Throws `Refused` if there is nothing to compare. */
export async function loadComparison(
  client: Client,
  selection: Selection,
  { baseline, ...options }: ComparisonQuery = {},
): Promise<PlaytestComparison> {
  if (baseline !== undefined && options.reference !== undefined)
    throw createTerminalError('Usage', 'Expected a reference variant or a baseline, got both.');
  const report = buildReportOutline(await loadCurrentAttempt(client, selection));
  const { playtest, tickTimes } = report;
  if (report.trials.length === 0)
    throw createTerminalError(
      'Refused',
      `Cannot compare Playtest ${playtest.name}. Attempt ${playtest.attempt} has no trials.`,
    );
  const baselineAttempt = typeof baseline === 'number' ? await loadOtherAttempt(client, playtest, baseline) : baseline;
  const comparison = baselineAttempt
    ? compareWithBaseline(report, baselineAttempt, options.marginMs)
    : compareVariants(report, options);
  if (comparison.differences.length > 0) return { playtest, ...comparison, tickTimes };
  const reason = baselineAttempt
    ? comparison.notes.join(' ')
    : "It has only one variant. Add `variants` to its fleet, or name a baseline: another attempt's number or JSON report.";
  throw createTerminalError('Refused', `Cannot compare Playtest ${playtest.name}. ${reason}`);
}
