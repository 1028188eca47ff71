import { isDeepStrictEqual } from 'node:util';
import type { Key, Playtest } from '../../../crd/resource.ts';
import type { ReasonAndMessage } from '../../events/event-types.ts';
import type { Policy } from '../../resources/policy.ts';
import { allocatePlays, type Allocation, type NamespaceLimits, type PlayDemand } from './allocate.ts';
import { allocatePrefetch } from './allocate-prefetch.ts';

/** After a quota rejects a Pod, the namespace admits one play at a time and grows no warm pool for this long. */
const QUOTA_PRESSURE_MS = 30_000;

/** A quota releases a deleted Pod's usage asynchronously. A rejection that lasts this long needs room to be made. */
const EVICTION_DELAY_MS = 2000;

/** A play that lacks a Pod, with no other play to wait for, lets the playtests behind it try after this time. */
const YIELD_DELAY_MS = 10_000;

export interface PlayQueueOptions {
  clusterLimit: number;
  getPolicy: (namespace: string) => Policy;
  /** Called when a playtest's allocation is changed by anything but its own call. */
  onAllocationChange: (playtest: Key) => void;
}

/** How the admitted plays that have not started have fared. */
export interface Placement {
  placedCount: number;
  /** Plays that lack a Pod for another reason than a quota, such as a download. */
  incompleteCount: number;
  /** Set if a quota rejected a Pod of a play or a judge. */
  rejection?: ReasonAndMessage;
  isUnschedulable?: boolean;
}

interface Entry extends PlayDemand, Key {
  allocation: Allocation;
  rejectedSince?: number;
  /** Set while one of its Pods is missing, and no play of the namespace can release room. */
  unplacedSince?: number;
}

const formatKey = ({ namespace, name }: Key): string => `${namespace}/${name}`;

/**
 * Admits the plays of all playtests on a cluster. It holds only what their reconciles report, so a restart loses
 * nothing. Every method is synchronous, which makes each decision atomic among concurrent reconciles.
 */
export class PlayQueue {
  readonly #options: PlayQueueOptions;
  readonly #entries = new Map<string, Entry>();
  readonly #rejections = new Map<string, { cause: ReasonAndMessage; time: number }>();
  #turnCount = 0;

