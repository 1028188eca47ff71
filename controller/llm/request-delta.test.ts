import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { expandModelRequests, RequestEncoder } from './request-delta.ts';

function encodeRequests(bodies, stream = 'job') {
  const encoder = new RequestEncoder();
  const events = [];
  for (const body of bodies)
    encoder.recordRequest(body, (encoded) => {
      const seq = events.length + 1;
      events.push({
        id: `${stream}#${seq}`,
        stream,
        seq,
        type: 'model.request',
        data: JSON.parse(JSON.stringify(encoded)),
      });
      return `${stream}#${seq}`;
    });
  return events;
}

const serializeBodies = (events) =>
  Array.fromAsync(expandModelRequests(events), ({ data }) => JSON.stringify(data.body));

test('any sequence of requests is reconstructed byte for byte', async () => {
  const items = fc.array(fc.constantFrom({ a: 1, b: 2 }, { b: 2, a: 1 }, { a: 2 }), { maxLength: 4 });
  const body = fc.record(
    { tools: items, seed: fc.nat(), messages: items, model: fc.string() },
    { requiredKeys: ['messages'] },
  );
  await fc.assert(
    fc.asyncProperty(fc.array(body), async (bodies) => {
      expect(await serializeBodies(encodeRequests(bodies))).toEqual(bodies.map((item) => JSON.stringify(item)));
    }),
  );
});

test('a request without `base` is complete, and interleaved streams are expanded separately', async () => {
  const [a1, a2] = encodeRequests([{ messages: ['a'] }, { messages: ['a', 'x'] }], 'a');
  const [b1, b2] = encodeRequests([{ messages: ['b'] }, { messages: ['b', 'y'] }], 'b');
  expect(a1.data).toEqual({ body: { messages: ['a'] } });
  expect(a2.data).toEqual({ body: { messages: ['x'] }, base: { seq: 1, messageCount: 1, toolCount: 0 } });
  expect((await serializeBodies([a1, b1, a2, b2])).slice(2)).toEqual([
    '{"messages":["a","x"]}',
    '{"messages":["b","y"]}',
  ]);
});

test('a request whose base is missing is an error, not a shorter request', async () => {
  const events = encodeRequests([{ messages: ['a'] }, { messages: ['a', 'b'] }]);
  await expect(serializeBodies(events.slice(1))).rejects.toThrow('job#2 extends job#1');
});
