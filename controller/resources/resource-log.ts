import type { Condition } from '../../crd/common.ts';
import type { Resource } from '../../crd/resource.ts';
import { log, type LogFields } from '../util/log.ts';
import { findCondition } from './conditions.ts';

type StatusFields = {
  conditions?: Condition[];
  phase?: string;
  run?: number;
  attempt?: number;
  lab?: string;
  verdict?: string;
};

const getStatusFields = ({ status }: Resource): StatusFields => status ?? {};

/** Returns the fields that identify `resource`, with its current run, attempt or bound lab. */
export function getResourceLogFields(resource: Resource): LogFields {
  const { namespace, name } = resource.metadata;
  const { run, attempt, lab } = getStatusFields(resource);
  return { kind: resource.kind, namespace, name, run, attempt, lab };
}

const isFailureCondition = ({ type, status }: Condition): boolean =>
  (type === 'Stalled' && status === 'True') || (type === 'Verified' && status === 'False');

/** Logs a changed phase, and each condition with a changed status or reason. A changed message alone is progress. */
export function logStatusChanges(previous: Resource, current: Resource): void {
  const resourceLog = log.child(getResourceLogFields(current));
  const [{ phase: previousPhase }, { phase, verdict }] = [getStatusFields(previous), getStatusFields(current)];
  if (phase !== previousPhase)
    resourceLog[phase === 'Failed' || phase === 'Lost' ? 'warn' : 'info'](
      { previousPhase, phase, verdict },
      'phase changed',
    );
  for (const condition of current.status?.conditions ?? []) {
    const { type, status, reason, message } = condition;
    const previousCondition = findCondition(previous, type);
    // `Reconciling` repeats the reason and the message of `Ready`.
    if (type === 'Reconciling' || (previousCondition?.status === status && previousCondition.reason === reason))
      continue;
    resourceLog[isFailureCondition(condition) ? 'warn' : 'info'](
      { condition: type, status, reason, detail: message || undefined },
      'condition changed',
    );
  }
}
