import type { ReasonAndMessage } from '../../events/event-types.ts';
import { computeFairShares, sumValues } from './fair-share.ts';

/** The plays that one playtest has, and would have if nothing limited it. */
export interface PlayDemand {
  namespace: string;
  priority: number;
  /** Increases with the time at which the playtest last started a play, or else joined the queue. Unique. */
  turn: number;
  /** Plays that have started. They are never preempted. */
  runningCount: number;
  /** Plays that have not started, but whose lab and harness the platform has both accepted. */
  placedCount: number;
  /** The running plays, and those that `parallelism` would let start. */
  desiredCount: number;
  /** True if a quota has rejected one of its Pods, which may be that of a judge. */
  isRejected?: boolean;
  /** When the playtest gave up the head of its queue, because its next Pod cannot be placed. Otherwise 0. */
  yieldedAt: number;
  /** True if no node has capacity for the lab of one of its plays. */
  isUnschedulable?: boolean;
  prefetch?: PrefetchDemand;
}

/** The episodes that a playtest's environments request before they need them. */
export interface PrefetchDemand {
  /** Those that have started. They are part of `runningCount`, and can be evicted. */
  heldCount: number;
  /** Those that have started or could start. */
  desiredCount: number;
  /** The plays that the playtest needs without them, including one for each environment that is between episodes. */
  requiredCount: number;
}

export interface NamespaceLimits {
  maxPlays: number;
  /** The latest rejection by a ResourceQuota, if it is recent. */
  quotaRejection?: ReasonAndMessage;
}

export interface Allocation {
  /** How many plays the playtest may have admitted, including those that are running. */
  limit: number;
  /** Why `limit` is less than `desiredCount`. */
  cause?: ReasonAndMessage;
  /** The rank among the namespace's playtests that have waiting plays, from 1. */
  queuePosition?: number;
  /** How many prepared episodes the playtest may have, including those that have started. */
  prefetchLimit?: number;
}

interface NamespaceQueue extends NamespaceLimits {
  /** In queue order. `max` is the most that a playtest can be given, if capacity is unlimited. */
  entries: { demand: PlayDemand; min: number; max: number }[];
}

const countCompletePlays = ({ runningCount, placedCount, desiredCount }: PlayDemand): number =>
  Math.min(runningCount + placedCount, desiredCount);

/**
 * Shares `clusterLimit` plays fairly among namespaces, and a namespace's share among its playtests, by priority and
 * then fairly. The result depends only on the arguments, so a play that has not started can lose its admission.
 */
export function allocatePlays(
  demands: readonly PlayDemand[],
  clusterLimit: number,
  getLimits: (namespace: string) => NamespaceLimits,
): Map<PlayDemand, Allocation> {
  // Where equal shares leave a remainder, it goes to the namespaces that have waited longest since their last play.
  const latestFirst = demands.toSorted((a, b) => b.turn - a.turn);
  const queues = [...Map.groupBy(latestFirst, ({ namespace }) => namespace)]
    .map(([namespace, members]) => buildNamespaceQueue(members.toReversed(), getLimits(namespace)))
    .toReversed();
  const requests = queues.map(({ entries, maxPlays }) => ({
    min: sumValues(entries.map(({ min }) => min)),
    max: Math.min(sumValues(entries.map(({ max }) => max)), maxPlays),
  }));
  const shares = computeFairShares(clusterLimit, requests);
  return new Map(queues.flatMap((queue, index) => allocateShare(queue, shares[index] ?? 0, clusterLimit)));
}

/**
 * Plays that each hold one of their two Pods can exhaust a quota and wait for each other. So while a quota rejects
 * Pods, only the head of the queue may have an incomplete play, and it needs only room that finishing plays release.
 */
function buildNamespaceQueue(demands: PlayDemand[], limits: NamespaceLimits): NamespaceQueue {
  const ordered = demands.toSorted(
    (a, b) => a.yieldedAt - b.yieldedAt || b.priority - a.priority || countCompletePlays(a) - countCompletePlays(b),
  );
  const head = ordered.find((demand) => demand.isRejected || countCompletePlays(demand) < demand.desiredCount);
  const getMax = (demand: PlayDemand): number =>
    Math.min(
      limits.quotaRejection ? countCompletePlays(demand) + Number(demand === head) : Infinity,
      demand.desiredCount,
    );
  return { ...limits, entries: ordered.map((demand) => ({ demand, min: demand.runningCount, max: getMax(demand) })) };
}

function allocateShare(queue: NamespaceQueue, share: number, clusterLimit: number): [PlayDemand, Allocation][] {
  const limits = divideByPriority(queue.entries, share);
  let waitingPlaytestCount = 0;
  return queue.entries.map(({ demand, max }) => {
    const limit = limits.get(demand) ?? 0;
    const isWaiting =
      (queue.quotaRejection ? Math.min(countCompletePlays(demand), limit) : limit) < demand.desiredCount;
    if (!isWaiting) return [demand, { limit }];
    const cause = limit < max ? describeLimit(queue.maxPlays, share, clusterLimit) : queue.quotaRejection;
    return [demand, { limit, cause, queuePosition: ++waitingPlaytestCount }];
  });
}

function divideByPriority(entries: NamespaceQueue['entries'], share: number): Map<PlayDemand, number> {
  // Ties are broken by turn, not by queue order, which changes with each result and would make the result oscillate.
  const ordered = entries.toSorted(({ demand: a }, { demand: b }) => b.priority - a.priority || a.turn - b.turn);
  const limits = new Map<PlayDemand, number>();
  let freeCount = share - sumValues(entries.map(({ min }) => min));
  for (const group of Map.groupBy(ordered, ({ demand }) => demand.priority).values()) {
    const capacity = freeCount + sumValues(group.map(({ min }) => min));
    const shares = computeFairShares(capacity, group);
    for (const [index, { demand }] of group.entries()) limits.set(demand, shares[index] ?? 0);
    freeCount = capacity - sumValues(shares);
  }
  return limits;
}

function describeLimit(maxPlays: number, share: number, clusterLimit: number): ReasonAndMessage {
  return share >= maxPlays
    ? {
        reason: 'PlayLimit',
        message: `The namespace's policy allows ${maxPlays} concurrent play(s) (\`maxConcurrentPlays\`).`,
      }
    : {
        reason: 'ClusterFull',
        message: `The cluster runs at most ${clusterLimit} concurrent play(s), which the namespaces share equally.`,
      };
}