  /** Counts the active plays of `playtests` as running until their first reconcile, so that no limit is exceeded. */
  constructor(playtests: readonly Playtest[], options: PlayQueueOptions) {
    this.#options = options;
    for (const playtest of playtests) {
      const count = playtest.status?.activePlays;
      if (count) Object.assign(this.#ensureEntry(playtest), { runningCount: count, desiredCount: count });
    }
  }

  requestPlays(playtest: Playtest, counts: Pick<PlayDemand, 'runningCount' | 'desiredCount' | 'prefetch'>): Allocation {
    return this.#updateEntry(this.#ensureEntry(playtest), { ...counts, priority: playtest.spec.priority ?? 0 });
  }

  /** Counts one more play as running, unless the allocation has shrunk since `requestPlays`. */
  tryStartPlay(playtest: Playtest): boolean {
    const entry = this.#ensureEntry(playtest);
    if (entry.runningCount >= entry.allocation.limit) return false;
    entry.runningCount++;
    entry.turn = ++this.#turnCount;
    entry.placedCount = Math.max(entry.placedCount - 1, 0);
    return true;
  }

  /** Counts one more prepared episode as running, unless the allocation has shrunk since `requestPlays`. */
  tryStartPrefetch(playtest: Playtest): boolean {
    const entry = this.#ensureEntry(playtest);
    const { prefetch, allocation } = entry;
    if (!prefetch || prefetch.heldCount >= (allocation.prefetchLimit ?? 0)) return false;
    entry.prefetch = { ...prefetch, heldCount: prefetch.heldCount + 1 };
    entry.runningCount++;
    entry.desiredCount++;
    entry.turn = ++this.#turnCount;
    return true;
  }

  reportPlacement(playtest: Playtest, placement: Placement): Allocation {
    const { placedCount, incompleteCount, rejection, isUnschedulable } = placement;
    const entry = this.#ensureEntry(playtest);
    const now = Date.now();
    if (rejection) this.#rejections.set(entry.namespace, { cause: rejection, time: now });
    entry.rejectedSince = rejection && (entry.rejectedSince ?? now);
    const isUnplaced = (rejection !== undefined || incompleteCount > 0) && !this.#hasCompletePlay(entry.namespace);
    entry.unplacedSince = isUnplaced ? (entry.unplacedSince ?? now) : undefined;
    const isStuck = now - (entry.unplacedSince ?? now) > YIELD_DELAY_MS;
    if (isStuck) entry.unplacedSince = undefined;
    const previousYield = entry.runningCount + placedCount > 0 ? 0 : entry.yieldedAt;
    return this.#updateEntry(entry, {
      placedCount,
      isRejected: rejection !== undefined,
      isUnschedulable,
      yieldedAt: isStuck ? now : previousYield,
    });
  }

  /** Whether the playtest has been rejected for long enough that a warm lab should give up its room. */
  needsEviction(playtest: Playtest): boolean {
    return Date.now() - (this.#ensureEntry(playtest).rejectedSince ?? Infinity) > EVICTION_DELAY_MS;
  }

  /** Restarts the playtest's wait, because a lab is terminating and will release room. */
  noteRelease(playtest: Playtest): void {
    Object.assign(this.#ensureEntry(playtest), { rejectedSince: Date.now(), unplacedSince: undefined });
  }

  removePlaytest(key: Key): void {
    if (this.#entries.delete(formatKey(key))) this.reallocate();
  }

  isUnderQuotaPressure(namespace: string): boolean {
    return Date.now() - (this.#rejections.get(namespace)?.time ?? 0) < QUOTA_PRESSURE_MS;
  }

  /** Ends the pressure on `namespace` at once. Call it when a quota's limits change. */
  clearQuotaPressure(namespace: string): void {
    if (this.#rejections.delete(namespace)) this.reallocate();
  }

  /** Call it when a policy changes. `caller` is not notified. */
  reallocate(caller?: Key): void {
    const { clusterLimit, getPolicy, onAllocationChange } = this.#options;
    for (const namespace of this.#rejections.keys())
      if (!this.isUnderQuotaPressure(namespace)) this.#rejections.delete(namespace);
    const entries = [...this.#entries.values()];
    const getLimits = (namespace: string): NamespaceLimits => ({
      maxPlays: getPolicy(namespace).maxConcurrentPlays ?? Infinity,
      quotaRejection: this.#rejections.get(namespace)?.cause,
    });
    const allocations = allocatePlays(entries, clusterLimit, getLimits);
    for (const [demand, prefetchLimit] of allocatePrefetch(entries, clusterLimit, getLimits))
      allocations.set(demand, { ...allocations.get(demand)!, prefetchLimit });
    for (const entry of entries) {
      const previous = entry.allocation;
      entry.allocation = allocations.get(entry) as Allocation;
      if (entry !== caller && !isDeepStrictEqual(entry.allocation, previous)) onAllocationChange(entry);
    }
  }

  #updateEntry(entry: Entry, changes: Partial<PlayDemand>): Allocation {
    Object.assign(entry, changes);
    this.reallocate(entry);
    return entry.allocation;
  }

  #hasCompletePlay(namespace: string): boolean {
    return this.#entries
      .values()
      .some((entry) => entry.namespace === namespace && entry.runningCount + entry.placedCount > 0);
  }

  #ensureEntry({ metadata: { namespace, name } }: Playtest): Entry {
    const key = formatKey({ namespace, name });
    const entry = this.#entries.get(key) ?? {
      namespace,
      name,
      turn: ++this.#turnCount,
      priority: 0,
      runningCount: 0,
      placedCount: 0,
      desiredCount: 0,
      yieldedAt: 0,
      allocation: { limit: 0 },
    };
    this.#entries.set(key, entry);
    return entry;
  }
}
