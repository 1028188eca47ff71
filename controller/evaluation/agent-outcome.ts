import type { EvidenceEvent } from '../events/event.ts';
import { filterEvents, findEvent } from '../events/journal.ts';
import type { GateResult, Outcome } from '../events/event-types.ts';
import type { Transcript } from './transcript.ts';

/** Whether the step returned game state to the agent: a condition's value, an observed value or a command's reply. */
function isCheck({ data: { phase, step, result, value } }: EvidenceEvent<'step'>): boolean {
  if (phase !== 'play' || result !== 'done' || (step.assert ?? step.observe ?? step.run) === undefined) return false;
  return value !== undefined && value !== null && value !== '';
}

/**
 * Returns the outcome of an agent's play that must not pass, and `undefined` otherwise. A claim is no evidence against
 * the subject, so the blame is always `driver`. A claim of success is no evidence for it either, so it needs a check.
 */
export function evaluateAgentOutcome({ harness }: Transcript, gates: GateResult[]): Outcome | undefined {
  const hasGate = (...names: string[]): boolean => gates.some(({ gate }) => names.includes(gate));
  // These gates decide from the observed ending.
  if (hasGate('wins', 'loses')) return undefined;

  // An ending stops the play before the agent can call `finish`.
  const ending = filterEvents(harness, 'observation').find(({ data }) => data.ending)?.data.ending;
  if (ending === 'win') return undefined;

  const finished = findEvent(harness, 'driver.finished');
  const createOutcome = (reason: string, message: string): Outcome => ({
    blame: 'driver',
    reason,
    message,
    deciding: finished?.id,
  });
  if (ending)
    return createOutcome(
      'AgentUndecided',
      'The agent lost the game. If that is expected, set `ending: lose` in the scenario.',
    );
  const claim = finished?.data.claim;
  if (!claim) return createOutcome('AgentUndecided', 'The agent stopped without a valid `finish` call.');

  const summary = JSON.stringify(claim.summary);
  if (claim.outcome === 'failure')
    return createOutcome(
      'AgentReportedFailure',
      `The agent reports a failure: ${summary}. To confirm it, reproduce it in a scenario with \`steps\` or a \`script\`.`,
    );
  if (claim.outcome !== 'success')
    return createOutcome('AgentUndecided', `The agent could not determine whether its goal is met: ${summary}.`);

  // The `wired` gate already requires an observed effect of a player's action.
  if (hasGate('wired') || filterEvents(harness, 'step').some(isCheck)) return undefined;
  return createOutcome(
    'AgentCheckedNothing',
    `The agent claims success (${summary}), but no \`check\`, \`observe\` or \`run\` call returned a value. State in \`agent.goal\` what it must check.`,
  );
}
