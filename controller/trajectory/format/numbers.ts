// The digest depends on how the reference implementation parses and formats numbers, which differs from JavaScript.

const U64_MAX = '18446744073709551615';

/** A JSON number that a JavaScript number would format differently, such as `1.0` or an integer above 2^53. */
export class Numeral {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

const isPlainInteger = (value: number): boolean => Number.isSafeInteger(value) && !Object.is(value, -0);

export const formatNumber = (value: number): string => (isPlainInteger(value) ? String(value) : formatFloat(value));

function formatFloat(value: number): string {
  if (!Number.isFinite(value)) throw new RangeError(`Cannot serialize the non-finite number ${value} as JSON.`);
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const magnitude = Math.abs(value);
  if (magnitude < 1e-5 || magnitude >= 1e16) return value.toExponential();
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

/** The reference parser reads about 10% of all doubles as an adjacent double, which invalidates the digest. */
export const isRoundTripSafe = (value: number): boolean =>
  isPlainInteger(value) || (Number.isFinite(value) && Object.is(parseReferenceFloat(formatFloat(value)), value));

/** Parses `token`, which must be a well-formed JSON number. Returns `undefined` on overflow. */
export function parseNumber(token: string): number | Numeral | undefined {
  if (token !== '-0' && !/[.eE]/.test(token)) {
    if (Number.isSafeInteger(Number(token))) return Number(token);
    if (token.length <= U64_MAX.length && isWithin64Bits(BigInt(token))) return new Numeral(token);
  }
  const value = parseReferenceFloat(token);
  if (!Number.isFinite(value)) return undefined;
  return isPlainInteger(value) ? new Numeral(formatFloat(value)) : value;
}

const isWithin64Bits = (value: bigint): boolean => value >= -(2n ** 63n) && value < 2n ** 64n;

/** Rounds twice, like the reference parser: the digits to a double, then the product with a power of ten. */
function parseReferenceFloat(token: string): number {
  const [, sign, integerPart = '', fraction = '', exponent = '0'] =
    /^(-?)(\d+)(?:\.(\d+))?(?:[eE](.+))?$/.exec(token) ?? [];
  const first = truncateTo64Bits(integerPart);
  const second = truncateTo64Bits(first.digits + fraction);
  const magnitude = scaleByPowerOfTen(
    Number(second.digits),
    Number(exponent) + first.droppedDigitCount + second.droppedDigitCount - fraction.length,
  );
  return sign ? -magnitude : magnitude;
}

function truncateTo64Bits(text: string): { digits: string; droppedDigitCount: number } {
  const significant = text.replace(/^0+/, '');
  const prefix = significant.slice(0, U64_MAX.length);
  const digits = prefix.length === U64_MAX.length && prefix > U64_MAX ? prefix.slice(0, -1) : prefix;
  return { digits, droppedDigitCount: significant.length - digits.length };
}

function scaleByPowerOfTen(value: number, power: number): number {
  if (value === 0) return 0;
  if (power < -308) return scaleByPowerOfTen(value / 1e308, power + 308);
  // Parse the power of ten from a string, because `10 ** n` is not always the nearest double.
  return power < 0 ? value / Number(`1e${-power}`) : value * Number(`1e${power}`);
}
