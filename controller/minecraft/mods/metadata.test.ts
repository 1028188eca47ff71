import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { type Files, createTempFile, buildZipArchive } from '../../../test/fixtures/minecraft.ts';
import { parseLoaderJson } from './loader-json.ts';
import { readMod } from './metadata.ts';

const buildManifest = (fields: object = {}) =>
  JSON.stringify({ schemaVersion: 1, id: 'aa', version: '1.0', ...fields });
const buildJar = (json: string, files: Files = {}) => buildZipArchive({ 'fabric.mod.json': json, ...files });
const buildNestingJar = (files: Files, fields = {}) =>
  buildJar(buildManifest({ jars: Object.keys(files).map((file) => ({ file })), ...fields }), files);
const readJar = async (jar: Promise<Buffer> | string) => readMod(await createTempFile(await jar), 'a.jar');
const buildExpectedError = (reason: string, text: string) => ({
  kind: 'stalled',
  reason,
  message: expect.stringContaining(text),
});

it('reads the metadata of a mod and of its nested mods', async () => {
  const inner = await buildNestingJar({ 'deep.jar': await buildJar(buildManifest({ id: 'deep' })) }, { id: 'inner' });
  const fields = { version: '2024.05+b', provides: ['bb'], depends: { cc: ['1', '2'] }, breaks: { dd: '<2' } };
  expect(await readJar(buildNestingJar({ 'META-INF/jars/inner.jar': inner }, fields))).toMatchObject({
    fileName: 'a.jar',
    id: 'aa',
    version: '2024.5+b',
    provides: ['bb'],
    clientOnly: false,
    depends: [{ id: 'cc', ranges: ['1', '2'] }],
    breaks: [{ id: 'dd', ranges: ['<2'] }],
    nested: [{ id: 'inner', nested: [{ id: 'deep' }] }],
  });
});

it('lists the names that identify a mod, including those of its nested jars', async () => {
  const fields = { id: 'inner', provides: ['alias'], mixins: [{ config: 'inner.json' }, 7] };
  const inner = await buildJar(buildManifest(fields), { 'org/inner/A.class': '', 'data/c/tags/a.json': '' });
  const classes = ['com/a/A', 'com/a/b/B', 'Root$1', 'module-info', 'META-INF/versions/9/x/A'];
  const files = { 'inner.jar': inner, ...Object.fromEntries(classes.map((name) => [`${name}.class`, ''])) };
  expect((await readJar(buildNestingJar(files, { mixins: ['aa.json'], depends: { bb: '*' } }))).contents).toEqual({
    packages: ['Root', 'com.a', 'org.inner'],
    mixinConfigs: ['aa.json', 'inner.json'],
    nestedIds: ['alias', 'inner'],
    namespaces: ['c'],
    dependencyIds: ['bb'],
  });
});

it('truncates many packages to their common prefix', async () => {
  const files = Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`com/a/impl/p${index}/A.class`, '']));
  expect((await readJar(buildJar(buildManifest(), files))).contents?.packages).toEqual(['com.a.impl']);
});

it('reads the legacy schema, whose fields have other names', async () => {
  const fields = { side: 'client', requires: { bb: '*' }, conflicts: { cc: '*' }, depends: { ignored: '*' } };
  const mod = await readJar(buildJar(buildManifest({ schemaVersion: undefined, ...fields })));
  expect(mod).toMatchObject({ clientOnly: true, depends: [{ id: 'bb' }], breaks: [{ id: 'cc' }] });
});

it('accepts the non-standard JSON and fields that the loader accepts', async () => {
  const json = `\uFEFF{"schemaVersion": 1, "id": "aa", "version": "it\\'s", "name": "a\n\t}\\\\'", "x": [TRUE],
    "mixins": [7], "environment": "", "icon": {"16": "a.png"}, "authors": [{"name": "A"}]} trailing }`;
  expect(await readJar(buildJar(json, { '../odd': '' }))).toMatchObject({ id: 'aa', version: "it's" });
});

