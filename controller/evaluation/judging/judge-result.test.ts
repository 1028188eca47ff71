import { describe, expect, test } from 'vitest';
import { buildSmallJudgeInput } from '../../../test/support/recorded-play.ts';
import { computeCalibration } from './calibration.ts';
import { parseAnswer, aggregateVotes } from './judge-result.ts';

const judgeInput = buildSmallJudgeInput();
const buildFinding = (name: string, overrides = {}) => ({
  name,
  reason: 'Because.',
  events: ['e2'],
  answer: 'yes',
  ...overrides,
});
const serializeAnswer = (...criteria: object[]) => JSON.stringify({ criteria });
const buildAnswer = (answer: string) => serializeAnswer(buildFinding('fun'), buildFinding('fair', { answer }));
const VALID_ANSWER = buildAnswer('yes');

const aggregateAnswers = (answers: string[], expectedVoteCount = answers.length) =>
  aggregateVotes(
    judgeInput,
    answers.map((answer, index) => ({ vote: index + 1, text: buildAnswer(answer) })),
    expectedVoteCount,
  );

describe('parseAnswer', () => {
  test.each([VALID_ANSWER, `\`\`\`json\n${VALID_ANSWER}\n\`\`\`\n`])(
    'citations resolve to stored event ids',
    (text) => {
      expect(parseAnswer(text, judgeInput).findings?.map(({ events }) => events)).toEqual([['play#2'], ['play#2']]);
    },
  );

  test.each([
    ['a missing answer', undefined, 'AnswerMissing'],
    ['null', 'null', 'AnswerInvalid'],
    ['zero', '0', 'AnswerInvalid'],
    ['truncated JSON', VALID_ANSWER.slice(0, -5), 'AnswerInvalid'],
    ['an answer quoted in other text', `The chat said ${VALID_ANSWER}`, 'AnswerInvalid'],
    ['two answers', `${VALID_ANSWER}\n${buildAnswer('no')}`, 'AnswerInvalid'],
    ['an unknown field', VALID_ANSWER.replace('{', '{"pass":true,'), 'AnswerInvalid'],
    ['an answer outside the enum', buildAnswer('mostly'), 'AnswerInvalid'],
    ['a missing criterion', serializeAnswer(buildFinding('fun')), 'AnswerInvalid'],
    ['a duplicate criterion', serializeAnswer(buildFinding('fun'), buildFinding('fun')), 'AnswerInvalid'],
    [
      'an extra criterion',
      serializeAnswer(buildFinding('fun'), buildFinding('fair'), buildFinding('fair')),
      'AnswerInvalid',
    ],
    ['no citation', serializeAnswer(buildFinding('fun'), buildFinding('fair', { events: [] })), 'AnswerInvalid'],
    ['an unknown event id', VALID_ANSWER.replace('"e2"', '"e2","e4"'), 'CitationInvalid'],
    ['a citation of an inherited property', VALID_ANSWER.replace('e2', 'constructor'), 'CitationInvalid'],
  ])('%s is a judge failure', (_description, text, reason) => {
    expect(aggregateVotes(judgeInput, [{ vote: 1, text }], 1).outcome).toMatchObject({ blame: 'judge', reason });
  });
});

describe('aggregateVotes', () => {
  test.each([
    [['yes'], 1, undefined, 'Accepted'],
    [['yes', 'no', 'yes'], 3, undefined, 'Accepted'],
    [['no', 'yes', 'no'], 3, 'subject', 'JudgeFailed'],
    [['no', 'no'], 3, 'subject', 'JudgeFailed'],
    [['cannot tell'], 1, 'unknown', 'JudgeUndecided'],
    [['yes', 'no'], 2, 'unknown', 'JudgeUndecided'],
    [['no', 'cannot tell', 'yes'], 3, 'unknown', 'JudgeUndecided'],
    [['yes', 'yes'], 3, 'judge', 'AnswerMissing'],
    [['yes', 'yes', 'mostly'], 3, 'judge', 'AnswerInvalid'],
    [['no'], 3, 'judge', 'AnswerMissing'],
    [[], 1, 'judge', 'AnswerMissing'],
    [[], 0, 'unknown', 'JudgeUndecided'],
  ])('the answers %j of %i expected votes give the failure class %s', (answers, expectedVoteCount, blame, reason) => {
    const { outcome } = aggregateAnswers(answers, expectedVoteCount);
    expect([outcome.blame, outcome.reason]).toEqual([blame, reason]);
  });

  test('a failure names its criterion, and `deciding` is a cited event', () => {
    expect(aggregateAnswers(['no'])).toMatchObject({
      criteria: [{ status: 'pass' }, { status: 'fail', votes: [{ answer: 'no', events: ['play#2'] }] }],
      outcome: { message: 'The judge answered "no" to criterion fair: Because.', deciding: 'play#2' },
    });
  });

  test.each(['BudgetExceeded', 'OutOfTime'])('%s is a budget failure, not a judge failure', (reason) => {
    expect(aggregateVotes(judgeInput, [{ vote: 1, error: { reason, message: '' } }], 1).outcome.blame).toBe('budget');
  });

  test('a duplicate vote is counted once', () => {
    const vote = { vote: 1, text: VALID_ANSWER };
    expect(aggregateVotes(judgeInput, [vote, vote], 2).outcome.blame).toBe('judge');
  });

  test('an empty criteria list is a judge failure', () => {
    expect(
      aggregateVotes({ ...judgeInput, criteria: [] }, [{ vote: 1, text: serializeAnswer() }], 1).outcome.blame,
    ).toBe('judge');
  });
});

describe('calibration', () => {
  test('lists false passes and false fails, and counts an undecided trial as neither an error nor agreement', () => {
    const result = computeCalibration([
      { id: 'right', label: 'pass', ...aggregateAnswers(['yes', 'yes', 'yes']) },
      { id: 'fooled', label: 'fail', ...aggregateAnswers(['yes', 'no', 'yes']) },
      { id: 'harsh', label: 'pass', ...aggregateAnswers(['no']) },
      { id: 'caught', label: 'fail', ...aggregateAnswers(['no']) },
      { id: 'silent', label: 'fail', ...aggregateAnswers([], 1) },
    ]);
    expect(result).toMatchObject({
      agreement: { count: 2, of: 5, share: 0.4, interval: [0.118, 0.769] },
      falsePasses: { count: 1, of: 3, ids: ['fooled'] },
      falseFails: { count: 1, of: 2, ids: ['harsh'] },
      undecided: ['silent'],
      repeatAgreement: { count: 3, of: 4 },
    });
  });

  test('omits `share` and `interval` when there are no trials', () => {
    expect(computeCalibration([]).agreement).toEqual({ count: 0, of: 0 });
  });
});
