import type { ChatCompletionMessageParam } from 'openai/resources/chat/completions';
import * as z from 'zod';
import { stripReasoning } from './reasoning.ts';

export type Message = ChatCompletionMessageParam;

export interface ToolCall {
  id: string;
  name: string;
  /** The raw arguments from the model, which may be invalid JSON. */
  arguments: string;
}

export interface Completion {
  /** The assistant message for the next request. It retains unknown fields, which some providers require. */
  message: Message;
  /** The content, without leading reasoning. */
  text: string;
  calls: ToolCall[];
  /** Set if the reply is incomplete. In that case `text` is not a valid answer, and `calls` must not be executed. */
  incompleteReason?: 'CutOff' | 'Refused';
}

const ToolCallSchema = z.looseObject({
  id: z.string().nullish(),
  function: z.looseObject({ name: z.string(), arguments: z.unknown().optional() }),
});

const ChoiceSchema = z.object({
  finish_reason: z.string().nullish(),
  message: z.looseObject({
    content: z.union([z.string(), z.array(z.looseObject({ text: z.string().optional() }))]).nullish(),
    refusal: z.string().nullish(),
    tool_calls: z.array(ToolCallSchema).nullish(),
  }),
});

const ResponseSchema = z.object({ choices: z.array(ChoiceSchema) });

function getIncompleteReason({
  finish_reason: finishReason,
  message,
}: z.infer<typeof ChoiceSchema>): Completion['incompleteReason'] {
  if (finishReason === 'length') return 'CutOff';
  return finishReason === 'content_filter' || message.refusal ? 'Refused' : undefined;
}

/**
 * Tolerates compatible servers that omit call ids, send `arguments` as an object, or call tools under any
 * `finish_reason`.
 */
export function parseCompletion(reply: unknown, idPrefix: string): Completion | undefined {
  const choice = ResponseSchema.safeParse(reply).data?.choices[0];
  if (!choice) return undefined;
  const { tool_calls: rawCalls, content, ...rest } = choice.message;
  const calls = (rawCalls ?? []).map((call, index) => {
    const toolArguments = call.function.arguments || {};
    return {
      ...call,
      id: call.id || `${idPrefix}_${index}`,
      type: 'function' as const,
      function: {
        ...call.function,
        arguments: typeof toolArguments === 'string' ? toolArguments : JSON.stringify(toolArguments),
      },
    };
  });
  const text = Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? '');
  const contentFields = calls.length > 0 ? { content: content ?? null, tool_calls: calls } : { content: content ?? '' };
  return {
    message: { ...rest, role: 'assistant', ...contentFields } as Message,
    text: stripReasoning(text),
    calls: calls.map(({ id, function: calledFunction }) => ({
      id,
      name: calledFunction.name,
      arguments: calledFunction.arguments,
    })),
    incompleteReason: getIncompleteReason(choice),
  };
}
