import { expect, it } from 'vitest';
import { escapeControlCharacters } from './escape.ts';

it('escapes every control character except tab and newline, and preserves other text', () => {
  const latin = String.fromCharCode(...Array(256).keys());
  expect(escapeControlCharacters(latin).match(/\p{Cc}/gu)).toEqual(['\t', '\n']);
  expect(escapeControlCharacters('\u001B]0;title\u0007\r§a é界😀')).toBe(String.raw`\x1b]0;title\x07\x0d§a é界😀`);
});
