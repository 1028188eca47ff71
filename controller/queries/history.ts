import { setTimeout as sleep } from 'node:timers/promises';
import type { Lab } from '../../crd/resource.ts';
import { createTerminalError } from '../util/failure.ts';
import type { EvidenceEvent } from '../events/event.ts';
import { iterateEvents, readEvents, readLastEvents } from '../events/journal.ts';
import { parseStreamName, type StreamName, type StreamSubject } from '../events/streams.ts';
import type { EventType } from '../events/event-types.ts';
import { AttemptState } from '../evaluation/attempt-state.ts';
import type { AttemptId } from '../protocol/play-plan.ts';
import { readTranscript } from '../evaluation/transcript.ts';
import type { Client } from '../operations/client.ts';
import { RunningLab } from '../operations/running-lab.ts';
import { isLive } from '../protocol/run-plan.ts';

/** Selects the evidence of a lab or a playtest, which may have been deleted. */
export interface Selection {
  name: string;
  /** A UID prefix that selects an earlier resource with the same name. Default: the latest resource. */
  uid?: string;
  /** The run number of a lab, or the attempt number of a playtest. */
  number?: number;
}

const FOLLOW_INTERVAL_MS = 200;

/** Lists the streams of the selected lab or playtest, oldest first. Throws `NotFound` if there are none. */
export async function listSelectedStreams(
  client: Client,
  subject: StreamSubject,
  { name, uid = '', number }: Selection,
): Promise<(StreamName & { stream: string })[]> {
  const allStreams = (await client.store.listStreams(`${subject}/${name}/${uid}`)).map(({ name: stream }) => ({
    stream,
    ...parseStreamName(stream),
  }));
  const selectedStreams = allStreams.filter(
    (candidate) => candidate.uid === allStreams.at(-1)?.uid && (number === undefined || candidate.number === number),
  );
  if (selectedStreams.length > 0) return selectedStreams;
  const numberPrefix = number === undefined ? '' : `${subject === 'lab' ? 'run' : 'attempt'} ${number} of `;
  throw createTerminalError(
    'NotFound',
    `There is no evidence of ${numberPrefix}${subject} ${name}. \`labfleet list\` shows the current resources.`,
  );
}

/** Flushes the pending console output and audit files of the lab `name` to the store, and returns the Lab. */
export async function flushLabEvents(client: Client, name: string): Promise<Lab | undefined> {
  const lab = await client.records.get('Lab', { namespace: client.namespace, name });
  if (lab?.status?.phase === 'Ready') {
    // Ignore errors: a lab that has just stopped has already sealed its stream, and needs no flush.
    using running = await RunningLab.open(client, name).catch(() => undefined);
    await running?.call('mark', { quietly: true }).catch(() => undefined);
  }
  return client.get('Lab', name);
}

export interface LabEventOptions<T extends EventType> {
  types?: T[];
  /** If set, streams new events until the lab stops or this signal aborts. */
  follow?: AbortSignal;
  /** If set, starts with only this many of the stored events, and does not read the earlier ones. */
  tail?: number;
  filter?: (event: EvidenceEvent<T>) => boolean;
}

/** Reads the last `tail` events of `streams`, and sets `lastSeqByStream` to the heads at which they end. */
async function readTail<T extends EventType>(
  { store }: Client,
  streams: { stream: string }[],
  { types, tail = 0, filter }: LabEventOptions<T>,
  lastSeqByStream: Map<string, number>,
): Promise<EvidenceEvent<T>[]> {
  if (!Number.isInteger(tail) || tail < 0)
    throw createTerminalError('Usage', `\`tail\` must be a non-negative integer, got ${tail}.`);
  let events: EvidenceEvent<T>[] = [];
  for (const { stream } of streams.toReversed()) {
    const { seq: until } = await store.getHead(stream);
    lastSeqByStream.set(stream, until);
    events = [...(await readLastEvents(store, { stream, types, until }, tail - events.length, filter)), ...events];
  }
  return events;
}

