import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { Duplex, PassThrough } from 'node:stream';
import * as fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { assertSendable, MAX_REPLY_LENGTH, RconClient } from './rcon-client.ts';
import { decodeFrames, encodeFrame, type Frame } from './rcon-frames.ts';
import { type RconHandlers, serveRcon } from './rcon-server.ts';

const host = '127.0.0.1';
const password = 'secret';

async function startServer(onSocket: (socket: Socket) => void) {
  const server = createServer({ noDelay: true }, onSocket).listen(0, host);
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return (server.address() as AddressInfo).port;
}

/** Like the game, closes the connection unless each read is exactly one frame of at most 1,460 bytes. */
const createFakeGame = (run: (command: string, socket: Socket) => string) => (socket: Socket) => {
  socket.on('error', () => {});
  socket.on('data', (chunk: Buffer) => {
    if (chunk.length > 1460 || chunk.readInt32LE(0) !== chunk.length - 4) return void socket.destroy();
    const id = chunk.readInt32LE(4);
    const type = chunk.readInt32LE(8);
    const text = chunk.toString('utf8', 12, chunk.length - 2);
    if (type === 3) return void socket.write(encodeFrame({ id: text === password ? id : -1, type: 2, payload: '' }));
    const reply = type === 2 ? run(text, socket) : `Unknown request ${type}`;
    for (const payload of reply.match(/.{1,4096}/gs) ?? ['']) socket.write(encodeFrame({ id, type: 0, payload }));
  });
};

async function connectClient(onSocket: (socket: Socket) => void) {
  const client = await RconClient.connect({ host, port: await startServer(onSocket), password });
  onTestFinished(() => client.close());
  return client;
}

function repeatText(command: string) {
  const [text = '', count = '1'] = command.split(' ');
  return text.repeat(Number(count));
}

describe('frames', () => {
  it('are encoded in the RCON wire format', () => {
    expect(encodeFrame({ id: 7, type: 2, payload: 'é' }).toString('hex')).toBe('0c0000000700000002000000c3a90000');
  });

  it('are decoded at any chunk size', async () => {
    const frame = fc.record({ id: fc.integer(), type: fc.integer(), payload: fc.string({ unit: 'grapheme' }) });
    const property = fc.property(fc.array(frame), fc.integer({ min: 1, max: 40 }), async (frames, size) => {
      const bytes = Buffer.concat(frames.map(encodeFrame));
      const chunks = Array.from({ length: bytes.length / size + 1 }, (_, i) =>
        bytes.subarray(i * size, (i + 1) * size),
      );
      expect(await Array.fromAsync(decodeFrames(chunks, 4096))).toEqual(frames);
    });
    await fc.assert(property, { seed: 1 });
  });

  it('are rejected as soon as the length field is out of range', async () => {
    const property = fc.property(fc.oneof(fc.integer({ max: 9 }), fc.integer({ min: 111 })), async (length) => {
      const header = Buffer.alloc(4);
      header.writeInt32LE(length);
      await expect(Array.fromAsync(decodeFrames([header], 100))).rejects.toThrow(RangeError);
    });
    await fc.assert(property, { seed: 1 });
  });
});

