import { type Failure, createTerminalError } from '../util/failure.ts';
import { computeChainHash, createEmptyHead } from '../storage/chain.ts';
import type { Store } from '../storage/store.ts';
import { type EvidenceEvent, parseStoredEvent } from './event.ts';

export const createEvidenceDamagedError = (stream: string, detail: string): Failure =>
  createTerminalError(
    'EvidenceDamaged',
    `Evidence stream ${stream} failed hash chain verification: ${detail}. Restore the store from a backup.`,
  );

/**
 * Yields the events of `stream` up to its initial head and verifies the hash chain. Throws at the first edited, removed
 * or moved event. Truncation is detected only at the end, so consume all events before using any.
 */
export async function* iterateVerifiedEvents(store: Store, stream: string): AsyncGenerator<EvidenceEvent> {
  const head = await store.getHead(stream);
  let { seq, hash } = createEmptyHead(stream);
  while (seq < head.seq) {
    const page = await store.read({ stream, after: seq, until: head.seq });
    if (page.length === 0)
      throw createEvidenceDamagedError(stream, `the last event is ${seq}, but the head is at event ${head.seq}`);
    for (const storedEvent of page) {
      seq += 1;
      hash = computeChainHash(hash, storedEvent.body);
      if (hash !== storedEvent.hash)
        throw createEvidenceDamagedError(stream, `event ${seq} was edited, removed or moved`);
      yield parseStoredEvent(stream, storedEvent);
    }
  }
  if (hash !== head.hash)
    throw createEvidenceDamagedError(stream, `the hash of event ${seq} differs from the head's hash`);
  // An append updates the head atomically with its events, so events after an unchanged head indicate a rollback.
  const eventsAfterHead = await store.read({ stream, after: seq, until: seq + 1 });
  if (eventsAfterHead.length > 0 && (await store.getHead(stream)).seq === seq)
    throw createEvidenceDamagedError(stream, `there are events after the head at event ${seq}`);
}

export const readVerifiedEvents = (store: Store, stream: string): Promise<EvidenceEvent[]> =>
  Array.fromAsync(iterateVerifiedEvents(store, stream));
