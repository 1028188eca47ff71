import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { compareVersions, normalizeGameVersion, parseRanges, parseVersion } from './versions.ts';

it.each<[string | string[], string[], string[]]>([
  ['*', ['1', 'nightly'], []],
  ['', ['1'], []],
  [[], [], ['1']],
  [
    ['1.0', '>=3'],
    ['1', '1.0.0+build', '3.1'],
    ['2', '1.0-rc'],
  ],
  ['>=1.2  <2', ['1.2', '1.10', '2-rc'], ['1.1.9', '2']],
  ['~26.2-', ['26.2', '26.2-alpha.1', '26.2.9'], ['26.1.9', '26.3-alpha.1']],
  ['^0.1.2', ['0.1.2', '0.161.0+26.2'], ['0.1.1', '1.0-']],
  ['1.x', ['1-rc', '1.99'], ['0.9', '2-']],
  ['=1.21.X.*', ['1.21-pre', '1.21.9'], ['1.22']],
  ['>=nightly', ['nightly'], ['nightly2', '9']],
  ['>=1', [], ['v2', '2147483648']],
  ['1.0 || 2.0', [], ['1.0', '2.0']],
])('the range %j matches %j and not %j', (ranges, accepted, rejected) => {
  const matches = parseRanges([ranges].flat());
  expect([...accepted, ...rejected].filter((version) => matches(parseVersion(version)))).toEqual(accepted);
});

it.each(['>= 1.0', '>=1.x', '<nightly'])('rejects the range %j', (range) => {
  expect(() => parseRanges([range])).toThrow(SyntaxError);
});

it('orders versions', () => {
  const ordered = ['0.9.9.9', '1-', '1-2', '1-10', '1-01', '1-a', '1-a.1', '1-a.b', '1-b', '1', '1.0.1', '1.10'];
  const versions = ordered.map(parseVersion);
  const signs = versions.map((a) => versions.map((b) => Math.sign(compareVersions(a, b))));
  expect(signs).toEqual(versions.map((_, i) => versions.map((_other, j) => Math.sign(i - j))));
});

it('matches any version against its own printed form', async () => {
  const text = fc.string({ unit: fc.constantFrom('0', '1', '.', '-', '+', 'a'), minLength: 1 });
  const property = fc.property(text, (rawVersion) => {
    const version = parseVersion(rawVersion);
    expect(parseRanges([version.text])(version)).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

it('normalizes game versions as the loader does', () => {
  const ids = ['26.2', '26.3-snapshot-2', '26.3-pre-1', '26.2.1-rc-1'];
  expect(ids.map(normalizeGameVersion)).toEqual(['26.2', '26.3-alpha.2', '26.3-pre.1', '26.2.1-rc.1']);
});
