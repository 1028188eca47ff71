import * as z from 'zod';
import type { ReasonAndMessage, CriterionResult, EventData, Outcome } from '../../events/event-types.ts';
import { truncateText } from '../../util/truncate.ts';
import { formatZodIssues, parseFencedJson } from '../../util/json.ts';
import type { JudgeInput } from './judge-input.ts';

/** `reason` precedes `answer`, so that a model generates its reasoning before it selects an answer. */
export const JudgeAnswer = z.strictObject({
  criteria: z.array(
    z.strictObject({
      name: z.string(),
      reason: z.string().refine((reason) => reason.trim() !== '', 'give a reason'),
      events: z.array(z.string()).refine((events) => events.length > 0, 'cite at least one id'),
      answer: z.enum(['yes', 'no', 'cannot tell']),
    }),
  ),
});

type Findings = z.infer<typeof JudgeAnswer>['criteria'];

/** In `findings`, the short ids have been replaced by those of the stored events. */
export type ParsedAnswer =
  | { findings: Findings; error?: undefined }
  | { findings?: undefined; error: ReasonAndMessage };

export interface JudgeResult {
  criteria: CriterionResult[];
  outcome: Outcome;
}

const MAX_REASON_LENGTH = 2000;

const createAnswerError = (reason: string, message: string): ParsedAnswer => ({
  error: { reason, message: truncateText(message, 500) },
});

export function parseAnswer(text: string | undefined, judgeInput: JudgeInput): ParsedAnswer {
  const trimmedText = text?.trim();
  if (!trimmedText) return createAnswerError('AnswerMissing', "The judge's answer is empty.");
  const json = parseFencedJson(trimmedText);
  if (json === undefined)
    return createAnswerError('AnswerInvalid', "The judge's answer must be a single JSON object with no other text.");
  const { data, error } = JudgeAnswer.safeParse(json);
  if (error)
    return createAnswerError(
      'AnswerInvalid',
      `The judge's answer does not match the schema: ${formatZodIssues(error)}.`,
    );

  const expectedNames = judgeInput.criteria.map(({ name }) => name);
  const answeredNames = new Set(data.criteria.map(({ name }) => name));
  if (data.criteria.length !== expectedNames.length || !expectedNames.every((name) => answeredNames.has(name)))
    return createAnswerError(
      'AnswerInvalid',
      `\`criteria\` in the judge's answer must list each of ${JSON.stringify(expectedNames)} exactly once, got ${JSON.stringify(data.criteria.map(({ name }) => name))}.`,
    );

  const unknownIds = data.criteria
    .flatMap(({ events }) => events)
    .filter((id) => !Object.hasOwn(judgeInput.events, id));
  if (unknownIds.length > 0)
    return createAnswerError(
      'CitationInvalid',
      `The judge's answer cites event ids that are not in its input: ${JSON.stringify(unknownIds)}.`,
    );

  return {
    findings: data.criteria.map((finding) => ({
      ...finding,
      reason: truncateText(finding.reason, MAX_REASON_LENGTH),
      events: [...new Set(finding.events)].map((id) => judgeInput.events[id]!),
    })),
  };
}

/** Computes majorities over `expectedVoteCount`, so that a missing vote favours neither answer. */
export function aggregateVotes(
  judgeInput: JudgeInput,
  votes: readonly EventData['vote'][],
  expectedVoteCount: number,
): JudgeResult {
  const distinctVotes = [...Map.groupBy(votes, ({ vote }) => vote).values()].map(([first]) => first!);
  const parsedAnswers = distinctVotes
    .slice(0, expectedVoteCount)
    .map(({ text, error }): ParsedAnswer => (error ? { error } : parseAnswer(text, judgeInput)));
  const findings = parsedAnswers.flatMap((parsedAnswer) => parsedAnswer.findings ?? []);
  const criteria = judgeInput.criteria.map(({ name }) => countVotes(name, findings, expectedVoteCount));
  const outcome =
    findFailedCriterionOutcome(criteria) ??
    findInvalidVoteOutcome(parsedAnswers, expectedVoteCount) ??
    findUndecidedOutcome(criteria);
  const names = criteria.map(({ name }) => name).join(', ');
  return {
    criteria,
    outcome: outcome ?? { reason: 'Accepted', message: `The judge answered "yes" to every criterion: ${names}.` },
  };
}

function countVotes(name: string, findings: Findings, expectedVoteCount: number): CriterionResult {
  const votes = findings
    .filter((finding) => finding.name === name)
    .map(({ answer, reason, events }) => ({ answer, reason, events }));
  const hasMajority = (answer: string): boolean =>
    votes.filter((vote) => vote.answer === answer).length > expectedVoteCount / 2;
  if (hasMajority('no')) return { name, status: 'fail', votes };
  return { name, status: hasMajority('yes') ? 'pass' : 'indeterminate', votes };
}

function findFailedCriterionOutcome(criteria: CriterionResult[]): Outcome | undefined {
  const criterion = criteria.find(({ status }) => status === 'fail');
  const vote = criterion?.votes.find(({ answer }) => answer === 'no');
  if (!criterion || !vote) return undefined;
  const message = `The judge answered "no" to criterion ${criterion.name}: ${truncateText(vote.reason, 500)}`;
  return { blame: 'subject', reason: 'JudgeFailed', message, deciding: vote.events[0] };
}

function findInvalidVoteOutcome(parsedAnswers: ParsedAnswer[], expectedVoteCount: number): Outcome | undefined {
  const errors = parsedAnswers.flatMap(({ error }) => error ?? []);
  const budgetError = errors.find(({ reason }) => reason === 'BudgetExceeded' || reason === 'OutOfTime');
  if (budgetError) return { blame: 'budget', ...budgetError };
  if (errors[0]) return { blame: 'judge', ...errors[0] };
  if (parsedAnswers.length >= expectedVoteCount) return undefined;
  const message = `The judge returned ${parsedAnswers.length} of ${expectedVoteCount} expected votes.`;
  return { blame: 'judge', reason: 'AnswerMissing', message };
}

function findUndecidedOutcome(criteria: CriterionResult[]): Outcome | undefined {
  if (criteria.length === 0)
    return { blame: 'judge', reason: 'NoCriteria', message: "The judge's `criteria` list is empty." };
  const undecidedCriterion = criteria.find(({ status }) => status !== 'pass');
  if (!undecidedCriterion) return undefined;
  const dissentingVote = undecidedCriterion.votes.find(({ answer }) => answer !== 'yes');
  const answers = undecidedCriterion.votes.map(({ answer }) => answer).join(', ');
  const message = `Criterion ${undecidedCriterion.name} has no majority for "yes" or "no" (votes: ${answers}): ${truncateText(dissentingVote?.reason ?? '', 500)}`;
  return { blame: 'unknown', reason: 'JudgeUndecided', message, deciding: dissentingVote?.events[0] };
}
