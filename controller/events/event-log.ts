import { log, type LogFields, type LogLevel } from '../util/log.ts';
import type { EventData, EventType, JudgeRunId, Outcome, PlayId } from './event-types.ts';
import { parseStreamName } from './streams.ts';

type LogEntry = [level: LogLevel, message: string, fields?: LogFields];

const getPlayFields = ({ variant, trial, scenario, retry }: PlayId): LogFields => ({ variant, trial, scenario, retry });

const getJudgeFields = ({ variant, trial, judge, round }: JudgeRunId): LogFields => ({ variant, trial, judge, round });

const getOutcomeFields = ({ reason, blame }: Outcome): LogFields => ({ reason, failureClass: blame });

const getOutcomeLevel = ({ blame }: Outcome): LogLevel => (blame === 'infrastructure' ? 'warn' : 'info');

/** The events that are state changes. Each entry selects its fields, so that no console line or command is logged. */
const LOG_ENTRY_BUILDERS: { [T in EventType]?: (data: EventData[T]) => LogEntry | undefined } = {
  'run.started': ({ pid }) => ['info', 'run started', { pid }],
  'run.launched': ({ minecraft, loader, mods }) => [
    'info',
    'server launched',
    { minecraft, loader, modCount: mods.length },
  ],
  'run.ready': ({ pid }) => ['info', 'server ready', { pid }],
  'run.stopping': ({ cause, failure }) => [
    failure ? 'warn' : 'info',
    'server stopping',
    { cause, reason: failure?.reason },
  ],
  'run.exited': ({ code, failure }) => [
    failure ? 'warn' : 'info',
    'server exited',
    { exitCode: code, reason: failure?.reason },
  ],
  'run.sealed': ({ worldError }) => [worldError ? 'warn' : 'info', 'run sealed', { worldError }],
  'run.concluded': ({ reason, failed, sealed }) => [failed ? 'warn' : 'info', 'run concluded', { reason, sealed }],
  gap: ({ of, why }) => ['warn', 'output not recorded', { source: of, detail: why }],
  snapshot: ({ name }) => ['info', 'snapshot created', { snapshot: name }],

  'attempt.started': () => ['info', 'attempt started'],
  'attempt.finished': ({ verdict, outcome }) => ['info', 'attempt finished', { verdict, ...getOutcomeFields(outcome) }],
  'attempt.rejudged': ({ round }) => ['info', 'rejudge started', { round }],
  'attempt.abandoned': ({ reason }) => ['warn', 'attempt abandoned', { reason }],
  'trial.prepared': ({ variant, trial, lab, reset }) => [
    'info',
    'trial prepared',
    { variant, trial, lab: lab.name, reset },
  ],
  'lab.reset': ({ variant, trial, run }) => ['info', 'lab reset', { variant, trial, run }],
  'play.started': (play) => [
    play.retry > 0 ? 'warn' : 'info',
    play.retry > 0 ? 'play retried' : 'play started',
    { ...getPlayFields(play), lab: play.lab.name, run: play.lab.run, reason: play.unplayable?.reason },
  ],
  'play.finished': (play) => [
    getOutcomeLevel(play.outcome),
    'play finished',
    { ...getPlayFields(play), ...getOutcomeFields(play.outcome) },
  ],
  'play.released': (play) => ['debug', 'play released', getPlayFields(play)],
  'hearing.started': (run) => ['info', 'judge started', getJudgeFields(run)],
  'hearing.finished': (run) => [
    getOutcomeLevel(run.outcome),
    'judge finished',
    { ...getJudgeFields(run), ...getOutcomeFields(run.outcome) },
  ],
  'hearing.released': (run) => ['debug', 'judge released', getJudgeFields(run)],

  'harness.started': () => ['info', 'job started'],
  'harness.finished': ({ interruption }) => [
    interruption ? 'warn' : 'info',
    'job finished',
    { reason: interruption?.reason },
  ],
  'driver.finished': ({ result, reason }) => ['info', 'driver finished', { result, reason }],
  'model.reply': ({ error }) => (error ? ['warn', 'model request failed', { detail: error }] : undefined),
};

/** Returns the fields that identify the run or the attempt of `stream`. Snapshot and reward streams have none. */
export function getStreamLogFields(stream: string): LogFields {
  const { subject, name, number } = parseStreamName(stream);
  if (subject === 'lab') return { kind: 'Lab', name, run: number };
  return subject === 'playtest' ? { kind: 'Playtest', name, attempt: number } : {};
}

/** Logs an event of `stream` if it is a state change. A worker omits `namespace`, which its logger already binds. */
export function logEvent<T extends EventType>(
  stream: string,
  { type, data }: { type: T; data: EventData[T] },
  namespace?: string,
): void {
  const entry = LOG_ENTRY_BUILDERS[type]?.(data);
  if (!entry) return;
  const [level, message, fields] = entry;
  log[level]({ ...(namespace && { namespace }), ...getStreamLogFields(stream), ...fields }, message);
}
