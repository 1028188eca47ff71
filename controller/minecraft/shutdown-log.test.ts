import { expect, it } from 'vitest';
import { ShutdownLog } from './shutdown-log.ts';

const SAVED = 'ThreadedAnvilChunkStorage: All dimensions are saved';
const FAILED = 'Exception stopping the server';
const SHUTDOWN = ['Stopping server', 'Saving players', 'Saving worlds', SAVED];
const DEFAULT_PREFIX = '[12:00:00] [Server thread/INFO]: ';

function parseMessages(prefix: string, messages: string[]) {
  const log = new ShutdownLog();
  for (const message of messages) log.push(prefix + message);
  return log;
}

it.each([
  DEFAULT_PREFIX,
  '[12:00:00] [Server thread/INFO] (Minecraft) ',
  '\u001b[32m[12:00:00 INFO]: ',
  'I|game| ',
  '',
])('detects a complete and a failed save with the prefix %j', (prefix) => {
  expect(parseMessages(prefix, SHUTDOWN)).toMatchObject({ isSaveComplete: true, hasSaveFailed: false });
  expect(parseMessages(prefix, [...SHUTDOWN, FAILED])).toMatchObject({ isSaveComplete: true, hasSaveFailed: false });
  expect(parseMessages(prefix, [SAVED, ...SHUTDOWN.slice(0, -1), FAILED])).toMatchObject({
    isSaveComplete: false,
    hasSaveFailed: true,
  });
});

it.each([
  `${DEFAULT_PREFIX}[Not Secure] [Rcon] `,
  `${DEFAULT_PREFIX}<bot> `,
  `${DEFAULT_PREFIX}[STDOUT]: `,
  'I|game| [Not Secure] <bot> ',
])('ignores the messages after %j', (prefix) => {
  expect(parseMessages(prefix, [FAILED, ...SHUTDOWN])).toMatchObject({ isSaveComplete: false, hasSaveFailed: false });
});

it('ignores the saves of a start and of `save-all flush`', () => {
  expect(parseMessages(DEFAULT_PREFIX, [SAVED, SAVED, SAVED]).isSaveComplete).toBe(false);
});
