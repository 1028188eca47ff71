import { generateKeyPairSync } from 'node:crypto';
import { expect, it } from 'vitest';
import { sha256 } from '../../util/digest.ts';
import { readGoldenFile } from '../../../test/fixtures/trajectories.ts';
import { verifySignature, generateSigningKeys, signFile } from './signature.ts';

const { privateKey, publicKey } = generateSigningKeys();
const original = sha256(readGoldenFile('sealed/03-training.json'));
const sameDigest = sha256(readGoldenFile('variants/gap-unknown-field.json'));
const signature = signFile(original, privateKey);

it('accepts the signed file', () => {
  expect(verifySignature(original, signature, publicKey).verdict).toBe('valid');
});

it('rejects a different file with the same bundle digest', () => {
  expect(verifySignature(sameDigest, signature, publicKey).verdict).toBe('invalid');
  expect(verifySignature(sameDigest, signature.replace(original, sameDigest), publicKey).verdict).toBe('invalid');
});

it('rejects a different public key', () => {
  expect(verifySignature(original, signature, generateSigningKeys().publicKey).verdict).toBe('invalid');
});

it.each(['', '{}', 'null'])('reports the signature file %j as unreadable', (text) => {
  expect(verifySignature(original, text, publicKey).verdict).toBe('unreadable');
});

it('signs only with a private Ed25519 key', () => {
  const other = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem' });
  for (const pem of [other.toString(), publicKey, 'no key']) expect(() => signFile(original, pem)).toThrow(/Ed25519/);
});
