import type { Verdict } from '../../../crd/playtest-status.ts';
import type { Lab, Playtest, Resource } from '../../../crd/resource.ts';
import { getFailureCondition } from '../../operations/resources.ts';
import { RUNNING } from '../../reconcilers/playtest/progress.ts';
import { isAttemptCurrent } from '../../reconcilers/playtest/revision.ts';
import { getStatusClass, type StatusClass } from '../../report/html/parts.ts';
import { findCondition, findRejectedCondition, isCurrent } from '../../resources/conditions.ts';

/** The report's classes, and two for what has no result: `active` is in progress, and `idle` is not. */
export type StatusKind = StatusClass | 'active' | 'idle';

export interface Status {
  kind: StatusKind;
  label: string;
  /** The cause of a failure or of a wait. */
  message?: string;
}

export const describeVerdict = (verdict: Verdict, message?: string): Status => ({
  kind: getStatusClass({ verdict }),
  label: verdict,
  message,
});

function describePlaytest(playtest: Playtest): Status | undefined {
  // The stored verdict is that of the previous spec until the playtest is reconciled.
  if (!isAttemptCurrent(playtest)) return { kind: 'active', label: 'Pending' };
  const { verdict } = playtest.status ?? {};
  if (!verdict) return undefined;
  const conditions = [findCondition(playtest, 'Ready'), findRejectedCondition(playtest)];
  return describeVerdict(verdict, conditions.flatMap((condition) => condition?.message ?? []).join('\n'));
}

function describeConditions(resource: Resource): Status {
  const failure = isCurrent(resource) ? getFailureCondition(resource) : undefined;
  if (failure) return { kind: 'fail', label: failure.reason, message: failure.message };
  // A lab whose changed spec is blocked is both `Ready` and `Reconciling`.
  const reconciling = findCondition(resource, 'Reconciling');
  if (reconciling) {
    const { reason, message } = reconciling;
    return { kind: 'active', label: reason, message: message === RUNNING.message ? undefined : message };
  }
  const ready = findCondition(resource, 'Ready');
  if (!ready) return { kind: 'active', label: 'Pending' };
  if (ready.status === 'True') return { kind: 'pass', label: (resource as Lab).status?.phase ?? 'Ready' };
  return { kind: 'idle', label: ready.reason, message: ready.message };
}

export function describeStatus(resource: Resource): Status {
  if (resource.metadata.deletionTimestamp) return { kind: 'idle', label: 'Deleting' };
  return (resource.kind === 'Playtest' && describePlaytest(resource as Playtest)) || describeConditions(resource);
}
