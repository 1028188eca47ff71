import type { ChatCompletionCreateParamsNonStreaming as Body } from 'openai/resources/chat/completions';
import type { Model } from '../../crd/models.ts';
import { Failure, createTerminalError } from '../util/failure.ts';
import type { Spool } from '../events/spool.ts';
import type { Usage } from '../events/event-types.ts';
import { type RetryPolicy, runWithRetries } from '../util/retry.ts';
import { truncateText } from '../util/truncate.ts';
import { type Completion, parseCompletion } from './completion.ts';
import { parseBilledUsage, getMaxOutputTokens, estimateMaxCost } from './cost.ts';
import { openEndpoint, type PostRequest } from './endpoint.ts';
import { parseJson } from '../util/json.ts';
import { type BudgetTracker, ZERO_USAGE } from './usage.ts';
import { RequestEncoder } from './request-delta.ts';
import { classifyNetworkError, classifyResponse, type ModelRequestError } from './request-error.ts';
import { detectTruncation, padPrompt, type PromptRecord } from './truncation.ts';

const RETRY_POLICY: RetryPolicy = { initialMs: 400, maxMs: 8000, maxAttempts: 5 };
const MAX_RETRY_DELAY_MS = 120_000;

export interface ModelClientOptions {
  model: Model;
  apiKey?: string;
  proxyUrl?: string;
  spool: Spool;
  /** Resolves once every event in `spool` is in the store. */
  flush: () => Promise<void>;
  budgetTracker: BudgetTracker;
  signal: AbortSignal;
}

export type CompletionRequest = Pick<Body, 'messages' | 'tools' | 'response_format' | 'seed'>;

/** `event` is the id of the `model.reply` event that records the completion. */
export type ModelReply = Completion & { event: string };

type RequestResult = { body?: unknown; spent: Usage } & (
  | { completion: Completion }
  | { requestError: ModelRequestError }
);

/** A chat completions client that records every request, including retries, and charges it to a `BudgetTracker`. */
export class ModelClient {
  readonly model: Model;
  readonly #options: ModelClientOptions;
  readonly #postRequest: PostRequest;
  readonly #requestEncoder = new RequestEncoder();
  /** The last prompt that received a successful response, for `detectTruncation`. */
  #previousPrompt: PromptRecord | undefined;

  constructor(options: ModelClientOptions) {
    const { model, proxyUrl, spool, budgetTracker, signal } = options;
    // A Secret made from a file often ends in a newline.
    const apiKey = options.apiKey?.trim();
    spool.registerSecrets(apiKey ?? '');
    if (budgetTracker.hasMoneyLimit && !model.price)
      throw createTerminalError(
        'PriceMissing',
        `\`budget.money\` is set, but model "${model.name}" has no \`price\`. Set \`price.input\` and \`price.output\`.`,
      );
    this.model = model;
    this.#options = options;
    this.#postRequest = openEndpoint(model.baseURL, { apiKey, proxyUrl, signal });
  }

  /** Fails with `BudgetExceeded`, `ModelUnavailable` or `PromptTruncated`, or with the signal's reason. */
  async complete(completionRequest: CompletionRequest, causes: string[] = []): Promise<ModelReply> {
    const { model, signal } = this.#options;
    let body: Body = {
      ...model.extraBody,
      model: model.name,
      seed: model.seed,
      ...completionRequest,
      [model.limitField ?? 'max_completion_tokens']: getMaxOutputTokens(model),
      temperature: model.temperature,
    };
    let causeEvents = causes;
    // Stays undefined for an error that is not the endpoint's, such as an exceeded budget.
    let requestError: ModelRequestError | undefined;
    const requestOnce = async (requestCount: number): Promise<ModelReply> => {
      requestError = undefined;
      const { event, ...result } = await this.#sendRecordedRequest(body, causeEvents);
      if ('completion' in result) return { ...result.completion, event };
      requestError = result.requestError;
      if (requestError.truncation) body = { ...body, messages: padPrompt(body.messages) };
      causeEvents = [event];
      throw this.#createRequestFailure(requestError, requestCount);
    };
    return runWithRetries(requestOnce, {
      operation: 'model request',
      policy: RETRY_POLICY,
      logFields: { model: model.name },
      isRetryable: () => requestError?.isRetryable === true && (requestError.delayMs ?? 0) <= MAX_RETRY_DELAY_MS,
      getRetryAfterMs: () => requestError?.delayMs,
      signal,
    });
  }

  async #sendRecordedRequest(body: Body, causes: string[]): Promise<RequestResult & { event: string }> {
    const { model, spool, flush, budgetTracker, signal } = this.#options;
    signal.throwIfAborted();
    const reserved = budgetTracker.reserveUsage(estimateMaxCost(model, body));
    const request = this.#requestEncoder.recordRequest({ ...body }, (encoded) =>
      spool.record({
        type: 'model.request',
        actor: 'harness',
        data: { baseURL: model.baseURL, ...encoded, reserved },
        causes,
      }),
    );
    // Stores `reserved` before the request is sent, so that the cost is counted even if the job is killed.
    await flush();
    const result = await this.#sendRequest(body, reserved);
    budgetTracker.settleReservation(reserved, result.spent);
    const error = 'requestError' in result ? result.requestError.message : undefined;
    const event = spool.record({
      type: 'model.reply',
      actor: 'harness',
      data: { body: result.body, error, spent: result.spent },
      causes: [request],
    });
    return { ...result, event };
  }

  async #sendRequest(request: Body, reserved: Usage): Promise<RequestResult> {
    const { model, spool } = this.#options;
    try {
      const response = await this.#postRequest(request);
      // Redacts an echoed API key. A tool call could otherwise pass it to the lab, whose recorder cannot redact it.
      const body =
        parseJson(response.text, (_key, value) => (typeof value === 'string' ? spool.redactSecrets(value) : value)) ??
        spool.redactSecrets(response.text);
      const prompt = { messages: request.messages, reply: body };
      const requestError = classifyResponse(response, body) ?? detectTruncation(prompt, this.#previousPrompt);
      const spent = parseBilledUsage(model, body) ?? (requestError?.mayBeBilled === false ? ZERO_USAGE : reserved);
      if (requestError) return { body, spent, requestError };
      this.#previousPrompt = prompt;
      const completion = parseCompletion(body, `call_${spool.seq}`);
      if (completion) return { body, spent, completion };
      const message = 'the response body is not a chat completion with at least one entry in `choices`';
      return { body, spent, requestError: { message, isRetryable: false, mayBeBilled: true } };
    } catch (error) {
      const requestError = classifyNetworkError(error);
      return { spent: requestError.mayBeBilled ? reserved : ZERO_USAGE, requestError };
    }
  }

  #createRequestFailure({ message, isRetryable, truncation }: ModelRequestError, requestCount: number): Failure {
    const { model, proxyUrl, spool } = this.#options;
    const route = proxyUrl ? `, through the proxy ${new URL(proxyUrl).host},` : '';
    const description = `The model ${model.name} at ${model.baseURL}${route} failed${requestCount > 1 ? ` ${requestCount} times` : ''}: ${message}`;
    const reason = truncation ? 'PromptTruncated' : 'ModelUnavailable';
    return new Failure(
      isRetryable ? 'transient' : 'stalled',
      reason,
      truncateText(spool.redactSecrets(description), 1000),
    );
  }
}
