import type { ConnectionOptions } from 'node:tls';
import { Agent, type Dispatcher, ProxyAgent } from 'undici';
import { hashJson } from '../util/digest.ts';
import { Failure, getErrorMessage, createTransientError, isProgrammingError } from '../util/failure.ts';
import { parseRetryAfter, type RetryPolicy, runWithRetries } from '../util/retry.ts';
import { ApiError, hasStatus, parseErrorResponse } from './api-error.ts';

/** The address and credentials of an API server. */
export interface Cluster {
  server: string;
  namespace: string;
  proxyUrl?: string;
  /** Called again every minute and after HTTP 401, because tokens and certificates rotate. */
  getCredentials(): Promise<Credentials>;
  /** The timeout of one request, including the response body. */
  deadlineMs?: number;
}

export interface Credentials {
  headers: Record<string, string>;
  tls: Pick<ConnectionOptions, 'ca' | 'cert' | 'key' | 'servername' | 'rejectUnauthorized'>;
}

export interface ApiRequest {
  method: string;
  path: string;
  body?: string;
  contentType?: string;
  signal?: AbortSignal;
}

interface Pools {
  tlsFingerprint: string;
  requests: Dispatcher;
  streams: Dispatcher;
}

const MAX_REQUEST_CONNECTIONS = 8;
const REQUEST_TIMEOUT_MS = 30_000;
const CREDENTIALS_TTL_MS = 60_000;
const RETRY_POLICY: RetryPolicy = { initialMs: 1000, maxMs: 1000, maxAttempts: 6 };
const MAX_RETRY_AFTER_MS = 10_000;

/** The HTTP transport to one API server. Manages connection pools, credentials, timeouts and retries on HTTP 429. */
export class Transport {
  readonly #cluster: Cluster;
  readonly #origin: string;
  readonly #pathPrefix: string;
  #credentials?: { value: Promise<Credentials>; staleAt: number };
  #pools?: Pools;
  #closed = false;

  constructor(cluster: Cluster) {
    const url = new URL(cluster.server);
    this.#cluster = cluster;
    this.#origin = url.origin;
    this.#pathPrefix = url.pathname.replace(/\/$/, '');
  }

  async fetchText(request: ApiRequest): Promise<string> {
    const deadline = new AbortController();
    const deadlineMs = this.#cluster.deadlineMs ?? REQUEST_TIMEOUT_MS;
    const timer = setTimeout(
      () => deadline.abort(new Error(`the request timed out after ${deadlineMs} ms`)),
      deadlineMs,
    );
    const signal = request.signal ? AbortSignal.any([request.signal, deadline.signal]) : deadline.signal;
    try {
      // undici would otherwise close the connection after each DELETE that has a body.
      const body = await this.#sendRequest({ ...request, signal }, 'requests', { reset: false });
      return await body.text();
    } catch (error) {
      throw this.#translateError(error, request);
    } finally {
      clearTimeout(timer);
    }
  }

  /** Yields the lines of a streaming response on a dedicated connection. Fails after `idleTimeoutMs` without data. */
  async *streamLines(request: ApiRequest, idleTimeoutMs: number): AsyncGenerator<string> {
    const decoder = new TextDecoder();
    let partialLine = '';
    try {
      const body = await this.#sendRequest(request, 'streams', {
        reset: true,
        headersTimeout: idleTimeoutMs,
        bodyTimeout: idleTimeoutMs,
      });
      for await (const chunk of body as AsyncIterable<Buffer>) {
        const lines = decoder.decode(chunk, { stream: true }).split('\n');
        lines[0] = partialLine + lines[0];
        partialLine = lines.pop()!;
        yield* lines;
      }
    } catch (error) {
      throw this.#translateError(error, request);
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([this.#pools?.requests.destroy(), this.#pools?.streams.destroy()]);
  }

  async #sendRequest(request: ApiRequest, pool: 'requests' | 'streams', options?: Partial<Dispatcher.RequestOptions>) {
    let retryAfterMs: number | undefined;
    let isRetryable = false;
    const sendOnce = async (attemptNumber: number) => {
      isRetryable = false;
      const { headers, pools } = await this.#getConnection();
      const response = await pools[pool].request({
        ...options,
        origin: this.#origin,
        path: this.#pathPrefix + request.path,
        method: request.method,
        body: request.body,
        signal: request.signal,
        headers: { ...headers, 'user-agent': 'labfleet', 'content-type': request.contentType },
      });
      if (response.statusCode < 300) return response.body;

      const rejection = parseErrorResponse(response.statusCode, await response.body.text());
      const mayHaveExpiredCredentials = hasStatus(rejection, 401) && attemptNumber === 1;
      if (mayHaveExpiredCredentials) this.#credentials = undefined;
      isRetryable = mayHaveExpiredCredentials || hasStatus(rejection, 429);
      retryAfterMs = mayHaveExpiredCredentials ? 0 : parseRetryAfter(response.headers['retry-after']);
      throw rejection;
    };
    return runWithRetries(sendOnce, {
      operation: 'API server request',
      policy: RETRY_POLICY,
      logFields: { method: request.method, path: request.path },
      isRetryable: () => isRetryable,
      getRetryAfterMs: () => retryAfterMs && Math.min(retryAfterMs, MAX_RETRY_AFTER_MS),
      signal: request.signal,
    });
  }

  async #getConnection(): Promise<{ headers: Credentials['headers']; pools: Pools }> {
    if (!this.#credentials || this.#credentials.staleAt < performance.now()) {
      this.#credentials = { value: this.#renewCredentials(), staleAt: performance.now() + CREDENTIALS_TTL_MS };
    }
    const { headers } = await this.#credentials.value;
    return { headers, pools: this.#pools! };
  }

  async #renewCredentials(): Promise<Credentials> {
    const credentials = await this.#cluster.getCredentials().catch((error: unknown) => {
      this.#credentials = undefined;
      throw error;
    });
    if (this.#closed) throw new Error('the client is closed');

    // An open connection keeps its original certificate, so replace the pools when the TLS options change.
    const tlsFingerprint = hashJson(credentials.tls);
    if (this.#pools?.tlsFingerprint !== tlsFingerprint) {
      void Promise.allSettled([this.#pools?.requests.close(), this.#pools?.streams.close()]);
      this.#pools = {
        tlsFingerprint,
        requests: openPool(this.#cluster, credentials, MAX_REQUEST_CONNECTIONS),
        streams: openPool(this.#cluster, credentials),
      };
    }
    return credentials;
  }

  #translateError(error: unknown, { signal }: ApiRequest): unknown {
    if (signal?.aborted) return signal.reason;
    if (error instanceof ApiError || error instanceof Failure || isProgrammingError(error)) return error;
    return createTransientError(
      'ApiUnreachable',
      `Cannot reach the API server at ${this.#origin}: ${getErrorMessage(error)}`,
      error,
    );
  }
}

function openPool({ proxyUrl }: Cluster, { tls }: Credentials, connections?: number): Dispatcher {
  // With HTTP/1.1, a request timeout also closes the broken connection, whereas HTTP/2 would reuse it.
  const options = { connections, allowH2: false, keepAliveTimeout: 25_000 };
  return proxyUrl
    ? new ProxyAgent({ ...options, uri: proxyUrl, requestTls: tls })
    : new Agent({ ...options, connect: tls });
}
