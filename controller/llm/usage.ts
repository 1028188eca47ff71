import { createTerminalError } from '../util/failure.ts';
import type { EvidenceEvent } from '../events/event.ts';
import { filterEvents } from '../events/journal.ts';
import type { Usage } from '../events/event-types.ts';

export const ZERO_USAGE: Usage = Object.freeze({ tokens: 0, money: 0 });

export const sumUsage = (...usages: Usage[]): Usage =>
  usages.reduce((sum, { tokens, money }) => ({ tokens: sum.tokens + tokens, money: sum.money + money }), ZERO_USAGE);

/**
 * Sums the usage in `events`. A request without a reply, from a killed job, may have been billed, so its reservation is
 * counted.
 */
export function computeTotalUsage(events: readonly EvidenceEvent[]): Usage {
  const replies = filterEvents(events, 'model.reply');
  const answered = new Set(replies.flatMap(({ causes = [] }) => causes));
  const unanswered = filterEvents(events, 'model.request').filter(({ id }) => !answered.has(id));
  return sumUsage(...replies.map(({ data }) => data.spent), ...unanswered.map(({ data }) => data.reserved));
}

const UNITS = ['tokens', 'money'] as const;

const roundAmount = (amount: number): number => Number(amount.toFixed(6));

/**
 * Enforces a job's `usageLimit`. Each request reserves its maximum usage before it is sent, so no request can exceed
 * the limit.
 */
export class BudgetTracker {
  readonly #usageLimit: Usage;
  readonly #softStopRatio: number;
  readonly #reservations = new Set<Usage>();
  #spent = ZERO_USAGE;

  constructor(usageLimit: Usage, softStopRatio: number) {
    this.#usageLimit = usageLimit;
    this.#softStopRatio = softStopRatio;
  }

  get spent(): Usage {
    return this.#spent;
  }

  get hasMoneyLimit(): boolean {
    return this.#usageLimit.money < Number.MAX_SAFE_INTEGER;
  }

  get isPastSoftStop(): boolean {
    if (this.#softStopRatio <= 0) return true;
    return UNITS.some(
      (unit) => this.#spent[unit] > 0 && this.#spent[unit] >= this.#usageLimit[unit] * this.#softStopRatio,
    );
  }

  /**
   * Returns the reservation to pass to `settleReservation`. Throws `BudgetExceeded` if `maxUsage` exceeds the remaining
   * budget.
   */
  reserveUsage(maxUsage: Usage): Usage {
    const committed = sumUsage(this.#spent, ...this.#reservations);
    const getRemaining = (unit: keyof Usage): number => this.#usageLimit[unit] - committed[unit];
    // The comparison is negated so that NaN is rejected too.
    const exceededUnit = UNITS.find((unit) => !(maxUsage[unit] <= getRemaining(unit)));
    if (exceededUnit) {
      throw createTerminalError(
        'BudgetExceeded',
        `The next model request could use ${roundAmount(maxUsage[exceededUnit])} of budget.${exceededUnit}, but only ${roundAmount(Math.max(getRemaining(exceededUnit), 0))} remains for this job.`,
      );
    }
    const reservation = { ...maxUsage };
    this.#reservations.add(reservation);
    return reservation;
  }

  settleReservation(reservation: Usage, spent: Usage): void {
    this.#reservations.delete(reservation);
    this.#spent = sumUsage(this.#spent, spent);
  }
}
