import { createTerminalError } from '../util/failure.ts';
import type { Client } from '../operations/client.ts';
import type { Selection } from '../queries/history.ts';
import { formatCaseName } from '../evaluation/results-text.ts';
import { getWorstVerdict } from '../evaluation/verdict.ts';
import { loadCurrentAttempt, buildReport } from '../queries/report/build.ts';
import { listFailures } from './failures.ts';
import type { Report, TrialReport } from '../queries/report/model.ts';

export interface TrialSelection extends Selection {
  variant?: string;
  trial?: number;
}

export interface Explanation extends Omit<Report, 'format' | 'trials' | 'pictures'> {
  /** The selected trial, by default the trial that decided the verdict. Absent if no trial has started. */
  trial?: TrialReport;
  /** Each distinct failure of a scenario or a judge, with the numbers of the trials in which it occurred. */
  failures: { variant: string; trials: number[]; outcome: Report['outcome'] }[];
}

/** Traces a playtest's verdict to its deciding event. `selection.number` is the attempt number. */
export async function explainPlaytest(client: Client, selection: TrialSelection): Promise<Explanation> {
  const report = await buildReport(await loadCurrentAttempt(client, selection), {
    detailed: (outline) => [chooseTrial(outline, selection) ?? []].flat(),
  });
  const { format: _format, trials: _trials, pictures: _pictures, ...summary } = report;
  const failures = listFailures(report.results).map(({ variant, trials, outcome, ...caseId }) => ({
    variant,
    trials,
    outcome: { ...outcome, message: `${formatCaseName(caseId)}: ${outcome.message}` },
  }));
  return { ...summary, trial: chooseTrial(report, selection), failures };
}

export function chooseTrial(
  report: Report,
  { variant, trial }: Pick<TrialSelection, 'variant' | 'trial'> = {},
): TrialReport | undefined {
  const { trials, variants, outcome } = report;
  const matchingTrials = trials.filter(
    (candidate) =>
      candidate.variant === (variant ?? candidate.variant) && candidate.trial === (trial ?? candidate.trial),
  );
  if (matchingTrials.length === 0) {
    const availableTrials = `The variants are ${variants.map(({ name }) => name).join(', ')}, with trials 1 to ${variants[0]?.trials}.`;
    throw createTerminalError(
      'NotFound',
      `Playtest ${report.playtest.name} has no trial that matches ${JSON.stringify({ variant, trial })}. ${availableTrials}`,
    );
  }
  const worstVerdict = getWorstVerdict(matchingTrials.flatMap(({ verdict }) => verdict ?? []));
  return (
    matchingTrials.find(
      (candidate) => outcome.deciding !== undefined && candidate.outcome?.deciding === outcome.deciding,
    ) ??
    matchingTrials.find(({ verdict }) => verdict === worstVerdict) ??
    matchingTrials.find(({ plays }) => plays.length > 0 || trial !== undefined)
  );
}
