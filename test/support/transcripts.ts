import type { EvidenceEvent } from '../../controller/events/event.ts';
import type { EventData } from '../../controller/events/event-types.ts';
import type { Transcript } from '../../controller/evaluation/transcript.ts';
import type { PlaytestSpec } from '../../crd/playtest.ts';
import { buildStepEvent, type EventTuple, buildObservationEvent, buildEventStream } from './recorded-play.ts';

export const GAME_SPEC: PlaytestSpec = {
  genre: 'game',
  fleet: 'race',
  subject: ['race'],
  started: 'if entity @a',
  scenarios: [
    { name: 'runs', ending: 'win', steps: [{ do: 'jump' }] },
    { name: 'agent', ending: 'win', agent: { model: { baseURL: 'http://127.0.0.1/v1', name: 'scripted' } } },
  ],
};

export const buildLaunchedEvent = (mod: object = {}): EventTuple => {
  const mods = [{ id: 'race', name: 'race.jar', ...mod }];
  return ['run.launched', { mods, datapacks: [] } as unknown as EventData['run.launched']];
};

export const READY: EventTuple = ['run.ready', { pid: 1, loaded: [{ id: 'race', version: '1' }] }];
export const TICKED: EventTuple = ['ticked', { from: 0, to: 1 }];
export const MARK: EventTuple = ['mark', {}];
export const SPAWNED: EventTuple = ['spawn', { player: 'bot', present: true, observed: 'bot spawned.' }];
export const FINISHED: EventTuple = ['harness.finished', {}];
export const JUMP = buildStepEvent({ do: 'jump' });

export const buildConsoleEvent = (level: string, text: string): EventTuple => [
  'console',
  { line: `[12:00:00] [Server thread/${level}]: ${text}` },
];

export const buildExitedEvent = (reason: string): EventTuple => [
  'run.exited',
  { failure: { reason, message: `It ended: ${reason}.` } },
];

export interface TranscriptParts {
  scenario?: string;
  unplayable?: EventData['play.started']['unplayable'];
  boot?: EventTuple[];
  lab?: EventTuple[];
  /** The actor of every event in `lab` except marks. */
  actor?: string;
  /** The harness events between `spawn` and `harness.finished`. */
  play?: EventTuple[];
  harness?: EventTuple[];
}

/** Builds the transcript of a play that is won and passes its gates. `parts` overrides the defaults. */
export function buildTestTranscript({
  scenario = 'runs',
  unplayable,
  actor = 'harness',
  ...parts
}: TranscriptParts = {}): Transcript {
  const {
    boot = [buildLaunchedEvent(), READY],
    lab = [TICKED, MARK],
    play = [buildObservationEvent(0), JUMP, buildObservationEvent(5, { ending: 'win' })],
  } = parts;
  const data = {
    variant: 'default',
    trial: 1,
    scenario,
    retry: 0,
    lab: { name: 'a', uid: 'a', run: 1 },
    after: 0,
    unplayable,
  };
  return {
    started: buildEventStream('attempt', [['play.started', data]])[0] as EvidenceEvent<'play.started'>,
    boot: buildEventStream('boot', boot).map((event) => ({
      ...event,
      actor: event.type === 'command' ? 'user:admin' : 'sidecar',
    })),
    lab: buildEventStream('lab', lab).map((event) => (event.type === 'mark' ? event : { ...event, actor })),
    harness: buildEventStream('play', parts.harness ?? [SPAWNED, ...play, FINISHED]),
    until: lab.length,
  };
}
