import type { Playtest } from '../../../crd/resource.ts';
import type { AttemptState, Play } from '../../evaluation/attempt-state.ts';
import { getParallelism } from '../../protocol/play-plan.ts';
import type { PrefetchDemand } from '../admission/allocate.ts';
import { listRequestedPlays } from './episodes.ts';

/** The episodes that environments have requested ahead of their next `reset`, oldest first. */
export interface PrefetchState {
  held: Play[];
  pending: Play[];
  /** Absent if there are none. */
  demand?: PrefetchDemand;
}

/** `desiredCount` is the number of plays that are running, or that a client waits for. */
export function getPrefetchState(playtest: Playtest, attemptState: AttemptState, desiredCount: number): PrefetchState {
  const unfinished = listRequestedPlays(playtest, attemptState, true).filter(({ finished }) => !finished);
  const held = unfinished.filter(({ started }) => started);
  const pending = playtest.spec.suspend ? [] : unfinished.filter(({ started }) => !started);
  if (unfinished.length === 0) return { held, pending };

  const parallelism = getParallelism(playtest.spec);
  // A finished episode stays requested until the next `reset`, which will need its capacity again.
  const environmentCount = listRequestedPlays(playtest, attemptState, false).length;
  const requiredCount = Math.min(Math.max(desiredCount - held.length, environmentCount), parallelism);
  const demand = {
    heldCount: held.length,
    desiredCount: Math.min(held.length + pending.length, parallelism - requiredCount),
    requiredCount,
  };
  return { held, pending, demand };
}
