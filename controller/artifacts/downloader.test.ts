import { randomBytes } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { basename } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { createKeyedMutex } from '../util/concurrency.ts';
import { sha256 } from '../util/digest.ts';
import { listenOnPort } from '../util/sockets.ts';
import { createTempDirectory } from '../../test/fixtures/minecraft.ts';
import { getBlobDirectory, openStorageBackend } from '../storage/local.ts';
import { allowAnyAddress, createPublicAddressPolicy } from './addresses.ts';
import { ArtifactCache } from './cache.ts';
import { type Download, Downloader, type DownloaderOptions, getThrottleDelayMs } from './downloader.ts';
import { type OriginHandler, startOriginServer } from '../../test/fixtures/artifacts.ts';

const JAR = randomBytes(200_000);
const hashes = { sha256: sha256(JAR) };
const policy = createPublicAddressPolicy(['127.0.0.1']);

const sendJar: OriginHandler = (response) => response.end(JAR);
const sendOk: OriginHandler = (response) => response.end('ok');
const redirectTo =
  (location: string): OriginHandler =>
  (response) =>
    response.writeHead(302, { location }).end();
const respondInSequence =
  (first: OriginHandler, subsequent: OriginHandler): OriginHandler =>
  (response, count, request) =>
    (count === 1 ? first : subsequent)(response, count, request);
const sendHalfJar =
  (fault: 'disconnect' | 'stall'): OriginHandler =>
  (response) =>
    response
      .writeHead(200, { 'content-length': JAR.length })
      .write(JAR.subarray(0, JAR.length / 2), () => fault === 'disconnect' && response.destroy());

function createDownloader(options: Partial<DownloaderOptions> = {}) {
  const instance = new Downloader({ policy, ...options });
  onTestFinished(() => instance.close());
  return instance;
}

const fetchText = (url: string, overrides: Partial<Download> = {}, client = createDownloader()) =>
  client.fetch({ url, limitBytes: 2 ** 20, ...overrides }, text);

async function createCache(options?: Partial<DownloaderOptions>) {
  const home = await createTempDirectory();
  const backend = openStorageBackend(home);
  onTestFinished(() => backend.close());
  const listStoredBlobs = async () =>
    (await readdir(getBlobDirectory(home), { recursive: true }))
      .map((path) => basename(path))
      .filter((name) => name.length > 'scratch'.length);
  return {
    cache: new ArtifactCache(backend, createDownloader(options), createKeyedMutex()),
    backend,
    listStoredBlobs,
  };
}

describe('addresses', () => {
  const addressRejection = { kind: 'stalled', reason: 'AddressRefused' };

  it.each(['127.0.0.1', 'localhost', '2130706433', '[::ffff:127.0.0.1]'])(
    'does not connect to %s unless it is allowed',
    async (host) => {
      const server = await startOriginServer(sendOk);
      const strict = createDownloader({ policy: createPublicAddressPolicy([]) });
      await expect(fetchText(server.url.replace('127.0.0.1', host), {}, strict)).rejects.toMatchObject(
        addressRejection,
      );
      expect(server.connections).toBe(0);
    },
  );

  // Only Linux has a second loopback address by default.
  it.runIf(process.platform === 'linux')('does not follow a redirect to an address that is not allowed', async () => {
    const inner = await startOriginServer(sendOk, '127.0.0.2');
    const outer = await startOriginServer(redirectTo(inner.url));
    await expect(fetchText(outer.url)).rejects.toMatchObject(addressRejection);
    expect(inner.connections).toBe(0);
    expect(
      await fetchText(outer.url, {}, createDownloader({ policy: createPublicAddressPolicy(['127.0.0.0/30']) })),
    ).toBe('ok');
  });

  it('rejects a redirect to a file: URL, and a redirect loop', async () => {
    await expect(fetchText((await startOriginServer(redirectTo(import.meta.url))).url)).rejects.toMatchObject(
      addressRejection,
    );
    await expect(fetchText((await startOriginServer(redirectTo('/again'))).url)).rejects.toThrow(
      'redirects more than 5 times',
    );
  });
});

