import { expect, it } from 'vitest';
import { parseDocument } from 'yaml';
import { parseLabels } from '../report/calibration.ts';
import { AliasResolver } from './aliases.ts';
import { parseManifests } from './read.ts';

const repeatAlias = (name, count) => Array(count).fill(`*${name}`).join(', ');

const buildNestedAliases = (leaf, wrap = (aliases) => `[${aliases}]`, depth = 11) =>
  [
    `a0: &a0 ${leaf}`,
    ...Array.from(
      { length: depth },
      (_, index) => `a${index + 1}: &a${index + 1} ${wrap(repeatAlias(`a${index}`, 9))}`,
    ),
  ].join('\n');

it.each([
  ['empty sequences', buildNestedAliases('[]'), '250,000 nodes'],
  ['empty maps', buildNestedAliases('{}'), '250,000 nodes'],
  ['scalars', buildNestedAliases('x'), '250,000 nodes'],
  ['merge keys', buildNestedAliases('{}', (aliases) => `{ <<: [${aliases}] }`), '250,000 nodes'],
  ['keys', buildNestedAliases('[]', (aliases) => `{ ? [${aliases}] : 1 }`), '250,000 nodes'],
  ['a long string', `a: &a ${'x'.repeat(100_000)}\nb: [${repeatAlias('a', 200)}]`, '16,777,216 characters'],
])('rejects aliases of %s in a manifest and in labels, and names the limit', (_name, text, limit) => {
  expect(() => parseManifests(text, 'f.yaml')).toThrow(new RegExp(`^f.yaml:\\d+: at \\*a.* limit of ${limit}`));
  expect(() => parseLabels(text, 'f.yaml')).toThrow(`limit of ${limit}`);
});

it('applies the limit to the sum over the documents of a file', () => {
  const text = `${buildNestedAliases('[]', undefined, 5)}\n---\n`;
  expect(() => parseManifests(text, 'f')).not.toThrow('limit of');
  expect(() => parseManifests(text.repeat(4), 'f')).toThrow('limit of 250,000 nodes');
});

it.each(['- *missing', '&self [*self]'])('rejects the undefined alias in the labels %s', (text) => {
  expect(() => parseLabels(text, 'f')).toThrow(/^f: no anchor &\w+ is fully defined/);
});

it.each([
  'a: &a { x: 1, y: [2] }\nb: *a\nc: { <<: *a, x: 3 }',
  'a: &a { x: 1 }\nb: &b { <<: *a, y: 2 }\nc: { <<: [*b, *a] }',
  'a: { <<: &a { x: 1 } }\nb: *a',
  'a: &a [{ x: 1 }, { y: 2 }]\nb: { <<: *a }',
  'a: &a 1\nb: *a\nc: &a null\nd: *a\ne: &a [&a 2, *a]\nf: *a',
  'a: &a key\n*a : 1',
])('gives the same value as the library for %j', (text) => {
  const document = parseDocument(text, { version: '1.1' });
  expect(new AliasResolver().resolveAliases(document)).toEqual([]);
  expect(document.toJS()).toEqual(parseDocument(text, { version: '1.1' }).toJS());
});

it('accepts many aliases of a small node', () => {
  const text = `[&a { trial: 1, label: pass }, ${repeatAlias('a', 12_000)}]`;
  expect(parseLabels(text, 'f')).toHaveLength(12_001);
});
