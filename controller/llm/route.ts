import type { Judge, Model } from '../../crd/models.ts';
import type { Scenario } from '../../crd/playtest.ts';
import { createTerminalError } from '../util/failure.ts';

// Selects the network route from a job on this machine to a model's endpoint.

const LOOPBACK_HOST = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f[\da-f]{2}:[\da-f]+\])$/;

const DOCKER_HOST_NAME = 'host.docker.internal';

export const listModels = (scenarios: Scenario[], judges: Judge[] = []): Model[] =>
  [...scenarios.map(({ agent }) => agent), ...judges].flatMap((caller) => caller?.model ?? []);

/** Each entry is `*`, or a host that also matches its subdomains and may have a port. */
function matchesNoProxy({ protocol, hostname, port }: URL, noProxy: string): boolean {
  const hosts = [hostname, `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`];
  return noProxy
    .toLowerCase()
    .split(/[,\s]+/)
    .some((entry) => entry === '*' || hosts.some((host) => `.${host}`.endsWith(`.${entry.replace(/^\*?\./, '')}`)));
}

function parseUrl(url: string, fieldName: string): URL {
  const parsed = URL.parse(url);
  // The value is not quoted, because a proxy's URL can contain a password.
  if (!parsed)
    throw createTerminalError('InvalidSpec', `${fieldName} is not a valid URL. Write it as http://HOST:PORT.`);
  return parsed;
}

/** Returns the proxy that `env` selects for `baseURL`. A job does not inherit `env`, so its assignment carries the result. */
export function findProxyUrl(baseURL: string, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const target = parseUrl(baseURL, "A model's `baseURL`");
  const isLocalHost = LOOPBACK_HOST.test(target.hostname) || target.hostname === DOCKER_HOST_NAME;
  if (isLocalHost || matchesNoProxy(target, env.no_proxy ?? env.NO_PROXY ?? '')) return undefined;
  const variables = [
    ...(target.protocol === 'https:' ? ['https_proxy', 'HTTPS_PROXY'] : []),
    'http_proxy',
    'HTTP_PROXY',
  ];
  const variable = variables.find((name) => env[name]);
  if (!variable) return undefined;
  const proxy = env[variable]!;
  return parseUrl(proxy.includes('://') ? proxy : `http://${proxy}`, variable).href;
}

function describeHostAccess(url: URL): string {
  const formatAddress = (host: string): string =>
    `${url.protocol}//${host}${url.port && `:${url.port}`}${url.pathname.replace(/\/$/, '')}`;
  return `With Docker Desktop, write ${formatAddress(DOCKER_HOST_NAME)}. With Docker Engine, make it listen on the bridge's address, \
which is usually 172.17.0.1, and write ${formatAddress('172.17.0.1')}. Or use --runtime process.`;
}

/**
 * Throws unless a job on `runtimeName` can reach `baseURL`. A loopback address is not rewritten to the host gateway:
 * on Docker Engine, a server that listens on loopback, as Ollama and llama.cpp do by default, is unreachable there too.
 */
export function assertModelReachable(
  baseURL: string,
  { hasController, usesContainers }: { hasController: boolean; usesContainers: boolean },
  env: NodeJS.ProcessEnv = process.env,
): void {
  if (hasController) return;
  const proxyUrl = findProxyUrl(baseURL, env);
  const firstHop = new URL(proxyUrl ?? baseURL);
  if (!usesContainers || !LOOPBACK_HOST.test(firstHop.hostname)) return;
  const setting = proxyUrl ? `The proxy for ${baseURL}, from HTTPS_PROXY or HTTP_PROXY,` : "A model's `baseURL`";
  const alternative = proxyUrl ? ` To bypass the proxy, set NO_PROXY=${new URL(baseURL).hostname}.` : '';
  throw createTerminalError(
    'Unsupported',
    `${setting} is on ${firstHop.host}, which on the docker runtime is a container and not this machine. ${describeHostAccess(firstHop)}${alternative}`,
  );
}