it.runIf(process.platform === 'linux')('uses http_proxy, unless an address policy applies', async () => {
  const target = await startOriginServer(sendOk, '127.0.0.2');
  const proxy = createServer((_request, response) => response.end('proxied'));
  proxy.on('connect', (_request, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    proxy.emit('connection', socket);
  });
  vi.stubEnv('http_proxy', `http://127.0.0.1:${await listenOnPort(proxy, 0, '127.0.0.1')}`).stubEnv('no_proxy', '');
  onTestFinished(() => void (vi.unstubAllEnvs(), proxy.close()));

  expect(await fetchText(target.url, {}, createDownloader({ policy: allowAnyAddress }))).toBe('proxied');
  expect(
    await fetchText((await startOriginServer(sendOk)).url, {}, createDownloader({ policy: allowAnyAddress })),
  ).toBe('ok');
  expect(await fetchText(target.url, {}, createDownloader({ policy: createPublicAddressPolicy(['127.0.0.2']) }))).toBe(
    'ok',
  );
});

describe('secrets', () => {
  const authorization = 'Bearer hunter2';

  it('sends credentials only to the origin of the requested URL', async () => {
    const other = await startOriginServer(sendOk);
    const own = await startOriginServer(respondInSequence(redirectTo('/moved'), redirectTo(other.url)));
    expect(await fetchText(own.url, { authorization })).toBe('ok');
    const sent = [...own.requests, ...other.requests].map(({ headers }) => headers.authorization);
    expect(sent).toEqual([authorization, authorization, undefined]);
  });

  it.each<[string, OriginHandler]>([
    ['DownloadRefused', (response) => response.writeHead(403).end('hunter2 is wrong')],
    ['DownloadFailed', (response) => response.writeHead(429, { 'retry-after': '0' }).end()],
    ['HashMismatch', sendOk],
    ['TooLarge', (response) => response.end(Buffer.alloc(2 ** 21))],
    [
      'SourceNotFound',
      respondInSequence(
        (response, count, request) =>
          redirectTo(`http://me:hunter2@${request.headers.host}/a.jar?sig=hunter2`)(response, count, request),
        (response) => response.writeHead(404).end(),
      ),
    ],
  ])('redacts tokens and passwords from a %s failure', async (reason, handler) => {
    const server = await startOriginServer(handler);
    const onProgress = vi.fn();
    const { cache } = await createCache({ onProgress });
    const download = { url: `${server.url}/a.jar?token=hunter2`, authorization, limitBytes: 2 ** 20 };
    const failure = (await cache.downloadBlob(download, hashes).catch((error: unknown) => error)) as Error;
    expect(failure).toMatchObject({ reason, message: expect.stringContaining(`${server.url}/a.jar`) });
    expect(JSON.stringify([failure.message, onProgress.mock.calls])).not.toContain('hunter2');
  });

  it.each(['https://me:hunter2@mirror.example', 'https://mirror.example/?key=hunter2', 'mirror.example'])(
    'rejects the mirror URL %s, and redacts its credentials',
    (mirror) => {
      const message = expect.not.stringContaining('hunter2');
      expect(() => createDownloader({ mirror })).toThrow(expect.objectContaining({ reason: 'InvalidMirror', message }));
    },
  );
});

