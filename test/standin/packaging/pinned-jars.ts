// The jars of the real Fabric Loader, and of the logging libraries that Minecraft 26.2 bundles.

import { existsSync, globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { hashContent } from './files.ts';
import { getMavenPath } from './jar.ts';

export interface PinnedJar {
  /** Maven coordinates: `group:artifact:version`. */
  name: string;
  repositoryUrl: string;
  sha256: string;
}

/** Contents by Maven coordinates. */
export type Jars = Record<string, Buffer>;

const pinJars = (repositoryUrl: string, hashes: Record<string, string>): PinnedJar[] =>
  Object.entries(hashes).map(([name, sha256]) => ({ name, repositoryUrl, sha256 }));

export const REAL_LOADER_VERSION = '0.19.3';

export const LOADER_JARS = pinJars('https://maven.fabricmc.net', {
  'org.ow2.asm:asm:9.10.1': 'ed825d10ab1399c8c0cb669e688cf0c8c82629b4c8399b58352b68e92ca10fcb',
  'org.ow2.asm:asm-analysis:9.10.1': 'dede75a21306b65974ecd8f87114ff6970f09fb794157a4ca09ab25c888c2bfc',
  'org.ow2.asm:asm-commons:9.10.1': '6d0abefb7cbf972ea16edb37ec14835372505063a45f976ab7ea889ed9497895',
  'org.ow2.asm:asm-tree:9.10.1': '3dfb0d5b6a106cd40b5b250e39935fbf2f927f4477546a5369a3ac609cf0506b',
  'org.ow2.asm:asm-util:9.10.1': '1bb99d091fba2597dc6d51193e9bbcf0d8447e7ed96bd8f0198b18152f09655c',
  'net.fabricmc:sponge-mixin:0.17.3+mixin.0.8.7': '9e90efec71d2bad5b96c9089f019d14a8603227d3c5f408d12f53fae89d99d41',
  'net.fabricmc:fabric-loader:0.19.3': '73eed8c34bbad0320a2a3cba5346351e822f74f82b3f3c060574068474132958',
});

export const LOGGING_JARS = pinJars('https://repo.maven.apache.org/maven2', {
  'org.apache.logging.log4j:log4j-api:2.26.0': '820de7bbaf430eaf2e3e5ccb92f23e2085797c5ac4d4f7fc6c8b660fbefa1dbc',
  'org.apache.logging.log4j:log4j-core:2.26.0': '406bb3132c47a5d322e5c571feb0787ca84496469f346eb51f1ef2ee45499902',
  'org.apache.logging.log4j:log4j-slf4j2-impl:2.26.0':
    'cfc1bddbd39e684b698ae968291d8a3b3a55ee0ec2ef3d3ea5c2336a9e151598',
  'org.slf4j:slf4j-api:2.0.17': '7b751d952061954d5abfed7181c1f645d336091b679891591d63329c622eb832',
});

const getFileName = ({ name }: PinnedJar): string => basename(getMavenPath(name));

function verifyJar({ sha256 }: PinnedJar, content: Buffer, source: string): Buffer {
  const actual = hashContent('sha256', content);
  if (actual !== sha256) throw new Error(`${source} has the SHA-256 ${actual}, but ${sha256} is expected.`);
  return content;
}

/** Finds each jar by its file name at any depth, so `directory` may be a Fabric server's `libraries`. */
export function readJars(pins: PinnedJar[], directory: string): Jars {
  const paths = globSync('**/*.jar', { cwd: directory }).map((path) => join(directory, path));
  return Object.fromEntries(
    pins.map((pin) => {
      const path = paths.find((candidate) => basename(candidate) === getFileName(pin));
      if (!path) throw new Error(`${directory} does not contain ${getFileName(pin)}. Download it from ${getUrl(pin)}.`);
      return [pin.name, verifyJar(pin, readFileSync(path), path)];
    }),
  );
}

/** Object stores read an unescaped `+` in a path as a space. */
const getUrl = ({ name, repositoryUrl }: PinnedJar): string =>
  `${repositoryUrl}/${getMavenPath(name).replaceAll('+', '%2B')}`;

async function downloadJar(pin: PinnedJar): Promise<Buffer> {
  const url = getUrl(pin);
  const createError = (reason: string) =>
    new Error(`Cannot download ${url}: ${reason}. Set LABFLEET_LOADER_JARS to a directory that contains the jars.`);
  const response = await fetch(url, { signal: AbortSignal.timeout(120_000) }).catch((error: Error) => {
    throw createError((error.cause instanceof Error ? error.cause : error).message);
  });
  if (!response.ok) throw createError(`HTTP ${response.status}`);
  return verifyJar(pin, Buffer.from(await response.arrayBuffer()), url);
}

/** Downloads only the jars that `cacheDirectory` lacks, or holds with another hash. */
export async function downloadJars(pins: PinnedJar[], cacheDirectory: string): Promise<Jars> {
  mkdirSync(cacheDirectory, { recursive: true });
  for (const pin of pins) {
    const path = join(cacheDirectory, getFileName(pin));
    const isCached = existsSync(path) && hashContent('sha256', readFileSync(path)) === pin.sha256;
    if (!isCached) writeFileSync(path, await downloadJar(pin));
  }
  return readJars(pins, cacheDirectory);
}
