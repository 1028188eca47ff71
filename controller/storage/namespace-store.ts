import type { Readable } from 'node:stream';
import type { BlobRef } from '../util/digest.ts';
import { createTerminalError } from '../util/failure.ts';
import type { Bytes } from '../util/files.ts';
import type { StorageBackend } from './backend.ts';
import {
  createBlobMissingError,
  type EventQuery,
  type StreamHead,
  type StoredEvent,
  type Store,
  type StreamInfo,
} from './store.ts';

/** Restricts `backend` to the streams and the granted blobs of `namespace`. */
export class NamespaceStore implements Store {
  readonly backend: StorageBackend;
  readonly namespace: string;

  constructor(backend: StorageBackend, namespace: string) {
    this.backend = backend;
    this.namespace = namespace;
  }

  async putBlob(bytes: Bytes): Promise<BlobRef> {
    const blob = await this.backend.blobs.put(bytes);
    await this.backend.grants.grantBlobs(this.namespace, [blob]);
    return blob;
  }

  async findBlob(sha256: string, { rehash = false } = {}): Promise<BlobRef | undefined> {
    const blob = await this.backend.grants.findBlob(this.namespace, sha256);
    if (blob && rehash) await this.backend.blobs.discardIfDamaged(sha256);
    return blob && (await this.backend.blobs.has(sha256)) ? blob : undefined;
  }

  async openBlob(sha256: string): Promise<Readable> {
    const bytes = (await this.findBlob(sha256)) && (await this.backend.blobs.open(sha256));
    if (!bytes) throw createBlobMissingError(sha256);
    return bytes;
  }

  async append(stream: string, events: StoredEvent[]): Promise<StreamHead> {
    const result = await this.backend.events.append(this.namespace, stream, events);
    if ('rejection' in result) throw createTerminalError('BrokenChain', result.rejection);
    return result;
  }

  async getHead(stream: string): Promise<StreamHead> {
    return this.backend.events.getHead(this.namespace, stream);
  }

  async listStreams(prefix: string): Promise<StreamInfo[]> {
    return this.backend.events.listStreams(this.namespace, prefix);
  }

  async read(query: EventQuery): Promise<StoredEvent[]> {
    return this.backend.events.read(this.namespace, query);
  }
}
