import { expect, test } from 'vitest';
import { type Files, buildZipArchive } from '../../test/fixtures/minecraft.ts';
import { readPackContent } from './pack-content.ts';
import { DEFAULT_FORMAT, DEFAULT_METADATA } from './pack-metadata.ts';
import { openZip } from './zip.ts';

const LOAD = 'data/a/function/load.mcfunction';

const readContent = async (files: Files, format = DEFAULT_FORMAT) =>
  readPackContent(await openZip(await buildZipArchive({ 'pack.mcmeta': DEFAULT_METADATA, ...files })), format);
const declareOverlays = (...entries: object[]) => ({
  'pack.mcmeta': JSON.stringify({ pack: {}, overlays: { entries } }),
});

test.each<[string, Files]>([
  ['has no "pack" object', { 'pack.mcmeta': '{"id": "a"}', [LOAD]: '' }],
  ['has no "pack" object', { 'pack.mcmeta': '{"pack": 107}', [LOAD]: '' }],
  ['is not valid JSON', { 'pack.mcmeta': '{"pack": {},}', [LOAD]: '' }],
  ['is not valid JSON', { 'pack.mcmeta': '', [LOAD]: '' }],
  ['Save it as UTF-8', { 'pack.mcmeta': Buffer.from(`\uFEFF${DEFAULT_METADATA}`, 'utf16le'), [LOAD]: '' }],
  ['Rename data/a/functions to data/a/function', { 'data/a/functions/load.mcfunction': '' }],
  ['Rename data/a/tags/blocks to data/a/tags/block', { 'data/a/tags/blocks/b.json': '', 'data/a/.gitkeep': '' }],
  ['This is a resource pack', { 'assets/a/lang/en_us.json': '{}' }],
  ['It has no file in data/', {}],
  ['It has no file in data/', { 'data/a/function/.gitkeep': '' }],
  [`It ignores undeclared/${LOAD}`, { [`undeclared/${LOAD}`]: '' }],
  [`It ignores ${LOAD}.txt`, { [`${LOAD}.txt`]: '' }],
  ['It ignores data/Demo/', { 'data/Demo/function/load.mcfunction': '' }],
  ['It ignores data/function/load.mcfunction', { 'data/function/load.mcfunction': '' }],
  [
    "Its overlay next does not apply to the game's data pack format 107.1",
    { ...declareOverlays({ directory: 'next', min_format: 108, max_format: 120 }), [`next/${LOAD}`]: '' },
  ],
])('rejects a pack with the message: %s (%#)', async (message, files) => {
  await expect(readContent(files)).rejects.toMatchObject({
    reason: 'InvalidDatapack',
    message: expect.stringContaining(message),
  });
});

test.each<[string, Files]>([
  ['a byte order mark', { 'pack.mcmeta': `\uFEFF${DEFAULT_METADATA}`, [LOAD]: '' }],
  ['both directory names', { [LOAD]: '', 'data/a/functions/load.mcfunction': '' }],
  ["only a mod's directory", { 'data/a/powers/flight.json': '{}' }],
  ['only a filter', { 'pack.mcmeta': '{"pack": {}, "filter": {"block": [{"path": "recipe/.*"}]}}' }],
])('accepts a pack with %s', async (_, files) => {
  expect(await readContent(files)).toMatchObject({ unresolved: [], legacyDirectories: [] });
});

test('plural directory names are valid before format 45, and reported after it', async () => {
  const files = { 'data/a/recipes/r.json': '{}' };
  expect(await readContent(files, { major: 41, minor: 0 })).toMatchObject({ legacyDirectories: [] });
  expect(await readContent({ ...files, [LOAD]: '' })).toMatchObject({ legacyDirectories: ['data/a/recipes'] });
});

test.each<[object, boolean]>([
  [{ min_format: 107, max_format: 107 }, true],
  [{ min_format: [107, 1], max_format: [107] }, true],
  [{ min_format: 101.1, max_format: 107.1 }, true],
  [{ min_format: [107, 2], max_format: 120 }, false],
  [{ min_format: 90, max_format: [107, 0] }, false],
  [{ formats: [48, 81], min_format: 48, max_format: 200 }, true],
  [{ formats: { min_inclusive: 48, max_inclusive: 200 } }, true],
  [{ formats: 48 }, false],
])('whether the overlay %j applies is %s', async (range, expected) => {
  const files = { [LOAD]: '', 'o/data/b/function/f.mcfunction': '' };
  const { namespaces } = await readContent({ ...declareOverlays({ directory: 'o', ...range }), ...files });
  expect(namespaces).toEqual(expected ? ['a', 'b'] : ['a']);
});

test("lists the undefined references into the pack's own namespaces, after overlays", async () => {
  const { unresolved } = await readContent({
    ...declareOverlays(
      { directory: 'current', min_format: 107, max_format: 107 },
      { directory: 'next', min_format: 108, max_format: 108 },
    ),
    [LOAD]: 'function a:replaced',
    [`current/${LOAD}`]: 'function a:load\nfunction a:future\nfunction a:future\nfunction library:api',
    'next/data/a/function/future.mcfunction': 'function a:unread',
    'data/library/tags/function/hook.json': '{"values": ["a:load", "a:typo"]}',
  });
  expect(unresolved).toEqual([
    { id: 'a:future', file: `current/${LOAD}`, line: 2 },
    { id: 'a:typo', file: 'data/library/tags/function/hook.json' },
  ]);
});
