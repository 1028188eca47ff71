import { text } from 'node:stream/consumers';
import type { Source } from '../../crd/source.ts';
import { createSingleFlight, type KeyedMutex, mapWithConcurrency } from '../util/concurrency.ts';
import { hashJson } from '../util/digest.ts';
import { createTooLargeError } from '../util/files.ts';
import type { StorageBackend } from '../storage/backend.ts';
import { NamespaceStore } from '../storage/namespace-store.ts';
import { allowAnyAddress, createPublicAddressPolicy } from './addresses.ts';
import { ArtifactCache } from './cache.ts';
import { Downloader } from './downloader.ts';
import type { LockInputs } from './inputs.ts';
import { listLockFiles, type Lock } from './lock.ts';
import { resolveLock } from './resolve-lock.ts';
import { fetchSource, type SourceContext, type ReferenceResolver } from './sources.ts';

const MAX_TEXT_BYTES = 2 ** 20;

export interface ArtifactResolverOptions {
  backend: StorageBackend;
  exclusive: KeyedMutex;
  references: (namespace: string) => ReferenceResolver;
  mirror?: string;
  /** If set, downloads are restricted to public addresses and these hosts, addresses and CIDR ranges. */
  allowHosts?: string[];
  onProgress?: (text: string) => void;
}

export interface LockRequest {
  namespace: string;
  inputs: LockInputs;
  previous?: Lock;
  /** Requests with equal `group` and `inputs` get the same Lock, even if a mutable source changes between them. */
  group?: string;
}

/** Resolves the sources of a spec to blobs: downloads, verifies and caches them, and builds Locks. */
export class ArtifactResolver {
  readonly #options: ArtifactResolverOptions;
  readonly #downloader: Downloader;
  readonly #cache: ArtifactCache;
  readonly #singleFlight = createSingleFlight<Lock>();

  constructor(options: ArtifactResolverOptions) {
    const { backend, exclusive, mirror, allowHosts, onProgress } = options;
    this.#options = options;
    this.#downloader = new Downloader({
      mirror,
      onProgress,
      policy: allowHosts ? createPublicAddressPolicy(allowHosts) : allowAnyAddress,
    });
    this.#cache = new ArtifactCache(backend, this.#downloader, exclusive);
  }

  resolveLock(request: LockRequest): Promise<Lock> {
    return this.#singleFlight(hashJson(request), () => this.#resolveGroupLock(request));
  }

  async #resolveGroupLock({ namespace, inputs, previous, group }: LockRequest): Promise<Lock> {
    const resolve = (): Promise<Lock> => resolveLock(this.#buildSourceContext(namespace), inputs, previous);
    if (!group) return resolve();
    const tenant = await this.#options.backend.tenants.findNamespaceUid(namespace);
    const lock = await this.#cache.getOrCompute(
      { key: ['lock', namespace, tenant, group, inputs], listBlobs: listLockFiles },
      resolve,
    );
    // Grant the blobs again: a prune may have revoked them from `namespace` while another namespace retained them.
    await this.#options.backend.grants.grantBlobs(namespace, listLockFiles(lock));
    return lock;
  }

  async readText(namespace: string, source: Source): Promise<string> {
    const sourceContext = this.#buildSourceContext(namespace);
    const { sha256, size } = await fetchSource({ ...sourceContext, minecraft: '' }, source, 'mod');
    if (size > MAX_TEXT_BYTES) throw createTooLargeError(`The text source (${size} bytes)`, MAX_TEXT_BYTES);
    await this.#options.backend.grants.grantBlobs(namespace, [{ sha256, size }]);
    return text(await sourceContext.store.openBlob(sha256));
  }

  /** Verifies each blob in `hashes`, deletes the corrupt blobs, and returns the hashes that are corrupt or missing. */
  async discardDamagedBlobs(hashes: string[]): Promise<string[]> {
    const isDiscarded = await mapWithConcurrency(hashes, 4, (hash) =>
      this.#options.backend.blobs.discardIfDamaged(hash),
    );
    return hashes.filter((_hash, index) => isDiscarded[index]);
  }

  close(): Promise<void> {
    return this.#downloader.close();
  }

  #buildSourceContext(namespace: string): Pick<SourceContext, 'cache' | 'store' | 'references'> {
    const { backend, references } = this.#options;
    return { cache: this.#cache, store: new NamespaceStore(backend, namespace), references: references(namespace) };
  }
}
