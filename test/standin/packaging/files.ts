import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** Contents by relative path. */
export type Files = Record<string, Buffer | string>;

export function readTree(directory: string): Files {
  const paths = readdirSync(directory, { recursive: true, encoding: 'utf8' }).toSorted();
  const files = paths.filter((path) => statSync(join(directory, path)).isFile());
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(directory, path))]));
}

export function prefixPaths(directory: string, files: Files): Files {
  return Object.fromEntries(Object.entries(files).map(([path, content]) => [`${directory}/${path}`, content]));
}

/** Returns the files under any of `directories`, with their paths unchanged. */
export function filterByDirectories(files: Files, ...directories: string[]): Files {
  const entries = Object.entries(files);
  return Object.fromEntries(
    entries.filter(([path]) => directories.some((directory) => path.startsWith(`${directory}/`))),
  );
}

export function hashContent(algorithm: 'md5' | 'sha1' | 'sha256' | 'sha512', content: Buffer | string): string {
  return createHash(algorithm).update(content).digest('hex');
}
