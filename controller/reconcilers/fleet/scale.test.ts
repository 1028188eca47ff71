import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Lab } from '../../../crd/resource.ts';
import { getTimeAfterEpoch } from '../../../test/support/resources.ts';
import { buildFleetMember } from '../../../test/fixtures/fleets.ts';
import { getLabHealth, getLabPool } from './members.ts';
import { type Demand, planFleetScaling } from './scale.ts';

const buildDemands = (replicas: number, waiting = 0): Demand[] => [
  { variant: 'easy', revision: 'new', replicas, waiting },
];
const buildOldLabs = (count: number) =>
  Array.from({ length: count }, (_, n) => buildFleetMember(`old-${n}`, 'ready', { revision: 'old' }));

function summarizeScaling(demands: Demand[], labs: Lab[]) {
  const { create, remove } = planFleetScaling(demands, labs, getTimeAfterEpoch(1));
  return { createdCount: create.length, removed: remove.map(({ metadata }) => metadata.name) };
}

it('creates labs up to the replica count or the pending claim count, and counts starting labs', () => {
  const labs = [buildFleetMember('a', 'ready'), buildFleetMember('b', 'starting')];
  expect(
    [buildDemands(2), buildDemands(5), buildDemands(0, 3), buildDemands(4, 3)].map(
      (demands) => summarizeScaling(demands, labs).createdCount,
    ),
  ).toEqual([0, 3, 1, 2]);
});

it('deletes failed labs first, then starting labs, then the newest', () => {
  const labs = [
    buildFleetMember('failed', 'failed'),
    buildFleetMember('starting', 'starting'),
    buildFleetMember('newer', 'ready', { createdAtSeconds: 1 }),
    buildFleetMember('older', 'ready'),
  ];
  const removed = [3, 2, 1].map((replicas) => summarizeScaling(buildDemands(replicas), labs).removed);
  expect(removed).toEqual([['failed'], ['failed', 'starting'], ['failed', 'starting', 'newer']]);
});

it('deletes the labs of a removed variant, and outdated labs when replicas is 0', () => {
  expect(
    summarizeScaling(buildDemands(0), [buildFleetMember('hard', 'ready', { variant: 'hard' }), ...buildOldLabs(1)]),
  ).toEqual({
    createdCount: 0,
    removed: ['hard', 'old-0'],
  });
});

it.each([
  [0, 2],
  [3, 16],
  [2000, 300],
])('replaces a lab after %i earlier failures in %i seconds', (failures, seconds) => {
  const labs = [buildFleetMember('a', 'failed', { failures })];
  const retryAt = getTimeAfterEpoch(seconds);
  expect(planFleetScaling(buildDemands(1), labs, retryAt - 1)).toEqual({ create: [], remove: [], retryAt });
  expect(planFleetScaling(buildDemands(1), labs, retryAt)).toMatchObject({
    create: [{ failures: failures + 1 }],
    remove: labs,
  });
});

it('keeps every outdated lab while the new labs fail', () => {
  expect(summarizeScaling(buildDemands(4), [...buildOldLabs(4), buildFleetMember('a', 'failed')])).toEqual({
    createdCount: 0,
    removed: [],
  });
});

it('completes a rollout with at least `replicas` ready labs and a surge of at most 25%', async () => {
  const property = fc.property(fc.integer({ min: 1, max: 20 }), (replicas) => {
    let labs = buildOldLabs(replicas);
    for (let iteration = 0; iteration <= replicas * 2; iteration++) {
      const { create, remove } = planFleetScaling(buildDemands(replicas), labs, getTimeAfterEpoch(1));
      labs = [...labs.filter((lab) => !remove.includes(lab)), ...create.map(() => buildFleetMember('new', 'starting'))];
      expect(labs.filter((lab) => getLabHealth(lab) === 'ready').length).toBeGreaterThanOrEqual(replicas);
      expect(labs.length).toBeLessThanOrEqual(Math.ceil(replicas * 1.25));
      const next = labs.findIndex((lab) => getLabHealth(lab) === 'starting');
      if (next >= 0) labs[next] = buildFleetMember('new', 'ready');
    }
    expect(labs.map((lab) => getLabPool(lab).revision)).toEqual(Array(replicas).fill('new'));
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});
