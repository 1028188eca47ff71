import { createHash } from 'node:crypto';
import { text } from 'node:stream/consumers';
import type { KeyedMutex } from '../util/concurrency.ts';
import { type BlobRef, sha256 } from '../util/digest.ts';
import { createTerminalError, createTransientError } from '../util/failure.ts';
import type { LocalPath, StorageBackend } from '../storage/backend.ts';
import { redactUrl, type Download, type Downloader } from './downloader.ts';

export const MAX_DOWNLOAD_BYTES = { document: 32 * 2 ** 20, jar: 512 * 2 ** 20, world: 16 * 2 ** 30 };

/** The expected hashes of a file, by algorithm, as its publisher declares them. */
export type PublishedHashes = Partial<Record<'sha1' | 'sha256' | 'sha512', string>>;

export type Fetcher = Pick<Downloader, 'mirror' | 'fetch'>;

export interface CacheEntry<T> {
  key: unknown[];
  /** The maximum age of the entry at the time of the call. With 0, only an in-flight computation is shared. */
  maxAgeMs?: number;
  /** Returns the blobs that `value` references. The value is recomputed if any of these blobs is missing. */
  listBlobs?: (value: T) => BlobRef[];
}

/** Caches downloads and values derived from them, so that each is computed once for all labs. */
export class ArtifactCache {
  readonly backend: StorageBackend;
  readonly #fetcher: Fetcher;
  readonly #mutex: KeyedMutex;
  /**
   * Pending computations by cache key. Concurrent callers share the result or the error, instead of retrying in series.
   */
  readonly #inFlight = new Map<string, Promise<unknown>>();

  constructor(backend: StorageBackend, fetcher: Fetcher, mutex: KeyedMutex) {
    this.backend = backend;
    this.#fetcher = fetcher;
    this.#mutex = mutex;
  }

  get mirror(): string | undefined {
    return this.#fetcher.mirror;
  }

  /**
   * Returns the cached value for `key`, or calls `compute` and caches its result. The key includes the mirror URL, so
   * mirrors never share entries.
   */
  async getOrCompute<T>(
    { key, maxAgeMs = Number.MAX_SAFE_INTEGER, listBlobs }: CacheEntry<T>,
    compute: () => Promise<T>,
  ): Promise<T> {
    const cacheKey = sha256(JSON.stringify([this.mirror, ...key]));
    const notBefore = Date.now() - maxAgeMs;
    const readEntry = async (): Promise<T | undefined> => {
      const stored = await this.backend.cache.getCacheEntry(cacheKey, notBefore);
      if (stored === undefined) return undefined;
      const value = JSON.parse(stored) as T;
      const present = await Promise.all((listBlobs?.(value) ?? []).map((blob) => this.backend.blobs.has(blob.sha256)));
      return present.every(Boolean) ? value : undefined;
    };
    const computeAndStore = async (): Promise<T> => {
      const value = await compute();
      await this.backend.cache.putCacheEntry(cacheKey, JSON.stringify(value));
      return value;
    };
    const readOrCompute = async (): Promise<T> =>
      (await readEntry()) ?? this.#mutex(`memo/${cacheKey}`, async () => (await readEntry()) ?? computeAndStore());
    if (!this.#inFlight.has(cacheKey))
      this.#inFlight.set(
        cacheKey,
        readOrCompute().finally(() => this.#inFlight.delete(cacheKey)),
      );
    return this.#inFlight.get(cacheKey) as Promise<T>;
  }

  /** Verifies the blob `hash` and opens it as a file, so that corruption is not reported as an invalid jar or pack. */
  async openVerifiedFile(hash: string, name: string): Promise<LocalPath> {
    if (await this.backend.blobs.discardIfDamaged(hash))
      throw createTransientError(
        'StoreDamaged',
        `The stored blob of ${name} (sha256:${hash}) is corrupt or missing. The next retry fetches it again.`,
      );
    return this.backend.blobs.openLocalFile(hash);
  }

  async fetchText(url: string, hashes: PublishedHashes = {}): Promise<string> {
    return this.#fetcher.fetch({ url, limitBytes: MAX_DOWNLOAD_BYTES.document }, (body) =>
      text(verifyStreamHashes(body, url, hashes)),
    );
  }

  async fetchJson<T>(url: string, hashes?: PublishedHashes): Promise<T> {
    const document = await this.fetchText(url, hashes);
    try {
      return JSON.parse(document) as T;
    } catch {
      throw createTerminalError('UnexpectedAnswer', `The response from ${redactUrl(url)} is not valid JSON.`);
    }
  }

  /** Downloads a public file from Mojang, Fabric or Modrinth. The cache entry is shared by all namespaces. */
  fetchPublishedFile(url: string, hashes: PublishedHashes): Promise<BlobRef> {
    return this.getOrCompute({ key: ['published', url, hashes], listBlobs: (blob) => [blob] }, () =>
      this.downloadBlob({ url, limitBytes: MAX_DOWNLOAD_BYTES.jar }, hashes),
    );
  }

  downloadBlob(download: Download, hashes: PublishedHashes): Promise<BlobRef> {
    return this.#fetcher.fetch(download, (body) =>
      this.backend.blobs.put(verifyStreamHashes(body, download.url, hashes)),
    );
  }
}

/** Yields the chunks of `bytes`, then throws `HashMismatch` if any digest differs from its value in `hashes`. */
export async function* verifyStreamHashes(
  bytes: AsyncIterable<Uint8Array>,
  source: string,
  hashes: PublishedHashes,
): AsyncIterable<Uint8Array> {
  const checks = Object.entries(hashes)
    .filter(([, expected]) => expected)
    .map(([algorithm, expected]) => ({ algorithm, expected: expected.toLowerCase(), digest: createHash(algorithm) }));
  for await (const chunk of bytes) {
    for (const { digest } of checks) digest.update(chunk);
    yield chunk;
  }
  for (const { algorithm, expected, digest } of checks) {
    const actual = digest.digest('hex');
    if (actual !== expected)
      throw createHashMismatchError(redactUrl(source), `${algorithm}:${expected}`, `${algorithm}:${actual}`);
  }
}

export const createHashMismatchError = (source: string, expected: string, actual: string): Error =>
  createTerminalError('HashMismatch', `Hash mismatch for ${source}: expected ${expected}, got ${actual}.`);
