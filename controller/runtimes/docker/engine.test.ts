import { createServer } from 'node:http';
import { describe, expect, it, onTestFinished } from 'vitest';
import { listenOnPort, LOOPBACK, probePort } from '../../util/sockets.ts';
import { findEndpoint } from './endpoint.ts';
import { connectEngine } from './engine.ts';
import { pullImage } from './images.ts';

const createLoopbackEndpoint = (port: number | undefined) => findEndpoint({ DOCKER_HOST: `tcp://${LOOPBACK}:${port}` });

/**
 * Starts an engine with no images. It rejects API versions outside `oldest` to `newest`, and responds to a pull with
 * `pull`.
 */
async function startMockEngine({ oldest = 24, newest = 44, pull = '', createsImage = true } = {}) {
  const versions = new Set<string>();
  let hasImage = false;
  const server = createServer((request, response) => {
    const sendJson = (status: number, body: object) => response.writeHead(status).end(JSON.stringify(body));
    const [, minor, path = ''] = /^(?:\/v1\.(\d+))?([^?]*)/.exec(request.url ?? '') ?? [];
    if (path === '/version') return sendJson(200, { ApiVersion: `1.${newest}`, MinAPIVersion: `1.${oldest}` });
    versions.add(`1.${minor}`);
    if (!(Number(minor) >= oldest && Number(minor) <= newest)) return sendJson(400, { message: 'unsupported version' });
    if (path !== '/images/create')
      return hasImage ? sendJson(200, { Id: 'a' }) : sendJson(404, { message: 'no such image' });
    hasImage = createsImage;
    return response.writeHead(200).end(pull);
  });
  onTestFinished(() => void server.close());
  return { docker: await connectEngine(createLoopbackEndpoint(await listenOnPort(server, 0, LOOPBACK))), versions };
}

const formatProgressRecords = (...records: object[]) =>
  records.map((record) => `${JSON.stringify(record)}\r\n`).join('');
const PULLING = { status: 'Pulling from judge' };

describe('connectEngine', () => {
  it.each([
    [24, 41, '1.41'],
    [44, 52, '1.44'],
    [47, 52, '1.47'],
  ])('for an engine with API versions 1.%i to 1.%i, uses %s', async (oldest, newest, expectedVersion) => {
    const { docker, versions } = await startMockEngine({ oldest, newest, pull: formatProgressRecords(PULLING) });
    expect(await pullImage(docker, 'judge:1', () => {})).toBe('judge:1');
    expect([...versions]).toEqual([expectedVersion]);
  });

  it('names the unreachable endpoint and the fix in its error', async () => {
    const endpoint = createLoopbackEndpoint(await probePort(0));
    await expect(connectEngine(endpoint)).rejects.toMatchObject({
      reason: 'DockerUnavailable',
      message: expect.stringMatching(`${endpoint.host} .* set DOCKER_HOST`),
    });
  });
});

describe('pullImage', () => {
  it.each([
    ['an error record', formatProgressRecords(PULLING, { error: 'no space left' }), 'no space left'],
    [
      'an error record with only its detail',
      formatProgressRecords(PULLING, { errorDetail: { message: 'denied' } }),
      'denied',
    ],
    ['a truncated stream', formatProgressRecords(PULLING), 'ended before'],
    ['a truncated record', `${formatProgressRecords(PULLING)}{"status":"Down`, 'ended before'],
  ])('fails on %s in a response with status 200', async (_title, pull, message) => {
    const { docker } = await startMockEngine({ pull, createsImage: false });
    await expect(pullImage(docker, 'judge:1', () => {})).rejects.toMatchObject({
      reason: 'ImageUnavailable',
      message: expect.stringMatching(`judge:1.*${message}`),
    });
  });
});
