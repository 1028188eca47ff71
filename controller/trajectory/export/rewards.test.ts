import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { buildRewardRecord } from '../format/facts.ts';
import { rebuildReward } from './rewards.ts';

const context = { id: 'context', secrets: [], getKind: () => 'outcome' };
const claim = {
  objective_id: 'trial',
  policy: 'verdict',
  policy_version: '1',
  sources: ['source'],
  scope: 'trial',
  attribution_target: 'trial',
  signal_type: 'scalar',
  value: 1,
  aggregation: 'none',
  producer: 'test',
  timing: 'retrospective',
};
const fact = buildRewardRecord(claim, context);
const event = { type: 'reward', time: new Date(0).toISOString(), data: { id: fact.id, content: fact.content } };

it('rebuilds a valid reward', () => {
  expect(rebuildReward(event, context)).toEqual(fact);
});

it.each([
  { type: 'note' },
  { time: 'never' },
  { time: null },
  { data: null },
  { data: 'text' },
  { data: { id: fact.id } },
])('rejects a reward event with %o', (change) =>
  expect(rebuildReward({ ...event, ...change }, context)).toBeUndefined(),
);

it('rejects any JSON value in any field without throwing', async () => {
  await fc.assert(
    fc.property(fc.constantFrom(...Object.keys(fact.content)), fc.jsonValue(), (field, value) => {
      const data = { id: 'other', content: { ...fact.content, [field]: value } };
      return rebuildReward({ ...event, data }, context) === undefined;
    }),
    { numRuns: 1000 },
  );
});

it('rethrows a programming error', () => {
  expect(() => rebuildReward(event, { ...context, getKind: undefined })).toThrow(TypeError);
});
