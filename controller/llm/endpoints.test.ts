import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { describe, expect, test } from 'vitest';
import { Model } from '../../crd/models.ts';
import { createModelFixture } from '../../test/support/model-fixture.ts';
import { buildCompletion, replyInSequence, buildTextReply } from '../../test/support/scripted-model.ts';
import type { Failure } from '../util/failure.ts';
import { assertModelReachable, findProxyUrl } from './route.ts';
import { parseRetryDelayMs } from './request-error.ts';
import { RUNTIME_CAPABILITIES } from '../protocol/runtime-capabilities.ts';

const buildRequest = (content = 'Hello?') => ({ messages: [{ role: 'user' as const, content }] });
const NO_DELAY = { 'retry-after-ms': '0' };

describe('extraBody', () => {
  const parseExtraBody = (extraBody: object) => Model.safeParse({ baseURL: 'http://a/v1', name: 'a', extraBody });

  test('is sent with the request', async () => {
    const extraBody = { reasoning_effort: 'none', provider: { order: ['a'] } };
    const fixture = await createModelFixture(() => buildTextReply(''), {
      model: { extraBody: parseExtraBody(extraBody).data?.extraBody, seed: 0 },
    });
    await fixture.client.complete(buildRequest());
    expect(fixture.server.requests[0]).toMatchObject({ ...extraBody, seed: 0 });
  });

  test.each([
    [{ max_tokens: 1e6 }, 'maxOutputTokens'],
    [{ n_predict: -1 }, 'maxOutputTokens'],
    [{ MAX_TOKENS: 1e6 }, 'maxOutputTokens'],
    [{ extra_body: { n: 5 } }, 'votes'],
    [{ models: ['other'] }, 'model.name'],
    [{ seed: 1 }, 'model.seed'],
    [{ response_format: null }, 'responseFormat'],
    [{ tools: [] }, 'deny'],
    [{ messages: [] }, 'Remove'],
    [{ stream: true }, 'Remove'],
  ])('%j is rejected', (extraBody, expectedMessage) => {
    expect(parseExtraBody(extraBody).error?.issues).toMatchObject([
      { message: expect.stringContaining(expectedMessage) },
    ]);
  });
});

describe('an error in a response with status 200', () => {
  const partialChoice = { finish_reason: 'error', message: { content: 'Partial' } };

  test.each([
    [{ error: { code: 429, message: 'Rate limited upstream' } }, '429 Rate limited upstream', false],
    [{ error: { code: '502', message: 'Bad gateway' } }, '502 Bad gateway', true],
    [{ error: 'Overloaded' }, 'Overloaded', true],
    [{ choices: [] }, 'empty `choices`', true],
    [{ choices: [partialChoice] }, 'finish_reason', true],
    [{ choices: [{ ...partialChoice, error: { code: 429, message: 'Disconnected' } }] }, 'Disconnected', true],
  ])('%j is recorded and retried', async (body, message, isCharged) => {
    const fixture = await createModelFixture(replyInSequence({ body, headers: NO_DELAY }, buildTextReply('Hello.')));
    expect((await fixture.client.complete(buildRequest())).text).toBe('Hello.');
    const { error, spent } = fixture.recorded('model.reply')[0]!.data;
    expect([error, spent.tokens > 0]).toEqual([expect.stringContaining(message), isCharged]);
  });

  test.each([401, 402, 'insufficient_quota'])('with the code %s is not retried', async (code) => {
    const fixture = await createModelFixture(() => ({ body: { error: { code, message: 'No credit' } } }));
    await expect(fixture.client.complete(buildRequest())).rejects.toThrow('No credit');
    expect(fixture.server.requests).toHaveLength(1);
  });

  test('`error: null` is not an error', async () => {
    const fixture = await createModelFixture(() => ({
      body: { ...buildCompletion({ content: 'Hello.' }).body, error: null },
    }));
    expect((await fixture.client.complete(buildRequest())).text).toBe('Hello.');
  });
});

describe('a retry delay in the body', () => {
  const buildGeminiError = (retryDelay: string) => [
    {
      error: {
        code: 429,
        message: 'Quota exceeded',
        details: [{ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay }],
      },
    },
  ];

  test.each([
    [buildGeminiError('34s'), 34_000],
    [{ error: { message: 'Please retry in 1.5s.' } }, 1500],
    [{ error: { message: 'Please try again in 1m2.5s.' } }, 62_500],
    [{ error: { message: 'Please try again in 120ms.' } }, 120],
    [{ error: { message: 'Please try again in a moment.' } }, undefined],
  ])('%j is %s ms', (body, expectedMs) => {
    expect(parseRetryDelayMs(body)).toBe(expectedMs);
  });

  test('is awaited, unless it exceeds the maximum', async () => {
    const fixture = await createModelFixture(
      replyInSequence(...['1s', '3600s'].map((delay) => ({ status: 429, body: buildGeminiError(delay) }))),
    );
    const startMs = performance.now();
    await expect(fixture.client.complete(buildRequest())).rejects.toThrow('failed 2 times: 429 Quota exceeded');
    expect(performance.now() - startMs).toBeGreaterThan(990);
  });
});

