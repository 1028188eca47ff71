/** The maximum delay of a Node timer, about 25 days. A larger delay fires immediately or throws. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

export const clampTimerDelay = (delayMs: number): number => Math.min(delayMs, MAX_TIMER_MS);
