import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { DockerOptions } from 'dockerode';
import { sha256 } from '../../util/digest.ts';
import { createTerminalError } from '../../util/failure.ts';

export interface Endpoint {
  host: string;
  /** Whether the engine publishes ports on this machine's loopback interface. */
  isLocal: boolean;
  options: DockerOptions;
}

const DEFAULT_HOST = process.platform === 'win32' ? 'npipe:////./pipe/docker_engine' : 'unix:///var/run/docker.sock';

const readFileIfExists = (path: string): string | undefined =>
  existsSync(path) ? readFileSync(path, 'utf8') : undefined;

/** Resolves the engine endpoint as the docker CLI does, including Docker contexts, which dockerode does not support. */
export function findEndpoint(env: NodeJS.ProcessEnv = process.env): Endpoint {
  const configDirectory = env.DOCKER_CONFIG ?? join(homedir(), '.docker');
  if (env.DOCKER_HOST)
    return parseEndpoint(
      env.DOCKER_HOST,
      env.DOCKER_TLS_VERIFY ? (env.DOCKER_CERT_PATH ?? configDirectory) : undefined,
    );

  const { currentContext } = JSON.parse(readFileIfExists(join(configDirectory, 'config.json')) ?? '{}') as {
    currentContext?: string;
  };
  const context = env.DOCKER_CONTEXT || currentContext || 'default';
  if (context === 'default') return parseEndpoint(DEFAULT_HOST);
  const metadataJson = readFileIfExists(join(configDirectory, 'contexts', 'meta', sha256(context), 'meta.json'));
  if (!metadataJson)
    throw createTerminalError('DockerUnavailable', `Docker context "${context}" does not exist in ${configDirectory}.`);
  const certificateDirectory = join(configDirectory, 'contexts', 'tls', sha256(context), 'docker');
  const { Endpoints } = JSON.parse(metadataJson) as { Endpoints: { docker: { Host: string } } };
  return parseEndpoint(Endpoints.docker.Host, existsSync(certificateDirectory) ? certificateDirectory : undefined);
}

function parseEndpoint(host: string, certificateDirectory?: string): Endpoint {
  const [, socketPath] = /^(?:unix|npipe):\/\/(.+)/.exec(host) ?? [];
  if (socketPath) return { host, isLocal: true, options: { socketPath, host: undefined } };
  const { protocol, hostname, port, username } = new URL(host);
  const buildRemoteEndpoint = (options: DockerOptions): Endpoint => ({
    host,
    isLocal: false,
    options: { host: hostname, socketPath: undefined, ...options },
  });
  if (protocol === 'ssh:')
    return buildRemoteEndpoint({
      protocol: 'ssh',
      port: port || 22,
      username,
      sshOptions: { agent: process.env.SSH_AUTH_SOCK },
    });
  if (!certificateDirectory) return buildRemoteEndpoint({ protocol: 'http', port: port || 2375 });
  const [ca, cert, key] = ['ca', 'cert', 'key'].map((name) =>
    readFileIfExists(join(certificateDirectory, `${name}.pem`)),
  );
  return buildRemoteEndpoint({ protocol: 'https', port: port || 2376, ca, cert, key });
}
