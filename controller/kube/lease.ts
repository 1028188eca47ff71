import { setTimeout as sleep } from 'node:timers/promises';
import { getErrorMessage } from '../util/failure.ts';
import { ignoreNotFound } from './api-error.ts';
import type { KubeClient } from './client.ts';
import { type KubeObject, type ObjectKey, buildObjectPath, type ResourceType } from './resource.ts';
import type { Logger } from '../util/log.ts';

export interface LeaseTiming {
  /**
   * How long candidates wait for a holder that stops renewing. The holder considers the lease lost after 2/3 of this.
   */
  durationSeconds: number;
  renewMs: number;
  retryMs: number;
}

export interface LeaseOptions {
  key: ObjectKey;
  /** Must be unique among live processes, such as a Pod name: a lease with this holder is acquired immediately. */
  identity: string;
  log: Logger;
  /** Aborts the acquisition. An acquired lease is renewed until `release`, so that shutdown completes as the leader. */
  signal: AbortSignal;
  timing?: Partial<LeaseTiming>;
}

export interface HeldLease {
  /** Resolves when leadership is no longer guaranteed, before another candidate can acquire it. Not on `release`. */
  lost: Promise<void>;
  /** Clears the holder so that another candidate can acquire the lease immediately. Call only after all work stops. */
  release(): Promise<void>;
}

interface Lease extends KubeObject {
  spec?: { holderIdentity?: string; leaseDurationSeconds?: number; renewTime?: string };
}

const LEASES: ResourceType = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', plural: 'leases' };
const DEFAULT_TIMING: LeaseTiming = { durationSeconds: 15, renewMs: 4000, retryMs: 500 };

/** Resolves when this process has acquired the lease. */
export async function acquireLease(client: KubeClient, options: LeaseOptions): Promise<HeldLease> {
  const candidate = new LeaseCandidate(client, options);
  return candidate.startRenewing(await candidate.waitForLease());
}

/** Ignores the lease's timestamps because of clock skew. Expiry is measured from when a change was observed locally. */
class LeaseCandidate {
  readonly #client: KubeClient;
  readonly #options: LeaseOptions;
  readonly #timing: LeaseTiming;
  readonly #path: string;
  readonly #log: Logger;
  /** The result of the last write, which avoids a read before each renewal. */
  #lastWrittenLease?: Lease;
  #otherHolder?: { resourceVersion?: string; expiresAt: number };

  constructor(client: KubeClient, options: LeaseOptions) {
    this.#client = client;
    this.#options = options;
    this.#timing = { ...DEFAULT_TIMING, ...options.timing };
    this.#log = options.log.child({ kind: LEASES.kind, ...options.key, identity: options.identity });
    this.#path = buildObjectPath(LEASES, options.key);
  }

  /** Polls until the lease is acquired. Returns the time at which the successful request started. */
  async waitForLease(): Promise<number> {
    const { signal } = this.#options;
    for (;;) {
      signal.throwIfAborted();
      const startTime = performance.now();
      if ((await this.#tryClaimLease()) === 'ours') {
        this.#log.info({}, 'lease acquired');
        return startTime;
      }
      await sleep(this.#timing.retryMs, undefined, { signal });
    }
  }

  startRenewing(acquiredAt: number): HeldLease {
    const ended = new AbortController();
    const { promise: lost, resolve } = Promise.withResolvers<void>();
    const renewals = this.#runRenewalLoop(acquiredAt, ended.signal, () => {
      if (ended.signal.aborted) return;
      ended.abort();
      this.#log.error({}, 'lease lost');
      resolve();
    });
    const releaseLease = async () => {
      ended.abort();
      await renewals;
      await this.#clearHolder().catch((error: unknown) => this.#logUpdateError(error));
    };
    return { lost, release: releaseLease };
  }

  async #runRenewalLoop(acquiredAt: number, ended: AbortSignal, onLost: () => void): Promise<void> {
    const { durationSeconds, renewMs, retryMs } = this.#timing;
    // `time` is the start of the last successful write. A separate timer fires even if a request hangs.
    const scheduleExpiry = (time: number) =>
      setTimeout(onLost, time + (durationSeconds * 2000) / 3 - performance.now());
    let expiry = scheduleExpiry(acquiredAt).unref();
    let delayMs = renewMs;
    while (await sleep(delayMs, true, { signal: ended, ref: false }).catch(() => false)) {
      const startTime = performance.now();
      const outcome = await this.#tryClaimLease();
      delayMs = outcome === 'ours' ? renewMs : retryMs;
      if (outcome === 'theirs') onLost();
      if (outcome === 'ours') {
        clearTimeout(expiry);
        expiry = scheduleExpiry(startTime).unref();
      }
    }
    clearTimeout(expiry);
  }

  async #tryClaimLease(): Promise<'ours' | 'theirs' | 'unknown'> {
    const written = this.#lastWrittenLease;
    this.#lastWrittenLease = undefined;
    try {
      const lease = written ?? (await this.#readLease());
      if (this.#isHeldByOther(lease)) return 'theirs';
      this.#lastWrittenLease = await this.#writeLease(lease, this.#options.identity);
      return 'ours';
    } catch (error) {
      this.#logUpdateError(error);
      return 'unknown';
    }
  }

  #isHeldByOther(lease: Lease | undefined): boolean {
    const { holderIdentity: holder, leaseDurationSeconds = this.#timing.durationSeconds } = lease?.spec ?? {};
    // A deleted lease does not count as released, because its holder may not have observed the deletion yet.
    if (lease && (!holder || holder === this.#options.identity)) {
      this.#otherHolder = undefined;
    } else if (lease && lease.metadata.resourceVersion !== this.#otherHolder?.resourceVersion) {
      if (!this.#otherHolder) this.#log.info({ holder }, 'lease held by another candidate');
      const expiresAt = performance.now() + leaseDurationSeconds * 1000;
      this.#otherHolder = { resourceVersion: lease.metadata.resourceVersion, expiresAt };
    }
    return this.#otherHolder !== undefined && performance.now() < this.#otherHolder.expiresAt;
  }

  async #clearHolder(): Promise<void> {
    const lease = await this.#readLease();
    if (lease?.spec?.holderIdentity !== this.#options.identity) return;
    await this.#writeLease(lease, undefined);
    this.#log.info({}, 'lease released');
  }

  #readLease(): Promise<Lease | undefined> {
    return this.#sendRequest('GET').catch(ignoreNotFound);
  }

  /** A compare-and-swap on `currentLease`. PUT also creates a Lease and, unlike POST, lets RBAC restrict the name. */
  #writeLease(currentLease: Lease | undefined, holderIdentity: string | undefined): Promise<Lease> {
    const renewTime = new Date().toISOString().replace('Z', '000Z');
    return this.#sendRequest('PUT', {
      metadata: currentLease?.metadata ?? this.#options.key,
      spec: { holderIdentity, leaseDurationSeconds: this.#timing.durationSeconds, renewTime },
    });
  }

  /** The request timeout is 1/5 of the lease duration, which leaves time for a retry before the lease is lost. */
  #sendRequest(method: string, lease?: Lease): Promise<Lease> {
    const signal = AbortSignal.timeout(this.#timing.durationSeconds * 200);
    return this.#client.request(method, this.#path, lease, { signal });
  }

  #logUpdateError(error: unknown): void {
    this.#log.warn({ detail: getErrorMessage(error) }, 'lease update failed');
  }
}
