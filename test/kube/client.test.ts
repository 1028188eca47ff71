import { describe, expect, test } from 'vitest';
import { getObjectKey } from '../../controller/kube/resource.ts';
import { CONFIG_MAPS, type ConfigMap, getCoreType, generateUniqueName, useNamespace } from './cluster.ts';
import { startFaultProxy, leaveUnanswered, respondWithStatus } from './fault-proxy.ts';

const { admin, namespace } = useNamespace();

const buildConfigMap = (data?: ConfigMap['data']): ConfigMap => ({
  metadata: { namespace, name: generateUniqueName('map') },
  data,
});

describe('on a healthy API server', () => {
  test('creates, reads, replaces, patches and deletes', async () => {
    const created = await admin.create(CONFIG_MAPS, buildConfigMap({ a: '1', b: '实验室' }));
    const key = getObjectKey(created);
    await admin.replace(CONFIG_MAPS, { ...created, data: { ...created.data, c: '3' } });
    await admin.mergePatch(CONFIG_MAPS, key, { data: { a: null } });
    expect((await admin.get<ConfigMap>(CONFIG_MAPS, key))?.data).toEqual({ b: '实验室', c: '3' });

    expect(await admin.delete(CONFIG_MAPS, key)).toMatchObject({ metadata: { ...key, uid: created.metadata.uid } });
    expect(await admin.get(CONFIG_MAPS, key)).toBeUndefined();
    expect(await admin.delete(CONFIG_MAPS, key)).toBeUndefined();
  });

  test('distinguishes AlreadyExists from Conflict, with the message of the API server', async () => {
    const manifest = buildConfigMap();
    const created = await admin.create(CONFIG_MAPS, manifest);
    await expect(admin.create(CONFIG_MAPS, manifest)).rejects.toMatchObject({
      status: 409,
      reason: 'AlreadyExists',
      message: `configmaps "${manifest.metadata.name}" already exists`,
    });
    await admin.replace(CONFIG_MAPS, { ...created, data: { a: '1' } });
    await expect(admin.replace(CONFIG_MAPS, created)).rejects.toMatchObject({ status: 409, reason: 'Conflict' });
  });

  test('a delete with a stale uid keeps the current object', async () => {
    const key = getObjectKey(await admin.create(CONFIG_MAPS, buildConfigMap()));
    await expect(admin.delete(CONFIG_MAPS, key, { uid: 'earlier' })).rejects.toMatchObject({ reason: 'Conflict' });
    expect(await admin.get(CONFIG_MAPS, key)).toBeDefined();
  });

  test('a delete with an empty name does not delete the collection', async () => {
    await expect(admin.delete(CONFIG_MAPS, { namespace, name: '' })).rejects.toThrow('`name` is empty');
  });

  test('writes a status', async () => {
    const quota = await admin.create(getCoreType('ResourceQuota'), { metadata: buildConfigMap().metadata, status: {} });
    const metadata = { ...quota.metadata, resourceVersion: undefined };
    const written = await admin.replaceStatus(getCoreType('ResourceQuota'), {
      metadata,
      status: { used: { pods: '7' } },
    });
    expect(written.status).toEqual({ used: { pods: '7' } });
  });

  test('apply forces field ownership, rejects unknown fields, and stores nothing on a dry run', async () => {
    const manifest = buildConfigMap({ a: '1' });
    await admin.apply(CONFIG_MAPS, manifest, { dryRun: true });
    expect(await admin.get(CONFIG_MAPS, getObjectKey(manifest))).toBeUndefined();

    await admin.create(CONFIG_MAPS, manifest);
    expect((await admin.apply(CONFIG_MAPS, { ...manifest, data: { a: '2' } })).data).toEqual({ a: '2' });
    await expect(admin.apply(CONFIG_MAPS, { ...manifest, dtaa: {} })).rejects.toThrow('dtaa');
  });

  test('lists every page of a selection, each item with its kind', async () => {
    const buildLabeledConfigMap = () => ({ metadata: { ...buildConfigMap().metadata, labels: { paged: 'yes' } } });
    await Promise.all(Array.from({ length: 520 }, () => admin.create(CONFIG_MAPS, buildLabeledConfigMap())));
    const { client, requests } = await startFaultProxy();
    const { items } = await client.list<ConfigMap>(CONFIG_MAPS, { namespace, labelSelector: 'paged in (yes)' });
    expect(new Set(items.map(({ metadata }) => metadata.name)).size).toBe(520);
    expect(items[0]).toMatchObject({ apiVersion: 'v1', kind: 'ConfigMap' });
    expect(requests.read).toHaveLength(2);
  });

  test('a watch delivers an object that spans many reads', async () => {
    const large = buildConfigMap({ text: '实验室'.repeat(80_000) });
    const selection = { namespace, fieldSelector: `metadata.name=${large.metadata.name}` };
    const { resourceVersion } = await admin.list(CONFIG_MAPS, selection);
    await admin.create(CONFIG_MAPS, large);
    const events = admin.watch<ConfigMap>(CONFIG_MAPS, { ...selection, resourceVersion });
    expect((await events.next()).value).toMatchObject({ type: 'ADDED', object: { data: large.data } });
    await events.return(undefined);
  });

  test('1,000 requests share at most 8 connections', async () => {
    const { client, getConnectionCount } = await startFaultProxy();
    await Promise.all(Array.from({ length: 1000 }, () => client.request('GET', '/version')));
    expect(getConnectionCount()).toBeLessThanOrEqual(8);
  });
});

