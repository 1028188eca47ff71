import * as z from 'zod';
import type { Model } from '../../crd/models.ts';
import type { Usage } from '../events/event-types.ts';

const DEFAULT_OUTPUT_TOKENS = 8192;

/** An upper bound on the tokens that a chat template adds: tool instructions, and the delimiters of each message. */
const TEMPLATE_TOKENS = { perRequest: 1024, perMessage: 32 };

/** Exceeds the highest known token count for a 512×512 frame, which is 8,500. */
const IMAGE_TOKENS = 10_000;

export const getMaxOutputTokens = (model: Model): number => model.maxOutputTokens ?? DEFAULT_OUTPUT_TOKENS;

const computeCost = ({ price }: Model, inputTokens: number, outputTokens: number): Usage => ({
  tokens: inputTokens + outputTokens,
  money: price ? (inputTokens * price.input + outputTokens * price.output) / 1_000_000 : 0,
});

/**
 * Counts one token for each byte of `body`. The tokenizer is unknown, and text from the subject can approach that
 * bound.
 */
export function estimateMaxCost(model: Model, body: { messages: unknown[] }): Usage {
  let imageCount = 0;
  const text = JSON.stringify(body, (key, value: unknown) => {
    if (key !== 'image_url') return value;
    imageCount++;
    return undefined;
  });
  const templateTokens = TEMPLATE_TOKENS.perRequest + TEMPLATE_TOKENS.perMessage * body.messages.length;
  return computeCost(
    model,
    Buffer.byteLength(text) + templateTokens + imageCount * IMAGE_TOKENS,
    getMaxOutputTokens(model),
  );
}

/** `prompt_tokens` must be positive, because a server that does not count tokens reports 0. */
const UsageSchema = z.object({
  usage: z.object({
    prompt_tokens: z.int().min(1),
    completion_tokens: z.int().min(0),
    total_tokens: z.int().nullish(),
  }),
});

/**
 * Returns `undefined` if `reply` has no valid `usage`. Some providers count reasoning tokens only in `total_tokens`.
 */
export function parseBilledUsage(model: Model, reply: unknown): Usage | undefined {
  const usage = UsageSchema.safeParse(reply).data?.usage;
  if (!usage) return undefined;
  const outputTokens = Math.max(usage.completion_tokens, (usage.total_tokens ?? 0) - usage.prompt_tokens);
  return computeCost(model, usage.prompt_tokens, outputTokens);
}
