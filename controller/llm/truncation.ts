import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Message } from './completion.ts';
import { stripReasoning } from './reasoning.ts';
import type { ModelRequestError } from './request-error.ts';

// Ollama truncates a prompt to its context length and reports no error. Only `usage.prompt_tokens` shows it.

/** Tokenizers split text into such segments first, and then emit at least one token for each. */
const SEGMENT = /[^\r\n\p{L}\p{N}]?[\p{L}\p{M}]+|\p{N}{1,3}|[^\s\p{L}\p{N}]+/gu;

/** The tolerance for a tokenizer that merges some segments. */
const MIN_TOKENS_PER_SEGMENT = 0.9;

/** No context is shorter, so a lower `prompt_tokens` is a placeholder and not a truncated length. */
const MIN_CONTEXT_TOKENS = 256;

const PADDING = '\nThis is the end of the instructions.';

const PromptUsageSchema = z.object({
  usage: z.object({
    prompt_tokens: z.int(),
    prompt_tokens_details: z.object({ cached_tokens: z.int().nullish() }).nullish(),
  }),
});

function readPromptTokens(reply: unknown): number {
  const usage = PromptUsageSchema.safeParse(reply).data?.usage;
  const reportedTokens = usage?.prompt_tokens ?? 0;
  const cachedTokens = usage?.prompt_tokens_details?.cached_tokens ?? 0;
  // Some gateways exclude cached tokens from `prompt_tokens`.
  return cachedTokens > reportedTokens ? reportedTokens + cachedTokens : reportedTokens;
}

/** Assistant messages and tool schemas are excluded, because chat templates rewrite or omit parts of them. */
function estimateMinTokens(messages: Message[]): number {
  const texts = messages.flatMap(({ role, content }) => {
    if (role === 'assistant') return [];
    return Array.isArray(content) ? content.map((part) => (part.type === 'text' ? part.text : '')) : [content ?? ''];
  });
  return Math.floor((texts.join('\n').match(SEGMENT)?.length ?? 0) * MIN_TOKENS_PER_SEGMENT);
}

const isContextLength = (tokenCount: number): boolean =>
  tokenCount >= 1023 && [tokenCount, tokenCount + 1].some((length) => Number.isInteger(Math.log2(length)));

/**
 * Appends `PADDING` to the first message. If `prompt_tokens` still equals a context length, the prompt is truncated.
 */
export const padPrompt = (messages: Message[]): Message[] =>
  messages.map((message, index) =>
    index === 0 && typeof message.content === 'string' ? { ...message, content: message.content + PADDING } : message,
  );

/** A request's messages, with the body of its response. */
export interface PromptRecord {
  messages: Message[];
  reply: unknown;
}

const OllamaReply = z.object({ system_fingerprint: z.literal('fp_ollama') });

const hasReasoning = (message: Message): boolean =>
  Boolean((message as { reasoning?: string }).reasoning) ||
  (typeof message.content === 'string' && stripReasoning(message.content) !== message.content);

/**
 * Ollama drops the oldest messages of a conversation, so `prompt_tokens` stops growing although messages were appended.
 * The count can also fall when a gateway changes providers or a template omits earlier reasoning, so those are excluded.
 */
function hasDroppedMessages({ messages, reply }: PromptRecord, previous: PromptRecord | undefined): boolean {
  if (!previous || !OllamaReply.safeParse(reply).success) return false;
  const previousCount = previous.messages.length;
  return (
    messages.length > previousCount &&
    isDeepStrictEqual(messages.slice(0, previousCount), previous.messages) &&
    !previous.messages.some((message) => message.role === 'assistant' && hasReasoning(message)) &&
    readPromptTokens(reply) <= readPromptTokens(previous.reply)
  );
}

const isPadded = ([first]: Message[]): boolean => typeof first?.content === 'string' && first.content.endsWith(PADDING);

export function detectTruncation(
  current: PromptRecord,
  previous: PromptRecord | undefined,
): ModelRequestError | undefined {
  const promptTokens = readPromptTokens(current.reply);
  if (promptTokens < MIN_CONTEXT_TOKENS) return undefined;
  const isCertain = promptTokens < estimateMinTokens(current.messages) || hasDroppedMessages(current, previous);
  if (!isCertain && !isContextLength(promptTokens)) return undefined;

  if (!isCertain && !isPadded(current.messages)) {
    const message = `\`usage.prompt_tokens\` is ${promptTokens}, a usual context length, so the prompt may have been truncated`;
    return { message, truncation: 'possible', isRetryable: true, mayBeBilled: true, delayMs: 0 };
  }
  const message = `the endpoint truncated the prompt to ${promptTokens} tokens. Raise the server's context length \
(for Ollama, start it with OLLAMA_CONTEXT_LENGTH=65536). For an agent, you can also lower \`historyCharacters\`.`;
  return { message, truncation: 'certain', isRetryable: false, mayBeBilled: true };
}