describe('a transfer', () => {
  it.each<[string, OriginHandler]>([
    ['a truncated body', sendHalfJar('disconnect')],
    ['a body that stalls', sendHalfJar('stall')],
    ['HTTP 502', (response) => response.writeHead(502).end()],
  ])('is retried after %s, and stores only the complete file', async (_, fault) => {
    const server = await startOriginServer(respondInSequence(fault, sendJar));
    const { cache, backend, listStoredBlobs } = await createCache({ idleTimeoutMs: 500 });
    expect(await cache.fetchPublishedFile(server.url, {})).toEqual({ ...hashes, size: JAR.length });
    expect(await listStoredBlobs()).toEqual([hashes.sha256]);
    await using file = await backend.blobs.openLocalFile(hashes.sha256);
    expect(JAR.equals(await readFile(file.path))).toBe(true);
  });

  it.each([429, 503])('waits for the Retry-After delay of HTTP %i, until the downloader is closed', async (status) => {
    const server = await startOriginServer(
      respondInSequence((response) => response.writeHead(status, { 'retry-after': '60' }).end(), sendOk),
    );
    const waitingDownloader = createDownloader();
    const reading = fetchText(server.url, {}, waitingDownloader).catch((error: unknown) => error);
    await vi.waitFor(() => expect(server.requests).toHaveLength(1));
    // This download retries twice, which takes longer than the default retry delay of the throttled download.
    await fetchText(
      (await startOriginServer((response, count) => response.writeHead(count < 3 ? 500 : 200).end())).url,
    );
    await waitingDownloader.close();
    expect(await reading).toMatchObject({ kind: 'transient', reason: 'DownloadFailed' });
    expect(server.requests).toHaveLength(1);
  });

  it('is retried after HTTP 429', async () => {
    const server = await startOriginServer(
      respondInSequence((response) => response.writeHead(429, { 'retry-after': '0' }).end(), sendOk),
    );
    expect(await fetchText(server.url)).toBe('ok');
  });

  it('parses Retry-After as seconds or as a date, capped at 60 seconds', () => {
    const headerValues = ['7', '3600', new Date(5000).toUTCString(), new Date(0).toUTCString(), 'soon'];
    expect(headerValues.map((header) => getThrottleDelayMs(header, 2000))).toEqual([7000, 60_000, 3000, 0, 1000]);
  });

  it.each<[string, OriginHandler]>([
    [
      'by its Content-Length, before the body is read',
      (response) => response.writeHead(200, { 'content-length': 2 ** 40 }).flushHeaders(),
    ],
    ['as soon as the body exceeds the limit', (response) => response.write(Buffer.alloc(2 ** 21))],
  ])('is rejected when too large, %s', async (_, handler) => {
    await expect(fetchText((await startOriginServer(handler)).url)).rejects.toThrow('exceeds the size limit of 1 MiB');
  });
});

describe('concurrent callers', () => {
  const repeatConcurrently = <T>(count: number, task: (index: number) => Promise<T>) =>
    Array.from({ length: count }, (_, index) => task(index));

  it('share one download', async () => {
    const server = await startOriginServer(sendJar);
    const { cache } = await createCache();
    const blobs = await Promise.all(repeatConcurrently(100, () => cache.fetchPublishedFile(server.url, hashes)));
    expect([...blobs, await cache.fetchPublishedFile(server.url, hashes)]).toEqual(
      Array(101).fill({ ...hashes, size: JAR.length }),
    );
    expect(server.requests).toHaveLength(1);
  });

  it('share one failure, which stores nothing and is not cached', async () => {
    const server = await startOriginServer(respondInSequence(sendOk, sendJar));
    const { cache, listStoredBlobs } = await createCache();
    const outcomes = await Promise.allSettled(
      repeatConcurrently(100, () => cache.fetchPublishedFile(server.url, hashes)),
    );
    expect(outcomes).toMatchObject(Array(100).fill({ reason: { reason: 'HashMismatch' } }));
    expect([server.requests.length, await listStoredBlobs()]).toEqual([1, []]);
    expect(await cache.fetchPublishedFile(server.url, hashes)).toMatchObject(hashes);
  });

  it('make 1,000 requests over at most 8 connections', async () => {
    const server = await startOriginServer(sendOk);
    const downloader = createDownloader();
    await Promise.all(repeatConcurrently(1000, (index) => fetchText(`${server.url}/${index}`, {}, downloader)));
    expect(server.requests).toHaveLength(1000);
    expect(server.connections).toBeLessThanOrEqual(8);
  });

  it('release the connection of an unread body', async () => {
    const server = await startOriginServer(sendHalfJar('stall'));
    const downloader = createDownloader();
    const unread = repeatConcurrently(20, () =>
      downloader.fetch({ url: server.url, limitBytes: 2 ** 20 }, async () => 'unread'),
    );
    expect(await Promise.all(unread)).toHaveLength(20);
  });
});
