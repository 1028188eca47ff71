import { text } from 'node:stream/consumers';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { hasReason } from '../util/failure.ts';
import { listBundledFiles } from './bundler.ts';
import { packDatapack } from './datapack.ts';
import { type Files, createTempFile, buildZipArchive } from '../../test/fixtures/minecraft.ts';
import { openZip } from './zip.ts';

describe('openZip', () => {
  it('lists, reads and streams entries', async () => {
    using zip = await openZip(await createTempFile(await buildZipArchive({ 'é+ a.txt': 'hello', empty: '' })));
    expect(zip.names).toEqual(['é+ a.txt', 'empty']);
    expect([await zip.read('empty'), await zip.read('absent')]).toEqual([Buffer.alloc(0), undefined]);
    expect(await text(await zip.stream('é+ a.txt'))).toBe('hello');
    await expect(zip.read('é+ a.txt', 4)).rejects.toThrow('over the limit of 4');
  });

  it('reads a large file from disk', async () => {
    const padded = await packDatapack([
      { path: 'padding', content: Buffer.alloc(33 * 2 ** 20) },
      { path: 'a', content: Buffer.from('hello') },
    ]);
    using zip = await openZip(await createTempFile(padded));
    expect(String(await zip.read('a'))).toBe('hello');
  });

  it('enforces the read limit when the declared size of an entry is too small', async () => {
    const bytes = await buildZipArchive({ bomb: Buffer.alloc(100_000) });
    bytes.writeUInt32LE(10, bytes.indexOf('PK\x01\x02') + 24);
    using zip = await openZip(bytes);
    await expect(zip.read('bomb', 100)).rejects.toMatchObject({ reason: 'InvalidZip' });
  });

  it('distinguishes an invalid archive from a missing file', async () => {
    const file = await createTempFile('text');
    await expect(openZip(file)).rejects.toMatchObject({ kind: 'stalled', reason: 'InvalidZip' });
    await expect(openZip(`${file}2`)).rejects.toMatchObject({ code: 'ENOENT' });
  });
});

describe('listBundledFiles', () => {
  const sha256 = 'ab'.repeat(32);
  const buildBundlerFiles = (path: string) => ({
    'META-INF/versions.list': `${sha256}\t26.2\t26.2/server-26.2.jar`,
    'META-INF/libraries.list': `${sha256}\ta:b:1\t${path}\r\n`,
    'META-INF/versions/26.2/server-26.2.jar': '',
    'META-INF/libraries/a/b.jar': '',
    'META-INF/libraries/../b.jar': '',
  });
  const listFiles = async (files: Files) => listBundledFiles(await openZip(await buildZipArchive(files)));

  it('reads versions.list and libraries.list', async () => {
    expect(await listFiles(buildBundlerFiles('a/b.jar'))).toEqual([
      { entry: 'META-INF/versions/26.2/server-26.2.jar', path: 'versions/26.2/server-26.2.jar', sha256 },
      { entry: 'META-INF/libraries/a/b.jar', path: 'libraries/a/b.jar', sha256 },
    ]);
  });

  it('reads a corrupt jar, or fails only with InvalidZip or InvalidBundler', async () => {
    const jar = await buildZipArchive(buildBundlerFiles('a/b.jar'));
    const damage = fc.array(fc.tuple(fc.nat(jar.length - 1), fc.nat(255)), { minLength: 1, maxLength: 3 });
    const property = fc.property(damage, async (changes) => {
      const damaged = Buffer.from(jar);
      for (const [offset, byte] of changes) damaged[offset] = byte;
      return openZip(damaged)
        .then(listBundledFiles)
        .then(
          (files) => files.every(({ path }) => /^(versions|libraries)\/(?!.*\.\.\/)/.test(path)),
          (error: unknown) => hasReason(error, 'InvalidZip', 'InvalidBundler'),
        );
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it.each([buildBundlerFiles('../b.jar'), buildBundlerFiles('/b.jar'), buildBundlerFiles('absent.jar'), { a: '' }])(
    'rejects an invalid file list (%#)',
    async (files) => {
      await expect(listFiles(files)).rejects.toMatchObject({ reason: 'InvalidBundler' });
    },
  );
});
