import type { Lab } from '../../../crd/resource.ts';
import type { ReasonAndMessage, EventData } from '../../events/event-types.ts';
import { findCondition } from '../../resources/conditions.ts';
import { isOutdated } from '../lab/decide.ts';
import type { ForkOrigin } from '../../protocol/episode.ts';

export type PinnedVariant = EventData['attempt.started']['variants'][number];

interface Waiting {
  waiting: ReasonAndMessage;
  /** The lab that the play is expected to get, if that is known. */
  startingLab?: Lab;
}

export interface AcquiredLab {
  lab: Lab;
  /** A lab that failed to start is also a result. This describes the failure. */
  unplayable?: ReasonAndMessage;
  /** The lab's sidecar will run the play's job. */
  embedded?: true;
  /** No client waits for the episode yet. */
  prefetch?: true;
  /** Set if the lab is a copy of another episode's. */
  forkOrigin?: ForkOrigin;
}

export type Acquisition = Waiting | AcquiredLab;

export function findUnplayableReason(lab: Lab): ReasonAndMessage | undefined {
  const ready = findCondition(lab, 'Ready');
  const condition = findCondition(lab, 'Stalled') ?? (ready?.status === 'True' ? undefined : ready);
  if (!condition) return undefined;
  // The gates need the failure that lost the world, unless the spec has changed since that run.
  const cause = condition.reason === 'WorldLost' && !isOutdated(lab) ? lab.status?.latest?.end?.cause : undefined;
  return { reason: cause ?? condition.reason, message: condition.message };
}

/** The reasons of a lab or claim that is starting normally. Any other reason is the cause of a wait. */
const NORMAL_REASONS = new Set(['Pending', 'Starting', 'Ready']);

export const buildWaitingAcquisition = (message: string, reason = 'Waiting'): Waiting => ({
  waiting: { reason: NORMAL_REASONS.has(reason) ? 'Waiting' : reason, message },
});

export function buildPendingAcquisition(lab: Lab): Waiting {
  const { reason, message = 'Waiting for the lab to be reconciled.' } = findCondition(lab, 'Reconciling') ?? {};
  return { ...buildWaitingAcquisition(`Lab ${lab.metadata.name}: ${message}`, reason), startingLab: lab };
}
