// Operations on exported trajectory files. They do not require a store.

import { createHash } from 'node:crypto';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { getErrorMessage, createTerminalError } from '../../util/failure.ts';
import { writeFileAtomically } from '../../util/files.ts';
import { deriveEpisode } from '../format/episode.ts';
import type { Episode } from '../format/format.ts';
import { verifySignature, generateSigningKeys, signFile } from '../format/signature.ts';
import { type ByteSource, BufferedReader, withFile } from '../format/source.ts';
import {
  type Level,
  readBundle,
  assertNoValidationErrors,
  type VerificationReport,
  verifyDocument,
} from '../format/verify.ts';

export interface VerifyOptions {
  level?: Level;
  /** The path of a public key. If set, the trajectory must also have a valid signature for this key. */
  key?: string;
  /** The path of the signature file. Default: the trajectory's path with the suffix `.sig`. */
  signature?: string;
}

export type Verification = VerificationReport & { signedBy?: string };

const CHUNK_BYTES = 1 << 20;

const isFileError = (error: unknown): boolean => (error as NodeJS.ErrnoException).syscall !== undefined;

function rethrowFileError(error: unknown): never {
  throw isFileError(error) ? createTerminalError('InvalidPath', getErrorMessage(error)) : error;
}

const readText = (path: string): Promise<string> => readFile(path, 'utf8').catch(rethrowFileError);

function withTrajectoryFile<T>(path: string, callback: (source: ByteSource) => T): T {
  try {
    return withFile(path, callback);
  } catch (error) {
    return rethrowFileError(error);
  }
}

/** Hashes the already open `source`, so that the signature covers the same file that was verified. */
function hashSource(source: ByteSource): string {
  const digest = createHash('sha256');
  const reader = new BufferedReader(source);
  const size = source instanceof Uint8Array ? source.length : source.size;
  for (let offset = 0; offset < size; offset += CHUNK_BYTES)
    digest.update(reader.readBytes(offset, Math.min(offset + CHUNK_BYTES, size)));
  return digest.digest('hex');
}

/** Verifies the bundle or episode at `path`. Executes no content and follows no external reference. */
export async function verifyTrajectory(
  path: string,
  { level, key, signature }: VerifyOptions = {},
): Promise<Verification> {
  if (key === undefined) {
    if (signature !== undefined)
      throw createTerminalError('Usage', `Verifying the signature ${signature} requires a public key: add --key.`);
    return withTrajectoryFile(path, (source) => verifyDocument(source, level));
  }
  const publicKey = await readText(key);
  const signatureText = await readText(signature ?? `${path}.sig`);
  const [report, check] = withTrajectoryFile(
    path,
    (source) => [verifyDocument(source, level), verifySignature(hashSource(source), signatureText, publicKey)] as const,
  );
  if (check.verdict === 'valid') return { ...report, signedBy: check.key };
  const errors = [...report.errors, check.error];
  return report.verdict === 'unreadable' || check.verdict === 'unreadable'
    ? { verdict: 'unreadable', errors, warnings: report.warnings }
    : { ...report, verdict: 'invalid', errors };
}

/** Signs the valid bundle or episode at `path` with the private key file `key`. Returns the signature's path. */
export async function signTrajectory(path: string, key: string, output = `${path}.sig`): Promise<string> {
  const privateKey = await readText(key);
  const signature = withTrajectoryFile(path, (source) => {
    assertNoValidationErrors(verifyDocument(source).errors);
    return signFile(hashSource(source), privateKey);
  });
  await writeFileAtomically(output, signature);
  return output;
}

/** Writes a private key to `path` with mode 0600, and its public key to `path`.pub. Never overwrites a file. */
export async function makeSigningKey(path: string): Promise<{ privateKey: string; publicKey: string }> {
  const keys = generateSigningKeys();
  const files = { privateKey: path, publicKey: `${path}.pub` };
  const rethrowWriteError = (error: NodeJS.ErrnoException): never => {
    if (error.code !== 'EEXIST') rethrowFileError(error);
    throw createTerminalError(
      'Exists',
      `Cannot write the signing key: ${error.path} already exists. Specify a different path.`,
    );
  };
  await writeFile(files.privateKey, keys.privateKey, { flag: 'wx', mode: 0o600 }).catch(rethrowWriteError);
  await writeFile(files.publicKey, keys.publicKey, { flag: 'wx' }).catch(async (error: NodeJS.ErrnoException) => {
    await rm(files.privateKey);
    rethrowWriteError(error);
  });
  return files;
}

/** Derives the training episode from the bundle at `path`, which must be valid and allow training. */
export const episodeOf = (path: string): Episode =>
  deriveEpisode(withTrajectoryFile(path, (source) => readBundle(source)));
