import { createServer, request } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { derivePskCredential } from '../protocol/keys.ts';
import { PSK_TLS_OPTIONS, SidecarClient } from '../protocol/sidecar-client.ts';
import { openGateway } from '../sidecar/gateway.ts';
import { createTerminalError, createTransientError, createWaitingError, toFailure } from '../util/failure.ts';
import { setLogSink } from '../util/log.ts';
import { configureLogging } from '../util/log-output.ts';
import { dialTcp, listenOnPort, LOOPBACK, probePort } from '../util/sockets.ts';
import { TlsAgent } from '../util/tunnel.ts';
import { createStoreApi } from './api.ts';

const ERROR_CASES = [
  [400, createTerminalError('InvalidCommand', 'message')],
  [401, createTransientError('Unauthenticated', 'message')],
  [403, createTerminalError('Forbidden', 'message')],
  [404, createTerminalError('NotFound', 'message')],
  [404, createWaitingError('BlobMissing', 'message')],
  [409, createTerminalError('BrokenChain', 'message')],
  [413, createTerminalError('TooLarge', 'message')],
  [413, createTerminalError('CommandTooLong', 'message')],
  [500, new TypeError('message')],
  [500, createTerminalError('StoreDamaged', 'message')],
  [503, createWaitingError('NotReady', 'message')],
  [503, createTransientError('RconLost', 'message')],
  [507, new Error('ENOSPC: no space left on device')],
] as const;

afterEach(() => setLogSink(undefined));

test('the store API responds with the status code of each failure, and logs it with the namespace', async () => {
  const records: object[] = [];
  configureLogging({ level: 'debug', write: (line) => records.push(JSON.parse(line)) });
  const getHead = vi.fn();
  const api = createStoreApi({
    context: { store: () => ({ getHead }) },
    authenticator: { authenticateCaller: async () => ({ namespace: 'team' }) },
  } as never);
  const listener = getRequestListener(api.fetch, { overrideGlobalObjects: false });
  const server = createServer((incoming, outgoing) => void listener(incoming, outgoing));
  const port = await listenOnPort(server, 0, LOOPBACK);
  onTestFinished(() => server.close().closeAllConnections());
  async function sendPost(path: string, body: string) {
    const response = await fetch(`http://${LOOPBACK}:${port}/v1/${path}`, { method: 'POST', body });
    return { status: response.status, ...((await response.json()) as object) };
  }

  for (const [status, error] of ERROR_CASES) {
    getHead.mockRejectedValueOnce(error);
    const { kind, reason, message } = toFailure(error);
    expect(await sendPost('events/head', '{"stream":"a"}')).toEqual({ status, kind, reason, message });
    expect(records.at(-1)).toMatchObject({ namespace: 'team', route: 'POST /v1/events/head', status, reason });
  }
  for (const body of ['{', '{}'])
    expect(await sendPost('events/head', body)).toMatchObject({ status: 400, reason: 'BadRequest' });
  expect(await sendPost('unknown', '{}')).toMatchObject({ status: 404, reason: 'NotFound' });
});

test('the gateway responds with the same status codes, and its client rebuilds each failure', async () => {
  const ports = { rcon: (await probePort(0))!, server: (await probePort(0))! };
  const [runKey, mods] = ['ab'.repeat(32), vi.fn()];
  await openGateway({ plan: { ports }, runKey, rconPassword: 'password' } as never, {} as never, { mods } as never);
  const dial = () => dialTcp(LOOPBACK, ports.rcon);
  const credential = derivePskCredential(runKey, 'user');
  const pskCallback = () => ({ identity: credential.caller, psk: Buffer.from(credential.key, 'hex') });
  const agent = new TlsAgent(dial, { ...PSK_TLS_OPTIONS, pskCallback, checkServerIdentity: () => undefined });
  onTestFinished(() => agent.destroy());
  using client = new SidecarClient('one', dial, credential);
  const getStatus = (path: string, body: string) =>
    new Promise((resolve, reject) =>
      request({ agent, method: 'POST', path }, (response) => resolve(response.resume().statusCode))
        .on('error', reject)
        .end(body),
    );

  for (const [status, error] of ERROR_CASES) {
    mods.mockRejectedValue(error);
    const { kind, reason, message } = toFailure(error);
    expect(await getStatus('/mods', '{}'), reason).toBe(status);
    await expect(client.call('mods', {})).rejects.toMatchObject({ kind, reason, message });
  }
  expect(await getStatus('/mods', '{')).toBe(400);
  expect(await getStatus('/unknown', '{}')).toBe(403);
});
