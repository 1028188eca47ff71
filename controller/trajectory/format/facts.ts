// A fact is a verifier result or a reward. Its id is a content hash, so it is immutable and recording is idempotent.

import { sha256 } from '../../util/digest.ts';
import { createTerminalError } from '../../util/failure.ts';
import {
  parseNodeId,
  isBlank,
  REWARD_CONTENT,
  type TIMINGS,
  VERIFIER_CONTENT,
  type VERIFIER_STATUSES,
} from './format.ts';
import { Redactor } from './redact.ts';
import { jsonShape, type RecordShape, type ValueOf } from './shape.ts';

type VerifierContent = ValueOf<typeof VERIFIER_CONTENT>;
type RewardContent = ValueOf<typeof REWARD_CONTENT>;

export type VerifierClaim = Omit<VerifierContent, 'context_id' | 'status' | 'output'> & {
  status: (typeof VERIFIER_STATUSES)[number];
  /** The id does not hash a timestamp, so repeated votes must include their index in `output` to get distinct ids. */
  output: unknown;
};

export type RewardClaim = Omit<RewardContent, 'context_id' | 'timing' | 'value'> & {
  timing: (typeof TIMINGS)[number];
  value: unknown;
};

export type VerifierFact = { kind: 'verification'; id: string; content: VerifierContent };
export type RewardFact = { kind: 'reward'; id: string; content: RewardContent };
export type Fact = VerifierFact | RewardFact;

export interface FactContext {
  id: string;
  /** Returns the kind of the event or fact `id`, or `undefined` if it is not in this context. */
  getKind: (id: string) => 'event' | 'outcome' | Fact['kind'] | undefined;
  secrets?: readonly string[];
}

export function buildVerifierResult(claim: VerifierClaim, context: FactContext): VerifierFact {
  const content = buildFactContent(VERIFIER_CONTENT, claim, context);
  assertKnownIds(content.evidence_refs, context);
  return { kind: 'verification', id: `at_verifier_${sha256(VERIFIER_CONTENT.write(content))}`, content };
}

/** Checks the field types of untrusted `content`, which `buildRewardRecord` assumes when it validates the values. */
export function isRewardClaim(content: unknown): content is RewardClaim {
  if (typeof content !== 'object' || content === null) return false;
  return Object.entries(REWARD_CONTENT.fields).every(([name, shape]) => {
    const value: unknown = Reflect.get(content, name) ?? undefined;
    if (name === 'context_id' || shape === jsonShape || (shape.optional && value === undefined)) return true;
    const isString = (item: unknown): boolean => typeof item === 'string';
    return shape.item ? Array.isArray(value) && value.every(isString) : isString(value);
  });
}

export function buildRewardRecord(claim: RewardClaim, context: FactContext): RewardFact {
  const content = buildFactContent(REWARD_CONTENT, claim, context);
  assertKnownIds([...content.sources, ...listTargetEventIds(content)], context);
  const plainEventId = content.sources.find((source) => context.getKind(source) === 'event');
  if (plainEventId !== undefined) {
    throw createTerminalError(
      'InvalidFact',
      `A reward's \`sources\` must be outcomes, verifier results or rewards, but ${plainEventId} is a plain event.`,
    );
  }
  return { kind: 'reward', id: `at_reward_${sha256(REWARD_CONTENT.write(content))}`, content };
}

/** Returns the event id in `attribution_target`, or an empty list if the target is not an event, such as a trial. */
export function listTargetEventIds({ attribution_target }: RewardContent): string[] {
  const event = parseNodeId(attribution_target);
  return event === undefined ? [] : [event];
}

/** Validates and redacts `claim`. Redaction precedes hashing, so the id can be verified against the stored content. */
function buildFactContent<T>(shape: RecordShape<T>, claim: object, context: FactContext): T {
  const input: Record<string, unknown> = { ...claim, context_id: context.id };
  const fields = Object.entries(shape.fields).map(([name, { optional }]) => {
    const value = input[name];
    return [name, optional ? value : (value ?? null)] as const;
  });
  const blankField = fields.find(
    ([name, value]) => name !== 'output' && name !== 'value' && typeof value === 'string' && isBlank(value),
  );
  if (blankField) throw createTerminalError('InvalidFact', `The fact field ${blankField[0]} is blank.`);
  const content = new Redactor(context.secrets).redactData(Object.fromEntries(fields), 'fact') as T;
  const schemaError = shape.findError(content);
  if (schemaError) throw createTerminalError('InvalidFact', `The fact field ${schemaError.slice(1)}.`);
  return content;
}

function assertKnownIds(ids: readonly string[], context: FactContext): void {
  const unknownId = ids.find((id) => context.getKind(id) === undefined);
  if (unknownId !== undefined)
    throw createTerminalError('UnknownEvidence', `The cited id ${unknownId} is not part of context ${context.id}.`);
}
