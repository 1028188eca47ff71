import { expect, test } from 'vitest';
import { buildEventStream } from '../../test/support/recorded-play.ts';
import { BudgetTracker, computeTotalUsage } from './usage.ts';

const buildTokenUsage = (count: number) => ({ tokens: count, money: 0 });

test('open reservations count toward the limit, and settling releases the unused amount', () => {
  const budgetTracker = new BudgetTracker(buildTokenUsage(100), 0.8);
  const first = budgetTracker.reserveUsage(buildTokenUsage(60));
  expect(() => budgetTracker.reserveUsage(buildTokenUsage(41))).toThrow(
    /could use 41 of budget.tokens, but only 40 remains/,
  );
  budgetTracker.settleReservation(first, buildTokenUsage(10));
  expect(budgetTracker.reserveUsage(buildTokenUsage(90))).toEqual(buildTokenUsage(90));
});

test.each([{ tokens: 1, money: 1.01 }, buildTokenUsage(Number.NaN)])(
  '`reserveUsage` throws `BudgetExceeded` for %o',
  (maxUsage) => {
    expect(() => new BudgetTracker({ tokens: 100, money: 1 }, 1).reserveUsage(maxUsage)).toThrow(
      expect.objectContaining({ kind: 'stalled', reason: 'BudgetExceeded' }),
    );
  },
);

test.each([
  [{ tokens: 79, money: 0.7 }, false],
  [{ tokens: 80, money: 0 }, true],
  [{ tokens: 1, money: 0.8 }, true],
])('after the usage %o, `isPastSoftStop` is %s', (spent, expected) => {
  const budgetTracker = new BudgetTracker({ tokens: 100, money: 1 }, 0.8);
  budgetTracker.settleReservation(budgetTracker.reserveUsage(spent), spent);
  expect(budgetTracker.isPastSoftStop).toBe(expected);
});

test('a request without a reply is charged its reservation', () => {
  const [answered, reply, unanswered] = buildEventStream('job', [
    ['model.request', { baseURL: '', body: {}, reserved: { tokens: 1000, money: 8 } }],
    ['model.reply', { spent: { tokens: 10, money: 1 } }],
    ['model.request', { baseURL: '', body: {}, reserved: { tokens: 500, money: 4 } }],
  ]);
  expect(computeTotalUsage([answered!, { ...reply!, causes: [answered!.id] }, unanswered!])).toEqual({
    tokens: 510,
    money: 5,
  });
});
