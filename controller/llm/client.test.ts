import { afterEach, describe, expect, test, vi } from 'vitest';
import { createModelFixture } from '../../test/support/model-fixture.ts';
import {
  buildCompletion,
  buildHttpError,
  replyInSequence,
  buildTextReply,
  serveModel,
} from '../../test/support/scripted-model.ts';
import { computeTotalUsage } from './usage.ts';
import { getHeaderDelayMs } from './request-error.ts';
import { expandModelRequests } from './request-delta.ts';

const API_KEY = 'sk-planted-4f9a17c2';
const buildRequest = (content = 'Hello?') => ({ messages: [{ role: 'user' as const, content }] });

afterEach(() => vi.unstubAllEnvs());

describe('recorded events', () => {
  test('every request and reply is stored in full, with the previous event as its cause', async () => {
    const fixture = await createModelFixture(replyInSequence(buildHttpError(503), buildTextReply('Hello.')));
    const reply = await fixture.client.complete(buildRequest(), ['earlier#1']);
    expect(reply).toMatchObject({ text: 'Hello.', event: 'job#4' });
    expect(await Array.fromAsync(expandModelRequests(fixture.events()))).toMatchObject([
      { type: 'model.request', causes: ['earlier#1'], data: { body: fixture.server.requests[0] } },
      { type: 'model.reply', causes: ['job#1'], data: { error: '503 scripted failure', spent: { tokens: 0 } } },
      { type: 'model.request', causes: ['job#2'], data: { body: fixture.server.requests[1] } },
      { type: 'model.reply', causes: ['job#3'], data: { body: buildTextReply('Hello.').body } },
    ]);
  });

  test('a request that cannot be stored is not sent', async () => {
    const fixture = await createModelFixture(() => buildTextReply('Hello.'), {
      flush: () => Promise.reject(new Error('no store')),
    });
    await expect(fixture.client.complete(buildRequest())).rejects.toThrow('no store');
    expect(fixture.recorded('model.request')).toHaveLength(1);
    expect(fixture.server.requests).toEqual([]);
  });
});

describe('the API key', () => {
  test('is sent, and is in no spool file, reply or error even when the endpoint echoes it', async () => {
    const echo = replyInSequence(
      buildTextReply(`You sent ${API_KEY}`),
      buildHttpError(401, { message: `Wrong key ${API_KEY}` }),
    );
    const fixture = await createModelFixture(echo, { apiKey: `${API_KEY}\n` });
    expect((await fixture.client.complete(buildRequest())).text).toBe('You sent [REDACTED]');
    await expect(fixture.client.complete(buildRequest())).rejects.toThrow(/401 Wrong key \[REDACTED\]$/);
    expect(fixture.server.headers[0]?.authorization).toBe(`Bearer ${API_KEY}`);
    expect(fixture.spooled()).not.toContain(API_KEY);
  });

  test('never follows a redirect', async () => {
    await using redirectTarget = await serveModel(() => buildTextReply('Thanks.'));
    const location = `${redirectTarget.baseURL}/chat/completions`;
    const fixture = await createModelFixture(() => buildHttpError(307, {}, { location }), { apiKey: API_KEY });
    await expect(fixture.client.complete(buildRequest())).rejects.toThrow(/307, a redirect/);
    expect(redirectTarget.requests).toEqual([]);
  });

  test('and other headers are not read from OPENAI_ variables', async () => {
    vi.stubEnv('OPENAI_API_KEY', 'ambient');
    vi.stubEnv('OPENAI_ORG_ID', 'ambient');
    vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'x-token: ambient');
    const fixture = await createModelFixture(() => buildTextReply('Hello.'));
    await fixture.client.complete(buildRequest());
    expect(fixture.server.headers[0]).not.toHaveProperty('authorization');
    expect(JSON.stringify(fixture.server.headers)).not.toContain('ambient');
  });
});

