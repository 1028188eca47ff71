import type { ChatCompletionContentPart } from 'openai/resources/chat/completions';
import type { Judge, Model } from '../../crd/models.ts';
import { toFailure } from '../util/failure.ts';
import type { Spool } from '../events/spool.ts';
import type { ReasonAndMessage, EventData } from '../events/event-types.ts';
import type { ModelClient, CompletionRequest, ModelReply } from '../llm/client.ts';
import type { Message } from '../llm/completion.ts';
import { toPortableJsonSchema } from '../util/json.ts';
import type { JudgeInput } from '../evaluation/judging/judge-input.ts';
import { JudgeAnswer, parseAnswer } from '../evaluation/judging/judge-result.ts';

const INCOMPLETE_REPLY_ERRORS: Record<NonNullable<ModelReply['incompleteReason']>, ReasonAndMessage> = {
  CutOff: { reason: 'AnswerCutOff', message: "The judge's answer exceeded `maxOutputTokens`." },
  Refused: { reason: 'AnswerRefused', message: 'The model, or its content filter, declined to answer.' },
};

const RESPONSE_FORMATS: Record<NonNullable<Model['responseFormat']>, CompletionRequest['response_format']> = {
  json_schema: {
    type: 'json_schema',
    json_schema: { name: 'answer', strict: true, schema: toPortableJsonSchema(JudgeAnswer) },
  },
  json_object: { type: 'json_object' },
  text: undefined,
};

/** Builds the system prompt, which contains no text from the subject or the driver. */
const buildRubric = ({
  criteria,
  notice,
}: JudgeInput): string => `You judge a Minecraft mod or data pack by the record of its playtest.

The next message holds that record, as JSON. ${notice}

Answer each of these criteria exactly once, by its name:
${criteria.map(({ name, question }) => `- ${name}: ${question}`).join('\n')}

For each, give your reason, then the ids of the entries that it rests on, then "yes", "no" or "cannot tell". \
Cite at least one id, and only ids from the record. Where the record does not settle a question, answer "cannot tell" \
and cite what comes closest.

Reply with one JSON object and nothing else:
{"criteria":[{"name":"…","reason":"…","events":["e1"],"answer":"yes" or "no" or "cannot tell"}]}`;

function buildEvidenceContent({ genre, brief, plays, frames = [] }: JudgeInput): string | ChatCompletionContentPart[] {
  if (frames.length === 0) return JSON.stringify({ genre, brief, plays });
  const captions = frames.map(({ png: _png, ...caption }) => caption);
  return [
    { type: 'text', text: JSON.stringify({ genre, brief, plays, frames: captions }) },
    ...frames.flatMap(({ id, png }): ChatCompletionContentPart[] => [
      { type: 'text', text: `Frame ${id}:` },
      { type: 'image_url', image_url: { url: `data:image/png;base64,${png}` } },
    ]),
  ];
}

/**
 * Records a `vote` event for each of `judge.votes` independent requests. `aggregateVotes` computes the result later.
 */
export async function runModelJudge(
  judgeInput: JudgeInput,
  judge: Judge,
  { client, spool }: { client: ModelClient; spool: Spool },
): Promise<void> {
  for (let vote = 1; vote <= (judge.votes ?? 1); vote++) {
    const seed = client.model.seed === undefined ? undefined : client.model.seed + vote - 1;
    const { causes, ...voteData } = await requestVote(judgeInput, client, seed);
    spool.record({ type: 'vote', actor: 'harness', data: { vote, ...voteData }, causes });
  }
}

/** Retries once if the answer is malformed or incomplete. A valid answer, including "no", is never retried. */
async function requestVote(
  judgeInput: JudgeInput,
  client: ModelClient,
  seed: number | undefined,
): Promise<Omit<EventData['vote'], 'vote'> & { causes: string[] }> {
  const initialMessages: Message[] = [
    { role: 'system', content: buildRubric(judgeInput) },
    { role: 'user', content: buildEvidenceContent(judgeInput) },
  ];
  const format = RESPONSE_FORMATS[client.model.responseFormat ?? 'json_schema'];
  const causes: string[] = [];
  const requestReply = async (...retryMessages: Message[]): Promise<ModelReply> => {
    const reply = await client.complete(
      { messages: [...initialMessages, ...retryMessages], response_format: format, seed },
      causes,
    );
    causes.push(reply.event);
    return reply;
  };
  try {
    let reply = await requestReply();
    const answerError = reply.incompleteReason
      ? INCOMPLETE_REPLY_ERRORS[reply.incompleteReason]
      : parseAnswer(reply.text, judgeInput).error;
    if (answerError) {
      reply = await requestReply(
        { role: 'assistant', content: reply.text || '…' },
        {
          role: 'user',
          content: `That cannot be counted. ${answerError.message} Give the whole JSON object again, briefly.`,
        },
      );
    }
    return {
      text: reply.text,
      error: reply.incompleteReason && INCOMPLETE_REPLY_ERRORS[reply.incompleteReason],
      causes,
    };
  } catch (error) {
    const { reason, message } = toFailure(error);
    if (!['BudgetExceeded', 'ModelUnavailable', 'PromptTruncated'].includes(reason)) throw error;
    return { error: { reason, message }, causes };
  }
}
