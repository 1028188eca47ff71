import { expect, it } from 'vitest';
import { parseJson } from './cursor.ts';
import {
  type FactContext,
  type RewardClaim,
  buildRewardRecord,
  type VerifierClaim,
  buildVerifierResult,
} from './facts.ts';
import { CONTEXT, readGoldenJson } from '../../../test/fixtures/trajectories.ts';

type Vector = { id: string; preimage: string };

const [resultVector, rewardVector] = readGoldenJson<[Vector, Vector]>('vectors/ids.json');
const result = parseJson(resultVector.preimage) as unknown as VerifierClaim;
const reward = parseJson(rewardVector.preimage) as unknown as RewardClaim;

const kinds = new Map<string, ReturnType<FactContext['getKind']>>([
  ['act-1', 'event'],
  ['obs-1', 'event'],
  ['out-1', 'outcome'],
  [resultVector.id, 'verification'],
]);
const context: FactContext = { id: CONTEXT, getKind: (id) => kinds.get(id), secrets: ['hunter2'] };

it('computes the same fact ids as the reference implementation', () => {
  expect(buildVerifierResult(result, context).id).toBe(resultVector.id);
  expect(buildRewardRecord(reward, context).id).toBe(rewardVector.id);
});

it('computes the id from the content only', () => {
  const computeId = (output: unknown) => buildVerifierResult({ ...result, output }, context).id;
  expect(computeId({ a: 1, b: 2 })).toBe(computeId({ b: 2, a: 1 }));
  expect(computeId({ a: 1, b: 2 })).not.toBe(computeId({ a: 1, b: 3 }));
});

it('redacts secrets before computing the id', () => {
  const fact = buildVerifierResult({ ...result, output: { log: 'typed hunter2', token: 't' } }, context);
  expect(fact).toEqual(
    buildVerifierResult({ ...result, output: { log: 'typed [REDACTED]', token: '[REDACTED]' } }, context),
  );
  expect(JSON.stringify(fact)).not.toContain('hunter2');
});

it.each<[RegExp, () => unknown]>([
  [/elsewhere is not part of/, () => buildVerifierResult({ ...result, evidence_refs: ['elsewhere'] }, context)],
  [/producer is blank/, () => buildVerifierResult({ ...result, producer: ' ' }, context)],
  [/status is not one of/, () => buildVerifierResult({ ...result, status: 'maybe' as never }, context)],
  [/elsewhere is not part of/, () => buildRewardRecord({ ...reward, sources: ['elsewhere'] }, context)],
  [/nope is not part of/, () => buildRewardRecord({ ...reward, attribution_target: 'event:nope' }, context)],
  [/obs-1 is a plain event/, () => buildRewardRecord({ ...reward, sources: ['obs-1'] }, context)],
  [/sources is empty/, () => buildRewardRecord({ ...reward, sources: [] }, context)],
])('rejects a fact with the error %s', (message, buildFact) => {
  expect(buildFact).toThrow(message);
});
