import type { PlaytestSpec } from '../../crd/playtest.ts';
import { filterEvents, findEvent } from '../events/journal.ts';
import type { ReasonAndMessage, GateResult, Outcome } from '../events/event-types.ts';
import { evaluateAgentOutcome } from './agent-outcome.ts';
import { findExceptionReply } from './gates/console-gate.ts';
import { NO_TESTS_MESSAGE } from './gates/gametest-gate.ts';
import { EPISODE_UNUSED } from '../protocol/episode.ts';
import { resolveScenario } from '../protocol/play-plan.ts';
import { hasStarted, listObservations, findStaleEnding } from './gates/play-gates.ts';
import {
  detectEvidenceLoss,
  detectFailedGate,
  detectInterference,
  detectLabFailure,
  detectLabStopped,
  detectOtherModCrash,
} from './lab-failures.ts';
import type { Transcript } from './transcript.ts';

/**
 * Returns the outcome of a play, with its failure class. The first matching detector takes precedence: a lab that was
 * stopped or modified externally invalidates all other evidence, and a crash explains any later driver failure.
 */
export function classifyPlayFailure(
  spec: PlaytestSpec,
  transcript: Transcript,
  gates: GateResult[],
  jobFailure?: ReasonAndMessage,
): Outcome {
  if (transcript.started.data.gametest) return classifyGameTestFailure(spec, transcript, gates);
  const { agent, environment } = resolveScenario(spec, transcript.started.data);
  if (environment) return classifyEpisodeFailure(spec, transcript, gates, jobFailure);
  const isAgent = agent !== undefined;
  const outcomes = [
    detectLabOrSetupFailure(spec, transcript, gates),
    // An agent receives an error for an invalid step and continues, so the step does not fail the play.
    isAgent ? undefined : detectInvalidStep(transcript),
    detectInterruption(transcript, jobFailure),
    detectDriverFailure(transcript),
    detectNeverStarted(spec, transcript),
    detectUnattributedCommandException(transcript, gates),
    detectUnverifiedChat(transcript),
    isAgent ? detectEndingNotReached(gates) : detectUnmetExpectation(transcript),
    detectUnverifiedStep(transcript),
    isAgent ? evaluateAgentOutcome(transcript, gates) : undefined,
    detectUndecidedGate(gates),
  ];
  return outcomes.find(Boolean) ?? { reason: 'Passed', message: 'Every gate passed, and every expectation was met.' };
}

/** The failures that precede those of any driver. */
function detectLabOrSetupFailure(spec: PlaytestSpec, transcript: Transcript, gates: GateResult[]): Outcome | undefined {
  return [
    detectEvidenceLoss(transcript),
    detectLabStopped(transcript),
    detectInterference(transcript),
    detectFailedGate(gates),
    detectOtherModCrash(spec, transcript),
    detectLabFailure(transcript),
    detectSetupFailure(transcript),
  ].find(Boolean);
}

export const TESTS_FAILED = 'TestsFailed';

function classifyGameTestFailure(spec: PlaytestSpec, transcript: Transcript, gates: GateResult[]): Outcome {
  const { status, observed = '', evidence: [deciding] = [] } = gates.find(({ gate }) => gate === 'tests') ?? {};
  const outcomes: (Outcome | undefined)[] = [
    detectEvidenceLoss(transcript),
    detectLabStopped(transcript),
    status === 'fail' ? { blame: 'subject', reason: TESTS_FAILED, message: observed, deciding } : undefined,
    detectFailedGate(gates),
    detectOtherModCrash(spec, transcript),
    findEvent(transcript.lab, 'run.sealed') && !findEvent(transcript.lab, 'run.exited')?.data.failure
      ? undefined
      : detectLabFailure(transcript),
    observed === NO_TESTS_MESSAGE ? { blame: 'driver', reason: 'NoTests', message: observed, deciding } : undefined,
    detectUndecidedGate(gates),
  ];
  return outcomes.find(Boolean) ?? { reason: 'Passed', message: observed };
}

