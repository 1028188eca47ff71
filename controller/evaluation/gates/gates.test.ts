import { expect, test } from 'vitest';
import { buildStepEvent, type EventTuple, buildObservationEvent } from '../../../test/support/recorded-play.ts';
import {
  buildExitedEvent,
  GAME_SPEC,
  JUMP,
  buildLaunchedEvent,
  buildConsoleEvent,
  MARK,
  type TranscriptParts,
  READY,
  SPAWNED,
  TICKED,
  buildTestTranscript,
} from '../../../test/support/transcripts.ts';
import { evaluateGates } from './gates.ts';

const getGateStatuses = (parts: TranscriptParts, spec = GAME_SPEC): Record<string, string> =>
  Object.fromEntries(evaluateGates(spec, buildTestTranscript(parts)).map(({ gate, status }) => [gate, status]));

const buildClockObservation = (tick: number, value = tick): EventTuple =>
  buildObservationEvent(tick, { watched: [{ what: { score: '#clock race' }, value }] });
const buildIdleControl = (...play: EventTuple[]): TranscriptParts => ({ scenario: 'idle-control', play });
const COMMAND_THREW = 'An unexpected error occurred trying to execute that command';
const BROKEN_FUNCTION = 'Failed to load function race:tick';

test('a winning play passes all six gates, each with evidence', () => {
  const gates = evaluateGates(GAME_SPEC, buildTestTranscript());
  expect(gates.map(({ gate }) => gate)).toEqual(['loaded', 'noExceptions', 'ticking', 'present', 'wired', 'wins']);
  expect(gates.filter(({ status, evidence }) => status !== 'pass' || evidence.length === 0)).toEqual([]);
});

test.each(['runs', 'agent', 'idle-control'])(
  'without events, scenario %s has the same gates and all are indeterminate',
  (scenario) => {
    const emptyStatuses = getGateStatuses({ scenario, boot: [], lab: [], harness: [] });
    expect(Object.keys(emptyStatuses)).toEqual(Object.keys(getGateStatuses({ scenario })));
    expect(new Set(Object.values(emptyStatuses))).toEqual(new Set(['indeterminate']));
  },
);