it.each([
  ['{"id": "aa",\n"name": "\n",\n}', 'line 4'],
  ['{// comment\n}', 'fabric.mod.json'],
  ['[]', 'expected object'],
  [buildManifest({ schemaVersion: 2 }), 'schemaVersion'],
  [buildManifest({ id: 'MyMod' }), 'id: expected 2 to 64'],
  [buildManifest({ version: 1 }), 'version'],
  [buildManifest({ environment: 'both' }), 'environment'],
  [buildManifest({ suggests: { bb: '>= 1' } }), 'suggests.bb: ">=" must be followed'],
  [buildManifest({ entrypoints: { main: 'a.B' } }), 'entrypoints.main'],
  [buildManifest({ mixins: [{}] }), 'mixins[0]'],
  [buildManifest({ description: null }), 'description'],
])('rejects %j', async (json, cause) => {
  await expect(readJar(buildJar(json))).rejects.toMatchObject(buildExpectedError('InvalidMod', cause));
});

it('names the invalid jar in the error message', async () => {
  await expect(readJar('<html>')).rejects.toMatchObject(
    buildExpectedError('InvalidMod', 'a.jar cannot be loaded: it is not a'),
  );
  const outer = buildNestingJar({ 'b.jar': await buildJar('{') });
  await expect(readJar(outer)).rejects.toMatchObject(buildExpectedError('InvalidMod', 'b.jar in a.jar'));
});

it('ignores the same nested jars as the loader', async () => {
  const files = {
    'text.jar': 'text',
    'plain.jar': await buildZipArchive({ a: '' }),
    'b.zip': await buildJar(buildManifest()),
  };
  expect((await readJar(buildNestingJar(files))).nested).toEqual([]);
  expect((await readJar(buildJar(buildManifest({ jars: [{ file: 'missing.jar' }] })))).nested).toEqual([]);
  expect(
    (await readJar(buildNestingJar({ 'bad.jar': await buildJar('{') }, { environment: 'CLIENT' }))).nested,
  ).toEqual([]);
});

it('enforces the limits on nesting depth and manifest size', async () => {
  let jar = buildJar(buildManifest());
  for (let depth = 0; depth < 8; depth++) jar = buildNestingJar({ 'b.jar': await jar });
  expect((await readJar(jar)).nested).toHaveLength(1);
  await expect(readJar(buildNestingJar({ 'b.jar': await jar }))).rejects.toMatchObject(
    buildExpectedError('InvalidMod', '8 levels'),
  );
  await expect(readJar(buildJar(' '.repeat(2 ** 21)))).rejects.toMatchObject(
    buildExpectedError('InvalidMod', 'over the limit'),
  );
});

it.each([
  ['META-INF/neoforge.mods.toml', 'NeoForge'],
  ['META-INF/mods.toml', 'a Forge'],
  ['plugin.yml', 'Bukkit'],
  ['a/B.java', 'sources'],
  ['a/B.class', 'no fabric.mod.json'],
])('identifies the type of a jar that contains only %s', async (name, hint) => {
  await expect(readJar(buildZipArchive({ [name]: '' }))).rejects.toMatchObject(buildExpectedError('NotAMod', hint));
});

it('reads all strict JSON as JSON.parse does', async () => {
  const property = fc.property(fc.json({ stringUnit: 'binary' }), (json) => {
    expect(parseLoaderJson(`{"a": ${json}}`)).toEqual({ a: JSON.parse(json) });
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

it('reads a corrupt jar, or fails only with InvalidMod or NotAMod', async () => {
  const jar = await buildNestingJar({ 'b.jar': await buildJar(buildManifest()) });
  const property = fc.property(fc.nat(jar.length - 1), fc.nat(255), async (offset, byte) => {
    const outcome = await readJar(Promise.resolve(Buffer.from(jar).fill(byte, offset, offset + 1))).then(
      () => 'Read',
      (error: { reason?: string }) => error.reason,
    );
    expect(['Read', 'InvalidMod', 'NotAMod']).toContain(outcome);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
