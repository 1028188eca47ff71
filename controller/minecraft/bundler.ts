import { createTerminalError } from '../util/failure.ts';
import { isContained } from './paths.ts';
import type { Zip } from './zip.ts';

export interface BundledFile {
  /** The entry name in the bundler jar. */
  entry: string;
  /** The path at which the bundler expects the file, relative to `bundlerRepoDir`. */
  path: string;
  sha256: string;
}

const MAX_LIST_BYTES = 2 ** 20;

/** Lists the game jar and the libraries that are embedded in Mojang's server.jar. */
export async function listBundledFiles(zip: Zip): Promise<BundledFile[]> {
  return [...(await readBundleList(zip, 'versions')), ...(await readBundleList(zip, 'libraries'))];
}

async function readBundleList(zip: Zip, directory: string): Promise<BundledFile[]> {
  const createListError = (cause: string) =>
    createTerminalError('InvalidBundler', `The server jar's META-INF/${directory}.list ${cause}.`);
  const list = await zip.read(`META-INF/${directory}.list`, MAX_LIST_BYTES);
  if (!list) throw createListError('is missing');

  const lines = list.toString().split(/\r?\n/).filter(Boolean);
  return lines.map((line) => {
    const [, sha256, file] = /^([\da-f]{64})\t[^\t]*\t([^\t]+)$/i.exec(line) ?? [];
    if (!sha256 || !file || !isContained(file)) throw createListError(`has an invalid line: ${JSON.stringify(line)}`);
    const path = `${directory}/${file}`;
    const entry = `META-INF/${path}`;
    if (zip.getDeclaredSize(entry) === undefined) throw createListError(`lists ${file}, which is missing from the jar`);
    return { entry, path, sha256: sha256.toLowerCase() };
  });
}
