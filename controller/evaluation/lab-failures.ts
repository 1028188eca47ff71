import type { PlaytestSpec } from '../../crd/playtest.ts';
import type { FailureClass, GateResult, Outcome } from '../events/event-types.ts';
import { EVIDENCE_LOST, findEvidenceGap, formatEvidenceLoss } from '../events/evidence-loss.ts';
import { findEvent } from '../events/journal.ts';
import { attributeCrash } from './console/findings.ts';
import type { Transcript } from './transcript.ts';

// Detects what happened to a play's lab, whatever its driver did. `attribution.ts` sets the precedence.

/** Lost events could contradict any other outcome, such as a command of another actor that caused a failure. */
export function detectEvidenceLoss({ boot, lab, harness }: Transcript): Outcome | undefined {
  const gap = findEvidenceGap([...boot, ...lab, ...harness]);
  return (
    gap && {
      blame: 'infrastructure',
      reason: EVIDENCE_LOST,
      message: formatEvidenceLoss(gap.data.why),
      deciding: gap.id,
    }
  );
}

export function detectLabStopped({ lab }: Transcript): Outcome | undefined {
  const stopping = findEvent(lab, 'run.stopping');
  // If `cause` is `Failure`, another detector reports the underlying failure.
  if (!stopping || stopping.data.cause === 'Failure') return undefined;
  const deciding = stopping.id;
  if (stopping.actor === 'harness')
    return { blame: 'driver', reason: 'LabStopped', message: 'The scenario stopped the server.', deciding };
  const stopDescription = stopping.data.cause === 'Expired' ? 'expired' : 'was stopped, evicted or deleted';
  return {
    blame: 'infrastructure',
    reason: 'LabStopped',
    message: `The lab ${stopDescription} during the play.`,
    deciding,
  };
}

const READ_ONLY_COMMAND = /^\/?(list|seed|data get|scoreboard (players|objectives) (get|list)|(time|tick) query)( |$)/;

/**
 * Detects commands and ticks from other actors. `boot` is included, because a fleet's lab is reachable before its play
 * starts.
 */
export function detectInterference({ boot, lab }: Transcript): Outcome | undefined {
  const externalEvent = [...boot, ...lab].find(
    (event) =>
      !['harness', 'sidecar'].includes(event.actor) &&
      (event.type === 'ticks' || (event.type === 'command' && !READ_ONLY_COMMAND.test(event.data.command))),
  );
  if (!externalEvent) return undefined;
  const action = externalEvent.type === 'command' ? `ran \`${externalEvent.data.command}\`` : 'stepped the game';
  return {
    blame: 'unknown',
    reason: 'Interference',
    message: `${externalEvent.actor} ${action} ${lab.includes(externalEvent) ? 'during' : 'before'} the play.`,
    deciding: externalEvent.id,
  };
}

export function detectFailedGate(gates: GateResult[]): Outcome | undefined {
  const failed = gates.find(({ status }) => status === 'fail');
  return (
    failed && {
      blame: 'subject',
      reason: 'GateFailed',
      message: `Gate ${failed.gate} failed. ${failed.observed}`,
      deciding: failed.evidence[0],
    }
  );
}

/** This is not an infrastructure failure, which would be retried until the crash does not occur. */
export function detectOtherModCrash(spec: PlaytestSpec, transcript: Transcript): Outcome | undefined {
  const exited = findEvent([...transcript.boot, ...transcript.lab], 'run.exited');
  if (!exited?.data.failure) return undefined;
  const { description, isOtherMod } = attributeCrash(spec, transcript);
  const message = exited.data.failure.message + description;
  return isOtherMod ? { blame: 'unknown', reason: 'OtherModCrashed', message, deciding: exited.id } : undefined;
}

/** `Exited` is a clean exit, which any actor could have requested. `OutOfTime` is the timeout of a GameTest server. */
const LAB_FAILURE_CLASSES: Record<string, FailureClass> = { Exited: 'unknown', OutOfTime: 'budget' };

export function detectLabFailure({ started, lab }: Transcript): Outcome | undefined {
  const { unplayable } = started.data;
  if (unplayable) return { blame: 'infrastructure', ...unplayable, deciding: started.id };
  const endEvent = findEvent(lab, 'run.exited') ?? findEvent(lab, 'run.concluded');
  if (!endEvent) return undefined;
  const { reason, message } = (endEvent.type === 'run.exited' ? endEvent.data.failure : endEvent.data) ?? {
    reason: 'Exited',
    message: 'The server exited.',
  };
  return { blame: LAB_FAILURE_CLASSES[reason] ?? 'infrastructure', reason, message, deciding: endEvent.id };
}
