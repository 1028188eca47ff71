import { createServer, type Socket } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { CallStream, serveCalls } from './call-stream.ts';
import { createTerminalError } from './failure.ts';
import { dialTcp, listenOnPort, LOOPBACK } from './sockets.ts';

/** The server echoes each request, except that it rejects `fail` and never answers `hang`. */
async function connectToEchoServer() {
  const sockets: Socket[] = [];
  const requests: unknown[] = [];
  const server = createServer((socket) => {
    sockets.push(socket);
    serveCalls(socket, async (request) => {
      requests.push(request);
      if (request === 'fail') throw createTerminalError('Forbidden', 'Not permitted.');
      return request === 'hang' ? new Promise(() => {}) : request;
    });
  });
  const port = await listenOnPort(server, 0, LOOPBACK);
  const stream = new CallStream('the server', () => dialTcp(LOOPBACK, port));
  onTestFinished(() => (stream[Symbol.dispose](), void server.close()));
  return { stream, sockets, requests };
}

test('a pending call delays no other, and any text or failure arrives unchanged', async () => {
  const { stream, sockets } = await connectToEchoServer();
  stream.call('hang').catch(() => {});
  for (const text of ['a\nb\r\u2028c\u2029', '😀'.repeat(100_000)])
    expect(await stream.call({ text })).toEqual({ text });
  await expect(stream.call('fail')).rejects.toMatchObject({ reason: 'Forbidden', message: 'Not permitted.' });
  expect(sockets).toHaveLength(1);
});

test.each(['destroy', 'end', 'abort', 'malformed'])('a call is rejected and not repeated after: %s', async (fault) => {
  const { stream, sockets, requests } = await connectToEchoServer();
  const timeout = new AbortController();
  const pending = [stream.call('hang'), stream.call('hang', timeout.signal)].map((call) =>
    call.catch((error) => error),
  );
  await stream.call(1);
  if (fault === 'abort') timeout.abort();
  else if (fault === 'malformed') sockets[0]!.write('{\n');
  else sockets[0]![fault]();
  expect(await Promise.all(pending)).toMatchObject([{ reason: 'Unreachable' }, { reason: 'Unreachable' }]);
  expect(await stream.call(2)).toBe(2);
  expect(requests).toEqual(['hang', 'hang', 1, 2]);
});
