import { formatCaseName, formatTrials } from '../../evaluation/results-text.ts';
import { isPassingVerdict } from '../../evaluation/verdict.ts';
import { chooseTrial } from '../explain.ts';
import { listFailures } from '../failures.ts';
import { Markup, markup } from '../markup.ts';
import type { Report, TrialReport, VariantReport } from '../../queries/report/model.ts';
import {
  formatComparison,
  buildCostTables,
  buildCountRows,
  formatDuration,
  formatFailureCounts,
  formatInterval,
  formatRate,
  formatCount,
  formatVerdict,
  FAILURE_CLASS_DESCRIPTIONS,
} from '../format.ts';
import { getTrialAnchor, renderBadge, renderDecision, renderMessage, STATUS_SYMBOLS, getStatusClass } from './parts.ts';
import { renderComparisons } from './comparison.ts';
import { renderResults } from './results.ts';
import { STYLE } from './style.ts';
import { renderFrames, renderTrial } from './trial.ts';

/** Blocks all scripts and external resources. */
const CONTENT_SECURITY_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

const MAX_REASON_COUNT = 2;

function renderHeader(report: Report): Markup {
  const { playtest, genre, brief, trials, round, startedAt, finishedAt } = report;
  const details = [
    `genre ${genre}`,
    `attempt ${playtest.attempt}`,
    round > 1 && `judged ${round} times`,
    formatCount(trials.length, 'trial'),
    finishedAt && round === 1 && formatDuration((Date.parse(finishedAt) - Date.parse(startedAt)) / 1000),
    `${startedAt.slice(0, 16).replace('T', ' ')} UTC`,
  ];
  return markup`<header><p class="note">labfleet playtest · ${details.filter(Boolean).join(' · ')}</p>
<h1>${playtest.name} ${renderBadge(report)}</h1>${brief !== undefined && markup`<p class="brief">${brief}</p>`}</header>`;
}

function renderVerdictPanel(report: Report): Markup {
  const { outcome, verdict } = report;
  const trial = outcome.deciding === undefined ? undefined : chooseTrial(report);
  const play = trial?.plays.findLast(({ scenario }) => scenario === trial.decision?.scenario);
  const note = verdict === 'Passed' ? 'No judge was declared, so nothing is claimed about quality.' : undefined;
  return markup`<section class="card verdict ${getStatusClass(report)}"><div><p class="lead">${renderMessage(outcome.message)}</p>
<p class="note">${outcome.blame ? FAILURE_CLASS_DESCRIPTIONS[outcome.blame] : note} ${trial && markup`<a href="#${getTrialAnchor(trial)}">Open the trial</a>`}</p>
${trial?.decision && renderDecision(trial.decision)}</div>${play?.frames?.length ? renderFrames(play.frames.slice(-1)) : undefined}</section>`;
}

function renderIntervalBar({ passed, finished, interval }: VariantReport, passRate: number): Markup | undefined {
  const [low, high] = interval ?? [];
  if (low === undefined || high === undefined) return undefined;
  const toCssPercent = (ratio: number): string => `${(ratio * 100).toFixed(1)}%`;
  return markup`<div class="bar" aria-hidden="true"><span class="range" style="left:${toCssPercent(low)};width:${toCssPercent(high - low)}"></span><span class="needed" style="left:${toCssPercent(passRate)}"></span><span class="point" style="left:${toCssPercent(passed / finished)}"></span></div>`;
}

const renderTrialLink = (trial: TrialReport): Markup =>
  markup`<a class="${getStatusClass(trial)}" href="#${getTrialAnchor(trial)}" aria-label="Trial ${trial.trial}: ${formatVerdict(trial)}" title="Trial ${trial.trial}: ${formatVerdict(trial)}">${STATUS_SYMBOLS[getStatusClass(trial)]}</a>`;

