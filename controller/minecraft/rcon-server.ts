import { type Duplex, pipeline } from 'node:stream';
import { getErrorMessage } from '../util/failure.ts';
import { decodeFrames, encodeFrame, type Frame, FrameType, FRAGMENT_LENGTH, AUTH_FAILURE_ID } from './rcon-frames.ts';

/** Larger than the game's limit, so that an oversized command gets an error reply instead of a closed connection. */
const MAX_REQUEST_BYTES = 64 * 1024;

export interface RconHandlers {
  isValidPassword(password: string): boolean;
  exec(command: string): Promise<string>;
}

/** Serves a standard RCON client on `socket` like the game, but also accepts pipelined and fragmented requests. */
export function serveRcon(socket: Duplex, handlers: RconHandlers): void {
  const requests = decodeFrames(socket.iterator({ destroyOnReturn: false }), MAX_REQUEST_BYTES);
  // A disconnect or a malformed frame affects only this client, so destroy the socket and ignore the error.
  pipeline(generateResponses(requests, handlers), socket, () => socket.destroy());
}

async function* generateResponses(requests: AsyncIterable<Frame>, handlers: RconHandlers): AsyncGenerator<Buffer> {
  const rejection = encodeFrame({ id: AUTH_FAILURE_ID, type: FrameType.loginResult, payload: '' });
  let loggedIn = false;
  for await (const { id, type, payload } of requests) {
    const [text = ''] = payload.split('\0', 1);
    if (type === FrameType.login) {
      loggedIn = text !== '' && handlers.isValidPassword(text);
      yield loggedIn ? encodeFrame({ id, type: FrameType.loginResult, payload: '' }) : rejection;
    } else if (type !== FrameType.command) {
      yield* encodeReplyFragments(id, `Unknown request ${(type >>> 0).toString(16)}`);
    } else if (loggedIn) {
      yield* encodeReplyFragments(id, await executeCommand(text, handlers));
    } else {
      yield rejection;
    }
  }
}

async function executeCommand(command: string, handlers: RconHandlers): Promise<string> {
  try {
    return await handlers.exec(command);
  } catch (error) {
    return `Error executing: ${command} (${getErrorMessage(error)})`;
  }
}

/** Splits `reply` into at least one frame. Like Java, encodes each half of a split surrogate pair as `?`. */
function* encodeReplyFragments(id: number, reply: string): Generator<Buffer> {
  for (let start = 0; start === 0 || start < reply.length; start += FRAGMENT_LENGTH) {
    const payload = reply.slice(start, start + FRAGMENT_LENGTH).replaceAll(/\p{Surrogate}/gu, '?');
    yield encodeFrame({ id, type: FrameType.reply, payload });
  }
}
