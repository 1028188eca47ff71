import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseManifest } from './manifest.ts';
import type { ModJar } from './metadata.ts';
import { checkModSet, type ModSet } from './resolve.ts';
import { parseRanges, parseVersion } from './versions.ts';

/** `name` is an id, or an id, a space and a version. */
function buildMod(name: string, fields: object = {}, ...nested: ModJar[]): ModJar {
  const [id, version = '1'] = name.split(' ');
  const { jars: _, ...manifest } = parseManifest(JSON.stringify({ schemaVersion: 1, id, version, ...fields }));
  return { ...manifest, fileName: `${id}-${version}.jar`, nested };
}

const declareDepends = (depends: Record<string, string>) => ({ depends });
const CLIENT = { environment: 'client' };
const PLATFORM = ['fabricloader', 'java', 'minecraft', 'mixinextras'];
const loader = buildMod('fabricloader 0.19.5', {}, buildMod('mixinextras 0.5.4'));
const checkMods = (mods: ModJar[], rest?: Partial<ModSet>) =>
  checkModSet({ minecraft: '26.2', java: 25, loader, mods, ...rest });

it.each<[string, ModJar[], string[]]>([
  ['no mods', [], []],
  [
    'dependencies on the platform',
    [buildMod('aa', declareDepends({ minecraft: '~26.2-', java: '>=25', mixinextras: '*' }))],
    ['aa'],
  ],
  [
    'an alias',
    [buildMod('aa', declareDepends({ old: '2' })), buildMod('bb 2', { provides: ['old'] })],
    ['aa', 'bb', 'old'],
  ],
  ['a cycle', [buildMod('aa', declareDepends({ bb: '*' })), buildMod('bb', declareDepends({ aa: '*' }))], ['aa', 'bb']],
  [
    'soft relations',
    [buildMod('aa', { recommends: { xx: '*' }, conflicts: { bb: '*' } }), buildMod('bb')],
    ['aa', 'bb'],
  ],
  [
    'a nested mod that cannot load',
    [buildMod('aa', {}, buildMod('bb', declareDepends({ xx: '*' }), buildMod('cc')))],
    ['aa'],
  ],
  [
    'a nested mod that another mod lists in `breaks`',
    [buildMod('aa', {}, buildMod('lib')), buildMod('bb', { breaks: { lib: '*' } })],
    ['aa', 'bb'],
  ],
  [
    'a dependency on a client-only mod',
    [buildMod('aa', declareDepends({ gui: '1' }), buildMod('gui', CLIENT))],
    ['aa'],
  ],
  [
    'a listed mod over a newer nested one',
    [buildMod('aa', {}, buildMod('lib 2', {}, buildMod('new'))), buildMod('lib')],
    ['aa', 'lib'],
  ],
  [
    'the newest nested version',
    [buildMod('aa', {}, buildMod('lib'), buildMod('lib 2', {}, buildMod('new')))],
    ['aa', 'lib', 'new'],
  ],
  [
    'the nested version that satisfies every dependency',
    [
      buildMod('aa', declareDepends({ lib: '*' }), buildMod('lib 2', {}, buildMod('new'))),
      buildMod('bb', declareDepends({ lib: '<2' }), buildMod('lib')),
    ],
    ['aa', 'bb', 'lib'],
  ],
  [
    'an older nested version, when the newer version has a conflicting dependency',
    [
      buildMod(
        'aa',
        declareDepends({ lib: '*' }),
        buildMod('lib 2', declareDepends({ zz: '2' })),
        buildMod('lib'),
        buildMod('zz 2', {}, buildMod('new')),
      ),
      buildMod('bb', declareDepends({ zz: '1' }), buildMod('zz')),
    ],
    ['aa', 'bb', 'lib', 'zz'],
  ],
])('accepts %s', (_, mods, provided) => {
  expect(checkMods(mods)).toEqual({ problems: [], provided: [...PLATFORM, ...provided].toSorted() });
});

