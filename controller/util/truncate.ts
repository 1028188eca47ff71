/** Keeps `maxLength` code points from the start and the end of `text`, with the omitted count between them. */
export function truncateText(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const codePoints = Array.from(text);
  if (codePoints.length <= maxLength) return text;
  const tailLength = Math.floor(maxLength / 4);
  const start = codePoints.slice(0, maxLength - tailLength);
  const end = codePoints.slice(codePoints.length - tailLength);
  return `${start.join('')}[… ${codePoints.length - maxLength} characters left out …]${end.join('')}`;
}

/** Serializes `bigint` values as strings, as events do, because JSON cannot represent NBT's 64-bit integers. */
export const stringifyJson = (value: unknown): string =>
  JSON.stringify(value, (_key, part: unknown) => (typeof part === 'bigint' ? String(part) : part)) ?? '';

/** Returns `value` if its JSON fits in `maxLength`, or else the truncated JSON. */
export function truncateJson(value: unknown, maxLength: number): unknown {
  const json = stringifyJson(value);
  return json.length <= maxLength ? value : truncateText(json, maxLength);
}
