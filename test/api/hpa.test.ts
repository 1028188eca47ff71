import { createServer } from 'node:https';
import { expect, onTestFinished, test } from 'vitest';
import { PODS } from '../../controller/runtimes/kubernetes/types.ts';
import { createSelfSignedIdentity } from '../../controller/server/certificate.ts';
import { listenOnPort } from '../../controller/util/sockets.ts';
import { getCoreType } from '../kube/cluster.ts';
import { HOST_ADDRESS } from '../support/serve-mirror.ts';
import { SIMULATED_SPEC } from '../support/simulated-labs.ts';
import { useController } from './fixture.ts';

const fixture = useController();

const METRICS_GROUP = 'external.metrics.k8s.io';
const API_SERVICES = { apiVersion: 'apiregistration.k8s.io/v1', kind: 'APIService', plural: 'apiservices' };
const AUTOSCALERS = {
  apiVersion: 'autoscaling/v2',
  kind: 'HorizontalPodAutoscaler',
  plural: 'horizontalpodautoscalers',
};

/** Creates a fleet with two ready labs in each of two variants, and one claimed lab. */
async function createFleet() {
  const labs = await fixture.createNamespace();
  const variants = [{ name: 'easy' }, { name: 'hard' }];
  await labs.apply('LabFleet', 'arena', { replicas: 2, template: { spec: SIMULATED_SPEC }, variants });
  await labs.apply('LabClaim', 'mine', { fleet: 'arena' });
  await expect.poll(() => labs.list('LabFleet')[0]?.status).toMatchObject({ ready: 4, claimed: 1 });
  return labs;
}

/** Registers an external metrics API that reports `value` for every metric. */
async function serveExternalMetric(namespace: string, value: string) {
  const groupVersion = `${METRICS_GROUP}/v1beta1`;
  const item = { metricName: 'load', timestamp: new Date().toISOString(), value };
  const metrics = { kind: 'ExternalMetricValueList', apiVersion: groupVersion, items: [item] };
  const discovery = { kind: 'APIResourceList', apiVersion: 'v1', groupVersion, resources: [] };
  const server = createServer(await createSelfSignedIdentity(), ({ url = '' }, response) => {
    response.writeHead(url.includes(groupVersion) ? 200 : 404, { 'content-type': 'application/json' });
    response.end(JSON.stringify(url.includes('/namespaces/') ? metrics : discovery));
  });
  const port = await listenOnPort(server, 0, HOST_ADDRESS);
  const name = `v1beta1.${METRICS_GROUP}`;
  onTestFinished(async () => {
    await fixture.kube.delete(API_SERVICES, { namespace: '', name });
    server.close().closeAllConnections();
  });
  const service = { namespace, name: 'metrics' };
  await fixture.kube.apply(getCoreType('Service'), {
    metadata: service,
    spec: { type: 'ExternalName', externalName: HOST_ADDRESS },
  });
  await fixture.kube.apply(API_SERVICES, {
    metadata: { name },
    spec: {
      group: METRICS_GROUP,
      version: 'v1beta1',
      service: { ...service, port },
      insecureSkipTLSVerify: true,
      groupPriorityMinimum: 100,
      versionPriority: 100,
    },
  });
}

test("the scale subresource selects the Pods of the first variant's unclaimed labs", async () => {
  const labs = await createFleet();
  const { namespace } = labs;
  const path = `/apis/labfleet.dev/v1alpha1/namespaces/${namespace}/labfleets/arena/scale`;
  const { status } = await fixture.kube.request<{ status: { replicas: number; selector: string } }>('GET', path);
  const expected = labs
    .list('Lab')
    .filter(({ metadata: { labels } }) => labels?.['labfleet.dev/variant'] === 'easy' && !labels['labfleet.dev/claim'])
    .map(({ metadata }) => labs.getLabPod(metadata.name).metadata.name);
  expect([status.replicas, expected.length]).toEqual([2, 2]);
  const listSelectedPods = async () =>
    (await fixture.kube.list(PODS, { namespace, labelSelector: status.selector })).items.map(
      ({ metadata }) => metadata.name,
    );
  await expect.poll(listSelectedPods).toEqual(expected.toSorted());
});

// The HPA controller evaluates an autoscaler every 15 seconds.
test('an HPA scales a fleet by a metric and the number of selected Pods', { tags: 'slow' }, async () => {
  const labs = await createFleet();
  const { namespace } = labs;
  await serveExternalMetric(namespace, '15');
  for (const { metadata } of labs.pods.list()) {
    const path = `/api/v1/namespaces/${namespace}/pods/${metadata.name}/status`;
    const pod = await fixture.kube.request<object>('GET', path);
    await fixture.kube.request('PUT', path, {
      ...pod,
      status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] },
    });
  }
  const key = { namespace, name: 'arena' };
  await fixture.kube.apply(AUTOSCALERS, {
    metadata: key,
    spec: {
      scaleTargetRef: { apiVersion: 'labfleet.dev/v1alpha1', kind: 'LabFleet', name: 'arena' },
      maxReplicas: 20,
      metrics: [{ type: 'External', external: { metric: { name: 'load' }, target: { type: 'Value', value: '10' } } }],
    },
  });
  // 15 / 10 × 2 selected Pods.
  await expect
    .poll(() => fixture.kube.get(AUTOSCALERS, key), { timeout: 70_000 })
    .toMatchObject({
      status: {
        desiredReplicas: 3,
        conditions: expect.arrayContaining([expect.objectContaining({ reason: 'ValidMetricFound' })]),
      },
    });
  await expect
    .poll(() => labs.list('LabFleet')[0])
    .toMatchObject({ spec: { replicas: 3 }, status: { replicas: 3, ready: 6 } });
});