/** Renders the first `MAX_REASON_COUNT` failure groups of `variant`, so that variants can be compared. */
function renderFailureReasons({ results }: Report, variant: string): Markup[] {
  const failures = listFailures(results.filter((summary) => summary.variant === variant)).slice(0, MAX_REASON_COUNT);
  return failures.map(
    (failure) =>
      markup`<p class="reason ${getStatusClass(failure)}"><a href="#${getTrialAnchor({ variant, trial: failure.trials[0]! })}">${formatTrials(failure.trials)}</a><span>${formatCaseName(failure)}: ${renderMessage(failure.outcome.message)}</span></p>`,
  );
}

function renderVariantCard(report: Report, variant: VariantReport): Markup {
  const { name, passed, finished, comparison } = variant;
  const trials = report.trials.filter((trial) => trial.variant === name);
  const rows = [
    ...buildCountRows(variant, report.judges.length > 0),
    { name: 'Failures', value: formatFailureCounts(variant) || 'none', change: undefined },
  ];
  return markup`<article class="card variant ${getStatusClass(variant)}"><h3>${name} ${renderBadge(variant)}</h3>
<p class="rate"><b>${finished > 0 ? formatRate(passed / finished) : '-'}</b> ${passed} of ${finished} passed</p>
${renderIntervalBar(variant, report.passRate)}
<p class="note spread"><span>95% interval: ${formatInterval(variant)}</span><span>needs ${formatRate(report.passRate)}</span></p>
<dl>${rows.map((row) => markup`<dt>${row.name}</dt><dd>${row.value}${row.change !== undefined && markup` <small>${row.change}</small>`}</dd>`)}</dl>
${comparison && markup`<p class="baseline">Baseline: ${formatComparison(comparison)}</p>`}
<nav class="dots" aria-label="Trials of ${name}">${trials.map(renderTrialLink)}</nav>
${renderFailureReasons(report, name)}</article>`;
}

const renderCostTable = ([heading = [], ...rows]: string[][]): Markup =>
  markup`<div class="card"><table><tr>${heading.map((cell) => markup`<th>${cell}</th>`)}</tr>
${rows.map((row) => markup`<tr>${row.map((cell) => markup`<td>${cell}</td>`)}</tr>`)}</table></div>`;

function renderTrialSection({ variants, trials }: Report): Markup {
  const byVariant = Map.groupBy(trials, ({ variant }) => variant);
  const ordered = variants.flatMap(({ name }) => byVariant.get(name) ?? []);
  const { failed = [], passed = [] } = Object.groupBy(ordered, ({ verdict }) =>
    isPassingVerdict(verdict) ? 'passed' : 'failed',
  );
  const filter = markup`<label><input type="checkbox" id="only-failed"> Only the ${failed.length} that did not pass</label>`;
  return markup`<div class="spread"><h2>Trials</h2>${failed.length > 0 && passed.length > 0 && filter}</div>
<div class="card trials">${[...failed, ...passed].map(renderTrial)}</div>`;
}

export function renderHtml(report: Report): string {
  const { playtest, variants, pictures = [] } = report;
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${CONTENT_SECURITY_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${playtest.name}: ${formatVerdict(report)}</title><link rel="icon" href="data:,">
<style>${new Markup(STYLE)}</style></head>
<body><main>${renderHeader(report)}
${renderVerdictPanel(report)}
<h2>Variants</h2><div class="columns">${variants.map((variant) => renderVariantCard(report, variant))}</div>
${renderComparisons(report)}
${renderResults(report)}
${renderTrialSection(report)}
<h2>Cost</h2><div class="columns costs">${buildCostTables(report).map(renderCostTable)}</div>
<p class="note">Passed gates show only that the subject has no obvious defect. Frames are maps drawn from observed positions. The whole record: <code>labfleet events --playtest ${playtest.name} --uid ${playtest.uid.slice(0, 8)} --attempt ${playtest.attempt}</code></p>
</main>
<svg hidden><defs>${pictures.map((png, index) => markup`<image id=":${index}" width="1" height="1" href="data:image/png;base64,${png}"/>`)}</defs></svg>
</body></html>\n`.source;
}
