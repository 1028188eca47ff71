/*
 * Fabric's versions and ranges. Unlike in npm's semver, a version has any number of components, an empty prerelease is
 * valid, `^0.1` matches every later version below 1, and there is no `||`.
 */

export interface Version {
  /** The version as the loader prints it, without leading zeros. */
  text: string;
  /** Absent for a non-semantic version, which supports only equality tests. */
  numbers?: number[];
  prerelease?: string[];
}

const SEMANTIC = /^(\d+(?:\.\d+)*)(?:-(|[-\dA-Za-z]+(?:\.[-\dA-Za-z]+)*))?(?:\+.*)?$/s;
const WILDCARD = /^(\d+(?:\.\d+)*)(?:\.[xX*])+(?:\+.*)?$/s;
const MAX_JAVA_INT = 2 ** 31 - 1;

export function parseVersion(text: string): Version {
  const [, dotted, prerelease] = SEMANTIC.exec(text) ?? [];
  const numbers = dotted?.split('.').map(Number);
  if (!dotted || !numbers?.every((number) => number <= MAX_JAVA_INT)) return { text };
  return {
    text: numbers.join('.') + text.slice(dotted.length),
    numbers,
    prerelease: prerelease?.split('.').filter(Boolean),
  };
}

/** Returns a negative number if `a` is older than `b`. Ignores build metadata. */
export function compareVersions(a: Version, b: Version): number {
  if (!a.numbers || !b.numbers) return compareText(a.text, b.text);
  for (let i = 0; i < Math.max(a.numbers.length, b.numbers.length); i++) {
    if (getComponent(a, i) !== getComponent(b, i)) return getComponent(a, i) - getComponent(b, i);
  }
  if (a.prerelease && b.prerelease) return comparePrereleases(a.prerelease, b.prerelease);
  return Number(!a.prerelease) - Number(!b.prerelease);
}

const getComponent = (version: Version, index: number): number => version.numbers?.[index] ?? 0;

export const compareText = (a: string, b: string): number => Number(a > b) - Number(a < b);

function comparePrereleases(a: string[], b: string[]): number {
  const index = a.findIndex((part, i) => part !== b[i]);
  const [left, right] = [a[index], b[index]];
  if (left === undefined || right === undefined) return a.length - b.length;
  if (isNumeral(left) !== isNumeral(right)) return isNumeral(left) ? -1 : 1;
  return (isNumeral(left) ? left.length - right.length : 0) || compareText(left, right);
}

const isNumeral = (part: string): boolean => /^(0|[1-9]\d*)$/.test(part);

const hasSameMajor = (a: Version, b: Version): boolean => getComponent(a, 0) === getComponent(b, 0);
const hasSameMinor = (a: Version, b: Version): boolean =>
  hasSameMajor(a, b) && getComponent(a, 1) === getComponent(b, 1);

const OPERATORS = {
  '>=': (version, bound) => compareVersions(version, bound) >= 0,
  '<=': (version, bound) => compareVersions(version, bound) <= 0,
  '>': (version, bound) => compareVersions(version, bound) > 0,
  '<': (version, bound) => compareVersions(version, bound) < 0,
  '=': (version, bound) => compareVersions(version, bound) === 0,
  '~': (version, bound) => compareVersions(version, bound) >= 0 && hasSameMinor(version, bound),
  '^': (version, bound) => compareVersions(version, bound) >= 0 && hasSameMajor(version, bound),
} satisfies Record<string, (version: Version, bound: Version) => boolean>;

export type VersionPredicate = (version: Version) => boolean;

/** A version matches if it satisfies every term of any of `ranges`. Throws for a range that the loader cannot parse. */
export function parseRanges(ranges: string[]): VersionPredicate {
  const alternatives = ranges.map((range) =>
    range
      .split(' ')
      .map((term) => term.trim())
      .filter((term) => term !== '' && term !== '*')
      .map(parseTerm),
  );
  return (version) => alternatives.some((terms) => terms.every((matches) => matches(version)));
}

function parseTerm(term: string): VersionPredicate {
  const explicitOperator = /^([<>]=?|[=~^])/.exec(term)?.[0];
  const operator = (explicitOperator ?? '=') as keyof typeof OPERATORS;
  const operand = term.slice(explicitOperator?.length);
  if (operand === '') throw new SyntaxError(`"${term}" must be followed by a version, with no space between`);

  const fixedPart = WILDCARD.exec(operand)?.[1];
  if (fixedPart !== undefined) {
    if (operator !== '=') throw new SyntaxError(`"${term}" has both an operator and a wildcard`);
    return parseTerm(`${fixedPart.includes('.') ? '~' : '^'}${fixedPart}-`);
  }

  const bound = parseVersion(operand);
  if (!bound.numbers && (operator === '<' || operator === '>')) {
    throw new SyntaxError(`"${term}" compares with a version that is not semantic`);
  }
  return (version) =>
    version.numbers && bound.numbers ? OPERATORS[operator](version, bound) : version.text === bound.text;
}

/**
 * Converts a Minecraft version `id` to the loader's form: `26.3-snapshot-2` to `26.3-alpha.2`, and `26.3-rc-1` to
 * `26.3-rc.1`.
 */
export const normalizeGameVersion = (id: string): string =>
  id.replace(/-snapshot-(\d+)$/, '-alpha.$1').replace(/-(pre|rc)-(\d+)$/, '-$1.$2');
