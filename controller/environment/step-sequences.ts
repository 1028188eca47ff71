import type { Step } from '../../crd/steps.ts';
import type { GameSession } from './game-session.ts';

/** Performs `steps` up to the first that fails. Returns whether all succeeded. */
export async function performSteps(session: GameSession, steps: Step[]): Promise<boolean> {
  for (const step of steps) if ((await session.performStep(step)).result !== 'done') return false;
  return true;
}

/** Runs single ticks until the playtest's `started` condition holds, for at most `timeoutTicks`. */
export async function waitForStart(session: GameSession, timeoutTicks: number): Promise<void> {
  for (let ticks = 0; !session.state.started && ticks < timeoutTicks; ticks++) await session.performStep({ step: 1 });
}
