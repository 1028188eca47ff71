import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { pino } from 'pino';
import { mapWithConcurrency } from '../../controller/util/concurrency.ts';
import { WatchCache } from '../../controller/kube/cache.ts';
import type { KubeClient } from '../../controller/kube/client.ts';
import {
  NAMESPACES,
  PODS,
  trimWorkload,
  getResourceType,
  type Workload,
} from '../../controller/runtimes/kubernetes/types.ts';
import { type Kind, KINDS, LABELS, type Resource } from '../../crd/resource.ts';

const SERVICE_ACCOUNTS = { apiVersion: 'v1', kind: 'ServiceAccount', plural: 'serviceaccounts' };

/** A new namespace, with watch caches of its Pods and labfleet resources. */
export class WatchedNamespace {
  readonly namespace: string;
  readonly kube: KubeClient;
  readonly pods: WatchCache<Workload>;
  readonly caches: { [K in Kind]: WatchCache<Resource<K>> };
  /** The name of every object created in the namespace, including deleted objects, by kind. */
  readonly createdNames = { Pod: [], Lab: [], LabClaim: [] } as Record<'Pod' | 'Lab' | 'LabClaim', string[]>;
  readonly #abortController = new AbortController();

  constructor(kube: KubeClient, namespace = `watched-${randomBytes(4).toString('hex')}`) {
    this.namespace = namespace;
    const options = { namespace: this.namespace, log: pino({ enabled: false }) };
    this.kube = kube;
    this.pods = new WatchCache(kube, PODS, { ...options, trim: trimWorkload });
    this.caches = Object.fromEntries(
      KINDS.map((kind) => [kind, new WatchCache(kube, getResourceType(kind), options)]),
    ) as never;
    for (const [kind, names] of Object.entries(this.createdNames)) {
      const cache = kind === 'Pod' ? this.pods : this.caches[kind as 'Lab'];
      cache.onChange((current, previous) => {
        if (current && !previous) names.push(current.metadata.name);
      });
    }
  }

  async open() {
    const { namespace, kube } = this;
    await kube.create(NAMESPACES, { metadata: { name: namespace } });
    await kube.apply(SERVICE_ACCOUNTS, { metadata: { name: 'default', namespace } });
    await Promise.all(
      [this.pods, ...Object.values(this.caches)].map((cache) => cache.start(this.#abortController.signal)),
    );
    return this;
  }

  create(kind: Kind, name: string, spec: object) {
    return this.kube.create(getResourceType(kind), { metadata: { name, namespace: this.namespace }, spec });
  }

  apply(kind: Kind, name: string, spec: object) {
    return this.kube.apply(getResourceType(kind), { metadata: { name, namespace: this.namespace }, spec });
  }

  delete(kind: Kind, name: string) {
    return this.kube.delete(getResourceType(kind), { name, namespace: this.namespace });
  }

  list<K extends Kind>(kind: K, phase?: string) {
    return this.caches[kind]
      .list()
      .filter(({ status }) => !phase || (status as { phase?: string } | undefined)?.phase === phase);
  }

  getLabPod(lab: string) {
    return this.pods.list().find(({ metadata }) => metadata.labels?.[LABELS.lab] === lab)!;
  }

  /**
   * Deletes every labfleet resource, and waits for the controller to remove the finalizers. Sends one request for each
   * object, because deleting a collection of 1,000 labs in one request can exceed the request timeout.
   */
  async deleteAllResources() {
    for (const kind of ['Playtest', 'LabFleet', 'LabClaim', 'Lab'] as const) {
      const { items } = await this.kube.list(getResourceType(kind), { namespace: this.namespace });
      await mapWithConcurrency(items, 8, ({ metadata }) => this.delete(kind, metadata.name));
    }
    while (KINDS.some((kind) => this.list(kind).length > 0)) await sleep(50);
  }

  async close() {
    await this.deleteAllResources();
    this.#abortController.abort();
    await this.kube.delete(NAMESPACES, { namespace: '', name: this.namespace });
  }
}
