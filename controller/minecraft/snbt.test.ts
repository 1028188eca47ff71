import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { hasReason } from '../util/failure.ts';
import { readRealOutput, REFERENCE_DIRECTORY } from '../../test/fixtures/minecraft.ts';
import { MAX_REPLY_LENGTH } from './rcon-client.ts';
import { parseSnbt } from './snbt.ts';

it.each<[string, unknown]>([
  ['[1b, -300s, 5, 0.5f, 1.0E-4d, true]', [1, -300, 5, 0.5, 0.0001, 1]],
  ['[NaNd, -Infinityf]', [NaN, -Infinity]],
  ['-8218594173530129580L', -8218594173530129580n],
  ['[[B; 1B, 2b], [I;], [L; 1L], [], [B, I]]', [[1, 2], [], [1n], [], ['B', 'I']]],
  [String.raw`['say "hi"', "it's\n\x01\\", "<...>", "1b"]`, ['say "hi"', "it's\n\x01\\", '<...>', '1b']],
  ['{a.b+c: {}, "minecraft:x": stone, 1: 2,}', { 'a.b+c': {}, 'minecraft:x': 'stone', 1: 2 }],
  ['{__proto__: {a: 1}}', JSON.parse('{"__proto__": {"a": 1}}')],
])('parses %s', (text, value) => {
  expect(parseSnbt(text)).toEqual(value);
});

it.each(['[I; 1, 2, <...>]', '[I; 1, 2<...>]', '{a: {<...>}}'])('reports that %s is truncated', (text) => {
  expect(() => parseSnbt(text)).toThrow(expect.objectContaining({ reason: 'SnbtCutShort' }));
});

it.each(['', '{a 1}', '[1 2]', '[1,', '"open', '{} {}', '['.repeat(100_000)])('rejects malformed text (%#)', (text) => {
  expect(() => parseSnbt(text)).toThrow(expect.objectContaining({ reason: 'InvalidSnbt' }));
});

it('parses JSON, and rejects it when truncated at any offset', async () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(fc.integer(), fc.string({ unit: 'binary' })),
      fc.array(tie('value')),
      fc.dictionary(fc.string(), tie('value')),
    ),
  }));
  const property = fc.property(value, fc.nat(), (expected, truncationOffset) => {
    const text = JSON.stringify([expected], undefined, 1);
    expect(parseSnbt(text)).toEqual([expected]);
    expect(() => parseSnbt(text.slice(0, truncationOffset % text.length))).toThrow('Expected');
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

it('rejects an unterminated string of escapes of the maximum reply length', () => {
  const count = MAX_REPLY_LENGTH / 2 - 1;
  expect(() => parseSnbt(`"${String.raw`\"`.repeat(count)}`)).toThrow('Expected a value');
});

it('parses any text, or fails only with InvalidSnbt or SnbtCutShort', async () => {
  const tokens = [...String.raw`{ } [ ] [I; , : " ' \ \u12 \x 1 - + . e L b NaN a <...>`.split(' '), ' '];
  const property = fc.property(fc.string({ unit: fc.constantFrom(...tokens), maxLength: 12 }), (text) => {
    try {
      return parseSnbt(text) !== undefined;
    } catch (error) {
      return hasReason(error, 'InvalidSnbt', 'SnbtCutShort');
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});

it.skipIf(!REFERENCE_DIRECTORY)('reads a recorded entity', () => {
  const entity = parseSnbt(readRealOutput('rcon-26.2-more-replies.txt').split('\n')[2]!);
  expect(entity).toMatchObject({ Air: 300, Pos: [14.5, -51.9375, -21.5], Items: [{ id: 'minecraft:stone' }] });
});
