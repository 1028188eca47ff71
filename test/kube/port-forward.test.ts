import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'node:tls';
import type { V1Pod } from '@kubernetes/client-node';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { sha256 } from '../../controller/util/digest.ts';
import { dialPod } from '../../controller/kube/port-forward.ts';
import { getCoreType, TEST_HOST, useNamespace } from './cluster.ts';

const { admin, namespace } = useNamespace();
const pod = { namespace, name: 'peer' };

const PORTS = { echo: 7000, greeting: 7001, tls: 7002, closed: 7003 };
const SERVER_SCRIPT = `
  const serve = (port, server) => server.on('connection', (socket) => socket.on('error', () => {})).listen(port);
  serve(${PORTS.greeting}, net.createServer((socket) => socket.end('hello'.repeat(100000))));
  serve(${PORTS.tls}, tls.createServer({ key: process.env.PEM, cert: process.env.PEM }, (socket) => socket.end('secret')));
  serve(${PORTS.echo}, net.createServer((socket) => socket.pipe(socket)));
  process.on('SIGTERM', () => process.exit());`;

const OPENSSL_ARGUMENTS = 'req -x509 -newkey ed25519 -nodes -subj /CN=peer -keyout -'.split(' ');
const pem = execFileSync('openssl', OPENSSL_ARGUMENTS, { encoding: 'utf8', stdio: 'pipe' });

beforeAll(async () => {
  const image = process.env.LABFLEET_NODE_IMAGE!;
  execFileSync(`${import.meta.dirname}/../host/testhost`, ['load', image]);
  const container = {
    name: 'peer',
    image,
    command: ['node', '-e', SERVER_SCRIPT],
    env: [{ name: 'PEM', value: pem }],
    readinessProbe: { tcpSocket: { port: PORTS.echo }, periodSeconds: 1 },
  };
  await admin.create(getCoreType('Pod'), { metadata: pod, spec: { containers: [container] } });
  const isReady = async () => (await admin.get<V1Pod>(getCoreType('Pod'), pod))?.status?.containerStatuses?.[0]?.ready;
  await vi.waitUntil(isReady, { timeout: 60_000, interval: 200 });
}, 180_000);

async function dialPort(port: number) {
  const tunnel = await dialPod(TEST_HOST, pod, port);
  onTestFinished(() => void tunnel.destroy());
  return tunnel;
}

test('delivers every byte that the Pod sent before it closed', async () => {
  expect(await text(await dialPort(PORTS.greeting))).toBe('hello'.repeat(100_000));
});

test('carries TLS', async () => {
  expect(await text(connect({ socket: await dialPort(PORTS.tls), ca: pem, servername: 'peer' }))).toBe('secret');
});

test('a paused reader applies backpressure to the writer, and no data is lost', async () => {
  const tunnel = await dialPort(PORTS.echo);
  const block = randomBytes(1 << 20);
  const blocks = Array.from({ length: 128 }, () => block);
  // Each half exceeds the kubelet's maximum frame size.
  for (const half of [blocks.slice(0, 64), blocks.slice(64)]) tunnel.write(Buffer.concat(half));
  await sleep(2000);
  expect(tunnel.readableLength).toBeLessThan(block.length);
  expect(tunnel.writableLength).toBeGreaterThan(0);

  const echoed: Buffer[] = [];
  let remainingBytes = blocks.length * block.length;
  for await (const chunk of tunnel as AsyncIterable<Buffer>) {
    echoed.push(chunk);
    if ((remainingBytes -= chunk.length) <= 0) break;
  }
  expect(sha256(Buffer.concat(echoed))).toBe(sha256(Buffer.concat(blocks)));
});

test('ending the stream closes it without an error', async () => {
  const tunnel = await dialPort(PORTS.echo);
  await once(tunnel.resume().end(), 'close');
  expect(tunnel.errored).toBeNull();
});

test('a closed port gives an error instead of an empty stream', async () => {
  await expect(text(await dialPort(PORTS.closed))).rejects.toThrow(/port 7003 of Pod .*connection refused/);
});

test('the error for a missing Pod contains its name', async () => {
  await expect(dialPod(TEST_HOST, { namespace, name: 'nobody' }, 80)).rejects.toThrow('nobody: the Pod does not exist');
});
