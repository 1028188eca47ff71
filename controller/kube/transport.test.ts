import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Transport } from './transport.ts';

it.each([
  [[429, 429, 200], 'ok', 1],
  [[401, 200], 'ok', 2],
  [[401, 401], 401, 2],
  [[500], 500, 1],
  [Array(6).fill(429), 429, 1],
])('after the statuses %j, gives %s and has read the credentials %i times', async (statuses, expected, readCount) => {
  let requestCount = 0;
  const server = createServer((_request, response) =>
    response.writeHead(statuses[requestCount++] ?? 200, { 'retry-after': '0' }).end('ok'),
  ).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const getCredentials = vi.fn(async () => ({ headers: {}, tls: {} }));
  const transport = new Transport({
    server: `http://127.0.0.1:${server.address().port}`,
    namespace: 'a',
    getCredentials,
  });
  onTestFinished(async () => {
    await transport.close();
    server.close();
  });
  expect(await transport.fetchText({ method: 'GET', path: '/' }).catch((error) => error.status)).toBe(expected);
  expect([requestCount, getCredentials.mock.calls.length]).toEqual([statuses.length, readCount]);
});
