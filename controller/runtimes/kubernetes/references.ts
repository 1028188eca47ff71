import type { ConfigMap } from '../../../crd/resource.ts';
import type { ReferenceResolver } from '../../artifacts/sources.ts';
import { createWaitingError } from '../../util/failure.ts';
import type { KubeClient } from '../../kube/client.ts';
import { rethrowApiError } from './resource-store.ts';
import { CONFIG_MAPS, SECRETS } from './types.ts';

export const createReferenceReader = (client: KubeClient, namespace: string): ReferenceResolver => ({
  findConfigMap: (name) => client.get<ConfigMap>(CONFIG_MAPS, { namespace, name }),
  async getSecret({ name, key }) {
    const secret = await client
      .get<{ data?: Record<string, string> }>(SECRETS, { namespace, name })
      .catch(rethrowApiError);
    const value = secret?.data?.[key];
    if (value === undefined)
      throw createWaitingError(
        'SecretNotFound',
        `Secret ${name} does not exist in namespace ${namespace}, or has no key ${key}.`,
      );
    return Buffer.from(value, 'base64').toString();
  },
});
