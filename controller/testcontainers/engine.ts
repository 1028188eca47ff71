import type { DockerOptions } from 'dockerode';
import {
  type ContainerRuntimeClient,
  getContainerRuntimeClient,
  getReaper,
  LABEL_TESTCONTAINERS_SESSION_ID,
} from 'testcontainers';
import { getErrorMessage, createTransientError } from '../util/failure.ts';
import { LOOPBACK } from '../util/sockets.ts';
import type { Endpoint } from '../runtimes/docker/endpoint.ts';

export interface Engine {
  endpoint: Endpoint;
  labels: Record<string, string>;
}

/**
 * Returns the endpoint and container labels of the engine that testcontainers uses. With `useReaper`, the labels make
 * Ryuk remove the containers when this process exits.
 */
export async function findEngine({ useReaper }: { useReaper: boolean }): Promise<Engine> {
  const runtime = await getContainerRuntimeClient().catch((error: unknown) => {
    throw createTransientError(
      'DockerUnavailable',
      `${getErrorMessage(error)}. Start Docker, or set DOCKER_HOST.`,
      error,
    );
  });
  const labels = {
    'org.testcontainers': 'true',
    'org.testcontainers.lang': 'node',
    ...(useReaper && { [LABEL_TESTCONTAINERS_SESSION_ID]: (await getReaper(runtime)).sessionId }),
  };
  return { endpoint: getEngineEndpoint(runtime), labels };
}

function getEngineEndpoint({ container, info }: ContainerRuntimeClient): Endpoint {
  const { socketPath, host, port, protocol, ca, cert, key } = container.dockerode.modem as DockerOptions;
  return {
    host: socketPath ?? `${host}:${port}`,
    // A test that runs in a container may have the engine's socket, but does not share its loopback.
    isLocal: socketPath !== undefined && ['localhost', LOOPBACK].includes(info.containerRuntime.host),
    options: { socketPath, host, port, protocol, ca, cert, key },
  };
}
