import { afterEach, expect, test, vi } from 'vitest';
import { log, readLogLevel, removeLogRecords, setLogSink } from './log.ts';
import { configureLogging, formatLogRecord } from './log-output.ts';
import { registerLogSecrets } from './log-redaction.ts';

function captureLines(level = 'info') {
  const lines: string[] = [];
  configureLogging({ level, bindings: { namespace: 'team' }, write: (line) => lines.push(line) });
  return lines;
}

afterEach(() => {
  setLogSink(undefined);
  vi.unstubAllEnvs();
});

test('a child logger that predates the configuration writes its bindings, at the configured level or above', () => {
  const child = log.child({ name: 'one' }).child({ run: 2 });
  child.error({}, 'before the configuration');
  const lines = captureLines();
  child.debug({}, 'below the level');
  child.warn({ reason: 'Crashed' }, 'server exited');
  expect(lines.map((line) => JSON.parse(line))).toEqual([
    {
      level: 'warn',
      time: expect.any(String),
      namespace: 'team',
      name: 'one',
      run: 2,
      reason: 'Crashed',
      msg: 'server exited',
    },
  ]);
  expect(formatLogRecord(lines[0]!)).toMatch(
    /^[\d:.]{12} WARN {2}server exited namespace=team name=one run=2 reason=Crashed$/,
  );
  expect(removeLogRecords(`${lines[0]}TypeError: crash`)).toBe('TypeError: crash');
});

test('redacts registered secrets, and omits the extra properties of an error', () => {
  const lines = captureLines();
  registerLogSecrets(['s3"cret', '']);
  const error = Object.assign(new Error('key s3"cret rejected'), { headers: { authorization: 'Bearer token' } });
  log.error({ err: error, nested: [{ value: 's3"cret' }] }, 'request failed');
  expect(lines[0]).not.toMatch(/cret|Bearer/);
  expect(JSON.parse(lines[0]!).err).toEqual({
    message: 'key [REDACTED] rejected',
    stack: expect.stringContaining('log.test.ts'),
  });
});

test('escapes control characters and line separators in both formats', () => {
  const lines = captureLines();
  const detail = 'a\n::error::\u001B[2J\u009B2J\u2028\u202E';
  log.info({ detail }, 'condition changed');
  expect(JSON.parse(lines[0]!).detail).toBe(detail);
  for (const text of [lines[0]!.trimEnd(), formatLogRecord(lines[0]!)]) expect(text).toMatch(/^[ -~]+$/);
});

test('rejects an unknown LABFLEET_LOG_LEVEL, and treats an empty one as unset', () => {
  vi.stubEnv('LABFLEET_LOG_LEVEL', 'loud');
  expect(readLogLevel).toThrow('Invalid LABFLEET_LOG_LEVEL "loud"');
  vi.stubEnv('LABFLEET_LOG_LEVEL', '');
  expect(readLogLevel()).toBeUndefined();
});
