import * as z from 'zod';
import { getErrorMessage, isProgrammingError } from '../util/failure.ts';
import { parseRetryAfter } from '../util/retry.ts';
import { truncateText, stringifyJson } from '../util/truncate.ts';
import type { EndpointResponse } from './endpoint.ts';

/** A failed request, classified for retry and billing. */
export interface ModelRequestError {
  message: string;
  isRetryable: boolean;
  /** True if the model may have run despite the error. */
  mayBeBilled: boolean;
  /** The retry delay that the endpoint requested. */
  delayMs?: number;
  /** Set when the reply's `usage` shows that the endpoint truncated the prompt, or may have. */
  truncation?: 'certain' | 'possible';
}

const CONNECT_ERROR_CODES = new Set([
  'ECONNREFUSED',
  'ENOTFOUND',
  'EAI_AGAIN',
  'EHOSTUNREACH',
  'UND_ERR_CONNECT_TIMEOUT',
]);

const getRootCause = (error: unknown): unknown =>
  error instanceof Error && error.cause ? getRootCause(error.cause) : error;

/** Returns the delay from OpenAI's `retry-after-ms` header, or else from the standard `Retry-After`. */
export function getHeaderDelayMs(headers: Pick<Headers, 'get'>, nowMs: number): number | undefined {
  const delayMs = Number.parseFloat(headers.get('retry-after-ms') ?? '');
  return Number.isFinite(delayMs) ? Math.max(delayMs, 0) : parseRetryAfter(headers.get('retry-after'), nowMs);
}

/** Google's `RetryInfo` detail, or a sentence such as "Please try again in 1m2.5s". */
const RETRY_DELAY = /(?:"retryDelay":"|(?:retry|try again) in )(?:(\d+)h)?(?:(\d+)m)?(\d+(?:\.\d+)?)(ms|s)\b/i;

export function parseRetryDelayMs(body: unknown): number | undefined {
  const [, hours = 0, minutes = 0, amount, unit] = RETRY_DELAY.exec(stringifyJson(body)) ?? [];
  if (amount === undefined) return undefined;
  return Math.ceil((Number(hours) * 60 + Number(minutes)) * 60_000 + Number(amount) * (unit === 'ms' ? 1 : 1000));
}

export function classifyNetworkError(error: unknown): ModelRequestError {
  const rootCause = getRootCause(error);
  const code = (rootCause as NodeJS.ErrnoException | undefined)?.code ?? '';
  return {
    message: getErrorMessage(rootCause) || code,
    isRetryable: !isProgrammingError(error),
    mayBeBilled: !CONNECT_ERROR_CODES.has(code),
  };
}

const ErrorDetail = z.union([
  z
    .string()
    .min(1)
    .transform((message) => ({ message, code: undefined, type: undefined })),
  z.object({ message: z.string().nullish(), code: z.unknown().optional(), type: z.unknown().optional() }),
]);
type ErrorDetail = z.infer<typeof ErrorDetail>;

const ErrorField = ErrorDetail.optional().catch(undefined);

const ErrorBody = z.object({
  error: ErrorField,
  choices: z.array(z.object({ error: ErrorField, finish_reason: z.unknown().optional() })).nullish(),
});

function findErrorDetail(body: unknown): ErrorDetail | undefined {
  // Gemini wraps its error in an array.
  const { error, choices } = ErrorBody.safeParse(Array.isArray(body) ? body[0] : body).data ?? {};
  const [choice] = choices ?? [];
  if (error ?? choice?.error) return error ?? choice?.error;
  if (choice?.finish_reason === 'error') return { message: 'the response has `finish_reason: "error"`' };
  return choices?.length === 0 ? { message: 'the response has an empty `choices`' } : undefined;
}

/** The codes of permanent errors, for a gateway that sends a name in place of an HTTP status. */
const PERMANENT_ERROR = /^(insufficient_quota|invalid_api_key|model_not_found|context_length_exceeded)$/;

const hasChoices = (body: unknown): boolean => Boolean(ErrorBody.safeParse(body).data?.choices?.length);

const parseErrorStatus = (code: unknown): number | undefined =>
  /^[45]\d\d$/.test(String(code)) ? Number(code) : undefined;

/** An error with no status is treated as a server error. */
function classifyError(
  status: number | undefined,
  detail: ErrorDetail | undefined,
): Pick<ModelRequestError, 'isRetryable' | 'mayBeBilled'> {
  const isPermanent = [detail?.code, detail?.type].some((name) => PERMANENT_ERROR.test(String(name)));
  const isServerError = status === undefined || status >= 500;
  return {
    isRetryable: !isPermanent && (isServerError || [408, 409, 429].includes(status)),
    mayBeBilled: status === 408 || (isServerError && status !== 503),
  };
}

/** Returns `undefined` unless the status or the body reports an error. A gateway may report one with status 200. */
export function classifyResponse({ status, headers }: EndpointResponse, body: unknown): ModelRequestError | undefined {
  if (status >= 300 && status < 400) {
    const message = `${status}, a redirect, which is never followed. Set \`baseURL\` to the redirect target`;
    return { message, isRetryable: false, mayBeBilled: false };
  }
  const detail = findErrorDetail(body);
  if (status < 300 && !detail) return undefined;

  const errorStatus = status >= 400 ? status : parseErrorStatus(detail?.code);
  const hasGenerated = status < 300 && hasChoices(body);
  const { isRetryable, mayBeBilled } = classifyError(errorStatus, detail);
  return {
    message: [errorStatus, truncateText(detail?.message ?? stringifyJson(body), 500)].filter(Boolean).join(' '),
    isRetryable,
    mayBeBilled: mayBeBilled || hasGenerated,
    delayMs: getHeaderDelayMs(headers, Date.now()) ?? parseRetryDelayMs(body),
  };
}
