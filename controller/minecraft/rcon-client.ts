import { connect, type Socket } from 'node:net';
import { getErrorMessage, createTerminalError, createTransientError } from '../util/failure.ts';
import {
  decodeFrames,
  encodeFrame,
  type Frame,
  FrameType,
  MAX_FRAGMENT_BYTES,
  FRAGMENT_LENGTH,
} from './rcon-frames.ts';

/** The game reads each request with one 1,460-byte read, and closes the connection if the request is larger. */
export const MAX_COMMAND_BYTES = 1446;

/** The limit in characters. Mods also write replies, so the reply length is untrusted. */
export const MAX_REPLY_LENGTH = 16 * 1024 * 1024;

/** Throws if `command` would make the game close the connection (too long) or truncate it (NUL character). */
export function assertSendable(command: string): void {
  const byteCount = Buffer.byteLength(command);
  if (byteCount > MAX_COMMAND_BYTES) {
    throw createTerminalError(
      'CommandTooLong',
      `The command is ${byteCount} bytes, which exceeds the RCON limit of ${MAX_COMMAND_BYTES} bytes. Move it to a data pack function.`,
    );
  }
  if (command.includes('\0'))
    throw createTerminalError(
      'InvalidCommand',
      `\`command\` must not contain a NUL character, found at index ${command.indexOf('\0')}.`,
    );
}

/**
 * An RCON connection to the game. The game closes the connection if two requests arrive in one read, so commands are
 * serialized. There is no timeout, because a delayed command may still run: to cancel, the caller closes the
 * connection.
 */
export class RconClient {
  /** Resolves when either side closes the connection. */
  readonly closed: Promise<void>;
  readonly #socket: Socket;
  readonly #frames: AsyncGenerator<Frame, void>;
  #commandQueue: Promise<unknown> = Promise.resolve();
  #lastId = 0;

  private constructor(socket: Socket) {
    this.#socket = socket;
    this.#frames = decodeFrames(socket, MAX_FRAGMENT_BYTES);
    this.closed = new Promise((resolve) => socket.once('close', () => resolve()));
    // Socket errors propagate to the pending command through `#frames`.
    socket.on('error', () => {});
  }

  static async connect(options: { host: string; port: number; password: string }): Promise<RconClient> {
    const { host, port, password } = options;
    const client = new RconClient(connect({ host, port, noDelay: true }));
    const id = client.#sendFrame(FrameType.login, password);
    if ((await client.#receiveFrame()).id === id) return client;
    client.close();
    throw createTerminalError('RconRefused', `The server at ${host}:${port} rejected the RCON password.`);
  }

  /** Runs `command` and returns the complete reply. The game reports a failed command only in the reply text. */
  async exec(command: string, signal?: AbortSignal): Promise<string> {
    assertSendable(command);
    const pendingReply = this.#commandQueue.then(() => {
      // The game cannot cancel a command, so `signal` applies only while the command is queued.
      signal?.throwIfAborted();
      return this.#exchangeCommand(command);
    });
    this.#commandQueue = pendingReply.catch(() => {});
    return pendingReply;
  }

  close(): void {
    this.#socket.destroy();
  }

  async #exchangeCommand(command: string): Promise<string> {
    const id = this.#sendFrame(FrameType.command, command);
    let { payload: reply } = await this.#receiveFrame([id]);
    if (Buffer.byteLength(reply) < FRAGMENT_LENGTH) return reply;

    // More fragments may follow. The game responds in order, so its response to an invalid sentinel request marks the
    // end of the reply.
    const sentinelId = this.#sendFrame(FrameType.reply, '');
    for (;;) {
      const fragment = await this.#receiveFrame([id, sentinelId]);
      if (fragment.id === sentinelId) break;
      if (reply.length <= MAX_REPLY_LENGTH) reply += fragment.payload;
    }
    if (reply.length <= MAX_REPLY_LENGTH) return reply;
    throw createTerminalError(
      'ReplyTooLong',
      `The command ran, but its reply exceeds the limit of ${MAX_REPLY_LENGTH} characters.`,
    );
  }

  #sendFrame(type: number, payload: string): number {
    const id = (this.#lastId = (this.#lastId % 0x7fff_ffff) + 1);
    this.#socket.write(encodeFrame({ id, type, payload }));
    return id;
  }

  async #receiveFrame(expectedIds?: number[]): Promise<Frame> {
    try {
      const { done, value: frame } = await this.#frames.next();
      if (done) throw new Error('the socket is closed');
      if (expectedIds && !expectedIds.includes(frame.id))
        throw new Error(`the response has id ${frame.id}, expected ${expectedIds.join(' or ')}`);
      return frame;
    } catch (error) {
      this.close();
      throw createTransientError('RconLost', `No RCON connection to the server: ${getErrorMessage(error)}`, error);
    }
  }
}
