import { connect } from 'node:net';
import type Docker from 'dockerode';
import { onTestFinished } from 'vitest';
import { listenOnPort, LOOPBACK, createRelayServer } from '../../controller/util/sockets.ts';
import { findEndpoint } from '../../controller/runtimes/docker/endpoint.ts';
import { connectEngine } from '../../controller/runtimes/docker/engine.ts';

if (!process.env.DOCKER_HOST)
  throw new Error('DOCKER_HOST is not set. These tests use only the engine that it specifies.');

const endpoint = findEndpoint();
export const docker: Docker = await connectEngine(endpoint);

/** The test host cannot pull images, so Ryuk and the gateway lookup of testcontainers are disabled. */
export const TESTCONTAINERS_ENV = { TESTCONTAINERS_RYUK_DISABLED: 'true', TESTCONTAINERS_HOST_OVERRIDE: LOOPBACK };

/** Returns the names of the containers and volumes that have `label`, written as `key=value`. */
export async function listLabeledObjects(label: string) {
  const filters = { label: [label] };
  const containers = await docker.listContainers({ all: true, filters });
  const { Volumes } = await docker.listVolumes({ filters });
  return {
    containers: containers.map(({ Names }) => Names[0]!.slice(1)).toSorted(),
    volumes: (Volumes ?? []).map(({ Name }) => Name).toSorted(),
  };
}

export const NO_DOCKER_OBJECTS = { containers: [], volumes: [] };

/** Exposes the engine over TCP, like a remote engine. `sent` collects the bytes that clients send. */
export async function startRemoteEngine() {
  const sent: Buffer[] = [];
  const proxy = createRelayServer(async () => {
    const socket = connect({ path: endpoint.options.socketPath!, allowHalfOpen: true });
    const write = socket.write.bind(socket);
    return Object.assign(socket, { write: (chunk: Buffer) => (sent.push(chunk), write(chunk)) });
  });
  onTestFinished(() => void proxy.close());
  return { host: `tcp://${LOOPBACK}:${await listenOnPort(proxy, 0, LOOPBACK)}`, sent };
}
