import { randomBytes } from 'node:crypto';
import { renameSync, symlinkSync } from 'node:fs';
import { link, mkdir, readdir, symlink, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { create, WriteEntry } from 'tar';
import { sha256 } from '../util/digest.ts';
import { describe, expect, it, vi } from 'vitest';
import { readDirectoryFiles } from './datapack.ts';
import { type Files, createTempFile, createTempDirectory, buildZipArchive } from '../../test/fixtures/minecraft.ts';
import { packWorld, unpackWorld } from './world-archive.ts';
import { importWorld, isWorldArchive } from './world-import.ts';

const RETAINED_FILES = {
  'level.dat': 'level',
  'datapacks/pack/data/ns/stats/é 界.json': '{}',
  [`dimensions/${'long/'.repeat(60)}r.0.0.mca`]: 'region',
  '@empty': '',
};
const SAVE_FILES = { ...RETAINED_FILES, 'session.lock': '☃', 'players/data/a.dat': 'p', 'stats/a.json': '{}' };
const buildInvalidWorldError = (text = '') => ({
  kind: 'stalled',
  reason: 'InvalidWorld',
  message: expect.stringContaining(text),
});

const prefixPaths = (prefix: string, files: Files) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [prefix + path, content]));

async function readArchiveContents(archive: Readable) {
  const directory = join(await createTempDirectory(), 'world');
  await unpackWorld(archive, directory);
  return Object.fromEntries(
    (await readDirectoryFiles(directory)).map(({ path, content }) => [path, content.toString()]),
  );
}

describe('a world archive', () => {
  it('contains every file except session.lock and the skipped paths', async () => {
    const archive = packWorld(await createTempDirectory(SAVE_FILES), { skip: (path) => path === 'players' });
    expect(await readArchiveContents(archive)).toEqual({ ...RETAINED_FILES, 'stats/a.json': '{}' });
  });

  it('may be empty, or nearly all zeros', async () => {
    expect(await readArchiveContents(packWorld(await createTempDirectory()))).toEqual({});
    const { zeros } = await readArchiveContents(packWorld(await createTempDirectory({ zeros: Buffer.alloc(2 ** 24) })));
    expect(zeros?.length).toBe(2 ** 24);
  });

  it('omits symbolic links, and stores hard links as regular files', async () => {
    const directory = await createTempDirectory({ 'world/a': 'a', 'private/token': 'secret' });
    await symlink('../private/token', join(directory, 'world/file'));
    await symlink('../private', join(directory, 'world/directory'));
    await link(join(directory, 'world/a'), join(directory, 'world/b'));
    expect(await readArchiveContents(packWorld(join(directory, 'world')))).toEqual({ a: 'a', b: 'a' });
    await expect(buffer(packWorld(join(directory, 'world/directory/')))).rejects.toMatchObject(
      buildInvalidWorldError('link'),
    );
    await expect(unpackWorld(packWorld(directory), join(directory, 'world/directory'))).rejects.toMatchObject(
      buildInvalidWorldError('link'),
    );
  });

  it.runIf(process.platform === 'linux')(
    'does not follow a directory that is replaced by a symbolic link during packing',
    async () => {
      const directory = await createTempDirectory({ 'world/data/a': 'a', 'private/token': 'secret' });
      const swapDirectoryForLink = (path: string) => {
        if (path === 'data') {
          renameSync(join(directory, 'world/data'), join(directory, 'moved'));
          symlinkSync('../private', join(directory, 'world/data'));
        }
        return false;
      };
      await expect(buffer(packWorld(join(directory, 'world'), { skip: swapDirectoryForLink }))).rejects.toMatchObject({
        reason: 'WorldChanged',
      });
    },
  );

  it.runIf(process.platform === 'linux')('closes its files when the consumer stops reading', async () => {
    const directory = await createTempDirectory({ a: randomBytes(2 ** 24) });
    const countOpenFiles = async () => (await readdir('/proc/self/fd')).length;
    const before = await countOpenFiles();
    let bytes = 0;
    for await (const chunk of packWorld(directory)) if ((bytes += (chunk as Buffer).length) > 2 ** 20) break;
    await vi.waitFor(async () => expect(await countOpenFiles()).toBeLessThanOrEqual(before));
  });

  it('rejects an oversized file without reading it', async () => {
    const directory = await createTempDirectory({ sparse: '' });
    await truncate(join(directory, 'sparse'), 2 ** 37);
    await expect(buffer(packWorld(directory))).rejects.toMatchObject({ reason: 'WorldTooLarge' });
  });

  it('unpacks no links, and nothing outside its directory', async () => {
    const buildTar = (...entries: WriteEntry[]) => Readable.from(create({ zstd: true, preservePaths: true }, entries));
    const linked = buildTar(
      new WriteEntry({ path: 'a', type: 'SymbolicLink', linkpath: '.' }),
      new WriteEntry({ path: 'a/b', mode: 0 }, 'b'),
      new WriteEntry({ path: 'c', type: 'Link', linkpath: 'a/b' }),
    );
    expect(await readArchiveContents(linked)).toEqual({ 'a/b': 'b' });

    const directory = await createTempDirectory();
    const escaping = buildTar(new WriteEntry({ path: '../outside' }, 'x'));
    await expect(unpackWorld(escaping, join(directory, 'world'))).rejects.toMatchObject(buildInvalidWorldError());
    expect(await readdir(directory)).toEqual(['world']);
  });

  it('distinguishes a corrupt archive from an error of the source stream', async () => {
    const bytes = await buffer(packWorld(await createTempDirectory({ a: randomBytes(100_000) })));
    const flipBit = (offset: number) => Buffer.from(bytes.with(offset, bytes.at(offset)! ^ 1));
    for (const damaged of [bytes.subarray(0, 50_000), flipBit(50_000), flipBit(-1)]) {
      await expect(readArchiveContents(Readable.from([damaged]))).rejects.toMatchObject(buildInvalidWorldError());
    }
    for (const end of [50_000, bytes.length]) {
      const failure = new Error('connection lost');
      const streamThenFail = async function* () {
        yield bytes.subarray(0, end);
        throw failure;
      };
      await expect(readArchiveContents(Readable.from(streamThenFail()))).rejects.toBe(failure);
    }
  });
});

