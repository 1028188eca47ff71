import { readdir } from 'node:fs/promises';
import type Docker from 'dockerode';
import { prefixErrorMessage, getErrorMessage, createTerminalError, createTransientError } from '../../util/failure.ts';
import { hashJson } from '../../util/digest.ts';
import { type ImageName, readProgramDigest, getProgramDirectory } from '../programs.ts';
import { followProgress, packDirectory, ignoreHttpStatus } from './engine.ts';

type ProgressListener = (text: string) => void;

function getBuildArguments(): Record<string, string> {
  const { LABFLEET_NODE_IMAGE: NODE_IMAGE, LABFLEET_JAVA_IMAGE: JAVA_IMAGE } = process.env;
  return { ...(NODE_IMAGE && { NODE_IMAGE }), ...(JAVA_IMAGE && { JAVA_IMAGE }) };
}

/** Builds or pulls the image if it is missing, and returns its tag. A built image is tagged with its content hash. */
export async function ensureImage(docker: Docker, name: ImageName, onProgress: ProgressListener): Promise<string> {
  const configuredImage = process.env[`LABFLEET_${name.toUpperCase()}_IMAGE`];
  const directory = getProgramDirectory(name);
  const contentHash = hashJson([await readProgramDigest(name), getBuildArguments()]);
  const tag = configuredImage || `labfleet/${name}:${contentHash.slice(0, 12)}`;

  if (configuredImage) return pullImage(docker, tag, onProgress);
  return (await hasImage(docker, tag)) ? tag : buildImage(docker, directory, tag, onProgress);
}

export async function buildImage(
  docker: Docker,
  directory: string,
  tag: string,
  onProgress: ProgressListener,
): Promise<string> {
  onProgress(`Building the image ${tag}`);
  const stream = await docker.buildImage(packDirectory(directory, await readdir(directory)), {
    t: tag,
    buildargs: getBuildArguments(),
    forcerm: true,
  });
  return waitForImage(docker, stream, tag, onProgress);
}

export async function pullImage(docker: Docker, tag: string, onProgress: ProgressListener): Promise<string> {
  if (await hasImage(docker, tag)) return tag;
  onProgress(`Pulling the image ${tag}`);
  const stream = await docker.pull(tag).catch((error: unknown) => {
    throw createTerminalError('ImageUnavailable', `Cannot pull image ${tag}: ${getErrorMessage(error)}`);
  });
  return waitForImage(docker, stream, tag, onProgress);
}

const hasImage = async (docker: Docker, tag: string): Promise<boolean> =>
  Boolean(await docker.getImage(tag).inspect().catch(ignoreHttpStatus(404)));

async function waitForImage(
  docker: Docker,
  stream: NodeJS.ReadableStream,
  tag: string,
  onProgress: ProgressListener,
): Promise<string> {
  await followProgress(stream, (text) => onProgress(`${tag}: ${text}`)).catch(
    prefixErrorMessage(`Cannot build or pull image ${tag}`),
  );
  if (await hasImage(docker, tag)) return tag;
  throw createTransientError(
    'ImageUnavailable',
    `Cannot build or pull image ${tag}: the engine's response ended before the image was created.`,
  );
}