describe('prompt truncation', () => {
  const buildReply = (promptTokens: number, details?: object) =>
    buildCompletion(
      { content: 'Hello.' },
      { usage: { prompt_tokens: promptTokens, completion_tokens: 1, prompt_tokens_details: details } },
    );

  test.each([
    ['far below the lower bound', 10_000, 3000, 1],
    ['at a context length twice', 4200, 4096, 2],
    ['one below a context length twice', 2100, 2047, 2],
  ])('is detected when `prompt_tokens` is %s', async (_description, wordCount, promptTokens, requestCount) => {
    const fixture = await createModelFixture(() => buildReply(promptTokens));
    await expect(fixture.client.complete(buildRequest('word '.repeat(wordCount)))).rejects.toMatchObject({
      reason: 'PromptTruncated',
      message: expect.stringContaining('OLLAMA_CONTEXT_LENGTH'),
    });
    expect([fixture.server.requests.length, fixture.budgetTracker.spent.tokens]).toEqual([
      requestCount,
      requestCount * (promptTokens + 1),
    ]);
  });

  test.each([
    ['a prompt whose length equals a context length', 'word '.repeat(4000), [buildReply(4096), buildReply(4105)]],
    ['text that compresses well', '='.repeat(50_000), [buildReply(800)]],
    ['a count without cached tokens', 'word '.repeat(4000), [buildReply(300, { cached_tokens: 3800 })]],
    ['a placeholder count', 'word '.repeat(4000), [buildReply(1)]],
  ])('is not reported for %s', async (_description, content, replies) => {
    const fixture = await createModelFixture(replyInSequence(...replies));
    expect((await fixture.client.complete(buildRequest(content))).text).toBe('Hello.');
  });

  test.each([
    ['fp_ollama', 3900, {}, 'PromptTruncated'],
    ['fp_ollama', 4050, {}, 'Hello.'],
    ['fp_ollama', 3900, { reasoning: 'A template may omit this.' }, 'Hello.'],
    ['fp_gateway', 3900, {}, 'Hello.'],
  ])(
    'a longer conversation on %s, with %i after 4000 tokens and %j, gives %s',
    async (fingerprint, promptTokens, fields, expected) => {
      const replies = [4000, promptTokens].map((count) => ({
        body: { ...buildReply(count).body, system_fingerprint: fingerprint },
      }));
      const fixture = await createModelFixture(replyInSequence(...replies));
      const turn = [...buildRequest().messages, { role: 'assistant' as const, content: 'Hello.', ...fields }];
      await fixture.client.complete({ messages: turn });
      const result = await fixture.client.complete({ messages: [...turn, ...turn] }).then(
        ({ text }) => text,
        (error: Failure) => error.reason,
      );
      expect(result).toBe(expected);
    },
  );
});

describe('the route', () => {
  const HTTPS_PROXY = 'http://proxy.test:3128/';

  test.each([
    ['https://api.models.test/v1', { HTTPS_PROXY }, HTTPS_PROXY],
    ['https://api.models.test/v1', { https_proxy: 'proxy.test:3128' }, HTTPS_PROXY],
    ['https://api.models.test/v1', { HTTPS_PROXY, NO_PROXY: 'dels.test,models.test:80' }, HTTPS_PROXY],
    ['https://api.models.test/v1', { HTTPS_PROXY, NO_PROXY: 'other.test, .models.test' }, undefined],
    ['https://api.models.test/v1', { HTTPS_PROXY, no_proxy: '*' }, undefined],
    ['http://api.models.test/v1', { HTTPS_PROXY }, undefined],
    ['https://localhost/v1', { HTTPS_PROXY }, undefined],
    ['https://host.docker.internal/v1', { HTTPS_PROXY }, undefined],
  ])('to %s with %j uses the proxy %s', (baseURL, env, expected) => {
    expect(findProxyUrl(baseURL, env)).toBe(expected);
  });

  test.each(['localhost', 'LOCALHOST', '127.0.0.1', '127.1', '[::1]', '0.0.0.0'])(
    'to %s is rejected on docker only',
    (host) => {
      const baseURL = `http://${host}:11434/v1`;
      expect(() => assertModelReachable(baseURL, RUNTIME_CAPABILITIES.docker, {})).toThrow(
        'http://host.docker.internal:11434/v1',
      );
      expect(() => assertModelReachable(baseURL, RUNTIME_CAPABILITIES.process, {})).not.toThrow();
    },
  );

  test('to an https URL is a tunnel, whose request does not contain the API key', async () => {
    const deadline = new AbortController();
    await using proxy = createServer();
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const proxyUrl = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
    const model = { baseURL: 'https://models.invalid/v1' };
    const fixture = await createModelFixture(() => buildTextReply(''), {
      model,
      proxyUrl,
      apiKey: 'sk-planted',
      signal: deadline.signal,
    });
    const reply = fixture.client.complete(buildRequest());
    const [{ url, headers }, socket] = await once(proxy, 'connect');
    deadline.abort(new Error('aborted by the test'));
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    await expect(reply).rejects.toThrow('aborted by the test');
    expect([url, headers.authorization]).toEqual(['models.invalid:443', undefined]);
  });

  test('through a loopback proxy is rejected on docker, without its password', () => {
    const env = { HTTPS_PROXY: 'http://user:hunter2@127.0.0.1:3128' };
    expect(() => assertModelReachable('https://models.test/v1', RUNTIME_CAPABILITIES.docker, env)).toThrow(
      /^(?!.*hunter2).*NO_PROXY=models.test/,
    );
    expect(() =>
      assertModelReachable('https://models.test/v1', RUNTIME_CAPABILITIES.docker, { ...env, NO_PROXY: 'models.test' }),
    ).not.toThrow();
  });
});