it.each<[string, string, ModJar[]]>([
  [
    'MissingDependency',
    'aa 1 (aa-1.jar) needs lib >=2, which is missing',
    [buildMod('aa', declareDepends({ lib: '>=2' }))],
  ],
  [
    'MissingDependency',
    'bb 1 (bb-1.jar) needs xx,',
    [buildMod('aa', declareDepends({ bb: '*' })), buildMod('bb', declareDepends({ xx: '*' }))],
  ],
  [
    'MissingDependency',
    'lib 1 (nested in aa-1.jar) needs xx,',
    [buildMod('aa', declareDepends({ lib: '*' }), buildMod('lib', declareDepends({ xx: '*' })))],
  ],
  ['MissingDependency', '`- modrinth: lib` to `mods` if that is its', [buildMod('aa', declareDepends({ lib: '*' }))]],
  ['MissingDependency', '`- modrinth: owo-lib` to `mods`.', [buildMod('aa', declareDepends({ owo: '*' }))]],
  ['MissingDependency', '`- modrinth: fabric-api` to `mods`.', [buildMod('aa', declareDepends({ 'fabric-api': '*' }))]],
  [
    'MissingDependency',
    '`- modrinth: fabric-api` to',
    [buildMod('aa', declareDepends({ 'fabric-command-api-v2': '*' }))],
  ],
  [
    'MissingDependency',
    '`- modrinth: fabric-language-kotlin`',
    [buildMod('aa', declareDepends({ 'fabric-language-kotlin': '*' }))],
  ],
  [
    'MissingDependency',
    'does not provide fabric:',
    [buildMod('aa', declareDepends({ fabric: '*' })), buildMod('fabric-api')],
  ],
  ['MissingDependency', 'needs gui 2', [buildMod('aa', declareDepends({ gui: '2' }), buildMod('gui', CLIENT))]],
  [
    'IncompatibleMods',
    '1.21.x, but there is only minecraft 26.2',
    [buildMod('aa', declareDepends({ minecraft: '1.21.x' }))],
  ],
  ['IncompatibleMods', 'with bb <2, such as bb 1', [buildMod('aa', { breaks: { bb: '<2' } }), buildMod('bb')]],
  ['IncompatibleMods', 'with bb <2, such as bb 1', [buildMod('bb'), buildMod('aa', { breaks: { bb: '<2' } })]],
  [
    'IncompatibleMods',
    'with lib, such as lib 1 (nested in bb-1.jar)',
    [buildMod('aa', { breaks: { lib: '*' } }), buildMod('bb', declareDepends({ lib: '*' }), buildMod('lib'))],
  ],
  [
    'IncompatibleMods',
    'bb 1 (bb-1.jar) needs lib 2, but aa 1 (aa-1.jar) needs lib 1',
    [
      buildMod('aa', declareDepends({ lib: '1' }), buildMod('lib')),
      buildMod('bb', declareDepends({ lib: '2' }), buildMod('lib 2')),
    ],
  ],
  ['DuplicateMod', 'aa 1 (aa-1.jar) and aa 2 (aa-2.jar)', [buildMod('aa'), buildMod('aa 2')]],
  ['DuplicateMod', 'Duplicate mod id aa', [buildMod('aa'), buildMod('bb', { provides: ['aa'] })]],
  ['DuplicateMod', 'Duplicate mod id java', [buildMod('aa', {}, buildMod('java'))]],
  [
    'DuplicateMod',
    'lib 2 (nested in aa-1.jar) instead',
    [buildMod('lib'), buildMod('aa', declareDepends({ lib: '2' }), buildMod('lib 2'))],
  ],
  [
    'DuplicateMod',
    'lib 2 (nested in aa-1.jar) instead',
    [buildMod('aa', declareDepends({ lib: '2' }), buildMod('lib 2')), buildMod('lib')],
  ],
  ['ClientOnlyMod', 'aa-1.jar', [buildMod('aa', CLIENT)]],
  ['ModIgnored', 'A.JAR', [{ ...buildMod('aa'), fileName: 'A.JAR' }]],
  ['ModIgnored', '.a.jar', [{ ...buildMod('aa'), fileName: '.a.jar' }]],
])('rejects with %s: %s', (reason, text, mods) => {
  expect(checkMods(mods).problems).toEqual([{ reason, message: expect.stringContaining(text) }]);
});

