import { expect, test } from 'vitest';
import type { LockedDatapack } from '../artifacts/lock.ts';
import { createTempDirectory, buildZipArchive } from '../../test/fixtures/minecraft.ts';
import { getPackFileNames } from '../minecraft/pack-order.ts';
import { queryDatapackStatus } from './datapacks.ts';
import { UntrustedDirectory } from './untrusted-directory.ts';

const undefinedFunctions = ['a:in_directory', 'a:in_zip', 'a:typo'].map((id) => ({ id, file: '' }));
const PACKS = [{ name: 'a', undefinedFunctions }, { name: 'é, [b]' }, { name: 'c' }, { name: 'd' }] as LockedDatapack[];

test("reads the game's lists in the game's order, and the functions of the world's own packs", async () => {
  const [a, b, c] = getPackFileNames(PACKS).map((name) => `[file/${name.replace('é', '?')} (world)]`);
  const replies: Record<string, string> = {
    'datapack list enabled': `There are 4 data pack(s) enabled: [vanilla (built-in)], ${b}, [file/d (world)], ${a}`,
    'datapack list available': `There are 1 data pack(s) available: ${c}`,
  };
  const directory = await createTempDirectory({
    'x/data/a/function/in_directory.mcfunction': '',
    'y.zip': await buildZipArchive({ 'data/a/function/in_zip.mcfunction': '' }),
    'damaged.zip': 'text',
  });
  expect(
    await queryDatapackStatus(async (command) => replies[command]!, await UntrustedDirectory.create(directory), PACKS),
  ).toEqual({
    enabled: ['é, [b]', 'a'],
    disabled: ['c'],
    definedByWorld: ['a:in_directory', 'a:in_zip'],
  });
});

test('an unexpected reply is an error, not an empty list', async () => {
  const status = await queryDatapackStatus(
    async () => 'Unknown command',
    await UntrustedDirectory.create(await createTempDirectory()),
    PACKS,
  );
  expect(status?.error).toBe('unexpected reply: Unknown command');
});
