import type { CriterionResult, GateResult } from '../../events/event-types.ts';
import { type Markup, markup } from '../markup.ts';
import type {
  FrameReport,
  JudgeRunReport,
  TimelineEntry,
  PlayReport,
  TrialReport,
} from '../../queries/report/model.ts';
import { formatDuration, FAILURE_CLASS_DESCRIPTIONS } from '../format.ts';
import {
  getTrialAnchor,
  renderBadge,
  renderDecision,
  renderTimeline,
  renderMessage,
  STATUS_SYMBOLS,
  getStatusClass,
} from './parts.ts';

const renderGates = (gates: GateResult[]): Markup =>
  markup`<p class="gates">${gates.map(({ gate, status, observed }) => markup`<span class="${status}" title="${observed}">${STATUS_SYMBOLS[status]} ${gate}</span>`)}</p>
${gates.filter(({ status }) => status !== 'pass').map(({ gate, observed }) => markup`<p class="said"><b>${gate}:</b> ${renderMessage(observed)}</p>`)}`;

export const renderFrames = (frames: FrameReport[]): Markup =>
  markup`<div class="frames">${frames.map(({ picture, caption }) => markup`<svg role="img" viewBox="0 0 1 1"><title>${caption}</title><use href="#:${picture}"/></svg>`)}</div>`;

function renderPlayHeading({ scenario, aim, retry, superseded, outcome, cost }: PlayReport): Markup {
  const notes = [
    aim && `to ${aim}`,
    retry > 0 && `try ${retry + 1}`,
    superseded && 'played again',
    outcome ? formatDuration(cost.seconds) : 'not finished',
  ];
  return markup`<h4>${scenario} <small>${notes.filter(Boolean).join(' · ')}</small></h4>`;
}

function renderPlay(play: PlayReport, decidingEventId: string | undefined): Markup {
  const { outcome, gates, timeline = [], frames = [] } = play;
  const failure = outcome?.blame ? outcome : undefined;
  return markup`<section class="play">${renderPlayHeading(play)}
${renderGates(gates)}
${failure && !failure.reason.startsWith('Gate') && markup`<p class="said"><b>${failure.blame}:</b> ${renderMessage(failure.message)}</p>`}
${frames.length > 0 && renderFrames(frames)}
${play.framesLeftOut === true && markup`<p class="note">No frames were drawn for this play. A higher <code>--frames</code> draws them.</p>`}
${timeline.length > 0 && markup`<details class="timeline"${failure && ' open'}><summary>Timeline</summary>${renderTimeline(timeline, failure?.deciding ?? decidingEventId)}</details>`}</section>`;
}

function renderCriterion({ name, status, votes }: CriterionResult, citedEntries: TimelineEntry[]): Markup {
  const events = new Set(votes.flatMap((vote) => vote.events));
  return markup`<p class="gates"><span class="${status}">${STATUS_SYMBOLS[status]} ${name}</span></p>
${votes.map(({ answer, reason }) => markup`<p class="said"><b>${answer}:</b> ${reason}</p>`)}
${events.size > 0 && markup`<details><summary>What it cites</summary>${renderTimeline(citedEntries.filter(({ id }) => events.has(id)))}</details>`}`;
}

function renderJudgeRun({
  judge,
  round,
  superseded,
  outcome,
  criteria,
  cited: citedEntries = [],
}: JudgeRunReport): Markup {
  const notes = [
    (superseded || round > 1) && `round ${round}`,
    superseded && 'judged again since',
    !outcome && 'not finished',
  ];
  return markup`<section class="play"><h4>Judge ${judge} <small>${notes.filter(Boolean).join(' · ')}</small></h4>
${outcome?.blame !== undefined && outcome.blame !== 'subject' && markup`<p class="said"><b>${outcome.blame}:</b> ${outcome.message}</p>`}
${criteria.map((criterion) => renderCriterion(criterion, citedEntries))}</section>`;
}

/** Renders `trial` as a `details` element. The anchor is inside it, so that following a link expands it. */
export function renderTrial(trial: TrialReport): Markup {
  const { variant, outcome, decision, otherDecisions = [], plays, hearings } = trial;
  return markup`<details class="trial is-${getStatusClass(trial)}"><summary>${renderBadge(trial)}<b>${variant} · ${trial.trial}</b><span>${outcome?.message}</span></summary>
<div id="${getTrialAnchor(trial)}">
${outcome?.blame !== undefined && markup`<p class="note">${FAILURE_CLASS_DESCRIPTIONS[outcome.blame]}</p>`}
${plays.length === 0 && markup`<p class="note">It was not played.</p>`}
${decision && renderDecision(decision)}${otherDecisions.map(renderDecision)}
${hearings.toReversed().map(renderJudgeRun)}
${plays.map((play) => renderPlay(play, decision?.event.id))}
</div></details>\n`;
}
