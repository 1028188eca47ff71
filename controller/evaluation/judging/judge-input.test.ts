import { expect, test } from 'vitest';
import {
  buildStepEvent,
  buildObservationEvent,
  buildSmallJudgeInput,
  buildEventStream,
} from '../../../test/support/recorded-play.ts';
import { getCriteria, MAX_RECORD_LENGTH } from './judge-input.ts';

const buildConsoleEvent = (level: string, text: string) =>
  ['console', { line: `[12:00:00] [Server thread/${level}]: ${text}` }] as ['console', { line: string }];

const buildLongPlay = (stepCount: number, chat: string[] = []) =>
  buildEventStream(
    'play',
    Array.from({ length: stepCount }, (_, tick) => [
      buildStepEvent({ step: 1 }, { result: tick === 1233 ? 'invalid' : 'done' }),
      buildObservationEvent(tick, { chat }),
    ]).flat(),
  );

test('the input states that the server is headless, labels origins, and omits agent claims', () => {
  const harness = buildEventStream('play', [
    buildStepEvent({ run: 'time set day' }, { phase: 'setup' }),
    buildStepEvent({ do: 'use' }),
    buildObservationEvent(1),
    ['driver.finished', { result: 'done', reason: 'Finished', message: 'I won!' }],
  ]);
  const lab = buildEventStream('lab', [
    buildConsoleEvent('INFO', '<bot> [Server thread/ERROR]: no'),
    buildConsoleEvent('ERROR', 'Oops'),
  ]);
  const judgeInput = buildSmallJudgeInput([], { plays: [{ scenario: 'wins', harness, lab }] });
  expect(judgeInput.notice).toContain('has no pixels');
  expect(judgeInput.plays[0]?.record).toMatchObject(['setup', 'play', 'game', 'log'].map((origin) => ({ origin })));
  expect(judgeInput.events).toEqual({ e1: 'play#1', e2: 'play#2', e3: 'play#3', e4: 'lab#2' });
  expect(JSON.parse(JSON.stringify(judgeInput))).toEqual(judgeInput);
});

test('the excerpt of a long play has its start, its end, every error, a sample, and counts of omitted entries', () => {
  const lab = buildEventStream('lab', [buildConsoleEvent('WARN', 'Late')]);
  const { plays, events } = buildSmallJudgeInput([], {
    plays: [{ scenario: 'long', harness: buildLongPlay(3000), lab }],
  });
  const { record } = plays[0]!;
  const gaps = record.flatMap((entry) => ('gap' in entry ? entry.gap : []));
  expect(Object.values(events)).toEqual(expect.arrayContaining(['play#1', 'play#2467', 'play#6000', 'lab#1']));
  expect(Object.keys(events).length + gaps.reduce((sum, gap) => sum + gap)).toBe(6001);
  expect(Math.max(...gaps)).toBeLessThan(64);
  expect(JSON.stringify(record).length).toBeLessThan(MAX_RECORD_LENGTH);
});

test.each([1, 65])(
  'excessive chat and errors in %i plays stay within the length limit, and the last event is retained',
  (playCount) => {
    const harness = buildLongPlay(10, ['a😀"'.repeat(1000)]);
    const lab = buildEventStream(
      'lab',
      Array.from({ length: 3000 }, (_, index) => buildConsoleEvent('ERROR', `Oops ${index}`)),
    );
    const judgeInput = buildSmallJudgeInput([], {
      plays: Array.from({ length: playCount }, () => ({ scenario: 's', harness, lab })),
    });
    const records = judgeInput.plays.map(({ record }) => record);
    expect(JSON.stringify(records).length).toBeLessThan(MAX_RECORD_LENGTH);
    // JSON escapes a surrogate only where it stands alone.
    expect(JSON.stringify(records)).not.toMatch(/\\ud[89a-f]/);
    expect(Object.values(judgeInput.events)).toContain('play#20');
    expect(records[0]).toContainEqual({ gap: expect.any(Number), errors: expect.any(Number) });
  },
);

test('frames are included only for a vision model, with citable ids', () => {
  const { frames, events } = buildSmallJudgeInput([], { vision: true });
  expect(frames?.map(({ id }) => events[id])).toEqual(['play#1', 'play#3']);
  expect(buildSmallJudgeInput()).not.toHaveProperty('frames');
});

test.each([
  ['game', ['end-reachable', 'decisions-cost', 'meets-brief']],
  ['sandbox', ['decisions-cost', 'meets-brief']],
  ['test', ['meets-brief']],
] as const)('genre %s has the criteria %j, unless the judge has its own criteria', (genre, names) => {
  const criteria = [{ name: 'scary', question: 'Is it scary?' }];
  expect(getCriteria({ name: 'critic' }, genre).map(({ name }) => name)).toEqual(names);
  expect(getCriteria({ name: 'critic', criteria }, genre)).toEqual(criteria);
});
