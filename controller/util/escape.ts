/**
 * Escapes control characters, so that untrusted `text` cannot send terminal escape sequences or produce invalid XML.
 */
export const escapeControlCharacters = (text: string): string =>
  text.replaceAll(
    /[^\P{Cc}\n\t]|[\uFFFE\uFFFF]/gu,
    (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );

/** Prefixes every line of untrusted `text`, so that no line is parsed as a heading or as a CI workflow command. */
export const quoteLines = (prefix: string, text: string): string =>
  escapeControlCharacters(
    `${prefix}${text.replaceAll('\n', `\n${' '.repeat(Math.max(prefix.length - 2, 0))}│ `)}`,
  ).trimEnd();
