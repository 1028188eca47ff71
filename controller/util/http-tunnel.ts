// Both ends of an HTTP CONNECT tunnel. A rejection is a header, because Node does not parse the body of such a response.

import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { createTransientError, getErrorMessage } from './failure.ts';
import { deserializeFailure, type FailureBody, type HttpEndpoint, serializeFailure } from './http.ts';

const FAILURE_HEADER = 'labfleet-failure';

/** Returns a stream to `target`, or throws the `Failure` with which the server rejected the request. */
export async function openTunnel({ agent, name }: HttpEndpoint, target: string): Promise<Socket> {
  const connected = once(request({ agent, method: 'CONNECT', path: target }).end(), 'connect');
  const [response, socket, head] = (await connected.catch((error: unknown) => {
    throw createTransientError('Unreachable', `Cannot reach ${name}: ${getErrorMessage(error)}`, error);
  })) as [IncomingMessage, Socket, Buffer];
  socket.on('error', () => socket.destroy()).unshift(head);
  if (response.statusCode === 200) return socket;
  socket.destroy();
  throw deserializeFailure(JSON.parse(decodeURIComponent(String(response.headers[FAILURE_HEADER]))) as FailureBody);
}

export type TunnelHandler = (socket: Duplex) => void;

/** Answers the CONNECT request on `socket`. `accept` throws to reject it, or returns what serves the connection. */
export async function serveTunnel(socket: Duplex, head: Buffer, accept: () => Promise<TunnelHandler>): Promise<void> {
  socket.on('error', () => socket.destroy()).unshift(head);
  try {
    const serveConnection = await accept();
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    serveConnection(socket);
  } catch (error) {
    const failure = encodeURIComponent(JSON.stringify(serializeFailure(error)));
    socket.end(`HTTP/1.1 403 Forbidden\r\n${FAILURE_HEADER}: ${failure}\r\n\r\n`);
  }
}
