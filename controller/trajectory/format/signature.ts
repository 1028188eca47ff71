// A digest detects corruption, but anyone can recompute it. The format has no signature field, so signatures are stored
// in a separate file.

import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, sign, verify } from 'node:crypto';
import * as z from 'zod';
import { sha256 } from '../../util/digest.ts';
import { createTerminalError } from '../../util/failure.ts';

const FORMAT = 'labfleet-trajectory-signature-v1';

const signatureFile = z.strictObject({
  format: z.literal(FORMAT),
  algorithm: z.literal('ed25519'),
  key: z.string(),
  sha256: z.string(),
  signature: z.base64(),
});

export type SignatureCheck = { verdict: 'valid'; key: string } | { verdict: 'invalid' | 'unreadable'; error: string };

/** The signed message includes `FORMAT` for domain separation. */
const buildSignedMessage = (fileSha256: string): Buffer => Buffer.from(`${FORMAT}\n${fileSha256}\n`);

const computeKeyFingerprint = (publicKey: KeyObject): string =>
  `sha256:${sha256(publicKey.export({ type: 'spki', format: 'der' }))}`;

export const generateSigningKeys = (): { privateKey: string; publicKey: string } =>
  generateKeyPairSync('ed25519', {
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
    publicKeyEncoding: { type: 'spki', format: 'pem' },
  });

/** Signs `fileSha256`, which covers every byte, unlike the bundle digest. Returns the signature file's content. */
export function signFile(fileSha256: string, privateKeyPem: string): string {
  const privateKey = loadKey('private', privateKeyPem);
  const file: z.infer<typeof signatureFile> = {
    format: FORMAT,
    algorithm: 'ed25519',
    key: computeKeyFingerprint(createPublicKey(privateKey)),
    sha256: fileSha256,
    signature: sign(null, buildSignedMessage(fileSha256), privateKey).toString('base64'),
  };
  return `${JSON.stringify(file, null, 2)}\n`;
}

export function verifySignature(fileSha256: string, signatureText: string, publicKeyPem: string): SignatureCheck {
  const publicKey = loadKey('public', publicKeyPem);
  const file = tryOrUndefined(() => signatureFile.parse(JSON.parse(signatureText)));
  if (!file) return { verdict: 'unreadable', error: `The signature file is not valid JSON in the format ${FORMAT}.` };
  const key = computeKeyFingerprint(publicKey);
  if (file.key !== key)
    return { verdict: 'invalid', error: `The file was signed with key ${JSON.stringify(file.key)}, expected ${key}.` };
  if (file.sha256 !== fileSha256)
    return {
      verdict: 'invalid',
      error: `The file's SHA-256 is ${fileSha256}, but the signature is for ${JSON.stringify(file.sha256)}.`,
    };
  return verify(null, buildSignedMessage(fileSha256), publicKey, Buffer.from(file.signature, 'base64'))
    ? { verdict: 'valid', key }
    : { verdict: 'invalid', error: `The Ed25519 signature is invalid for this file and key ${key}.` };
}

function loadKey(kind: 'private' | 'public', pem: string): KeyObject {
  const key = tryOrUndefined(() => (kind === 'private' ? createPrivateKey(pem) : createPublicKey(pem)));
  if (key?.asymmetricKeyType === 'ed25519') return key;
  throw createTerminalError('InvalidKey', `Expected an unencrypted Ed25519 ${kind} key in PEM form.`);
}

function tryOrUndefined<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch {
    return undefined;
  }
}
