import { randomBytes } from 'node:crypto';
import type { KubeClient } from './client.ts';
import type { KubeObject, ResourceType } from './resource.ts';

const EVENTS: ResourceType = { apiVersion: 'v1', kind: 'Event', plural: 'events' };
const MAX_MESSAGE_BYTES = 1024;
const ELLIPSIS = '…';

/** Creates a Kubernetes Warning event for `object`, which `kubectl describe` displays. */
export async function recordWarning(
  client: KubeClient,
  object: KubeObject & { apiVersion: string; kind: string },
  reason: string,
  message: string,
): Promise<void> {
  const { apiVersion, kind } = object;
  const { name, namespace, uid } = object.metadata;
  const now = new Date().toISOString();
  await client.create(EVENTS, {
    metadata: { name: `${name.slice(0, 200)}.${randomBytes(8).toString('hex')}`, namespace: namespace ?? 'default' },
    involvedObject: { apiVersion, kind, name, namespace, uid },
    type: 'Warning',
    reason,
    message: truncateMessage(message),
    source: { component: 'labfleet' },
    count: 1,
    firstTimestamp: now,
    lastTimestamp: now,
  });
}

function truncateMessage(message: string): string {
  if (Buffer.byteLength(message) <= MAX_MESSAGE_BYTES) return message;
  // `encodeInto` never writes a partial character.
  const { read } = new TextEncoder().encodeInto(
    message,
    new Uint8Array(MAX_MESSAGE_BYTES - Buffer.byteLength(ELLIPSIS)),
  );
  return message.slice(0, read) + ELLIPSIS;
}
