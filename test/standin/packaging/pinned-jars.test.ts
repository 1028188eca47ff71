import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { serveHttp } from '../../support/serve-mirror.ts';
import { hashContent } from './files.ts';
import { downloadJars, readJars } from './pinned-jars.ts';

const NAME = 'dev.example:library:1.0+build';
const FILE_NAME = 'library-1.0+build.jar';
const CONTENT = Buffer.from('the pinned bytes');

const createPins = (repositoryUrl) => [{ name: NAME, repositoryUrl, sha256: hashContent('sha256', CONTENT) }];

function createDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'pinned-jars-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return directory;
}

async function serveRepository(status, body) {
  const requests = [];
  const { url, close } = await serveHttp((request, response) => {
    requests.push(request.url);
    response.writeHead(status).end(body);
  }, '127.0.0.1');
  onTestFinished(close);
  return { pins: createPins(url), requests };
}

test('downloads a jar once, and again when the cached copy is corrupt', async () => {
  const { pins, requests } = await serveRepository(200, CONTENT);
  const cache = createDirectory();
  expect(await downloadJars(pins, cache)).toEqual({ [NAME]: CONTENT });
  expect(await downloadJars(pins, cache)).toEqual({ [NAME]: CONTENT });
  expect(requests).toEqual(['/dev/example/library/1.0%2Bbuild/library-1.0%2Bbuild.jar']);

  writeFileSync(join(cache, FILE_NAME), 'truncated');
  expect(await downloadJars(pins, cache)).toEqual({ [NAME]: CONTENT });
  expect(requests).toHaveLength(2);
});

test.each([
  [200, /has the SHA-256 \w{64}, but \w{64} is expected/],
  [404, /HTTP 404\. Set LABFLEET_LOADER_JARS/],
])('rejects other bytes with status %i, and caches nothing', async (status, expectedMessage) => {
  const { pins } = await serveRepository(status, 'other bytes');
  const cache = createDirectory();
  await expect(downloadJars(pins, cache)).rejects.toThrow(expectedMessage);
  expect(readdirSync(cache)).toEqual([]);
});

test('reads a jar at any depth of a directory, and names one that is missing or different', () => {
  const pins = createPins('http://127.0.0.1');
  const directory = createDirectory();
  expect(() => readJars(pins, directory)).toThrow(`${directory} does not contain ${FILE_NAME}`);

  const path = join(directory, 'dev/example', FILE_NAME);
  mkdirSync(join(path, '..'), { recursive: true });
  writeFileSync(path, 'other bytes');
  expect(() => readJars(pins, directory)).toThrow(`${path} has the SHA-256`);

  writeFileSync(path, CONTENT);
  expect(readJars(pins, directory)).toEqual({ [NAME]: CONTENT });
});
