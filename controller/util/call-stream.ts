// Both ends of a connection that carries calls as lines of JSON. A call takes much less CPU time than an HTTP request.

import { addAbortListener } from 'node:events';
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import { createTransientError } from './failure.ts';
import { deserializeFailure, type FailureBody, serializeFailure } from './http.ts';
import { stringifyJson } from './truncate.ts';

interface CallResponse {
  id: number;
  result?: unknown;
  failure?: FailureBody;
}

/** Calls `onMessage` for each line. A line that is not JSON closes `socket`. */
function readMessages<T>(socket: Duplex, onMessage: (message: T) => void): void {
  const closeSocket = (): void => void socket.destroy();
  createInterface({ input: socket })
    .on('error', closeSocket)
    .on('close', closeSocket)
    .on('line', (line) => {
      try {
        onMessage(JSON.parse(line) as T);
      } catch {
        closeSocket();
      }
    });
}

/** readline also ends a line at U+2028 and U+2029, which JSON does not escape. */
function writeMessage(socket: Duplex, message: object): void {
  socket.write(`${stringifyJson(message).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029')}\n`);
}

/** Answers each call on `socket` when `handleCall` has settled, so a slow call does not delay a later one. */
export function serveCalls<Request>(socket: Duplex, handleCall: (request: Request) => Promise<unknown>): void {
  readMessages<{ id: number; request: Request }>(socket, ({ id, request }) => {
    handleCall(request).then(
      (result) => writeMessage(socket, { id, result }),
      (error: unknown) => writeMessage(socket, { id, failure: serializeFailure(error) }),
    );
  });
}

interface Connection {
  socket: Promise<Socket>;
  pendingCalls: Map<number, PromiseWithResolvers<unknown>>;
}

/** Connects on demand. A lost connection rejects the pending calls, which are never repeated. */
export class CallStream implements Disposable {
  readonly #peerName: string;
  readonly #dial: () => Promise<Socket>;
  #connection: Connection | undefined;
  #lastId = 0;

  constructor(peerName: string, dial: () => Promise<Socket>) {
    this.#peerName = peerName;
    this.#dial = dial;
  }

  /** If `signal` aborts, the connection counts as lost. */
  async call(request: unknown, signal?: AbortSignal): Promise<unknown> {
    const connection = (this.#connection ??= this.#connect());
    const pending = Promise.withResolvers<unknown>();
    const id = ++this.#lastId;
    connection.pendingCalls.set(id, pending);
    using _abortListener = signal && addAbortListener(signal, () => this.#disconnect(connection));
    let socket: Socket | undefined;
    connection.socket.then((opened) => writeMessage((socket = opened.ref()), { id, request })).catch(pending.reject);
    try {
      return await pending.promise;
    } finally {
      connection.pendingCalls.delete(id);
      // An idle TCP connection does not keep the process running.
      if (connection.pendingCalls.size === 0) socket?.unref();
    }
  }

  [Symbol.dispose](): void {
    if (this.#connection) this.#disconnect(this.#connection);
  }

  #connect(): Connection {
    const connection: Connection = { socket: this.#dial(), pendingCalls: new Map() };
    const settleCall = ({ id, result, failure }: CallResponse): void => {
      const pending = connection.pendingCalls.get(id);
      if (failure) pending?.reject(deserializeFailure(failure));
      else pending?.resolve(result);
    };
    connection.socket.then(
      (socket) =>
        readMessages(
          socket.once('close', () => this.#disconnect(connection)),
          settleCall,
        ),
      (error: unknown) => this.#disconnect(connection, error),
    );
    return connection;
  }

  #disconnect(connection: Connection, error?: unknown): void {
    if (this.#connection === connection) this.#connection = undefined;
    for (const { reject } of connection.pendingCalls.values())
      reject(error ?? createTransientError('Unreachable', `The connection to ${this.#peerName} was lost.`));
    connection.socket.then(
      (socket) => socket.destroy(),
      () => undefined,
    );
  }
}
