import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

// A mock OpenAI-compatible endpoint that returns scripted replies. It does not reproduce a real model's behaviour.

export interface ChatRequest {
  model: string;
  messages: {
    role: string;
    content: string | null | { type: string; text?: string; image_url?: { url: string } }[];
    [field: string]: unknown;
  }[];
  tools?: { function: { name: string; description: string; parameters: Record<string, unknown> } }[];
  [field: string]: unknown;
}

export interface ScriptedReply {
  status?: number;
  headers?: Record<string, string>;
  /** A string is sent verbatim, and any other value as JSON. */
  body: unknown;
}

export type Script = (body: ChatRequest, index: number) => ScriptedReply | Promise<ScriptedReply>;

export async function serveModel(script: Script, host = '127.0.0.1') {
  const requests: ChatRequest[] = [];
  const headers: IncomingHttpHeaders[] = [];

  async function computeReply(request: IncomingMessage): Promise<ScriptedReply> {
    // A request to a proxy has an absolute URL.
    const { pathname } = new URL(request.url ?? '', 'http://localhost');
    if (request.method !== 'POST' || pathname !== '/v1/chat/completions') return buildHttpError(404);
    const body = (await json(request)) as ChatRequest;
    headers.push(request.headers);
    return script(body, requests.push(body) - 1);
  }

  const server = createServer((request, response) => {
    void computeReply(request)
      .catch((error: unknown) => buildHttpError(400, { message: `The script failed: ${String(error)}` }))
      .then((reply) => sendReply(response, reply));
  });
  await once(server.listen(0, host), 'listening');

  async function close(): Promise<void> {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
  }

  const baseURL = `http://${host}:${(server.address() as AddressInfo).port}/v1`;
  return { baseURL, requests, headers, close, [Symbol.asyncDispose]: close };
}

function sendReply(response: ServerResponse, { status = 200, headers, body }: ScriptedReply): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(typeof body === 'string' ? body : JSON.stringify(body));
}

export const USAGE = { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 };

export const buildCompletion = (message: object, { finish = 'stop', usage = USAGE as object | null } = {}) => ({
  body: { choices: [{ index: 0, finish_reason: finish, message: { role: 'assistant', ...message } }], usage },
});

export const buildTextReply = (text: string, finish = 'stop'): ScriptedReply =>
  buildCompletion({ content: text }, { finish });

let toolCallCount = 0;

/** Builds a tool call. A string in `toolArguments` is sent verbatim, even if it is invalid JSON. */
export const buildToolCall = (name: string, toolArguments: object | string = {}) => ({
  id: `call_${++toolCallCount}`,
  type: 'function',
  function: { name, arguments: typeof toolArguments === 'string' ? toolArguments : JSON.stringify(toolArguments) },
});

export const callTools = (...calls: Parameters<typeof buildToolCall>[]): ScriptedReply =>
  buildCompletion({ content: null, tool_calls: calls.map((call) => buildToolCall(...call)) }, { finish: 'tool_calls' });

export const callFinish = (outcome = 'success', summary = 'Done.'): ScriptedReply =>
  callTools(['finish', { summary, outcome }]);

/** The shortest play that passes in genre `test`. It has two turns, and is stateless, so it serves any number of plays. */
export const checkAndFinish: Script = ({ messages }) =>
  messages.some(({ role }) => role === 'tool')
    ? callFinish()
    : callTools(['step', { ticks: 1 }], ['run', { command: 'list' }]);

/** Builds an error reply. The default `headers` request a retry delay of 0 ms. */
export const buildHttpError = (
  status: number,
  error: { message?: string; code?: string } = {},
  headers: Record<string, string> = { 'retry-after-ms': '0' },
): ScriptedReply => ({ status, headers, body: { error: { message: 'scripted failure', ...error } } });

/** Builds a script that returns `replies` in order, and then repeats the last reply. */
export const replyInSequence =
  (...replies: (ScriptedReply | Script)[]): Script =>
  (body, index) => {
    const reply = replies[Math.min(index, replies.length - 1)]!;
    return typeof reply === 'function' ? reply(body, index) : reply;
  };

export function getMessageText({ content }: ChatRequest['messages'][number]): string {
  return Array.isArray(content) ? (content[0]?.text ?? '') : (content ?? '');
}

type JudgeAnswer = 'yes' | 'no' | 'cannot tell';

/** Builds a script that gives `answer` for every criterion. `citedEvents` defaults to the first play's last entry. */
export const buildJudgeScript =
  (answer: JudgeAnswer | ((criterion: string) => JudgeAnswer), citedEvents?: string[]) =>
  ({ messages: [rubric, evidence] }: ChatRequest): ScriptedReply => {
    const { plays } = JSON.parse(getMessageText(evidence!)) as { plays: { record: { id?: string }[] }[] };
    const events = citedEvents ?? plays[0]!.record.flatMap(({ id }) => id ?? []).slice(-1);
    const criteria = [...getMessageText(rubric!).matchAll(/^- (\S+): /gm)].map(([, name = '']) => ({
      name,
      reason: `A scripted reason for ${name}.`,
      events,
      answer: typeof answer === 'string' ? answer : answer(name),
    }));
    return buildTextReply(JSON.stringify({ criteria }));
  };
