import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { type AddressInfo, connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import type { KubeClient } from '../../controller/kube/client.ts';
import { connectInCluster, connectWithKubeconfig } from '../../controller/kube/connect.ts';
import { closeAfterTest, getCoreType, testCluster, createAccountToken, useNamespace } from './cluster.ts';

const { admin, namespace } = useNamespace();
const api = new URL(testCluster.server);
const ca = (await testCluster.getCredentials()).tls.ca as Buffer;

let directory: string;
beforeEach(async () => void (directory = await mkdtemp(join(tmpdir(), 'connect-'))));
afterEach(async () => {
  vi.unstubAllEnvs();
  await rm(directory, { recursive: true });
});

async function getUsername(client: KubeClient) {
  type Review = { status: { userInfo: { username: string } } };
  const review = await client.request<Review>('POST', '/apis/authentication.k8s.io/v1/selfsubjectreviews', {});
  return review.status.userInfo.username.split(':').at(-1);
}

async function connectAs(user: object, cluster: object = {}, context = 'mine') {
  const trusted = { server: api.origin, 'certificate-authority-data': ca.toString('base64') };
  const kubeconfig = {
    clusters: [{ name: 'cluster', cluster: { ...trusted, ...cluster } }],
    users: [{ name: 'user', user }],
    contexts: [{ name: 'mine', context: { cluster: 'cluster', user: 'user', namespace: 'team' } }],
  };
  await writeFile(join(directory, 'kubeconfig'), JSON.stringify(kubeconfig));
  vi.stubEnv('KUBECONFIG', join(directory, 'kubeconfig'));
  return closeAfterTest(await connectWithKubeconfig({ context }));
}

test("uses the service account's namespace and token in a Pod, and reads a rotated token", async () => {
  await writeFile(join(directory, 'namespace'), namespace);
  await writeFile(join(directory, 'ca.crt'), ca);
  await writeFile(join(directory, 'token'), 'expired');
  vi.stubEnv('KUBERNETES_SERVICE_HOST', api.hostname);
  vi.stubEnv('KUBERNETES_SERVICE_PORT', api.port);
  const client = closeAfterTest(connectInCluster(directory));
  expect(client.namespace).toBe(namespace);
  await expect(getUsername(client)).rejects.toMatchObject({ status: 401, reason: 'Unauthorized' });

  await writeFile(join(directory, 'token'), await createAccountToken(admin, namespace, 'rotated'));
  expect(await getUsername(client)).toBe('rotated');
});

test('uses the namespace and the user of the kubeconfig context', async () => {
  const client = await connectAs({ token: await createAccountToken(admin, namespace, 'plain') });
  expect(client.namespace).toBe('team');
  await expect(client.list(getCoreType('Secret'))).rejects.toMatchObject({
    reason: 'Forbidden',
    message: expect.stringContaining(':plain" cannot list resource "secrets"'),
  });
});

test('a credential plugin runs once for many requests', async () => {
  const credential = JSON.stringify({ status: { token: await createAccountToken(admin, namespace, 'plugged') } });
  const script = 'echo ran >>"$0" && echo "$1"';
  const client = await connectAs({
    exec: { command: 'sh', args: ['-c', script, join(directory, 'runs'), credential] },
  });
  expect(await Promise.all([getUsername(client), getUsername(client)])).toEqual(['plugged', 'plugged']);
  expect(await readFile(join(directory, 'runs'), 'utf8')).toBe('ran\n');
});

test('the stderr of a failed credential plugin is reported', async () => {
  const client = await connectAs({ exec: { command: 'sh', args: ['-c', 'echo please log in >&2; exit 1'] } });
  await expect(getUsername(client)).rejects.toThrow('please log in');
});

test('presents a client certificate', async () => {
  const key = join(directory, 'key');
  const cert = join(directory, 'cert');
  const request = ['req', '-x509', '-newkey', 'ed25519', '-nodes', '-subj', '/CN=localhost'];
  execFileSync('openssl', [...request, '-keyout', key, '-out', cert], { stdio: 'ignore' });
  // The test host has no CA for client certificates, so a local TLS server requests the certificate.
  const pem = { key: await readFile(key), cert: await readFile(cert) };
  const server = createTlsServer({ ...pem, ca: pem.cert, requestCert: true }, (_, response) => response.end('"in"'));
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const client = await connectAs(
    { 'client-certificate': cert, 'client-key': key },
    {
      server: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
      'certificate-authority': cert,
      'tls-server-name': 'localhost',
    },
  );
  expect(await client.request('GET', '/')).toBe('in');
});

test('rejects a server with an untrusted certificate', async () => {
  const client = await connectAs({ token: 'secret' }, { 'certificate-authority-data': undefined });
  await expect(getUsername(client)).rejects.toThrow(/certificate/);
});

test("connects through the cluster's proxy", async () => {
  const tunnels: unknown[] = [];
  const proxy = createServer().on('connect', (request, socket) => {
    tunnels.push(request.url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, connect(Number(api.port), api.hostname), socket, () => {});
  });
  onTestFinished(() => void proxy.close());
  await once(proxy.listen(0, '127.0.0.1'), 'listening');

  const proxyUrl = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const client = await connectAs(
    { token: await createAccountToken(admin, namespace, 'proxied') },
    { 'proxy-url': proxyUrl },
  );
  expect(await getUsername(client)).toBe('proxied');
  expect(tunnels).toEqual([api.host]);
});

test('rejects an unknown context, and lists the known contexts', async () => {
  await expect(connectAs({}, {}, 'theirs')).rejects.toThrow('no usable context "theirs". Available contexts: mine.');
});

test('several kubeconfigs merge as they do for kubectl', async () => {
  const writeKubeconfig = async (name: string, current: string | undefined, namespace: string) => {
    const clusters = [{ name: 'cluster', cluster: { server: api.origin } }];
    const contexts = ['a', 'b'].map((context) => ({
      name: context,
      context: { cluster: 'cluster', namespace: `${namespace}-${context}` },
    }));
    await writeFile(join(directory, name), JSON.stringify({ clusters, contexts, 'current-context': current }));
    return join(directory, name);
  };
  const files = [
    join(directory, 'absent'),
    await writeKubeconfig('1', undefined, 'first'),
    await writeKubeconfig('2', 'a', 'second'),
    await writeKubeconfig('3', 'b', 'third'),
  ];
  vi.stubEnv('KUBECONFIG', files.join(':'));
  const kubectlNamespace = execFileSync('kubectl', [
    'config',
    'view',
    '--minify',
    '--output',
    'jsonpath={..namespace}',
  ]);
  expect([closeAfterTest(await connectWithKubeconfig({})).namespace, String(kubectlNamespace)]).toEqual([
    'first-a',
    'first-a',
  ]);
});
