import { randomBytes } from 'node:crypto';
import { pino } from 'pino';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { KubeClient } from '../../controller/kube/client.ts';
import type { KubeObject, ResourceType } from '../../controller/kube/resource.ts';
import { TEST_HOST, testCluster } from '../support/cluster.ts';

export { TEST_HOST, testCluster };

export const log = pino({ enabled: false });

export const getCoreType = (kind: string): ResourceType => ({
  apiVersion: 'v1',
  kind,
  plural: `${kind.toLowerCase()}s`,
});
export const CONFIG_MAPS = getCoreType('ConfigMap');

export interface ConfigMap extends KubeObject {
  metadata: KubeObject['metadata'] & { labels?: Record<string, string> };
  data?: Record<string, string>;
}

export const generateUniqueName = (prefix: string) => `${prefix}-${randomBytes(4).toString('hex')}`;

/** Creates an administrator's client and a namespace for the tests of one file. */
export function useNamespace() {
  const admin = new KubeClient(testCluster);
  const namespace = generateUniqueName('kube');
  beforeAll(() => admin.create(getCoreType('Namespace'), { metadata: { name: namespace } }).then(() => {}));
  afterAll(async () => {
    await admin.delete(getCoreType('Namespace'), { namespace: '', name: namespace });
    await admin.close();
  });
  return { admin, namespace };
}

export function closeAfterTest(client: KubeClient): KubeClient {
  onTestFinished(() => client.close());
  return client;
}

/** Creates the service account `name`, with no role bindings, and returns its token. */
export async function createAccountToken(admin: KubeClient, namespace: string, name: string): Promise<string> {
  await admin.create(getCoreType('ServiceAccount'), { metadata: { namespace, name } });
  const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
  return (await admin.request<{ status: { token: string } }>('POST', path, { spec: {} })).status.token;
}
