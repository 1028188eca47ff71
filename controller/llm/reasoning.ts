import { parseFencedJson } from '../util/json.ts';

const OPENING_TAG = /^\s*(<(think|thinking|thought|reasoning)>|\[THINK\])/;
const CLOSING_TAG = /<\/(think|thinking|thought|reasoning)>|\[\/THINK\]/g;

/** Bounds the parsing of a reply that repeats a closing tag. */
const MAX_CLOSING_TAGS = 16;

/** Returns `content` without the reasoning that leads it. The opening tag is absent when the chat template wrote it. */
export function stripReasoning(content: string): string {
  const suffixes = [...content.matchAll(CLOSING_TAG)]
    .slice(-MAX_CLOSING_TAGS)
    .map((tag) => content.slice(tag.index + tag[0].length).trimStart());
  // Both the reasoning and a string in a JSON answer can quote a closing tag from the game's text.
  const json = [content, ...suffixes].find((candidate) => parseFencedJson(candidate) !== undefined);
  return json ?? suffixes.at(-1) ?? (OPENING_TAG.test(content) ? '' : content);
}
