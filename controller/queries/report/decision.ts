import { type EvidenceEvent, parseEventId } from '../../events/event.ts';
import { formatSidecarStreamName } from '../../events/streams.ts';
import type { Play } from '../../evaluation/attempt-state.ts';
import type { Decision, TimelineEntry } from './model.ts';
import type { EventReader } from './event-reader.ts';
import { toTimelineEntry } from './timeline.ts';

const DISPLAY_LIMITS = { causes: 6, ledUp: 8, consoleBefore: 8, consoleAfter: 8 };

/** Event types omitted from causes: they link to a whole conversation or attempt, and contain no game state. */
const IGNORED_CAUSE_TYPES = new Set([
  'model.request',
  'model.reply',
  'attempt.started',
  'play.started',
  'hearing.started',
]);

export interface Replay extends Play {
  timeline: TimelineEntry[];
}

/** Reads the console lines in the range (after, until] of `stream`. */
type ConsoleReader = (range: { stream: string; after: number; until: number }) => Promise<EvidenceEvent[]>;

/** Reads each range once, because every failed GameTest of a play has a decision with the same console. */
export function createConsoleReader(reader: EventReader): ConsoleReader {
  const linesByRange = new Map<string, Promise<EvidenceEvent[]>>();
  return (range) => {
    const key = JSON.stringify(range);
    const lines = linesByRange.get(key) ?? reader.readRange({ ...range, types: ['console'] });
    linesByRange.set(key, lines);
    return lines;
  };
}

async function loadCauses(reader: EventReader, event: EvidenceEvent): Promise<EvidenceEvent[]> {
  const directCauses = await Promise.all(
    (event.causes ?? []).slice(-DISPLAY_LIMITS.causes).map((id) => reader.readEvent(id)),
  );
  const causes = directCauses.flatMap((cause) => (cause && !IGNORED_CAUSE_TYPES.has(cause.type) ? [cause] : []));
  const chains = await Promise.all(causes.map(async (cause) => [...(await loadCauses(reader, cause)), cause]));
  return chains.flat().slice(-DISPLAY_LIMITS.causes);
}

async function loadConsoleContext(
  readConsole: ConsoleReader,
  { started, finished }: Play,
  decidingEventId: string,
): Promise<TimelineEntry[]> {
  if (!started || !finished) return [];
  const { lab, after } = started.data;
  const { until } = finished.data;
  const stream = formatSidecarStreamName(lab, lab.run);
  const decidingPosition = parseEventId(decidingEventId);
  const seq = decidingPosition.stream === stream ? decidingPosition.seq : until;
  // A server startup error precedes the play's range of the stream, so in that case read from the beginning.
  const lines = await readConsole({ stream, after: seq <= after ? 0 : after, until });
  return [
    ...lines.filter((line) => line.seq <= seq).slice(-DISPLAY_LIMITS.consoleBefore),
    ...lines.filter((line) => line.seq > seq).slice(0, DISPLAY_LIMITS.consoleAfter),
  ].map((line) => toTimelineEntry(line));
}

export function findDecidingPlay(replays: Replay[], decidingEventId: string): Replay | undefined {
  const { stream, seq } = parseEventId(decidingEventId);
  const containsLabEvent = ({ started, finished }: Replay): boolean =>
    started !== undefined &&
    stream === formatSidecarStreamName(started.data.lab, started.data.lab.run) &&
    seq <= (finished?.data.until ?? 0);
  return (
    replays.find(({ finished }) => finished && (finished.data.outcome.deciding ?? finished.id) === decidingEventId) ??
    // A judge can cite any event of any play.
    replays.find(({ timeline }) => timeline.some(({ id }) => id === decidingEventId)) ??
    replays.find(containsLabEvent)
  );
}

/**
 * Loads the event `decidingEventId` and its context. Returns `undefined` if it is no longer stored, as after pruning.
 */
export async function loadDecision(
  reader: EventReader,
  readConsole: ConsoleReader,
  replays: Replay[],
  decidingEventId: string,
): Promise<Decision | undefined> {
  const event = await reader.readEvent(decidingEventId);
  if (!event) return undefined;
  const play = findDecidingPlay(replays, decidingEventId);
  const timeline = play?.timeline ?? [];
  const decidingIndex = timeline.findIndex(({ id }) => id === decidingEventId);
  const precedingEntries =
    decidingIndex === -1 ? timeline.filter(({ time }) => time <= event.time) : timeline.slice(0, decidingIndex);
  const [causes, lines] = await Promise.all([
    loadCauses(reader, event),
    play ? loadConsoleContext(readConsole, play, decidingEventId) : [],
  ]);
  return {
    event: timeline[decidingIndex] ?? toTimelineEntry(event),
    causes: causes.map((cause) => toTimelineEntry(cause)),
    scenario: play?.id.scenario,
    ledUp: precedingEntries.slice(-DISPLAY_LIMITS.ledUp),
    console: lines,
  };
}
