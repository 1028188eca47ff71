import { type Agent, type IncomingMessage, request } from 'node:http';
import { Readable } from 'node:stream';
import { json, text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { toFailure, Failure, type FailureKind, getErrorMessage, createTransientError } from './failure.ts';
import type { Bytes } from './files.ts';

// Internal requests use node:http, because loading undici would slow the startup of the sidecar and `labfleet exec`.

/** A labfleet HTTP server. `agent` provides the connection and the TLS settings. */
export interface HttpEndpoint {
  name: string;
  agent: Agent;
  headers?: () => Promise<Record<string, string>>;
  /** Wraps each request whose body can be sent again. */
  retry?: <T>(request: () => Promise<T>) => Promise<T>;
}

export interface HttpRequestOptions {
  json?: unknown;
  bytes?: Bytes;
  signal?: AbortSignal;
}

export interface FailureBody {
  kind: FailureKind;
  reason: string;
  message: string;
}

/** Serializes `error` for an HTTP response, from which `deserializeFailure` rebuilds the `Failure`. */
export function serializeFailure(error: unknown): FailureBody {
  const { kind, reason, message } = toFailure(error);
  return { kind, reason, message };
}

export const deserializeFailure = ({ kind, reason, message }: FailureBody): Failure =>
  new Failure(kind, reason, message);

async function sendRequestOnce(
  endpoint: HttpEndpoint,
  route: string,
  { json: value, bytes, signal }: HttpRequestOptions = {},
): Promise<IncomingMessage> {
  const [method, path] = route.split(' ');
  const headers = await endpoint.headers?.();
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = request({ agent: endpoint.agent, method, path, headers, signal }, resolve).on('error', reject);
    outgoing.on('timeout', () => outgoing.destroy(new Error(`${route} timed out`)));
    if (bytes) pipeline(Readable.from(bytes), outgoing).catch(reject);
    else outgoing.end(value === undefined ? undefined : JSON.stringify(value));
  }).catch((error: unknown) => {
    throw error instanceof Failure
      ? error
      : createTransientError('Unreachable', `Cannot reach ${endpoint.name}: ${getErrorMessage(error)}`, error);
  });
  if (response.statusCode === 200) return response;
  if (!response.headers['content-type']?.includes('json')) {
    throw createTransientError(
      'Unexpected',
      `${route} to ${endpoint.name} returned HTTP ${response.statusCode}: ${await text(response)}`,
    );
  }
  throw deserializeFailure((await json(response)) as FailureBody);
}

const withRetries = <T>({ retry }: HttpEndpoint, options: HttpRequestOptions, request: () => Promise<T>): Promise<T> =>
  retry && !options.bytes ? retry(request) : request();

export const sendRequest = (
  endpoint: HttpEndpoint,
  route: string,
  options: HttpRequestOptions = {},
): Promise<IncomingMessage> => withRetries(endpoint, options, () => sendRequestOnce(endpoint, route, options));

export const requestJson = <T>(endpoint: HttpEndpoint, route: string, options: HttpRequestOptions = {}): Promise<T> =>
  withRetries(endpoint, options, async () => (await json(await sendRequestOnce(endpoint, route, options))) as T);
