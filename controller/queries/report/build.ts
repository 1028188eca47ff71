import type { Playtest } from '../../../crd/resource.ts';
import { mapWithConcurrency } from '../../util/concurrency.ts';
import { hasReason, createTerminalError } from '../../util/failure.ts';
import type { Client } from '../../operations/client.ts';
import { loadAttemptState, type Selection } from '../history.ts';
import { getFailureCondition } from '../../operations/resources.ts';
import { isAttemptCurrent } from '../../reconcilers/playtest/revision.ts';
import type { AttemptState, Play } from '../../evaluation/attempt-state.ts';
import { formatTrialKey } from '../../protocol/play-plan.ts';
import { createConsoleReader, loadDecision, type Replay } from './decision.ts';
import { FrameCache } from './frame-cache.ts';
import type { TimelineEntry, Report, TrialReport } from './model.ts';
import { buildReportOutline } from './outline.ts';
import { EventReader } from './event-reader.ts';
import { toTimelineEntry, truncateTimeline, buildTimeline } from './timeline.ts';

const TRIAL_CONCURRENCY = 8;

/** Returns the number of the attempt that plays the current spec. That attempt may not have started. */
export const getCurrentAttemptNumber = (playtest: Playtest): number =>
  (playtest.status?.attempt ?? 0) + (isAttemptCurrent(playtest) ? 0 : 1);

/**
 * Loads the selected attempt. For an existing Playtest the default is the attempt of its current spec, so that an
 * attempt that has not started cannot report an older verdict.
 */
export async function loadCurrentAttempt(client: Client, selection: Selection): Promise<AttemptState> {
  const { name, uid, number } = selection;
  const isLatest = uid === undefined && number === undefined;
  const playtest = isLatest ? await client.records.get('Playtest', { namespace: client.namespace, name }) : undefined;
  if (!playtest) return loadAttemptState(client, selection);
  const currentSelection = { name, uid: playtest.metadata.uid, number: getCurrentAttemptNumber(playtest) };
  return loadAttemptState(client, currentSelection).catch((error: unknown) => {
    if (!hasReason(error, 'NotFound')) throw error;
    const detail = getFailureCondition(playtest)?.message ?? 'Wait for it with `labfleet apply`.';
    throw createTerminalError(
      'NotFound',
      `Playtest ${name} has not started an attempt for its current spec. ${detail}\nUse --attempt or --uid to select an earlier attempt.`,
    );
  });
}

export interface ReportDetailOptions {
  /** Selects the trials whose timeline and decision are loaded. Default: all trials. */
  detailed?: (outline: Report) => TrialReport[];
  /** The maximum number of visually distinct plays for which frames are rendered. Default: none. */
  frames?: number;
}

/** Builds a report from stored evidence only, so it works after the playtest and its labs are deleted. */
export async function buildReport(
  attemptState: AttemptState,
  { detailed, frames }: ReportDetailOptions = {},
): Promise<Report> {
  const report = buildReportOutline(attemptState);
  const reader = await EventReader.open(attemptState);
  const frameCache = frames === undefined ? undefined : new FrameCache(frames);
  const plays = Map.groupBy(attemptState.plays, ({ id }) => formatTrialKey(id));

  await mapWithConcurrency(interleaveByOutcome(detailed?.(report) ?? report.trials), TRIAL_CONCURRENCY, (trial) =>
    addTrialDetails(reader, trial, plays.get(formatTrialKey(trial)) ?? [], frameCache),
  );
  return { ...report, pictures: frameCache?.pictures };
}

/** Adds the timelines, frames, cited events and decisions to `trial`, whose plays are `plays`. */
export async function addTrialDetails(
  reader: EventReader,
  trial: TrialReport,
  plays: Play[],
  frameCache?: FrameCache,
): Promise<Replay[]> {
  const pinnedEventIds = new Set([
    ...listCitedEventIds(trial.hearings),
    trial.outcome?.deciding,
    ...trial.plays.map(({ outcome }) => outcome?.deciding),
  ]);
  const replays = await Promise.all(
    plays.map(async (play, index): Promise<Replay> => {
      const harnessEvents = await reader.readPlayEvents(play.id);
      const timeline = buildTimeline(harnessEvents);
      Object.assign(
        trial.plays[index]!,
        { timeline: truncateTimeline(timeline, pinnedEventIds) },
        frameCache?.getFrames(harnessEvents),
      );
      return { ...play, timeline };
    }),
  );
  for (const judgeRun of trial.hearings)
    judgeRun.cited = await loadTimelineEntries(reader, replays, listCitedEventIds([judgeRun]));
  Object.assign(trial, await loadDecisions(reader, replays, trial));
  return replays;
}

async function loadDecisions(
  reader: EventReader,
  replays: Replay[],
  { outcome: trialOutcome, results }: TrialReport,
): Promise<Pick<TrialReport, 'decision' | 'otherDecisions'>> {
  const eventIds = new Set(results.flatMap(({ outcome }) => (outcome?.blame && outcome.deciding) ?? []));
  const readConsole = createConsoleReader(reader);
  const decisions = await Promise.all(
    [...eventIds].map((eventId) => loadDecision(reader, readConsole, replays, eventId)),
  );
  const { primary, others } = Object.groupBy(
    decisions.filter((decision) => decision !== undefined),
    ({ event }) => (event.id === trialOutcome?.deciding ? 'primary' : 'others'),
  );
  return { decision: primary?.[0], otherDecisions: others };
}

const listCitedEventIds = (judgeRuns: TrialReport['hearings']): string[] => [
  ...new Set(
    judgeRuns.flatMap(({ criteria }) => criteria.flatMap(({ votes }) => votes.flatMap(({ events }) => events))),
  ),
];

async function loadTimelineEntries(reader: EventReader, replays: Replay[], ids: string[]): Promise<TimelineEntry[]> {
  const entriesById = new Map(replays.flatMap(({ timeline }) => timeline).map((entry) => [entry.id, entry]));
  const entries = await Promise.all(
    ids.map(async (id) => entriesById.get(id) ?? reader.readEvent(id).then((event) => event && toTimelineEntry(event))),
  );
  return entries.filter((entry) => entry !== undefined);
}

/**
 * Orders `trials` round-robin by variant and outcome reason, failures first, so that rare outcomes get frames before
 * the frame limit is reached.
 */
function interleaveByOutcome(trials: TrialReport[]): TrialReport[] {
  const trialsByOutcome = Map.groupBy(trials, ({ variant, outcome }) => `${variant} ${outcome?.reason}`);
  return [...trialsByOutcome.values()]
    .flatMap((group) => group.map((trial, rank) => ({ trial, rank: rank - (trial.outcome?.blame ? 0.5 : 0) })))
    .toSorted((a, b) => a.rank - b.rank)
    .map(({ trial }) => trial);
}
