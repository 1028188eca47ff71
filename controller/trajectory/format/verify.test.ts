import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  buildTrajectoryEvent,
  exportTestBundle,
  readGoldenFile,
  readGoldenJson,
  getGoldenPath,
} from '../../../test/fixtures/trajectories.ts';
import { type Bundle, BUNDLE } from './format.ts';
import { serializeWithDigest } from './integrity.ts';
import { withFile } from './source.ts';
import { readBundle, verifyDocument } from './verify.ts';

interface ReferenceVerdict {
  file: string;
  kind: string;
  schema_valid: boolean;
  recomputed_digest?: string;
  report?: {
    valid: boolean;
    errors: string[];
    warnings?: string[];
    node_count?: number;
    edge_count?: number;
    transition_count?: number;
  };
}

const verdicts = readGoldenJson<ReferenceVerdict[]>('verdicts.json');
const trainingBundle = readGoldenFile('sealed/03-training.json');
const buildEditedBundle = (from: string, to: string) => Buffer.from(trainingBundle.toString().replace(from, to));

function buildRehashedBundle(mutate: (bundle: Bundle) => unknown): Buffer {
  const bundle = readBundle(trainingBundle);
  mutate(bundle);
  return Buffer.concat([...serializeWithDigest(BUNDLE, bundle)]);
}

describe('compatible', () => {
  it.each(verdicts.filter(({ report }) => report))('agrees with the reference on $file', (expected) => {
    const { valid, errors, warnings = [], node_count, edge_count, transition_count } = expected.report!;
    const report = withFile(getGoldenPath(expected.file), (source) => verifyDocument(source, 'compatible'));
    expect({ ...report, id: undefined, errors: report.errors.length, warnings: report.warnings.length }).toEqual({
      verdict: valid ? 'valid' : 'invalid',
      kind: expected.kind,
      digest: expected.recomputed_digest,
      errors: errors.length,
      warnings: warnings.length,
      nodes: node_count,
      edges: edge_count,
      transitions: transition_count,
    });
  });

  it.each(verdicts.filter(({ report }) => !report))('reports $file as unreadable, like the reference', ({ file }) => {
    expect(verifyDocument(readGoldenFile(file), 'compatible').verdict).toBe('unreadable');
  });
});

describe('strict', () => {
  it.each(verdicts)(
    'accepts $file only if it is valid, has a digest and matches the schema',
    ({ file, report, schema_valid }) => {
      const isValid = report?.valid === true && schema_valid && !/gap-|unsealed/.test(file);
      expect(verifyDocument(readGoldenFile(file)).verdict === 'valid').toBe(isValid);
    },
  );

  it.each<[string, Buffer]>([
    ['`scope.event_count` is 99', buildRehashedBundle(({ scope }) => (scope.event_count = 99))],
    ['`source.last_sequence` is 7', buildRehashedBundle(({ source }) => (source.last_sequence = 7))],
    ['"nope" as evidence', buildRehashedBundle(({ outcomes }) => outcomes[0]!.evidence_refs.push('nope'))],
    [
      'as its target',
      buildRehashedBundle(({ reward_records }) => (reward_records[0]!.attribution_target = 'event:nope')),
    ],
    ['nodes[1].kind is empty', buildRehashedBundle(({ nodes }) => (nodes[1]!.kind = ''))],
    ['"tool" is duplicated', buildEditedBundle('"tool":', '"tool": "decoy", "tool":')],
    ['RFC 3339', buildEditedBundle('12:00:01Z', '12:00:01 UTC')],
    ['unknown field "note"', readGoldenFile('variants/gap-unknown-field.json')],
    ['no digest', readGoldenFile('variants/ok-unsealed.json')],
  ])('reports an error that compatible mode does not: %s', (message, bytes) => {
    expect(verifyDocument(bytes, 'compatible').verdict).toBe('valid');
    expect(verifyDocument(bytes).errors).toContainEqual(expect.stringContaining(message));
  });
});

describe('corruption', () => {
  it.each(['', '[]', '{}', 'null', '{"spec_version":'])('reports %j as unreadable', (text) => {
    expect(verifyDocument(Buffer.from(text)).verdict).toBe('unreadable');
  });

  it('notices any changed byte and any truncation', async () => {
    const bytes = exportTestBundle([
      buildTrajectoryEvent('a', { payload: { n: 12, text: 'é' } }),
      buildTrajectoryEvent('b', { causes: [{ id: 'a' }] }),
    ]);
    await fc.assert(
      fc.property(fc.nat(bytes.length - 2), fc.nat(255), (offset, byte) => {
        // Whitespace and the letter case in a timestamp do not affect the digest.
        fc.pre(byte !== bytes[offset] && !/[ \t\r\ntz]/.test(String.fromCharCode(byte)));
        expect(verifyDocument(bytes.with(offset, byte)).verdict).not.toBe('valid');
        expect(verifyDocument(bytes.subarray(0, offset)).verdict).toBe('unreadable');
      }),
      { seed: 7, numRuns: 1000 },
    );
  });

  it('throws from readBundle for an invalid bundle', () => {
    expect(() => readBundle(readGoldenFile('variants/bad-cycle.json'))).toThrow(/cycle/);
  });
});

it.each(['01-core', '02-encoding', '03-training', '04-partial-no-payloads'])(
  'serializes %s to the same digest input as the reference',
  (name) => {
    const bundle = readBundle(readGoldenFile(`sealed/${name}.json`));
    const text = Buffer.concat([...serializeWithDigest(BUNDLE, bundle)]).toString();
    const preimage = text
      .replace(`,"digest":"${bundle.integrity.digest}"`, '')
      .replace('digest_provided', 'not_provided');
    expect(preimage.replaceAll('\n', '')).toBe(readGoldenFile(`preimages/sealed-${name}.txt`).toString());
  },
);