test.each<[string, string, string, TranscriptParts]>([
  ['loaded', 'fail', 'a mod that fails to load', { unplayable: { reason: 'EntrypointFailed', message: '' } }],
  ['loaded', 'indeterminate', 'a port conflict', { unplayable: { reason: 'PortConflict', message: '' } }],
  [
    'loaded',
    'indeterminate',
    'a JVM that rejects its arguments',
    { unplayable: { reason: 'Crashed', message: '' }, boot: [['console', { line: 'Unrecognized option: -X' }]] },
  ],
  [
    'loaded',
    'indeterminate',
    'a subject that the loader did not load',
    { boot: [buildLaunchedEvent(), ['run.ready', { pid: 1, loaded: [] }]] },
  ],
  [
    'loaded',
    'indeterminate',
    'a subject with another hash',
    { boot: [buildLaunchedEvent({ deviation: 'drift' }), READY] },
  ],
  [
    'noExceptions',
    'fail',
    'a broken function',
    { boot: [buildLaunchedEvent(), buildConsoleEvent('ERROR', BROKEN_FUNCTION), READY] },
  ],
  ['noExceptions', 'pass', 'the same words in chat', { lab: [buildConsoleEvent('INFO', BROKEN_FUNCTION), MARK] }],
  ['noExceptions', 'fail', 'a command that threw', { lab: [['reply', { text: COMMAND_THREW }], MARK] }],
  [
    'noExceptions',
    'fail',
    'an error that RCON caught',
    { lab: [['reply', { text: 'Error executing: go (null)' }], MARK] },
  ],
  ['noExceptions', 'fail', 'a crash in play', { lab: [buildExitedEvent('Crashed')] }],
  [
    'noExceptions',
    'fail',
    'a crash just before play',
    { boot: [buildLaunchedEvent(), READY, buildExitedEvent('Crashed')], lab: [] },
  ],
  ['noExceptions', 'pass', 'a gap in an audit file', { lab: [['gap', { of: 'audit/console.log', why: '' }], MARK] }],
  ['noExceptions', 'indeterminate', 'a gap in the console', { lab: [['gap', { of: 'the console', why: '' }], MARK] }],
  ['ticking', 'indeterminate', 'a step that stalled', { lab: [TICKED, ['ticked', { error: 'It stalled.' }], MARK] }],
  ['wired', 'indeterminate', 'no action', { play: [buildClockObservation(0), buildClockObservation(5)] }],
  [
    'wired',
    'indeterminate',
    'a player who only moved',
    { play: [buildObservationEvent(0), JUMP, buildObservationEvent(5, { players: { bot: [1, 2, 3] } })] },
  ],
  [
    'wired',
    'indeterminate',
    'a score that changed before any action',
    { play: [buildClockObservation(0), buildClockObservation(5), JUMP, buildClockObservation(9)] },
  ],
  [
    'wired',
    'pass',
    'a score that changed only after an action',
    { play: [buildClockObservation(0), buildClockObservation(5, 0), JUMP, buildClockObservation(9)] },
  ],
  [
    'wins',
    'fail',
    'the other ending',
    { play: [buildObservationEvent(0), JUMP, buildObservationEvent(5, { ending: 'lose' })] },
  ],
  [
    'wins',
    'indeterminate',
    'a condition that the game could never evaluate',
    {
      play: [
        buildObservationEvent(0),
        JUMP,
        buildObservationEvent(5, { ending: 'lose', aimUnreadable: 'That position is not loaded' }),
      ],
    },
  ],
  [
    'wins',
    'indeterminate',
    'an agent that lost',
    { scenario: 'agent', play: [buildObservationEvent(0), buildObservationEvent(5, { ending: 'lose' })] },
  ],
  [
    'wins',
    'indeterminate',
    'a win condition that held at tick 0',
    { play: [buildObservationEvent(0, { ending: 'win' })] },
  ],
  [
    'wins',
    'indeterminate',
    'a step that did not parse',
    { play: [buildObservationEvent(0), buildStepEvent({ do: 'look' }, { result: 'invalid' })] },
  ],
  ['idleDoesNotWin', 'pass', 'no ending', buildIdleControl(buildObservationEvent(0), buildObservationEvent(600))],
  [
    'idleDoesNotWin',
    'fail',
    'a win',
    buildIdleControl(buildObservationEvent(0), buildObservationEvent(9, { ending: 'win' })),
  ],
  [
    'idleDoesNotWin',
    'fail',
    'a win after the steps that start the game',
    buildIdleControl(
      buildObservationEvent(0, { started: false }),
      JUMP,
      buildObservationEvent(1),
      buildObservationEvent(9, { ending: 'win' }),
    ),
  ],
  [
    'idleDoesNotWin',
    'indeterminate',
    'a win during the steps that start the game',
    buildIdleControl(buildObservationEvent(0, { started: false }), JUMP, buildObservationEvent(9, { ending: 'win' })),
  ],
  [
    'idleDoesNotWin',
    'indeterminate',
    'a game that never started',
    buildIdleControl(buildObservationEvent(600, { started: false })),
  ],
  [
    'idleDoesNotWin',
    'indeterminate',
    'a killed job',
    { scenario: 'idle-control', harness: [SPAWNED, buildObservationEvent(0), buildObservationEvent(20)] },
  ],
])('%s is %s for %s', (gate, status, _description, parts) => {
  expect(getGateStatuses(parts)[gate]).toBe(status);
});

test('an increasing score passes `wired` but fails `wins`', () => {
  expect(
    getGateStatuses({ play: [buildClockObservation(0), JUMP, buildClockObservation(5), buildClockObservation(9)] }),
  ).toMatchObject({ wired: 'pass', wins: 'fail' });
});
