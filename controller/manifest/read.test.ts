import { truncate } from 'node:fs/promises';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseMebibytes } from '../../crd/units.ts';
import { ORDINARY_MANIFESTS } from '../../test/support/ordinary-manifests.ts';
import { hasReason } from '../util/failure.ts';
import { createTempFile, createTempDirectory } from '../../test/fixtures/minecraft.ts';
import { parseManifests, readManifests } from './read.ts';

const validManifests = ORDINARY_MANIFESTS.filter((row) => 'specs' in row);
const validManifestText = String(validManifests[0]!.file);

it.each(validManifests)('reads $name', async ({ file, specs }) => {
  const loaded = await readManifests([await createTempFile(file)]);
  expect(loaded.map(({ manifest }) => 'spec' in manifest && manifest.spec)).toEqual(specs);
});

it.each(ORDINARY_MANIFESTS.filter((row) => 'cause' in row))(
  'reports the cause and the line number for $name',
  async ({ file, line, cause }) => {
    const path = await createTempFile(file);
    const reading = readManifests([path]);
    await expect(reading).rejects.toMatchObject({ kind: 'stalled', reason: 'InvalidManifest' });
    await expect(reading).rejects.toThrow(`${path}:${line}: `);
    await expect(reading).rejects.toThrow(cause);
  },
);

it('parses 2G, 2Gi and 2048M as the same heap size', () => {
  expect(['2G', '2g', '2Gi', '2048M', '2048Mi', '2.0G'].map(parseMebibytes)).toEqual(Array(6).fill(2048));
});

it('reports the errors of all documents together', () => {
  const text = `${validManifestText}  tll: 1h\n---\n${validManifestText}  memory: 8GB\n`;
  expect(() => parseManifests(text, 'f')).toThrow(/^f:11: spec.tll: .*\nf:23: spec.memory: .*$/);
});

it('reads the manifests of a directory, and rejects a resource that is defined in two files', async () => {
  const directory = await createTempDirectory({
    'a é+.yml': validManifestText,
    '._a é+.yml': '\0',
    'notes.txt': '?',
    'copy/a.yaml': validManifestText,
  });
  expect(await readManifests([directory])).toMatchObject([{ directory, manifest: { kind: 'Lab' } }]);
  await expect(readManifests([directory, join(directory, 'copy')])).rejects.toThrow('Lab one is defined 2 times');
});

it('rejects an oversized file, exponential alias expansion, and excessive nesting', async () => {
  const oversizedFile = await createTempFile('');
  await truncate(oversizedFile, 2 ** 32);
  await expect(readManifests([oversizedFile])).rejects.toThrow('exceeds the size limit of 16 MiB');

  const levels = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`);
  for (const text of [['a0: &a0 x', ...levels].join('\n'), '['.repeat(10_000) + ']'.repeat(10_000)])
    expect(() => parseManifests(text, 'f')).toThrow(expect.objectContaining({ reason: 'InvalidManifest' }));
});

it('either parses a corrupted manifest or throws InvalidManifest', async () => {
  const texts = ORDINARY_MANIFESTS.map(({ file }) => String(file));
  const noise = fc.string({ unit: fc.constantFrom(...':-#&*!|>[]{},?"\'% \n\t<~0a'.split('')), maxLength: 4 });
  const property = fc.property(
    fc.constantFrom(...texts),
    fc.nat(250),
    fc.nat(8),
    noise,
    (text, offset, deleteCount, insertedText) => {
      try {
        return Array.isArray(
          parseManifests(text.slice(0, offset) + insertedText + text.slice(offset + deleteCount), 'f'),
        );
      } catch (error) {
        return hasReason(error, 'InvalidManifest');
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