describe('on a faulty API server', () => {
  test('a write that gets 429 is retried', async () => {
    const { client, faults, requests } = await startFaultProxy();
    faults.write.push(respondWithStatus(429, { 'retry-after': '1' }), respondWithStatus(429, { 'retry-after': '0' }));
    const created = await client.create(CONFIG_MAPS, buildConfigMap({ a: '1' }));
    expect(await admin.get(CONFIG_MAPS, getObjectKey(created))).toMatchObject({ data: { a: '1' } });
    expect(requests.write).toHaveLength(3);
  });

  test('a persistent 429 is reported', async () => {
    const { client, faults } = await startFaultProxy();
    faults.read.push(...Array.from({ length: 100 }, () => respondWithStatus(429, { 'retry-after': '0' })));
    await expect(client.list(CONFIG_MAPS)).rejects.toMatchObject({ status: 429, reason: 'TooManyRequests' });
  });

  test('a write that gets 500 is not retried, because it may have been applied', async () => {
    const { client, faults, requests } = await startFaultProxy();
    faults.write.push(respondWithStatus(500));
    await expect(client.create(CONFIG_MAPS, buildConfigMap())).rejects.toMatchObject({
      status: 500,
      message: 'injected 500',
    });
    expect(requests.write).toHaveLength(1);
  });

  test("a gateway's plain text becomes the message", async () => {
    const { client, faults } = await startFaultProxy();
    faults.read.push((response) => response.writeHead(502).end('no healthy upstream\n'));
    await expect(client.list(CONFIG_MAPS)).rejects.toMatchObject({
      reason: 'BadGateway',
      message: 'no healthy upstream',
    });
  });

  test('a request with no response times out, and the next request succeeds', async () => {
    const { client, faults } = await startFaultProxy(2000);
    faults.read.push(leaveUnanswered);
    await expect(client.request('GET', '/version')).rejects.toMatchObject({
      kind: 'transient',
      reason: 'ApiUnreachable',
      message: expect.stringContaining('timed out after 2000 ms'),
    });
    expect(await client.request('GET', '/version')).toHaveProperty('gitVersion');
  });

  test("the caller's signal aborts a request, with the caller's reason", async () => {
    const { client, faults } = await startFaultProxy();
    const caller = new AbortController();
    faults.read.push(() => caller.abort(new Error('aborted by the caller')));
    await expect(client.request('GET', '/version', undefined, caller)).rejects.toThrow(/^aborted by the caller$/);
  });
});
