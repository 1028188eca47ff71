// Selects the streams and sequence ranges that a trajectory is exported from.

import { createTerminalError } from '../../util/failure.ts';
import { type EvidenceEvent, parseEventId } from '../../events/event.ts';
import { readEvents } from '../../events/journal.ts';
import { formatStreamContext, formatControllerStreamName, formatSidecarStreamName } from '../../events/streams.ts';
import type { JudgeRunId, PlayId, TrialId } from '../../events/event-types.ts';
import type { Play } from '../../evaluation/attempt-state.ts';
import { formatJobStream } from '../../protocol/play-plan.ts';
import { readTranscript } from '../../evaluation/transcript.ts';
import type { Attempt } from './attempt.ts';

export interface ExportFilter {
  variant?: string;
  trial?: number;
  scenario?: string;
}

export interface StreamSelection {
  stream: string;
  /** Sequence ranges, each (after, until]. Default: the whole stream. */
  ranges?: [after: number, until: number][];
  /** The event that started the job that writes `stream`. */
  startedBy?: EvidenceEvent<'play.started' | 'hearing.started'>;
  /** Whether the job has finished, in which case `stream` should end with `harness.finished`. */
  isJobFinished?: boolean;
}

export const matchesFilter = (
  { variant, trial, scenario }: ExportFilter,
  id: TrialId & { scenario?: string },
): boolean =>
  (variant ?? id.variant) === id.variant &&
  (trial ?? id.trial) === id.trial &&
  (scenario ?? id.scenario) === id.scenario;

export const hasFilter = ({ variant, trial, scenario }: ExportFilter): boolean =>
  (variant ?? trial ?? scenario) !== undefined;

/**
 * Returns the controller events that match `filter`. Any filter excludes `attempt.finished`, which covers all trials.
 */
export const selectAttemptEvents = ({ events }: Attempt, filter: ExportFilter): EvidenceEvent[] =>
  events.filter(({ type, data }) =>
    'trial' in data
      ? matchesFilter(filter, data as PlayId | JudgeRunId)
      : type !== 'attempt.finished' || !hasFilter(filter),
  );

/** Selects the lab stream ranges and the job stream of each matching play, then the job stream of each judge run. */
export async function selectStreams(attempt: Attempt, filter: ExportFilter): Promise<StreamSelection[]> {
  const { attemptState } = attempt;
  const plays = attemptState.plays.filter(({ id }) => matchesFilter(filter, id));
  if (plays.length === 0 && hasFilter(filter))
    throw createTerminalError(
      'NotFound',
      `No play of attempt ${attemptState.id.attempt} matches the variant, trial and scenario filters. \`labfleet explain\` lists the plays.`,
    );
  const selections = new Map<string, StreamSelection>();
  for (const play of plays) {
    for (const [stream, range] of await computeLabRanges(attempt, play))
      selections.set(stream, { stream, ranges: [...(selections.get(stream)?.ranges ?? []), range] });
    const stream = formatJobStream(attemptState.id, play.id);
    if (play.started?.data.plan)
      selections.set(stream, { stream, startedBy: play.started, isJobFinished: Boolean(play.finished) });
  }
  const judgeRunSelections = attemptState.judgeRuns
    .filter(({ id }) => matchesFilter(filter, id))
    // A container judge writes no stream: its answer is in the `hearing.finished` event.
    .map(({ id, started, finished }) => ({
      stream: formatJobStream(attemptState.id, id),
      startedBy: started,
      isOver: finished !== undefined && finished.data.answer === undefined,
    }));
  return [...selections.values(), ...judgeRunSelections];
}

/** Returns the lab stream ranges of a play. Later events are excluded, so a running lab does not change the export. */
async function computeLabRanges(
  { attemptState }: Attempt,
  { started, finished }: Play,
): Promise<[string, [number, number]][]> {
  if (!started) return [];
  const { lab, after } = started.data;
  const stream = formatSidecarStreamName(lab, lab.run);
  const conclusionStream = formatControllerStreamName(formatStreamContext('lab', lab, lab.run));
  const [ready] = await readEvents(attemptState.store, { stream, types: ['run.ready'] });
  const until = finished?.data.until ?? (await readTranscript(attemptState.store, attemptState.id, started)).until;
  const deciding = parseEventId(finished?.data.outcome.deciding ?? '');
  const ranges: [string, [number, number]][] = [
    [stream, [0, Math.min(ready?.seq ?? after, after)]],
    [stream, [after, until]],
  ];
  return deciding.stream === conclusionStream ? [...ranges, [conclusionStream, [0, deciding.seq]]] : ranges;
}
