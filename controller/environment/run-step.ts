import type { Step } from '../../crd/steps.ts';
import { classifyCommand, type CommandReply, quoteText } from '../minecraft/command-result.ts';
import { isSyntaxError } from '../minecraft/replies.ts';
import { containsTokens } from '../minecraft/tokens.ts';
import type { StepResult } from './game-session.ts';

export type RunStep = Step & { run: string };

/** The expectations of `step` that `reply` does not meet, each as a clause. */
function findUnmetExpectations({ expect, equals, matches }: Step, reply: string): string[] {
  return [
    expect !== undefined && !containsTokens(reply, expect) && `lacks ${quoteText(expect)}`,
    equals !== undefined && reply.trim() !== equals.trim() && `does not equal ${quoteText(equals)}`,
    matches !== undefined && !new RegExp(matches).test(reply) && `does not match /${matches}/`,
  ].filter((clause) => clause !== false);
}

type RunResult = Pick<StepResult, 'result' | 'observed' | 'unverified'>;

/** If the reply meets the expectations of `step`, the game's success flag is ignored. */
function evaluateExpectations(step: RunStep, response: CommandReply): RunResult {
  const { status, message } = classifyCommand(step.run, response);
  const unmet = findUnmetExpectations(step, response.reply);
  // A syntax error echoes the command, so an expectation that the command's own text meets proves nothing.
  const isEcho = isSyntaxError(response.reply) && findUnmetExpectations(step, step.run).length === 0;
  const isMet = unmet.length === 0 && !isEcho && response.unknownObjective === undefined;
  const quotedReply = `\`${step.run}\` answered ${quoteText(response.reply)}`;
  if (isMet) return { result: 'done', observed: `${quotedReply}.` };
  if (status === 'invalid') return { result: 'invalid', observed: message };
  return { result: 'unmet', observed: `${quotedReply}, which ${unmet.join(' and ')}.` };
}

function evaluateSuccess({ run, allowFailure }: RunStep, response: CommandReply): RunResult {
  const { status, message: observed } = classifyCommand(run, response);
  // `allowFailure` does not apply to a syntax error, which is a fault in the scenario.
  if (allowFailure && !isSyntaxError(response.reply)) return { result: 'done', observed };
  if (status === 'invalid') return { result: 'invalid', observed };
  if (status === 'failed') return { result: 'unmet', observed };
  return { result: 'done', observed, ...(status === 'unverified' && { unverified: true }) };
}

export function evaluateRunStep(step: RunStep, response: CommandReply): Omit<StepResult, 'event'> {
  const hasExpectation = (step.expect ?? step.equals ?? step.matches) !== undefined;
  return { ...(hasExpectation ? evaluateExpectations : evaluateSuccess)(step, response), value: response.reply };
}