/** Yields the events of `streams` after `lastSeqByStream`, and advances it. */
async function* iterateNewEvents<T extends EventType>(
  { store }: Client,
  streams: { stream: string }[],
  { types, filter }: LabEventOptions<T>,
  lastSeqByStream: Map<string, number>,
): AsyncGenerator<EvidenceEvent<T>> {
  for (const { stream } of streams) {
    for await (const event of iterateEvents(store, { stream, types, after: lastSeqByStream.get(stream) })) {
      lastSeqByStream.set(stream, event.seq);
      if (!filter || filter(event)) yield event;
    }
  }
}

export async function* streamLabEvents<T extends EventType = EventType>(
  client: Client,
  selection: Selection,
  options: LabEventOptions<T> = {},
): AsyncGenerator<EvidenceEvent<T>> {
  const { follow } = options;
  let shouldReadTail = options.tail !== undefined;
  const lastSeqByStream = new Map<string, number>();
  for (let lab = await flushLabEvents(client, selection.name); ; lab = await client.get('Lab', selection.name)) {
    const isFollowing = follow !== undefined && lab !== undefined && isLive(lab);
    const streams = await listSelectedStreams(client, 'lab', selection).catch((error: unknown) =>
      isFollowing ? [] : Promise.reject(error as Error),
    );
    if (shouldReadTail) {
      yield* await readTail(client, streams, options, lastSeqByStream);
      if (!isFollowing) return;
      shouldReadTail = false;
    }
    yield* iterateNewEvents(client, streams, options, lastSeqByStream);
    if (!isFollowing) return;
    await sleep(FOLLOW_INTERVAL_MS, undefined, { signal: follow });
  }
}

/** Lists the attempts that match `selection`, oldest first. */
export async function listAttempts(client: Client, selection: Selection): Promise<AttemptId[]> {
  const streams = await listSelectedStreams(client, 'playtest', selection);
  const playtest = { namespace: client.namespace, name: selection.name, uid: streams[0]?.uid ?? '' };
  const numbers = [...new Set(streams.map(({ number }) => number))];
  return numbers.toSorted((a, b) => a - b).map((attempt) => ({ playtest, attempt }));
}

export const getLatestAttemptId = async (client: Client, selection: Selection): Promise<AttemptId> =>
  (await listAttempts(client, selection)).at(-1) as AttemptId;

/** Loads the state of the attempt `selection.number`, by default the latest. */
export const loadAttemptState = async (client: Client, selection: Selection): Promise<AttemptState> =>
  AttemptState.read(client.store, await getLatestAttemptId(client, selection));

/** Returns all events of one attempt, sorted by time, including the lab events recorded during each play. */
export async function readPlaytestEvents(client: Client, selection: Selection): Promise<EvidenceEvent[]> {
  const attemptState = await loadAttemptState(client, selection);
  const events: EvidenceEvent[][] = [];
  for (const { stream } of await listSelectedStreams(client, 'playtest', {
    ...selection,
    number: attemptState.id.attempt,
  })) {
    events.push(await readEvents(client.store, { stream }));
  }
  for (const { started, finished } of attemptState.plays) {
    if (started) events.push((await readTranscript(client.store, attemptState.id, started, finished?.data.until)).lab);
  }
  return events.flat().toSorted((a, b) => Date.parse(a.time) - Date.parse(b.time));
}

export interface ConsoleOptions extends Pick<LabEventOptions<'console'>, 'follow' | 'tail'> {
  /** Selects the lines that contain this text. `tail` counts only those. */
  contains?: string;
}

/** Yields the console lines of the run `selection.number`, by default the latest. */
export async function* streamConsoleLines(
  client: Client,
  selection: Selection,
  { follow, tail, contains = '' }: ConsoleOptions = {},
): AsyncGenerator<string> {
  const lab = await client.records.get('Lab', { namespace: client.namespace, name: selection.name });
  const currentRun = selection.uid === undefined ? lab?.status?.run : undefined;
  // Use the last run with a sidecar stream: a lab deleted just before a run started has no console for that run.
  const number =
    selection.number ??
    currentRun ??
    (await listSelectedStreams(client, 'lab', selection)).findLast(({ writer }) => writer === 'sidecar')?.number;
  for await (const { data } of streamLabEvents(
    client,
    { name: selection.name, uid: selection.uid ?? lab?.metadata.uid, number },
    { types: ['console'], follow, tail, filter: (event) => event.data.line.includes(contains) },
  ))
    yield data.line;
}
