import { Agent, fetch, Pool, ProxyAgent } from 'undici';

/** Disables fetch's timeouts, which a local model can exceed. Only the job's deadline applies. */
const DISPATCHER_OPTIONS = { headersTimeout: 0, bodyTimeout: 0, maxResponseSize: 16 << 20 };

export interface EndpointOptions {
  apiKey?: string;
  proxyUrl?: string;
  signal: AbortSignal;
}

export interface EndpointResponse {
  status: number;
  headers: Pick<Headers, 'get'>;
  text: string;
}

export type PostRequest = (body: object) => Promise<EndpointResponse>;

/**
 * Uses fetch directly, because the OpenAI SDK discards an error body that is not in OpenAI's format, such as Gemini's.
 */
export function openEndpoint(baseURL: string, { apiKey, proxyUrl, signal }: EndpointOptions): PostRequest {
  const url = `${baseURL.replace(/\/$/, '')}/chat/completions`;
  // For an http URL, a ProxyAgent passes its own options to no connection, so `factory` applies them.
  const factory = (origin: string | URL, options: object): Pool =>
    new Pool(origin, { ...options, ...DISPATCHER_OPTIONS });
  const dispatcher = proxyUrl ? new ProxyAgent({ uri: proxyUrl, factory }) : new Agent(DISPATCHER_OPTIONS);
  const headers = {
    accept: 'application/json',
    'content-type': 'application/json',
    'user-agent': 'labfleet',
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
  };
  return async (request) => {
    const body = JSON.stringify(request);
    const response = await fetch(url, { method: 'POST', body, headers, redirect: 'manual', dispatcher, signal });
    return { status: response.status, headers: response.headers, text: await response.text() };
  };
}
