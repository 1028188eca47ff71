const WORD_CHARACTER = /[\p{L}\p{N}_]/u;

/** The game concatenates the messages of a reply without a separator, and each starts with a capitalized word. */
const JOINED_MESSAGES = /^[\p{Ll}\p{N}]\p{Lu}\p{Ll}/u;

/** The type suffix of a number in SNBT, as in `20.0f`. */
const NUMBER_SUFFIX = /^\d[bsLfd](?![\p{L}\p{N}_])/u;

/** Whether `offset` lies inside a word or a number. A sign and a decimal point are parts of a number. */
function splitsToken(text: string, offset: number): boolean {
  const before = text.slice(Math.max(offset - 2, 0), offset);
  const after = text.slice(offset, offset + 2);
  if (/\d$/.test(before) && /^[.,]\d/.test(after)) return true;
  if (/^(\d[.,]|[^\p{L}\p{N}]?-)$/u.test(before) && /^\d/.test(after)) return true;
  const context = before.slice(-1) + after;
  if (JOINED_MESSAGES.test(context) || NUMBER_SUFFIX.test(context)) return false;
  return WORD_CHARACTER.test(before.slice(-1)) && WORD_CHARACTER.test(after.slice(0, 1));
}

/** Whether `text` contains `expected` as whole tokens: `2` is found in `has 2.`, and not in `20`, `-2` or `2.5`. */
export function containsTokens(text: string, expected: string): boolean {
  for (let offset = text.indexOf(expected); offset !== -1; offset = text.indexOf(expected, offset + 1)) {
    if (!splitsToken(text, offset) && !splitsToken(text, offset + expected.length)) return true;
  }
  return false;
}