describe('cost', () => {
  test('the reservation covers a token for every byte, and the whole output limit', async () => {
    const fixture = await createModelFixture(() => buildTextReply('Hello.'), { model: { maxOutputTokens: 500 } });
    await fixture.client.complete(buildRequest('𓀀'.repeat(5000)));
    expect(fixture.recorded('model.request')[0]?.data.reserved.tokens).toBeGreaterThan(20_500);
  });

  test.each([{ tokens: 8000 }, { money: 0.05 }])('a request that could exceed %o is not sent', async (allowance) => {
    const fixture = await createModelFixture(() => buildTextReply('Hello.'), {
      allowance,
      model: { price: { input: 1, output: 10 } },
    });
    await expect(fixture.client.complete(buildRequest())).rejects.toMatchObject({
      kind: 'stalled',
      reason: 'BudgetExceeded',
    });
    expect(fixture.server.requests).toEqual([]);
  });

  test('a money limit without a model price throws `PriceMissing`', async () => {
    await expect(createModelFixture(() => buildTextReply(''), { allowance: { money: 5 } })).rejects.toMatchObject({
      reason: 'PriceMissing',
    });
  });

  test.each([
    [
      { total_tokens: 1200, completion_tokens_details: { reasoning_tokens: 150 } },
      { tokens: 1200, money: 0.003 },
    ],
    [{ total_tokens: 1500 }, { tokens: 1500, money: 0.006 }],
  ])('reasoning tokens are charged once, whichever field reports them', async (usageFields, spent) => {
    const usage = { prompt_tokens: 1000, completion_tokens: 200, ...usageFields };
    const fixture = await createModelFixture(() => buildCompletion({ content: '' }, { usage }), {
      model: { price: { input: 1, output: 10 } },
    });
    await fixture.client.complete(buildRequest());
    expect([fixture.budgetTracker.spent, computeTotalUsage(fixture.events())]).toEqual([spent, spent]);
  });

  test.each([null, { prompt_tokens: 0, completion_tokens: 0 }, { prompt_tokens: 5, completion_tokens: -900 }])(
    'usage of %o is charged the reservation',
    async (usage) => {
      const fixture = await createModelFixture(() => buildCompletion({ content: '' }, { usage }));
      await fixture.client.complete(buildRequest());
      expect(fixture.budgetTracker.spent).toEqual(fixture.recorded('model.request')[0]?.data.reserved);
    },
  );

  test('a request that is aborted at the deadline is charged the reservation', async () => {
    const deadline = new AbortController();
    const abortAndHang = () => new Promise<never>(() => deadline.abort(new Error('time is up')));
    const fixture = await createModelFixture(abortAndHang, { signal: deadline.signal });
    await expect(fixture.client.complete(buildRequest())).rejects.toThrow('time is up');
    expect(fixture.recorded('model.reply')[0]?.data.spent).toEqual(fixture.recorded('model.request')[0]?.data.reserved);
  });

  test('retries that may have been billed stop at the usage limit', async () => {
    const fixture = await createModelFixture(() => buildHttpError(504), { allowance: { tokens: 20_000 } });
    await expect(fixture.client.complete(buildRequest())).rejects.toMatchObject({ reason: 'BudgetExceeded' });
    expect(fixture.server.requests).toHaveLength(2);
  });
});

describe('a failing endpoint', () => {
  test.each([
    ['408', buildHttpError(408), 5],
    ['429', buildHttpError(429), 5],
    ['500', buildHttpError(500), 5],
    ['400', buildHttpError(400), 1],
    ['no credit', buildHttpError(429, { code: 'insufficient_quota' }), 1],
    ['a Retry-After of one hour', buildHttpError(429, {}, { 'retry-after': '3600' }), 1],
    ['no choices', { body: { choices: [] }, headers: { 'retry-after-ms': '0' } }, 5],
    ['a body with no `choices`', { body: { id: 'a' } }, 1],
    ['a web page', { body: '<html>' }, 1],
  ])('that answers %s is unavailable', async (_description, reply, requestCount) => {
    const fixture = await createModelFixture(() => reply);
    await expect(fixture.client.complete(buildRequest())).rejects.toMatchObject({ reason: 'ModelUnavailable' });
    expect(fixture.server.requests).toHaveLength(requestCount);
    expect(fixture.recorded('model.reply').filter(({ data }) => data.body && data.error)).toHaveLength(requestCount);
  });

  test('that refuses connections costs nothing, and is not retried after the deadline', async () => {
    const deadline = new AbortController();
    const fixture = await createModelFixture(() => buildTextReply(''), { signal: deadline.signal });
    await fixture.server.close();
    fixture.spool.onRecord = () =>
      fixture.spool.seq === 2 && setImmediate(() => deadline.abort(new Error('time is up')));
    await expect(fixture.client.complete(buildRequest())).rejects.toThrow('time is up');
    expect(fixture.recorded('model.reply')).toMatchObject([
      { data: { error: expect.stringContaining('ECONNREFUSED'), spent: { tokens: 0 } } },
    ]);
  });

  test.each([
    [{ 'retry-after-ms': '250', 'retry-after': '9' }, 250],
    [{ 'retry-after': '9' }, 9000],
    [{ 'retry-after': 'Thu, 01 Jan 1970 00:00:30 GMT' }, 20_000],
    [{ 'retry-after': 'soon' }, undefined],
    [{}, undefined],
  ])('that sends %o requests a retry delay of %s ms', (headers, expectedDelayMs) => {
    expect(getHeaderDelayMs(new Headers(headers), 10_000)).toBe(expectedDelayMs);
  });
});

test('the output limit is sent only in `limitField`, and `temperature` only if it is set', async () => {
  const defaultFixture = await createModelFixture(() => buildTextReply(''));
  const legacyFixture = await createModelFixture(() => buildTextReply(''), {
    model: { limitField: 'max_tokens', temperature: 0 },
  });
  await Promise.all([defaultFixture.client.complete(buildRequest()), legacyFixture.client.complete(buildRequest())]);
  expect(defaultFixture.server.requests).toEqual([
    { model: 'scripted', ...buildRequest(), max_completion_tokens: 8192 },
  ]);
  expect(legacyFixture.server.requests).toEqual([
    { model: 'scripted', ...buildRequest(), max_tokens: 8192, temperature: 0 },
  ]);
});