describe('importWorld', () => {
  const writeZip = async (files: Files) => createTempFile(await buildZipArchive(files));
  const buildTarBytes = (files: Files, options: object = { gzip: true }, ...extraEntries: WriteEntry[]) => {
    const fileEntries = Object.entries(files).map(([path, content]) => new WriteEntry({ path }, content));
    return buffer(create({ ...options, preservePaths: true }, [...fileEntries, ...extraEntries]));
  };
  const writeTar = async (...args: Parameters<typeof buildTarBytes>) => createTempFile(await buildTarBytes(...args));
  const buildLinkEntry = (path: string, type: 'SymbolicLink' | 'Link' = 'SymbolicLink', linkpath = '../pack') =>
    new WriteEntry({ path, type, linkpath });
  const writeDirectoryWithLink = async (path: string, target: string, files: Files = SAVE_FILES) => {
    const directory = await createTempDirectory(files);
    await symlink(target, join(directory, path));
    return directory;
  };
  const writeZipWithLink = async () => {
    const bytes = Buffer.from(await buildZipArchive({ 'w/level.dat': '', 'w/datapacks/linked': '../pack' }));
    const headerOffset = bytes.lastIndexOf('w/datapacks/linked') - 46;
    bytes.writeUInt16LE(0o120_777, headerOffset + 40);
    return createTempFile(bytes);
  };
  const metadataFiles = { '__MACOSX/My World/._level.dat': '', 'My World/.DS_Store': '', 'readme.txt': '' };

  it.each<[string, () => Promise<string>]>([
    ['a directory', () => createTempDirectory(SAVE_FILES)],
    ['a server directory', () => createTempDirectory({ ...prefixPaths('world/', SAVE_FILES), 'eula.txt': '' })],
    ['a zip', () => writeZip(SAVE_FILES)],
    ['a zip with a top-level directory', () => writeZip(prefixPaths('saves/My World/', SAVE_FILES))],
    ['a zip from macOS', () => writeZip({ ...prefixPaths('My World/', SAVE_FILES), ...metadataFiles })],
    ['a zip with backslashes', () => writeZip(prefixPaths('w\\', SAVE_FILES))],
    ['a tar.gz', () => writeTar(prefixPaths('./', SAVE_FILES))],
    ['a tar.gz from macOS', () => writeTar({ ...prefixPaths('My World/', SAVE_FILES), ...metadataFiles })],
    ['an uncompressed tar', () => writeTar(prefixPaths('a/b/c/', SAVE_FILES), {})],
    ['a tar.zst', () => writeTar(prefixPaths('world/', SAVE_FILES), { zstd: true })],
    [
      'a tar.gz with a hard link, and a symbolic link outside the world',
      () =>
        writeTar(
          { ...prefixPaths('w/', SAVE_FILES), 'w/level.dat': 'overwritten', 'backup.dat': 'level' },
          { gzip: true },
          buildLinkEntry('w/level.dat', 'Link', 'backup.dat'),
          buildLinkEntry('mods'),
        ),
    ],
    ['a directory with a link in its player data', () => writeDirectoryWithLink('stats/b.json', 'a.json')],
    [
      'a server directory whose world is a link',
      async () => writeDirectoryWithLink('world', await createTempDirectory(SAVE_FILES), { 'eula.txt': '' }),
    ],
  ])('imports the same world from %s, and removes its temporary files', async (_, source) => {
    const tempDirectory = await createTempDirectory();
    expect(await readArchiveContents(await importWorld(await source(), tempDirectory))).toEqual(RETAINED_FILES);
    await vi.waitFor(async () => expect(await readdir(tempDirectory)).toEqual([]));
  });

  it('recognizes only a world archive with level.dat at its root as already imported', async () => {
    const writeWorldArchive = async (files: Files) =>
      createTempFile(await buffer(packWorld(await createTempDirectory(files))));
    const files = [
      await writeWorldArchive(SAVE_FILES),
      await writeWorldArchive(prefixPaths('inner/', SAVE_FILES)),
      await writeZip(SAVE_FILES),
      await createTempFile(''),
    ];
    expect(await Promise.all(files.map(isWorldArchive))).toEqual([true, false, false, false]);
  });

  it('recognizes an archive of 20 MB, and stops reading at a link without an unhandled error', async () => {
    const files = { 'level.dat': 'level', 'region/r.0.0.mca': randomBytes(20_000_000) };
    const archive = await createTempFile(await buffer(packWorld(await createTempDirectory(files))));
    const regionEntry = new WriteEntry({ path: 'region/r.0.0.mca' }, files['region/r.0.0.mca']);
    const linkedTar = await writeTar({ 'level.dat': '' }, { zstd: true }, buildLinkEntry('linked'), regionEntry);
    for (let attempt = 0; attempt < 4; attempt++)
      expect([await isWorldArchive(archive), await isWorldArchive(linkedTar)]).toEqual([true, false]);
  });

  it("keeps the hash of an unchanged directory's archive, which is part of a lab's world ID", async () => {
    const archive = await importWorld(await createTempDirectory(SAVE_FILES), await createTempDirectory());
    expect(sha256(await buffer(archive))).toBe('74be508b1add74c72645905dc44dda5e83ef7cdfdeb58612a741d5a8d7f72f97');
  });

  it('produces the same bytes from a directory and from a zip', async () => {
    const sources = [await createTempDirectory(SAVE_FILES), await writeZip(SAVE_FILES)];
    const tempDirectory = await createTempDirectory();
    const [a, b] = await Promise.all(sources.map(async (source) => buffer(await importWorld(source, tempDirectory))));
    expect(a).toEqual(b);
  });

  it.each<[string, () => Promise<string>]>([
    ['no level.dat', () => createTempDirectory({ 'region/r.0.0.mca': '' })],
    ['no level.dat', () => writeZip({ 'old-level.dat': '' })],
    ['a/ and b/', () => writeZip({ 'a/level.dat': '', 'b/level.dat': '' })],
    ['"../outside"', () => writeZip({ 'level.dat': '', '../outside': '' })],
    ['"../outside"', () => writeTar({ 'level.dat': '', '../outside': '' })],
    ['no level.dat', () => writeTar({ 'readme.txt': '' })],
    ['cannot be unpacked', async () => createTempFile((await buildTarBytes(SAVE_FILES)).subarray(0, -6))],
    ['cannot be unpacked', () => createTempFile(gzipSync('not a tar'))],
    ['link "datapacks/linked"', () => writeDirectoryWithLink('datapacks/linked', 'pack')],
    ['link "dangling"', () => writeDirectoryWithLink('dangling', 'missing')],
    ['link "datapacks/linked"', writeZipWithLink],
    ['link "linked"', () => writeTar({ 'w/level.dat': '' }, { gzip: true }, buildLinkEntry('w/linked'))],
    ['link "linked"', () => writeTar({ 'level.dat': '' }, { zstd: true }, buildLinkEntry('linked', 'Link'))],
    ['link "world"', () => writeTar({ 'eula.txt': '' }, { gzip: true }, buildLinkEntry('world'))],
    ['not a readable zip', () => createTempFile('<html>')],
  ])('rejects with %s', async (cause, source) => {
    const tempDirectory = join(await createTempDirectory(), 'scratch');
    await mkdir(tempDirectory);
    await expect(importWorld(await source(), tempDirectory)).rejects.toMatchObject(buildInvalidWorldError(cause));
    expect(await readdir(tempDirectory)).toEqual([]);
  });
});