/** An episode passes if it was played to its end without a fault. Whether it was won is a matter of its reward. */
function classifyEpisodeFailure(
  spec: PlaytestSpec,
  transcript: Transcript,
  gates: GateResult[],
  jobFailure: ReasonAndMessage | undefined,
): Outcome {
  const { reason, message = '' } = findEvent(transcript.harness, 'driver.finished')?.data ?? {};
  if (reason === EPISODE_UNUSED) return { reason, message };
  const outcomes = [
    detectLabOrSetupFailure(spec, transcript, gates),
    detectInterruption(transcript, jobFailure),
    detectDriverFailure(transcript),
    detectUnreadableEnding(transcript),
    detectUnverifiedChat(transcript),
    detectUndecidedGate(gates),
  ];
  const failure = outcomes.find(Boolean);
  const isOnlyPrepared = transcript.started.data.prefetch && !findEvent(transcript.harness, 'episode.reset');
  // No client has seen anything of this episode, so another lab can replace it without biasing a result.
  if (failure?.blame === 'infrastructure' && isOnlyPrepared)
    return { reason: EPISODE_UNUSED, message: `The episode was lost before a client began it. ${failure.message}` };
  return failure ?? { reason: 'Passed', message: 'The episode ended, and every gate passed.' };
}

/** With an unknown objective in `win`, every reward would be 0. With one in `lose`, a lost game could still be won. */
function detectUnreadableEnding(transcript: Transcript): Outcome | undefined {
  const { id, data } = listObservations(transcript).at(-1) ?? {};
  const message = `The game could never evaluate a condition in \`endings\`: ${JSON.stringify(data?.aimUnreadable)}.`;
  return data?.aimUnreadable ? { blame: 'driver', reason: 'InvalidStep', message, deciding: id } : undefined;
}

function findFirstStep(
  { harness }: Transcript,
  phase: 'setup' | 'play',
  ...results: string[]
): Pick<Outcome, 'message' | 'deciding'> | undefined {
  const stepEvent = filterEvents(harness, 'step').find(
    ({ data }) => data.phase === phase && results.includes(data.result),
  );
  return (
    stepEvent && {
      message: `${phase === 'setup' ? 'In the setup: ' : ''}${stepEvent.data.observed}`,
      deciding: stepEvent.id,
    }
  );
}

function detectSetupFailure(transcript: Transcript): Outcome | undefined {
  const failed = findFirstStep(transcript, 'setup', 'unmet', 'invalid');
  if (failed) return { blame: 'driver', reason: 'SetupFailed', ...failed };
  const failedSpawn = filterEvents(transcript.harness, 'spawn').find(({ data }) => !data.present);
  if (failedSpawn)
    return { blame: 'driver', reason: 'SpawnFailed', message: failedSpawn.data.observed, deciding: failedSpawn.id };
  const staleEndingEvent = findStaleEnding(transcript);
  const message = `The ${staleEndingEvent?.data.ending} condition held before play began. Check the condition, and the game state after \`setup\` or an earlier play.`;
  return staleEndingEvent && { blame: 'driver', reason: 'SetupFailed', message, deciding: staleEndingEvent.id };
}

function detectInvalidStep(transcript: Transcript): Outcome | undefined {
  const refused = findFirstStep(transcript, 'play', 'refused');
  const invalid = findFirstStep(transcript, 'play', 'invalid');
  return refused
    ? { blame: 'driver', reason: 'StepRefused', ...refused }
    : invalid && { blame: 'driver', reason: 'InvalidStep', ...invalid };
}

function detectDriverFailure({ harness }: Transcript): Outcome | undefined {
  const finished = findEvent(harness, 'driver.finished');
  if (!finished || finished.data.result === 'done' || finished.data.result === 'failed') return undefined;
  const { result, reason, message } = finished.data;
  return { blame: result === 'exhausted' ? 'budget' : 'driver', reason, message, deciding: finished.id };
}

