import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../../test/fixtures/minecraft.ts';
import { packDirectory } from './pack-directory.ts';
import { openZip } from './zip.ts';

const LOAD = 'data/a/function/load.mcfunction';
const PACK_FILES = {
  [LOAD]: '',
  [`next/${LOAD}`]: '',
  'pack.mcmeta': JSON.stringify({ pack: {}, overlays: { entries: [{ directory: 'next' }, { directory: '..' }] } }),
  'pack.png': '',
};

test.each(['', 'src/pack/'])('files beside the pack in %j do not change its bytes', async (prefix) => {
  const repository = await createTempDirectory({
    ...Object.fromEntries(Object.entries(PACK_FILES).map(([path, text]) => [prefix + path, text])),
    [`${prefix}.env`]: 'TOKEN=private',
    [`${prefix}report.html`]: '',
    [`${prefix}undeclared/${LOAD}`]: '',
    'node_modules/pack.mcmeta': '',
    'src/resources/pack.mcmeta': '',
  });
  await symlink('.', join(repository, 'cycle'));
  await symlink('absent', join(repository, prefix, 'dangling'));

  const packed = await packDirectory(repository);
  expect((await openZip(packed)).names).toEqual(Object.keys(PACK_FILES));
  expect(packed).toEqual(await packDirectory(await createTempDirectory(PACK_FILES)));
});

test.each(['data', 'next', 'pack.png'])('rejects %s if it is a symbolic link', async (name) => {
  const directory = await createTempDirectory({ 'pack.mcmeta': PACK_FILES['pack.mcmeta'] });
  await symlink('.', join(directory, name));
  await expect(packDirectory(directory)).rejects.toThrow(`${name} is a symbolic link`);
});

test('rejects a resource pack, and a directory with two data packs', async () => {
  const resourcePack = await createTempDirectory({ 'pack.mcmeta': '{"pack": {}}', 'assets/a/lang/en_us.json': '{}' });
  await expect(packDirectory(resourcePack)).rejects.toThrow('This is a resource pack');
  const twoPacks = await createTempDirectory({ 'a/pack.mcmeta': '', 'b/pack.mcmeta': '' });
  await expect(packDirectory(twoPacks)).rejects.toThrow('more than one data pack: a/ and b/');
});
