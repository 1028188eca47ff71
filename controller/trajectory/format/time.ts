const RFC_3339_PATTERN = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/i;
const LENIENT_TIME_PATTERN =
  /^(\d{4})-(\d\d?)-(\d\d?)[T ](\d\d?):(\d\d?):(\d\d?)(?:\.(\d+))? ?(Z|UTC|[+-]\d\d:?[0-5]\d)$/i;

export const isRfc3339 = (text: string): boolean => RFC_3339_PATTERN.test(text);

/** Formats `text` in UTC with the fewest of 0, 3, 6 or 9 decimals. Returns `undefined` for an invalid timestamp. */
export function canonicalizeTime(text: string): string | undefined {
  const parts = LENIENT_TIME_PATTERN.exec(text);
  if (!parts) return undefined;
  const [year, month, day, hour, minute, second] = parts.slice(1, 7).map((part) => part.padStart(2, '0'));
  // Seconds remain a string, because `Date` supports neither leap seconds nor nanoseconds.
  const utc = convertToUtcMinute(`${year}-${month}-${day}T${hour}:${minute}`, parts[8] ?? 'Z');
  if (utc === undefined || Number(second) > 60) return undefined;
  const decimals = (parts[7] ?? '')
    .padEnd(9, '0')
    .slice(0, 9)
    .replace(/(000)+$/, '');
  return `${utc}:${second}${decimals && `.${decimals}`}Z`;
}

function convertToUtcMinute(local: string, zone: string): string | undefined {
  const applyOffset = (offset: string): string | undefined => {
    const date = new Date(`${local}${offset}`);
    return Number.isNaN(date.getTime()) ? undefined : date.toISOString().slice(0, -':00.000Z'.length);
  };
  // Reject invalid dates: `Date` normalizes 30 February to a date in March.
  if (applyOffset('Z') !== local) return undefined;
  return /^[+-]/.test(zone) ? applyOffset(`${zone.slice(0, 3)}:${zone.slice(-2)}`) : local;
}