function detectNeverStarted({ started }: PlaytestSpec, transcript: Transcript): Outcome | undefined {
  // No player acts in the idle control of a sandbox, so `started` does not have to hold.
  if (!started || hasStarted(transcript) || transcript.started.data.compared) return undefined;
  const lastObservation = listObservations(transcript).at(-1);
  return {
    blame: 'driver',
    reason: 'NeverStarted',
    message: `The \`started\` condition \`${started}\` never held in ${lastObservation?.data.tick ?? 0} ticks.`,
    deciding: lastObservation?.id,
  };
}

/** A command that threw also fails its step, which is no evidence against the subject if another mod may be the cause. */
function detectUnattributedCommandException(transcript: Transcript, gates: GateResult[]): Outcome | undefined {
  const exceptionReply = findExceptionReply(transcript);
  return (
    exceptionReply &&
    detectUndecidedGate(
      gates.filter(({ gate, evidence }) => gate === 'noExceptions' && evidence[0] === exceptionReply.id),
    )
  );
}

function detectUnmetExpectation(transcript: Transcript): Outcome | undefined {
  const scriptFailure = filterEvents(transcript.harness, 'driver.finished').find(
    ({ data }) => data.result === 'failed',
  );
  const unmet = findFirstStep(transcript, 'play', 'unmet');
  const failed = scriptFailure
    ? { message: scriptFailure.data.message, deciding: unmet?.deciding ?? scriptFailure.id }
    : unmet;
  return failed && { blame: 'subject', reason: 'ExpectationFailed', ...failed };
}

function detectEndingNotReached(gates: GateResult[]): Outcome | undefined {
  const endingGate = gates.find(({ gate, status }) => (gate === 'wins' || gate === 'loses') && status !== 'pass');
  return (
    endingGate && {
      blame: 'driver',
      reason: 'EndingNotReached',
      message: endingGate.observed,
      deciding: endingGate.evidence[0],
    }
  );
}

function detectInterruption({ harness }: Transcript, jobFailure: ReasonAndMessage | undefined): Outcome | undefined {
  const finished = findEvent(harness, 'harness.finished');
  if (!finished)
    return {
      blame: 'infrastructure',
      ...(jobFailure ?? { reason: 'HarnessLost', message: 'The harness job exited before the scenario finished.' }),
    };
  const cause = finished.data.interruption;
  return (
    cause && { blame: cause.reason === 'OutOfTime' ? 'budget' : 'infrastructure', ...cause, deciding: finished.id }
  );
}

/** A driver that may have missed chat lines can fail or pass wrongly, so this precedes its expectations. */
function detectUnverifiedChat({ harness }: Transcript): Outcome | undefined {
  const step = filterEvents(harness, 'step').find(
    ({ data }) => data.unverified && (data.step.expectChat ?? data.step.observe?.chat) !== undefined,
  );
  return step && { blame: 'unknown', reason: 'ChatUnverified', message: step.data.observed, deciding: step.id };
}

function detectUnverifiedStep({ harness }: Transcript): Outcome | undefined {
  const step = filterEvents(harness, 'step').find(({ data }) => data.unverified);
  if (!step) return undefined;
  const message = `${step.data.observed} Give the step \`expect\`, \`equals\`, \`matches\` or \`allowFailure\`.`;
  return { blame: 'unknown', reason: 'CommandUnverified', message, deciding: step.id };
}

function detectUndecidedGate(gates: GateResult[]): Outcome | undefined {
  const undecidedGate = gates.find(({ status }) => status !== 'pass');
  return (
    undecidedGate && {
      blame: 'unknown',
      reason: 'GateUndecided',
      message: `Gate ${undecidedGate.gate} is undecided. ${undecidedGate.observed}`,
      deciding: undecidedGate.evidence[0],
    }
  );
}
