import { escapeControlCharacters } from '../util/escape.ts';

/** Escaped XML or HTML. Construct it only through the `markup` tag or from trusted constants. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

type TemplateValue = Markup | string | number | false | undefined | TemplateValue[];

function serializeValue(part: TemplateValue): string {
  if (part instanceof Markup) return part.source;
  if (Array.isArray(part)) return part.map(serializeValue).join('');
  if (part === undefined || part === false) return '';
  return escapeControlCharacters(String(part).toWellFormed()).replaceAll(
    /[&<>"']/g,
    (character) => `&#${character.charCodeAt(0)};`,
  );
}

/** A template tag that escapes every value except `Markup`, for use in element content or a quoted attribute. */
export const markup = (strings: TemplateStringsArray, ...parts: TemplateValue[]): Markup =>
  new Markup(String.raw({ raw: strings }, ...parts.map(serializeValue)));