it('matches a snapshot by its normalized version', () => {
  expect(
    checkMods([buildMod('aa', declareDepends({ minecraft: '26.3-alpha.2' }))], { minecraft: '26.3-snapshot-2' })
      .problems,
  ).toEqual([]);
});

describe('overrides', () => {
  const getProblemReasons = (file: object) =>
    checkMods([buildMod('aa', declareDepends({ xx: '*' }))], { overrides: JSON.stringify(file) }).problems.map(
      ({ reason }) => reason,
    );

  it.each([
    [{ '-depends': { xx: 'IGNORED' } }, []],
    [{ depends: {}, '+depends': { yy: '*' } }, []],
    [{ '+depends': { java: '*' } }, ['MissingDependency']],
    [{ depends: {}, '+breaks': { java: '25' } }, ['IncompatibleMods']],
    [{ requires: {} }, ['InvalidOverrides']],
  ])('apply %j', (aa, expected) => {
    expect(getProblemReasons({ version: 1, overrides: { aa } })).toEqual(expected);
  });

  it('must have `version` as the first key', () => {
    expect(getProblemReasons({ overrides: {}, version: 1 })).toEqual(['InvalidOverrides']);
  });
});

it('accepts a set exactly when some selection of nested mods satisfies all relations', async () => {
  const library = fc.constantFrom('xx', 'yy', 'zz');
  const createRelationsArbitrary = (maxKeys: number) =>
    fc.dictionary(library, fc.constantFrom('*', '1', '>=2', '<3'), { maxKeys });
  const fields = fc.record(
    { depends: createRelationsArbitrary(2), breaks: createRelationsArbitrary(1) },
    { requiredKeys: [] },
  );
  const nested = fc
    .tuple(library, fc.constantFrom(1, 2, 3), fields)
    .map(([id, n, modFields]) => buildMod(`${id} ${n}`, modFields));
  const createOuterModArbitrary = (id: string) =>
    fc
      .tuple(fields, fc.array(nested, { minLength: 2, maxLength: 4 }))
      .map(([modFields, inner]) => buildMod(id, modFields, ...inner));

  function isConsistent(selectedMods: ModJar[]) {
    const isMet = ({ id, ranges }: ModJar['depends'][number]) =>
      selectedMods.some((other) => other.id === id && parseRanges(ranges)(parseVersion(other.version)));
    const unique = new Set(selectedMods.map(({ id }) => id)).size === selectedMods.length;
    return unique && selectedMods.every(({ depends, breaks }) => depends.every(isMet) && !breaks.some(isMet));
  }

  const property = fc.property(fc.tuple(createOuterModArbitrary('aa'), createOuterModArbitrary('bb')), (mods) => {
    let choices: ModJar[][] = [mods];
    for (const inner of mods.flatMap((jar) => jar.nested))
      choices = choices.flatMap((subset) => [subset, [...subset, inner]]);
    expect(checkMods(mods).problems.length === 0).toBe(choices.some(isConsistent));
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

it('resolves 200 mods that each nest their own version of 40 libraries', () => {
  const libraries = Array.from({ length: 40 }, (_, i) => `lib${i}`);
  const mods = Array.from({ length: 200 }, (_, n) => {
    const nested = libraries.map((id, i) =>
      buildMod(`${id} 1.${n}`, declareDepends({ [`lib${(i + 1) % 40}`]: `>=1.${n}` })),
    );
    return buildMod(`mod${n}`, declareDepends(Object.fromEntries(libraries.map((id) => [id, `>=1.${n}`]))), ...nested);
  });
  const { problems, provided } = checkMods(mods);
  expect([problems, provided.length]).toEqual([[], PLATFORM.length + 240]);
  const conflicts = checkMods([buildMod('old', declareDepends({ lib7: '<1.199' })), ...mods]).problems;
  expect(conflicts.map(({ message }) => message)).toEqual([
    'mod199 1 (mod199-1.jar) needs lib7 >=1.199, but old 1 (old-1.jar) needs lib7 <1.199.',
    'lib6 1.199 (nested in mod199-1.jar) needs lib7 >=1.199, but old 1 (old-1.jar) needs lib7 <1.199.',
  ]);
});
