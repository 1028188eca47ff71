import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import { createTerminalError } from '../util/failure.ts';
import { KubeClient } from './client.ts';
import { getCurrentCluster, type KubeContextOptions, loadKubeconfig } from './kubeconfig.ts';

/** Connects with the current Pod's service account, whose credentials are in `accountDirectory`. */
export function connectInCluster(accountDirectory = '/var/run/secrets/kubernetes.io/serviceaccount'): KubeClient {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = process.env;
  if (!host)
    throw createTerminalError(
      'NotInCluster',
      'Cannot connect in-cluster outside a Pod: KUBERNETES_SERVICE_HOST is not set.',
    );
  const readAccountFile = async (file: string) => (await readFile(join(accountDirectory, file), 'utf8')).trim();
  return new KubeClient({
    server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
    namespace: readFileSync(join(accountDirectory, 'namespace'), 'utf8').trim(),
    getCredentials: async () => ({
      headers: { authorization: `Bearer ${await readAccountFile('token')}` },
      tls: { ca: await readAccountFile('ca.crt') },
    }),
  });
}

/** Connects with the kubeconfig, which is resolved by the same rules as in kubectl. */
export async function connectWithKubeconfig(contextOptions: KubeContextOptions): Promise<KubeClient> {
  return new KubeClient(getCurrentCluster(await loadKubeconfig(contextOptions)));
}
