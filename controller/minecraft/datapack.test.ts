import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { normalizeDatapack, packDatapack, readDirectoryFiles } from './datapack.ts';
import { type Files, createTempFile, createTempDirectory, buildZipArchive } from '../../test/fixtures/minecraft.ts';
import { openZip } from './zip.ts';

const tickFile = { path: 'data/a/function/tick.mcfunction', content: Buffer.from('say é') };
const metadataFile = { path: 'pack.mcmeta', content: Buffer.from('{}') };
const invalidDatapackError = { kind: 'stalled', reason: 'InvalidDatapack' };
const normalizeFiles = async (files: Files) => normalizeDatapack(await createTempFile(await buildZipArchive(files)));

it('packs the same bytes in any order and any time zone', async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('TZ', 'Pacific/Kiritimati');
  const east = await packDatapack([tickFile, metadataFile]);
  vi.stubEnv('TZ', 'America/St_Johns');
  expect(await packDatapack([metadataFile, tickFile])).toEqual(east);
});

it('adds a default pack.mcmeta only if the file is missing', async () => {
  const readMetadata = async (pack: Buffer) =>
    JSON.parse(String(await (await openZip(pack)).read('pack.mcmeta'))) as unknown;
  expect(await readMetadata(await packDatapack([tickFile]))).toMatchObject({
    pack: { min_format: 107, max_format: 107 },
  });
  expect(await readMetadata(await packDatapack([tickFile, metadataFile]))).toEqual({});
});

it.each(['../a', '/a', 'a//b', 'a\\b', 'C:/a', ''])('rejects the path %j', async (path) => {
  await expect(packDatapack([{ ...tickFile, path }])).rejects.toMatchObject(invalidDatapackError);
});

it('reads a directory without its metadata files, and rejects a symbolic link', async () => {
  const directory = await createTempDirectory({
    'pack.mcmeta': '{}',
    [tickFile.path]: tickFile.content,
    '.git/HEAD': '',
    'data/.DS_Store': '',
  });
  expect(await readDirectoryFiles(directory)).toEqual([tickFile, metadataFile]);
  await symlink('pack.mcmeta', join(directory, 'link'));
  await expect(readDirectoryFiles(directory)).rejects.toMatchObject(invalidDatapackError);
});

it('does not repack a zip that the game can read', async () => {
  expect(await normalizeFiles({ 'pack.mcmeta': '{}', 'overlay/pack.mcmeta': '', '.DS_Store': '' })).toBeUndefined();
});

it.each<Files>([
  { 'My pack/pack.mcmeta': '{}', [`My pack/${tickFile.path}`]: tickFile.content, '__MACOSX/My pack/._pack.mcmeta': '' },
  { 'pack.mcmeta': '{}', [tickFile.path.replaceAll('/', '\\')]: tickFile.content },
  { './pack.mcmeta': '{}', [`./${tickFile.path}`]: tickFile.content },
])('repacks a zip that the game cannot read (%#)', async (files) => {
  expect(await normalizeFiles(files)).toEqual(await packDatapack([tickFile, metadataFile]));
});

it('rejects a file that does not contain exactly one data pack', async () => {
  await expect(normalizeFiles({ [tickFile.path]: '' })).rejects.toMatchObject(invalidDatapackError);
  await expect(normalizeFiles({ 'a/pack.mcmeta': '', 'b/pack.mcmeta': '' })).rejects.toMatchObject(
    invalidDatapackError,
  );
  await expect(normalizeDatapack(await createTempFile('text'))).rejects.toMatchObject(invalidDatapackError);
});
