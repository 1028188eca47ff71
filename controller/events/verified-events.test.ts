import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { computeChainHash, createEmptyHead } from '../storage/chain.ts';
import { iterateVerifiedEvents, readVerifiedEvents } from './verified-events.ts';
import { hashEvent, parseStoredEvent } from './event.ts';
import {
  appendDrafts,
  buildEventChain,
  buildConsoleDraft,
  TemporaryStore,
  PROPERTY_TEST_OPTIONS,
} from '../../test/fixtures/events.ts';

const lines = fc.array(fc.string({ unit: 'binary' }), { minLength: 2, maxLength: 12 });

test('arbitrary text round-trips through the store', async () => {
  await using store = new TemporaryStore();
  let streamCount = 0;
  await fc.assert(
    fc.asyncProperty(lines, async (texts) => {
      const stream = `s${streamCount++}`;
      await appendDrafts(store, stream, texts.map(buildConsoleDraft));
      expect((await readVerifiedEvents(store, stream)).map(({ data }) => data)).toEqual(
        texts.map((line) => ({ line })),
      );
    }),
    PROPERTY_TEST_OPTIONS,
  );
});

test('a secret is redacted from both keys and values of a stored event', async () => {
  await fc.assert(
    fc.property(fc.stringMatching(/^sk-[ -~]{8,20}$/), fc.string(), fc.string(), (secret, before, after) => {
      const text = before + secret + after;
      const data = { body: { [text]: [text] }, spent: { tokens: 0, money: 0 } };
      const storedEvent = hashEvent(createEmptyHead('s'), { type: 'model.reply', actor: 'harness', data }, [secret]);
      const redacted = `${before}[REDACTED]${after}`;
      expect(parseStoredEvent<'model.reply'>('s', storedEvent).data.body).toEqual({ [redacted]: [redacted] });
    }),
    PROPERTY_TEST_OPTIONS,
  );
});

interface TamperTarget {
  name: string;
  streamCondition: string;
  seq: number;
  events: ReturnType<typeof buildEventChain>;
}

const TAMPERINGS: Record<string, (target: TamperTarget) => string> = {
  'an edited event': ({ streamCondition, seq }) =>
    `UPDATE events SET body = replace(body, '"server"', '"rcon"') WHERE ${streamCondition} AND seq = ${seq}`,
  'an edited event with a recomputed hash': ({ name, streamCondition, seq, events }) => {
    const body = JSON.stringify({ seq, ...buildConsoleDraft('forged') });
    const hash = computeChainHash((events[seq - 2] ?? createEmptyHead(name)).hash, body);
    return `UPDATE events SET body = '${body}', hash = '${hash}' WHERE ${streamCondition} AND seq = ${seq}`;
  },
  'a removed event': ({ streamCondition, seq }) => `DELETE FROM events WHERE ${streamCondition} AND seq = ${seq}`,
  'a truncated stream': ({ streamCondition, seq }) => `DELETE FROM events WHERE ${streamCondition} AND seq >= ${seq}`,
  'a swap of two events': ({ streamCondition, seq, events }) => {
    const other = (seq % events.length) + 1;
    const moves = [
      [seq, 0],
      [other, seq],
      [0, other],
    ];
    return moves
      .map(([from, to]) => `UPDATE events SET seq = ${to} WHERE ${streamCondition} AND seq = ${from}`)
      .join(';');
  },
  'a rolled-back head': ({ name, seq, events }) =>
    `UPDATE streams SET seq = ${seq - 1}, hash = '${(events[seq - 2] ?? createEmptyHead(name)).hash}' WHERE name = '${name}'`,
};

test.for(Object.entries(TAMPERINGS))('%s is found by hash chain verification', async ([, tamper]) => {
  await using store = new TemporaryStore();
  store.executeSql('DROP TRIGGER events_never_change');
  let streamCount = 0;
  await fc.assert(
    fc.asyncProperty(lines, fc.nat(), async (texts, index) => {
      const name = `s${streamCount++}`;
      const events = buildEventChain(createEmptyHead(name), texts.map(buildConsoleDraft));
      await store.append(name, events);
      const streamCondition = `stream = (SELECT id FROM streams WHERE name = '${name}')`;
      store.executeSql(tamper({ name, streamCondition, seq: (index % texts.length) + 1, events }));
      await expect(readVerifiedEvents(store, name)).rejects.toMatchObject({ reason: 'EvidenceDamaged' });
    }),
    { ...PROPERTY_TEST_OPTIONS, numRuns: 25 },
  );
});

test('a renamed stream fails verification', async () => {
  await using store = new TemporaryStore();
  await appendDrafts(store, 'mine', [buildConsoleDraft('won')]);
  store.executeSql("UPDATE streams SET name = 'yours'");
  await expect(readVerifiedEvents(store, 'yours')).rejects.toThrow('event 1 was edited, removed or moved');
});

test('a stream that grows while it is read passes verification', async () => {
  await using store = new TemporaryStore();
  await appendDrafts(store, 's', ['a', 'b'].map(buildConsoleDraft));
  const readSeqs = [];
  for await (const { seq } of iterateVerifiedEvents(store, 's')) {
    readSeqs.push(seq);
    await appendDrafts(store, 's', [buildConsoleDraft('more')]);
  }
  expect(readSeqs).toEqual([1, 2]);
});
