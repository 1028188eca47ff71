import type { BlobRef } from '../util/digest.ts';
import { computeChainHash } from '../storage/chain.ts';
import type { StreamHead, StoredEvent } from '../storage/store.ts';
import type { EventData, EventType } from './event-types.ts';

export interface EventDraft<T extends EventType = EventType> {
  type: T;
  /** `controller`, `sidecar`, `harness`, `rcon`, `user:NAME`, or `server` for untrusted output of the subject. */
  actor: string;
  data: EventData[T];
  /** The ids of the events that caused this event. */
  causes?: string[];
  /** References to large content, which is stored before the event. */
  blobs?: BlobRef[];
}

export type EvidenceEvent<T extends EventType = EventType> = {
  [Type in T]: EventDraft<Type> & { id: string; stream: string; seq: number; time: string; hash: string };
}[T];

export const REDACTED = '[REDACTED]';

export const formatEventId = (stream: string, seq: number): string => `${stream}#${seq}`;

export function parseEventId(id: string): { stream: string; seq: number } {
  const separatorIndex = id.lastIndexOf('#');
  return { stream: id.slice(0, separatorIndex), seq: Number(id.slice(separatorIndex + 1)) };
}

export const redactSecrets = (text: string, secrets: readonly string[]): string =>
  secrets.reduce((redacted, secret) => redacted.replaceAll(secret, REDACTED), text);

/** A JSON replacer that redacts `secrets`, and converts NBT's 64-bit integers to strings, which JSON requires. */
function toStorableValue(value: unknown, secrets: readonly string[]): unknown {
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'string') return redactSecrets(value, secrets).toWellFormed();
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  // Object keys in a model's reply or in game data are also external text and may contain secrets.
  if (!Object.keys(value).some((key) => secrets.some((secret) => key.includes(secret)))) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [redactSecrets(key, secrets), item]));
}

/** Serializes `draft` as the successor of `head`. Redacts `secrets` before hashing, so they are never stored. */
export function hashEvent(
  head: StreamHead,
  draft: EventDraft,
  secrets: readonly string[] = [],
): StoredEvent & StreamHead {
  const seq = head.seq + 1;
  const body = JSON.stringify({ seq, time: new Date().toISOString(), ...draft }, (_key, value: unknown) =>
    toStorableValue(value, secrets),
  );
  return { seq, body, hash: computeChainHash(head.hash, body) };
}

export function parseStoredEvent<T extends EventType = EventType>(
  stream: string,
  { hash, body }: StoredEvent,
): EvidenceEvent<T> {
  const event = JSON.parse(body) as { seq: number };
  return { id: formatEventId(stream, event.seq), stream, ...event, hash } as EvidenceEvent<T>;
}
