import type { LabStatus } from '../../../crd/lab.ts';
import { ANNOTATIONS, type Lab } from '../../../crd/resource.ts';
import type { Failure } from '../../util/failure.ts';
import { LOOPBACK } from '../../util/sockets.ts';
import {
  findCondition,
  summarizeFailure,
  type ConditionInput,
  buildKstatusConditions,
  buildObservedStatus,
  type StatusSummary,
} from '../../resources/conditions.ts';
import { isOutdated, needsRestartAfterWorldLoss, shouldBeginRun } from './decide.ts';
import { computeWorldId } from './plan.ts';
import { formatResumeHint } from './run-result.ts';
import type { RunStatus } from './run-status.ts';
import { getInstanceId } from '../../protocol/run-plan.ts';

type PhaseSummary = StatusSummary & { phase: LabStatus['phase'] };

export interface StatusInput {
  run?: RunStatus;
  verificationFailure?: Failure;
  usesLoopback: boolean;
}

/** Derives the phase and the conditions from the other status fields. No other code sets them. */
export function computeLabStatus(lab: Lab, { run, verificationFailure, usesLoopback }: StatusInput): LabStatus {
  const summary = run ? summarizeLiveRun(lab, run) : summarizeInactiveLab(lab, verificationFailure);
  const restartPending = run !== undefined && isOutdated(lab);
  const conditions =
    summary.state === 'Ready'
      ? buildServingConditions(lab, summary, verificationFailure, restartPending)
      : buildKstatusConditions(summary);
  return {
    ...lab.status,
    ...buildObservedStatus(lab, [buildVerifiedCondition(verificationFailure), ...conditions]),
    phase: summary.phase,
    instanceId: getInstanceId(lab),
    address: run?.ready && (usesLoopback ? LOOPBACK : run.started?.data.address),
    restartPending,
  };
}

function buildVerifiedCondition(failure: Failure | undefined): ConditionInput {
  if (!failure)
    return {
      type: 'Verified',
      status: 'True',
      reason: 'Verified',
      message: 'All file hashes are verified, and the mods are compatible.',
    };
  return {
    type: 'Verified',
    status: failure.kind === 'transient' ? 'Unknown' : 'False',
    reason: failure.reason,
    message: failure.message,
  };
}

function summarizeLiveRun({ status }: Lab, run: RunStatus): PhaseSummary {
  const stopping = status?.latest?.stopping?.reason ?? (run.stopping || run.exited ? 'Stopping' : undefined);
  if (stopping)
    return { phase: 'Stopping', state: 'Reconciling', reason: stopping, message: 'Saving the world and the evidence.' };
  if (run.ready)
    return {
      phase: 'Ready',
      state: 'Ready',
      reason: 'Ready',
      message: 'The server responds to commands, all mods are loaded, and the audit sidecar is recording.',
    };
  return {
    phase: 'Starting',
    state: 'Reconciling',
    ...(run.failure ?? { reason: 'Starting', message: 'The server is starting.' }),
  };
}

/** A server that runs an outdated spec is `Ready` for an older generation, so `kubectl wait` keeps waiting. */
function buildServingConditions(
  lab: Lab,
  ready: StatusSummary,
  verificationFailure: Failure | undefined,
  outdated: boolean,
): ConditionInput[] {
  const held = outdated && lab.spec.rollout !== 'Manual' && lab.metadata.annotations?.[ANNOTATIONS.heldBy];
  if (!verificationFailure && !held) return buildKstatusConditions(ready);
  const pendingSummary: StatusSummary = verificationFailure
    ? summarizeFailure(verificationFailure)
    : {
        state: 'Reconciling',
        reason: 'Held',
        message: 'The rollout is blocked until the playtest that holds the lab finishes.',
      };
  const observedGeneration = Math.min(
    findCondition(lab, 'Ready')?.observedGeneration ?? Infinity,
    lab.metadata.generation - 1,
  );
  return [
    ...buildKstatusConditions(ready).map((condition) => ({ ...condition, observedGeneration })),
    ...buildKstatusConditions(pendingSummary).slice(1),
  ];
}

function summarizeInactiveLab(lab: Lab, verificationFailure: Failure | undefined): PhaseSummary {
  const shouldRun = lab.spec.running !== false;
  const end = lab.status?.latest?.end;
  if (lab.metadata.deletionTimestamp)
    return { phase: 'Stopped', state: 'Reconciling', reason: 'Deleted', message: 'The lab is being deleted.' };
  if (verificationFailure) {
    const blockedPhase = verificationFailure.kind === 'stalled' ? 'Failed' : 'Pending';
    return { phase: shouldRun ? blockedPhase : 'Stopped', ...summarizeFailure(verificationFailure) };
  }
  if (shouldBeginRun(lab))
    return {
      phase: 'Pending',
      state: 'Reconciling',
      reason: end?.reason ?? 'Pending',
      message: 'A new run is about to start.',
    };
  if (!end) return { phase: 'Stopped', state: 'Idle', reason: 'Stopped', message: 'The lab has not been started.' };
  const { reason, message, failed } = describeEnd(lab, end);
  return failed && shouldRun
    ? { phase: 'Failed', state: 'Stalled', reason, message }
    : { phase: 'Stopped', state: 'Idle', reason, message };
}

type RunEnd = { reason: string; message: string; failed: boolean };

/** Completes the message of a lab whose world is lost. It stays lost if the next run ends before it is ready. */
function describeEnd(lab: Lab, end: RunEnd): RunEnd {
  if (!needsRestartAfterWorldLoss(lab)) return end;
  if (lab.status?.world?.id !== computeWorldId(lab.spec))
    return { ...end, message: `${end.message} Because \`world\` has changed, the new world then replaces it.` };
  if (end.reason === 'WorldLost') return end;
  const message = `${end.message}\n${formatResumeHint(lab.status?.world)}`;
  return { reason: end.failed ? end.reason : 'WorldLost', message, failed: true };
}
