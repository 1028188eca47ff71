import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import type { NamespaceLimits } from './allocate.ts';
import { allocatePrefetch } from './allocate-prefetch.ts';
import { sumValues } from './fair-share.ts';

const buildEnvironments = (requiredCount: number, heldCount: number, desiredCount = requiredCount) => ({
  prefetch: { requiredCount, heldCount, desiredCount },
});

function listLimits(overrides: object[], clusterLimit: number, limits: Partial<NamespaceLimits> = {}) {
  const demands = overrides.map((override, turn) => ({ namespace: 'a', turn, desiredCount: 0, ...override }));
  const allocations = allocatePrefetch(demands, clusterLimit, () => ({ maxPlays: Infinity, ...limits }));
  return demands.map((demand) => allocations.get(demand));
}

test('spare capacity is shared by namespace, and then by playtest', () => {
  const demands = [buildEnvironments(4, 0), buildEnvironments(4, 0), { ...buildEnvironments(4, 0), namespace: 'b' }];
  expect(listLimits(demands, 100)).toEqual([4, 4, 4]);
  expect(listLimits(demands, 16)).toEqual([1, 1, 2]);
  expect(listLimits(demands, 100, { maxPlays: 9 })).toEqual([1, 0, 4]);
});

test('a play of any namespace evicts a prepared episode, and another prefetch does not', () => {
  const holder = buildEnvironments(2, 2);
  expect(listLimits([holder, { namespace: 'b', desiredCount: 1 }], 4)).toEqual([1, undefined]);
  expect(listLimits([buildEnvironments(1, 0), holder], 5)).toEqual([0, 2]);
  // Plays that their own namespace's limit holds back need no capacity.
  expect(listLimits([holder, { namespace: 'b', desiredCount: 50 }], 8, { maxPlays: 4 })).toEqual([2, undefined]);
});

test('a quota rejection or an unschedulable play evicts every prepared episode of its namespace', () => {
  const holders = [buildEnvironments(2, 2), { ...buildEnvironments(2, 2), namespace: 'b' }];
  expect(listLimits([...holders, { desiredCount: 1, isUnschedulable: true }], 100)).toEqual([0, 2, undefined]);
  expect(listLimits(holders, 100, { quotaRejection: { reason: 'QuotaExceeded', message: '' } })).toEqual([0, 0]);
});

test('prepared episodes never take capacity that a play needs', async () => {
  const demand = fc
    .tuple(fc.constantFrom('a', 'b'), fc.nat(5), fc.nat(5), fc.nat(5))
    .map(([namespace, ...counts]) => ({ namespace, ...buildEnvironments(...counts) }));
  await fc.assert(
    fc.property(fc.array(demand, { maxLength: 5 }), fc.nat(25), fc.nat(15), (demands, clusterLimit, maxPlays) => {
      const limits = listLimits(demands, clusterLimit, { maxPlays });
      let totalRequiredCount = 0;
      for (const indexes of Map.groupBy(demands.keys(), (index) => demands[index]!.namespace).values()) {
        const requiredCount = Math.min(sumValues(indexes.map((i) => demands[i]!.prefetch.requiredCount)), maxPlays);
        expect(sumValues(indexes.map((index) => limits[index]))).toBeLessThanOrEqual(maxPlays - requiredCount);
        totalRequiredCount += requiredCount;
      }
      expect(sumValues(limits)).toBeLessThanOrEqual(Math.max(clusterLimit - totalRequiredCount, 0));
    }),
    { numRuns: 1000 },
  );
});
