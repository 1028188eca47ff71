import { expect, test } from 'vitest';
import type { PlaytestSpec } from '../../crd/playtest.ts';
import { buildStepEvent, type EventTuple, buildObservationEvent } from '../../test/support/recorded-play.ts';
import { GAME_SPEC, JUMP, buildTestTranscript } from '../../test/support/transcripts.ts';
import type { AgentClaim, GateResult } from '../events/event-types.ts';
import { classifyPlayFailure } from './attribution.ts';

const SPEC: PlaytestSpec = { ...GAME_SPEC, started: undefined };

const buildFinish = (outcome?: AgentClaim['outcome']): EventTuple => [
  'driver.finished',
  { result: 'done', reason: 'Finished', message: '', claim: outcome && { outcome, summary: 'The summary.' } },
];
const SUCCESS = buildFinish('success');
const CHECK = buildStepEvent({ assert: 'if entity bot' }, { value: true });

function getOutcome(play: EventTuple[], gateStatuses: Record<string, GateResult['status']> = {}) {
  const gates = Object.entries(gateStatuses).map(([gate, status]) => ({ gate, status, observed: '', evidence: [] }));
  return classifyPlayFailure(SPEC, buildTestTranscript({ scenario: 'agent', play }), gates);
}

test.each<[string, EventTuple]>([
  ['a condition that holds', CHECK],
  ['a condition that does not hold', buildStepEvent({ assert: 'if entity bot' }, { value: false })],
  ['a score of 0', buildStepEvent({ observe: { score: '#n o' } }, { value: 0 })],
  ["a command's reply", buildStepEvent({ run: 'bank balance' }, { value: 'Balance: 20' })],
])('a claim of success passes after reading %s', (_description, step) => {
  expect(getOutcome([step, SUCCESS]).reason).toBe('Passed');
});

test.each<[string, EventTuple[]]>([
  ['no step', []],
  ['only actions and ticks', [JUMP, buildStepEvent({ step: 5 })]],
  ['a check in the setup', [buildStepEvent({ assert: 'if entity bot' }, { phase: 'setup', value: true })]],
  ['an invalid condition', [buildStepEvent({ assert: 'if nonsense a' }, { result: 'invalid' })]],
  ['an observation of nothing', [buildStepEvent({ observe: { score: '#n misspelt' } }, { value: null })]],
  ['a command with no reply', [buildStepEvent({ run: 'say hello' }, { value: '' })]],
  ['a failed command', [buildStepEvent({ run: 'bank' }, { result: 'unmet', value: 'No account' })]],
  ['an invalid command', [buildStepEvent({ run: 'bnak' }, { result: 'invalid', value: 'Unknown command' })]],
])('a claim of success does not pass after %s', (_description, steps) => {
  expect(getOutcome([...steps, SUCCESS])).toMatchObject({ blame: 'driver', reason: 'AgentCheckedNothing' });
});

test.each<[AgentClaim['outcome'] | undefined, string, string]>([
  ['failure', 'AgentReportedFailure', 'The summary.'],
  ['undetermined', 'AgentUndecided', 'The summary.'],
  [undefined, 'AgentUndecided', '`finish`'],
])('the outcome %s gives %s, which does not blame the subject', (outcome, reason, text) => {
  const expected = { blame: 'driver', reason, message: expect.stringContaining(text), deciding: 'play#3' };
  expect(getOutcome([CHECK, buildFinish(outcome)])).toEqual(expected);
  expect(getOutcome([CHECK, buildFinish(outcome)], { wired: 'pass' })).toEqual(expected);
});

test('the `wired` gate is the check of a sandbox', () => {
  expect(getOutcome([JUMP, SUCCESS], { wired: 'pass' }).reason).toBe('Passed');
  expect(getOutcome([CHECK, SUCCESS], { wired: 'indeterminate' }).reason).toBe('GateUndecided');
});

test('an expected ending needs no claim, and a claim does not replace it', () => {
  const won = buildObservationEvent(1, { ending: 'win' });
  const lost = buildObservationEvent(1, { ending: 'lose' });
  expect(getOutcome([buildObservationEvent(0), lost], { loses: 'pass' }).reason).toBe('Passed');
  expect(getOutcome([buildObservationEvent(0), won]).reason).toBe('Passed');
  expect(getOutcome([buildObservationEvent(0), lost]).reason).toBe('AgentUndecided');
  expect(getOutcome([CHECK, SUCCESS], { wins: 'indeterminate' }).reason).toBe('EndingNotReached');
});

test('a failed gate blames the subject, whatever the agent claims', () => {
  expect(getOutcome([buildFinish('failure')], { noExceptions: 'fail' }).blame).toBe('subject');
});
