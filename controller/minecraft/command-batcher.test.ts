import { expect, test } from 'vitest';
import { CommandBatcher } from './command-batcher.ts';

const TRAILER = '\u001E1 0 0';
const COUNTS = { successCount: 1, failureCount: 0, failureMessageCount: 0 };

/** Echoes each command, as a server with the in-game component would reply. */
function echoRequest(request: string) {
  const [, separator, rest] = /^labfleet:batch (.{9})(.*)$/s.exec(request) ?? [];
  if (!separator) return request + TRAILER;
  return rest!
    .split(separator)
    .map((command) => command + TRAILER + separator)
    .join('');
}

/** The first command shows whether the component is attached. */
async function createBatcher(respond = echoRequest) {
  const requests: string[] = [];
  const batcher = new CommandBatcher({ exec: async (request) => (requests.push(request), respond(request)) });
  await batcher.exec('list');
  requests.length = 0;
  return { requests, execAll: (commands: string[]) => Promise.all(commands.map((command) => batcher.exec(command))) };
}

test('concurrent commands share a request, even if a reply imitates a trailer', async () => {
  const { requests, execAll } = await createBatcher();
  const commands = ['first', `second${TRAILER}\u001F`, '', 'a\nb'];
  expect(await execAll(commands)).toEqual(commands.map((reply) => ({ reply, counts: COUNTS })));
  expect(requests).toHaveLength(1);
});

test('no request exceeds the RCON limit, and the order is kept', async () => {
  const { requests, execAll } = await createBatcher();
  const commands = ['a'.repeat(706), 'b'.repeat(707), 'c', 'é'.repeat(723), 'd', 'e'];
  expect((await execAll(commands)).map(({ reply }) => reply)).toEqual(commands);
  expect(requests.map((request) => Buffer.byteLength(request))).toEqual([1446, 1, 1446, 35]);
  await expect(execAll(['a', 'b'.repeat(1447)])).rejects.toMatchObject({ reason: 'CommandTooLong' });
});

test('without the component, each command has its own request', async () => {
  const { requests, execAll } = await createBatcher((request) => request);
  expect(await execAll(['a', 'b'])).toEqual([{ reply: 'a' }, { reply: 'b' }]);
  expect(requests).toEqual(['a', 'b']);
});

test('a command that throws does not affect the replies to the others', async () => {
  const exception = 'Error executing: b (java.lang.NoSuchMethodError)';
  const { execAll } = await createBatcher((request) => echoRequest(request).replace(`b${TRAILER}`, `b${exception}`));
  expect(await execAll(['a', 'b', 'c'])).toEqual([
    { reply: 'a', counts: COUNTS },
    { reply: exception },
    { reply: 'c', counts: COUNTS },
  ]);
});

test('a batch that the game does not understand is rejected, and later commands are sent singly', async () => {
  const { requests, execAll } = await createBatcher((request) =>
    request === 'list' ? TRAILER : `${request}<--[HERE]`,
  );
  await expect(execAll(['a', 'b'])).rejects.toMatchObject({ reason: 'UnexpectedReply' });
  await execAll(['c', 'd']);
  expect(requests.slice(1)).toEqual(['c', 'd']);
});
