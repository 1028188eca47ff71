import type { FailureClass } from '../events/event-types.ts';
import type { Comparison, Cost, CountField, TimelineEntry, Report, VariantReport } from '../queries/report/model.ts';

// Text and value formatting shared by all report formats.

export const FAILURE_CLASS_DESCRIPTIONS: Record<FailureClass, string> = {
  subject: "The subject's failure: there is evidence against the mod or data pack.",
  driver: "The driver's failure: the script, steps or agent failed. This is not evidence against the subject.",
  infrastructure: "The infrastructure's failure. This is not evidence against the subject.",
  judge: "A judge's failure: it returned no valid answer. This is not evidence against the subject.",
  budget: 'The budget was exhausted. This is not evidence against the subject.',
  unknown: 'The evidence is insufficient to classify the failure.',
};

/** Splits `text` at its backtick-quoted commands, which are the parts with an odd index. */
export const splitCodeSpans = (text: string): string[] => text.split(/`([^`\n]+)`/);

export const formatVerdict = ({ verdict }: { verdict?: string }): string => verdict ?? 'Unfinished';

export const formatPercent = (ratio: number): string => `${Math.round(ratio * 100)}%`;

/** Shows 0% and 100% only if they are exact, so that rounding hides no failure among hundreds of trials. */
export function formatRate(ratio: number): string {
  const text = formatPercent(ratio);
  if (text === '100%' && ratio < 1) return '>99%';
  return text === '0%' && ratio > 0 ? '<1%' : text;
}

export const formatInterval = ({ interval }: { interval?: number[] }): string =>
  interval?.map(formatPercent).join(' to ') ?? '-';

export const formatPercentagePoints = (change: number): string =>
  `${change < 0 ? '-' : '+'}${Math.abs(Number((change * 100).toFixed(1)))} points`;

export const formatCount = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export const formatDuration = (seconds: number): string =>
  seconds < 120 ? `${seconds.toFixed(1)} s` : `${(seconds / 60).toFixed(1)} min`;

export const formatTick = ({ tick }: TimelineEntry): string => (tick === undefined ? '' : `tick ${tick}`);

export const formatComparison = (comparison: Comparison): string =>
  comparison.status === 'void'
    ? `void: ${comparison.why}`
    : `${formatPercentagePoints(comparison.change.passed)}, from ${comparison.passed} of ${comparison.trials}`;

export const formatFailureCounts = ({ failures = {} }: VariantReport): string =>
  Object.entries(failures)
    .map(([failureClass, count]) => `${count} ${failureClass}`)
    .join(', ');

/**
 * Returns the trial counts of `variant`. `value` is "N of TOTAL", and `change` is relative to a comparable baseline.
 */
export function buildCountRows(
  variant: VariantReport,
  isJudged: boolean,
): { name: string; value: string; change?: string }[] {
  const buildRow = (name: string, field: CountField): ReturnType<typeof buildCountRows>[number] => {
    const change = variant.comparison?.status === 'compared' ? variant.comparison.change[field] : 0;
    return {
      name,
      value: `${variant[field]} of ${variant.trials}`,
      change: change ? formatPercentagePoints(change) : undefined,
    };
  };
  return [
    buildRow('Reached the gates', 'reachedGates'),
    buildRow('Passed the gates', 'passedGates'),
    isJudged ? buildRow('Accepted', 'accepted') : { name: 'Accepted', value: 'no judge' },
  ];
}

/** Returns a header row followed by one row for each variant. */
export function buildVariantTable({ variants, judges }: Pick<Report, 'variants' | 'judges'>): string[][] {
  const columns = variants.map((variant) => [
    { name: 'Variant', value: variant.name },
    { name: 'Verdict', value: formatVerdict(variant) },
    ...buildCountRows(variant, judges.length > 0).map(({ name, value, change }) => ({
      name,
      value: change ? `${value} (${change})` : value,
    })),
    { name: '95% interval', value: formatInterval(variant) },
    { name: 'Failures', value: formatFailureCounts(variant) || '-' },
    ...(variant.comparison ? [{ name: 'Against the baseline', value: formatComparison(variant.comparison) }] : []),
  ]);
  return [columns[0]?.map(({ name }) => name) ?? [], ...columns.map((row) => row.map(({ value }) => value))];
}

const buildCostRow = ([name, { jobs, seconds, tokens, money }]: [string, Cost]): string[] => [
  name,
  String(jobs),
  formatDuration(seconds),
  tokens.toLocaleString('en-US'),
  String(Number(money.toFixed(4))),
];

/** Returns two tables with header rows: cost by phase and cost by failure class. */
export const buildCostTables = ({ cost }: Pick<Report, 'cost'>): string[][][] =>
  Object.entries({ 'Cost by phase': cost.byPhase, 'Cost by class': cost.byClass }).map(([title, costs]) => [
    [title, 'Jobs', 'Time', 'Tokens', 'Money'],
    ...Object.entries(costs).map(buildCostRow),
  ]);