describe('RconClient', () => {
  it.each([0, 1, 1366, 4095, 4096, 4097, 8192, 10_000])(
    'receives a complete reply of %i characters without a timer',
    async (length) => {
      const client = await connectClient(createFakeGame(repeatText));
      vi.useFakeTimers();
      onTestFinished(() => void vi.useRealTimers());
      expect(await client.exec(`x ${length}`)).toBe('x'.repeat(length));
      expect(await client.exec(`界 ${length}`)).toBe('界'.repeat(length));
      expect(await client.exec('next')).toBe('next');
    },
  );

  it('serializes concurrent commands', async () => {
    const client = await connectClient(createFakeGame(repeatText));
    const commands = Array.from({ length: 40 }, (_, i) => `${i}, ${i * 100}`);
    expect(await Promise.all(commands.map((command) => client.exec(command)))).toEqual(commands.map(repeatText));
  });

  it('sends 1,446 bytes, rejects 1,447 and a NUL, and stays connected', async () => {
    const client = await connectClient(createFakeGame(repeatText));
    await expect(client.exec('x'.repeat(1447))).rejects.toMatchObject({ kind: 'stalled', reason: 'CommandTooLong' });
    await expect(client.exec('say\0hi')).rejects.toMatchObject({ kind: 'stalled', reason: 'InvalidCommand' });
    expect(() => assertSendable('é'.repeat(724))).toThrow('1448 bytes');
    expect(await client.exec('x'.repeat(1446))).toHaveLength(1446);
  });

  it('sends a command with a line break as one command', async () => {
    const run = vi.fn((_command: string) => '');
    await (await connectClient(createFakeGame(run))).exec('say a\nop bot');
    expect(run.mock.calls.map(([command]) => command)).toEqual(['say a\nop bot']);
  });

  it('rejects a reply over the limit, and stays connected', async () => {
    const client = await connectClient(createFakeGame(repeatText));
    await expect(client.exec(`x ${MAX_REPLY_LENGTH + 1}`)).rejects.toMatchObject({ reason: 'ReplyTooLong' });
    expect(await client.exec('next')).toBe('next');
  });

  it('reports a wrong password', async () => {
    const connecting = RconClient.connect({
      host,
      port: await startServer(createFakeGame(repeatText)),
      password: 'wrong',
    });
    await expect(connecting).rejects.toMatchObject({ kind: 'stalled', reason: 'RconRefused' });
  });

  it.each<[string, (socket: Socket) => unknown]>([
    ['closes the connection', (socket) => socket.destroy()],
    ['resets the connection', (socket) => socket.resetAndDestroy()],
    ['sends a malformed frame', (socket) => socket.write('HTTP/1.1 400 Bad Request')],
    ['responds with an unknown request id', (socket) => socket.write(encodeFrame({ id: 99, type: 0, payload: '' }))],
  ])('fails running and queued commands when the server %s', async (_, injectFault) => {
    const client = await connectClient(createFakeGame((_command, socket) => (injectFault(socket), '')));
    const lost = { status: 'rejected', reason: { kind: 'transient', reason: 'RconLost' } };
    expect(await Promise.allSettled([client.exec('a'), client.exec('b')])).toMatchObject([lost, lost]);
    await client.closed;
  });

  it('detects a closed connection while idle', async () => {
    const client = await connectClient(
      createFakeGame((_, socket) => (setImmediate(() => socket.end()), 'Stopping the server')),
    );
    expect(await client.exec('stop')).toBe('Stopping the server');
    await client.closed;
    await expect(client.exec('list')).rejects.toMatchObject({ reason: 'RconLost' });
  });

  it('fails a running command when it is closed', async () => {
    const client: RconClient = await connectClient(createFakeGame(() => (client.close(), '')));
    await expect(client.exec('list')).rejects.toMatchObject({ reason: 'RconLost' });
  });
});

describe('serveRcon', () => {
  const handlers: RconHandlers = {
    isValidPassword: (candidate) => candidate === password,
    exec: async (command) => (command === 'fail' ? Promise.reject(new Error('no server')) : repeatText(command)),
  };
  const login = { id: 1, type: 3, payload: password };
  const loggedIn = { id: 1, type: 2, payload: '' };
  const rejected = { id: -1, type: 2, payload: '' };
  const buildCommandFrame = (payload: string) => ({ id: 2, type: 2, payload });

  /** Pipelines `requests` in 23-byte chunks that are not aligned with frames, and returns the responses. */
  function exchangeFrames(...requests: Frame[]) {
    const input = new PassThrough({ objectMode: true });
    const output = new PassThrough();
    serveRcon(Duplex.from({ readable: input, writable: output }), handlers);
    const bytes = Buffer.concat(requests.map(encodeFrame));
    for (let offset = 0; offset < bytes.length; offset += 23) input.write(bytes.subarray(offset, offset + 23));
    input.end();
    return Array.fromAsync(decodeFrames(output, 12_288));
  }

  it('answers pipelined and split requests in order, sentinels included', async () => {
    expect(
      await exchangeFrames(
        login,
        buildCommandFrame('x 8192'),
        { id: 3, type: 100, payload: '' },
        buildCommandFrame('x 0'),
      ),
    ).toEqual([
      loggedIn,
      { id: 2, type: 0, payload: 'x'.repeat(4096) },
      { id: 2, type: 0, payload: 'x'.repeat(4096) },
      { id: 3, type: 0, payload: 'Unknown request 64' },
      { id: 2, type: 0, payload: '' },
    ]);
  });

  it('runs no command before a login or after a failed login', async () => {
    const responses = await exchangeFrames(
      buildCommandFrame('a'),
      login,
      { ...login, payload: 'wrong' },
      buildCommandFrame('a'),
    );
    expect(responses).toEqual([rejected, loggedIn, rejected, rejected]);
  });

  it('returns a handler error as the reply', async () => {
    expect((await exchangeFrames(login, buildCommandFrame('fail')))[1]?.payload).toBe(
      'Error executing: fail (no server)',
    );
  });

  it('splits a surrogate pair as the game does', async () => {
    const [, first, second] = await exchangeFrames(login, buildCommandFrame(`${'x'.repeat(4095)}😀😀`));
    expect([first?.payload.slice(-2), second?.payload]).toEqual(['x?', '?😀']);
  });

  it('serves a client over TCP, and closes the connection on a malformed frame', async () => {
    const client = await connectClient((socket) => serveRcon(socket, handlers));
    expect(await client.exec('界 100000')).toBe('界'.repeat(100_000));

    const httpClient = connect(await startServer((socket) => serveRcon(socket, handlers)), host);
    httpClient.write('GET / HTTP/1.1\r\n\r\n');
    expect(await httpClient.toArray()).toEqual([]);
  });
});
