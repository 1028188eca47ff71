import type { NamespaceLimits, PlayDemand, PrefetchDemand } from './allocate.ts';
import { computeFairShares, sumValues } from './fair-share.ts';

type SpareRequest = Pick<PrefetchDemand, 'heldCount' | 'desiredCount'>;

/** Evicts only if `capacity` is less than what is held, so that one prepared episode never displaces another. */
function divideSpareCapacity(capacity: number, requests: SpareRequest[]): number[] {
  const mustEvict = sumValues(requests.map(({ heldCount }) => heldCount)) > capacity;
  return computeFairShares(
    capacity,
    requests.map(({ heldCount, desiredCount }) =>
      mustEvict ? { min: 0, max: Math.min(heldCount, desiredCount) } : { min: heldCount, max: desiredCount },
    ),
  );
}

/**
 * Returns how many prepared episodes each playtest may have. They get only the capacity that no play needs, so they
 * never keep a play waiting for longer than their eviction takes.
 */
export function allocatePrefetch(
  demands: readonly PlayDemand[],
  clusterLimit: number,
  getLimits: (namespace: string) => NamespaceLimits,
): Map<PlayDemand, number> {
  if (!demands.some(({ prefetch }) => prefetch)) return new Map();
  const inTurnOrder = demands.toSorted((a, b) => a.turn - b.turn);
  const namespaces = [...Map.groupBy(inTurnOrder, ({ namespace }) => namespace)].map(([namespace, members]) => {
    const { maxPlays, quotaRejection } = getLimits(namespace);
    const requiredCount = Math.min(
      sumValues(members.map(({ prefetch, desiredCount }) => prefetch?.requiredCount ?? desiredCount)),
      maxPlays,
    );
    const lacksCapacity = quotaRejection !== undefined || members.some(({ isUnschedulable }) => isUnschedulable);
    const requests = members.map(({ prefetch }): SpareRequest => prefetch ?? { heldCount: 0, desiredCount: 0 });
    const heldCount = sumValues(requests.map((request) => request.heldCount));
    const desiredCount = Math.min(
      sumValues(requests.map((request) => request.desiredCount)),
      lacksCapacity ? 0 : maxPlays - requiredCount,
    );
    return { members, requests, requiredCount, heldCount, desiredCount };
  });
  const spareCount = Math.max(clusterLimit - sumValues(namespaces.map(({ requiredCount }) => requiredCount)), 0);
  const shares = divideSpareCapacity(spareCount, namespaces);
  return new Map(
    namespaces.flatMap(({ members, requests, desiredCount }, namespaceIndex) => {
      const limits = divideSpareCapacity(Math.min(shares[namespaceIndex]!, desiredCount), requests);
      return members.flatMap((demand, index) =>
        demand.prefetch ? [[demand, Math.min(limits[index]!, demand.prefetch.desiredCount)] as const] : [],
      );
    }),
  );
}
