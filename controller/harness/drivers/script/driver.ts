import { type ChildProcess, spawn } from 'node:child_process';
import { on } from 'node:events';
import { realpath } from 'node:fs/promises';
import * as z from 'zod';
import type { Step } from '../../../../crd/steps.ts';
import type { DriverResult, GameSession, StepResult, DriverTask } from '../../../environment/game-session.ts';
import { limitLogs, type LogRecorder } from './log.ts';
import {
  type EndReason,
  LONG_KEY,
  type InitMessage,
  type ScriptReply,
  type ScriptRequest,
  type ScriptState,
} from './messages.ts';

const MAX_HEAP_MIB = 128;
const MAX_REQUEST_LENGTH = 65_536;

const RESULT_BY_END_REASON: Record<EndReason, DriverResult> = {
  returned: { result: 'done', reason: 'ScriptReturned', message: 'The script returned normally.' },
  unmet: { result: 'failed', reason: 'ExpectationUnmet', message: 'The `game.expect` condition did not hold: ' },
  threw: { result: 'broke', reason: 'ScriptThrew', message: 'The script threw ' },
  stuck: { result: 'broke', reason: 'ScriptStuck', message: 'The script awaits a promise that can never settle.' },
};

const RESULT_BY_STEP_FAILURE: Record<Exclude<StepResult['result'], 'done'>, Omit<DriverResult, 'message'>> = {
  unmet: { result: 'failed', reason: 'ExpectationUnmet' },
  invalid: { result: 'broke', reason: 'InvalidStep' },
  refused: { result: 'broke', reason: 'StepRefused' },
};

const MALFORMED_REQUEST_RESULT: DriverResult = {
  result: 'broke',
  reason: 'InvalidStep',
  message: `The arguments of a \`game\` call have the wrong type or are too long (limit: ${MAX_REQUEST_LENGTH} characters).`,
};

/** `step` is only checked to be an object. `GameSession.performStep` validates it and records the result. */
const line = z.int().optional();
const RequestSchema = z.union([
  z.object({ line, step: z.custom<Step>((step) => typeof step === 'object' && step !== null) }),
  z.object({ line, check: z.string() }),
  z.object({ line, log: z.string() }),
  z.object({ line, end: z.enum(Object.keys(RESULT_BY_END_REASON) as EndReason[]), message: z.string() }),
]);

/** Runs `script` in a sandboxed child process, which can only send requests over IPC. */
export async function playScript(
  session: GameSession,
  task: DriverTask,
  script: { source: string; seed: number; recordLog: LogRecorder },
  childProgram: string,
): Promise<DriverResult> {
  const child = spawnSandboxedProcess(await realpath(childProgram));
  const closed = new Promise((resolve) => child.once('close', resolve).on('error', resolve));
  // A send error means that the child has exited, which also ends the message loop below.
  const sendMessage = (message: InitMessage | ScriptReply): boolean =>
    child.send(JSON.stringify(message, encodeBigInt), () => undefined);
  const recordLog = limitLogs(script.recordLog);
  let stderrText = '';
  child.stderr?.on('data', (text) => (stderrText = `${stderrText}${text}`.slice(0, 8192)));
  try {
    const messages = on(child, 'message', { signal: task.signal, close: ['close'] });
    sendMessage({ source: script.source, seed: script.seed, state: getScriptState(session) });
    for await (const [text] of messages) {
      const request = parseRequest(text);
      if (!request) return MALFORMED_REQUEST_RESULT;
      const response = await handleRequest(request, session, recordLog);
      if ('result' in response) return prefixLineNumber(response, request);
      sendMessage(response);
    }
    return buildCrashResult(child, stderrText);
  } catch (error) {
    task.signal.throwIfAborted();
    throw error;
  } finally {
    child.kill('SIGKILL');
    await closed;
  }
}

/**
 * Node's permission model does not restrict the network. The child's `vm` context does, and these flags add defence in
 * depth.
 */
const spawnSandboxedProcess = (program: string): ChildProcess =>
  spawn(
    process.execPath,
    [
      '--permission',
      `--allow-fs-read=${program}`,
      `--max-old-space-size=${MAX_HEAP_MIB}`,
      '--disallow-code-generation-from-strings',
      '--frozen-intrinsics',
      '--experimental-vm-modules',
      '--no-warnings',
      program,
    ],
    { env: {}, stdio: ['ignore', 'ignore', 'pipe', 'ipc'], windowsHide: true },
  );

const encodeBigInt = (_key: string, value: unknown): unknown =>
  typeof value === 'bigint' ? { [LONG_KEY]: String(value) } : value;

const getScriptState = ({ state: { tick, started, ending } }: GameSession): ScriptState => ({ tick, started, ending });

function parseRequest(text: unknown): ScriptRequest | undefined {
  if (typeof text !== 'string' || text.length > MAX_REQUEST_LENGTH) return undefined;
  try {
    return RequestSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

async function handleRequest(
  request: ScriptRequest,
  session: GameSession,
  recordLog: LogRecorder,
): Promise<ScriptReply | DriverResult> {
  if ('log' in request) {
    recordLog({ message: request.log, line: request.line });
    return { state: getScriptState(session) };
  }
  if ('end' in request)
    return {
      ...RESULT_BY_END_REASON[request.end],
      message: RESULT_BY_END_REASON[request.end].message + request.message,
    };
  const { result, observed, value } = await ('step' in request
    ? session.performStep(request.step)
    : session.checkCondition(request.check));
  return result === 'done'
    ? { value: value ?? null, state: getScriptState(session) }
    : { ...RESULT_BY_STEP_FAILURE[result], message: observed };
}

const prefixLineNumber = (result: DriverResult, { line }: ScriptRequest): DriverResult =>
  line === undefined ? result : { ...result, message: `Line ${line}: ${result.message}` };

function buildCrashResult({ exitCode, signalCode }: ChildProcess, stderrText: string): DriverResult {
  const message = stderrText.includes('out of memory')
    ? `The script exceeded its heap limit of ${MAX_HEAP_MIB} MiB of memory.`
    : `The script's process ended with ${signalCode ?? `exit code ${exitCode}`}. ${stderrText.slice(0, 1000)}`.trim();
  return { result: 'broke', reason: 'ScriptCrashed', message };
}
