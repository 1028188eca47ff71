import { existsSync, readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { delimiter } from 'node:path';
import { getSystemErrorMessage } from 'node:util';
import { getErrorMessage, createTerminalError } from '../util/failure.ts';
import type { KubeConfig } from './client-node.ts';
import type { Cluster, Credentials } from './transport.ts';

export interface KubeContextOptions {
  /** Default: the kubeconfig's current context. */
  context?: string;
}

/** The context for localhost:8080 that client-node generates when it finds no kubeconfig. */
const FALLBACK_CONTEXT = 'loaded-context';

const configCache = new Map<string, KubeConfig>();

/**
 * Loads the kubeconfig once per KUBECONFIG value and `context`, so that a credential plugin does not run for every
 * tunnel, and `kubectl config use-context` does not switch a running command to another cluster.
 */
export async function loadKubeconfig({ context }: KubeContextOptions): Promise<KubeConfig> {
  const { KubeConfig } = await import('./client-node.ts');
  const cacheKey = JSON.stringify([process.env.KUBECONFIG, context]);
  if (!configCache.has(cacheKey)) configCache.set(cacheKey, loadAndSelectContext(KubeConfig, context));
  return configCache.get(cacheKey)!;
}

/** Merges the KUBECONFIG files like kubectl: missing files are skipped, and the first definition of a name is used. */
function readKubeconfigFiles(config: KubeConfig, Config: typeof KubeConfig): void {
  const paths = process.env.KUBECONFIG?.split(delimiter).filter((path) => existsSync(path)) ?? [];
  if (paths.length < 2) return paths[0] ? config.loadFromFile(paths[0]) : config.loadFromDefault();
  const files = paths.map((path) => {
    const file = new Config();
    file.loadFromFile(path);
    return file;
  });
  // client-node uses the first list entry that matches a name.
  config.loadFromOptions({
    clusters: files.flatMap(({ clusters }) => clusters),
    users: files.flatMap(({ users }) => users),
    contexts: files.flatMap(({ contexts }) => contexts),
    currentContext: files.map(({ currentContext }) => currentContext).find(Boolean),
  });
}

function loadAndSelectContext(Config: typeof KubeConfig, context: string | undefined): KubeConfig {
  const config = new Config();
  try {
    readKubeconfigFiles(config, Config);
  } catch (error) {
    throw createTerminalError('BadKubeconfig', `Cannot read the kubeconfig: ${getErrorMessage(error).split('\n')[0]}`);
  }
  if (config.currentContext === FALLBACK_CONTEXT) {
    throw createTerminalError('BadKubeconfig', 'No kubeconfig was found: set KUBECONFIG, or create ~/.kube/config.');
  }
  if (context) config.setCurrentContext(context);
  if (!config.getCurrentCluster()) {
    const problem = config.currentContext ? `no usable context "${config.currentContext}"` : 'no current context';
    const contextNames = config.contexts.map(({ name }) => name).join(', ') || 'none';
    throw createTerminalError('BadKubeconfig', `The kubeconfig has ${problem}. Available contexts: ${contextNames}.`);
  }
  return config;
}

export function getCurrentCluster(config: KubeConfig): Cluster {
  const { server, proxyUrl } = config.getCurrentCluster()!;
  const namespace = config.getContextObject(config.currentContext)?.namespace || 'default';
  return { server, proxyUrl, namespace, getCredentials: () => loadCredentials(config) };
}

async function loadCredentials(config: KubeConfig): Promise<Credentials> {
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options).catch((error: unknown) => {
    const cause = describeUnreadableFile(config) ?? getErrorMessage(error);
    throw createTerminalError(
      'BadKubeconfig',
      `Cannot load the credentials of kubeconfig context "${config.currentContext}": ${cause}`,
    );
  });
  const { headers, auth, ca, cert, key, servername, rejectUnauthorized = true } = options;
  const basic = auth && { Authorization: `Basic ${Buffer.from(auth).toString('base64')}` };
  return {
    headers: { ...basic, ...(headers as Record<string, string>) },
    tls: { ca, cert, key, servername, rejectUnauthorized },
  };
}

/** Describes the first unreadable credential file. client-node's error omits the setting, and a directory's path. */
function describeUnreadableFile(config: KubeConfig): string | undefined {
  const cluster = config.getCurrentCluster();
  const user = config.getCurrentUser();
  const files = {
    'certificate-authority': cluster?.caFile,
    'client-certificate': user?.certFile,
    'client-key': user?.keyFile,
  };
  for (const [setting, path] of Object.entries(files)) {
    try {
      if (path) readFileSync(path);
    } catch (error) {
      const { errno } = error as NodeJS.ErrnoException;
      return `its ${setting} ${path} cannot be read: ${errno ? getSystemErrorMessage(errno) : getErrorMessage(error)}.`;
    }
  }
  return undefined;
}
