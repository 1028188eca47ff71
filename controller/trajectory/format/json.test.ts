import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseJson } from './cursor.ts';
import { readGoldenJson } from '../../../test/fixtures/trajectories.ts';
import { type Adjustment, compareUtf8, serializeCanonicalJson, toPortableJson } from './json.ts';
import { canonicalizeTime } from './time.ts';

interface Vector {
  input: string;
  canonical?: string;
}

const SEEDED = { seed: 20260821, numRuns: 500 };
const anyText = fc.string({ unit: 'binary' });
const anyJson = fc.jsonValue({ stringUnit: 'binary' });
const reserializeJson = (text: string) => serializeCanonicalJson(parseJson(text));

describe("the reference's vectors", () => {
  const values = readGoldenJson<Vector[]>('vectors/values.json');
  const isRejected = ({ input, canonical }: Vector) => canonical === undefined || input.includes('RawValue');

  it.each(values.filter((vector) => !isRejected(vector)))('serializes $input', ({ input, canonical }) => {
    expect(reserializeJson(input)).toBe(canonical);
  });

  it.each(values.filter(isRejected))('rejects $input', ({ input }) => {
    expect(() => parseJson(input)).toThrow(/at byte/);
  });

  it.each(readGoldenJson<Vector[]>('vectors/timestamps.json'))(
    'parses the timestamp $input',
    ({ input, canonical }) => {
      expect(JSON.stringify(canonicalizeTime(String(JSON.parse(input))))).toBe(canonical);
    },
  );
});

describe('the serializer', () => {
  it('round-trips portable data without changes', async () => {
    const data = fc.oneof(anyJson, fc.double(), fc.anything({ withBigInt: true, withDate: true }));
    await fc.assert(
      fc.property(data, (value) => {
        const text = serializeCanonicalJson(toPortableJson(value));
        expect(reserializeJson(text)).toBe(text);
        expect(serializeCanonicalJson(toPortableJson(JSON.parse(text)))).toBe(text);
      }),
      SEEDED,
    );
  });

  it('preserves every number, including those serialized as strings', async () => {
    await fc.assert(
      fc.property(fc.double(), (value) => {
        expect(Number(JSON.parse(serializeCanonicalJson(toPortableJson(value))))).toBe(value);
      }),
      SEEDED,
    );
  });

  it('does not depend on the order of keys, or on whitespace', async () => {
    await fc.assert(
      fc.property(fc.dictionary(anyText, anyJson), (object) => {
        const reversed = Object.fromEntries(Object.entries(object).toReversed());
        expect(reserializeJson(JSON.stringify(reversed, null, 2))).toBe(reserializeJson(JSON.stringify(object)));
      }),
      SEEDED,
    );
  });

  it('orders keys by their UTF-8 bytes', async () => {
    const key = fc.oneof(anyText, fc.string({ unit: fc.constantFrom('a', '～', '😀', '😁', '𐀀') }));
    await fc.assert(
      fc.property(key, key, (a, b) => {
        expect(Math.sign(compareUtf8(a, b))).toBe(Buffer.compare(Buffer.from(a), Buffer.from(b)));
      }),
      SEEDED,
    );
  });

  it('records the adjustments that make data portable', () => {
    const adjustments = new Set<Adjustment>();
    const data = { '$serde_json::private::RawValue': '\ud83d', x: -428.27665284700987, y: 64.5, gone: undefined };
    expect(toPortableJson(data, adjustments)).toEqual({
      '_$serde_json::private::RawValue': '�',
      x: '-428.27665284700987',
      y: 64.5,
    });
    expect([...adjustments]).toEqual(['reserved_key_escape', 'surrogate_replacement', 'numbers_as_strings']);
  });
});

describe('the parser', () => {
  const canParse = (parse: (text: string) => unknown, text: string) => {
    try {
      parse(text);
      return true;
    } catch {
      return false;
    }
  };

  it('accepts the same syntax as JSON.parse', async () => {
    const unit = fc.constantFrom(...'[]{},:"\\ \n01-.'.split(''), 'null', 'true', '"a"', '"a":');
    await fc.assert(
      fc.property(fc.string({ unit, maxLength: 6 }), (text) => {
        expect(canParse(parseJson, text)).toBe(canParse(JSON.parse, text));
      }),
      { ...SEEDED, numRuns: 10_000 },
    );
  });

  it('has the same depth limit as the reference', () => {
    const buildNestedArrays = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);
    expect([127, 128].map((depth) => canParse(parseJson, buildNestedArrays(depth)))).toEqual([true, false]);
  });
});
