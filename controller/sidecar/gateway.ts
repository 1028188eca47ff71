import { constants } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { createServer, type Server } from 'node:net';
import { networkInterfaces } from 'node:os';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { serveCalls } from '../util/call-stream.ts';
import { getErrorMessage, createTerminalError } from '../util/failure.ts';
import { readJsonBody, reportRequestError } from '../util/http-errors.ts';
import { serveTunnel, type TunnelHandler } from '../util/http-tunnel.ts';
import { log } from '../util/log.ts';
import { dialTcp, listenOnPort, LOOPBACK, probePort, createRelayServer, spliceStreams } from '../util/sockets.ts';
import { stringifyJson } from '../util/truncate.ts';
import type { Dial } from '../util/tunnel.ts';
import type { RunWorkerConfig, RunDirectories } from '../protocol/worker-config.ts';
import type { EpisodeCall } from '../protocol/episode.ts';
import { DEBUGGER_TUNNEL, EPISODE_TUNNEL, PSK_TLS_OPTIONS, type SidecarCalls } from '../protocol/sidecar-client.ts';
import { areKeysEqual, derivePskCredential } from '../protocol/keys.ts';
import { serveRcon } from '../minecraft/rcon-server.ts';
import type { DebuggerRelay } from './debugger-relay.ts';

/** `signal` aborts if the caller disconnects before the response. */
export type Handlers = {
  [Name in keyof SidecarCalls]: (
    actor: string,
    request: SidecarCalls[Name][0],
    signal?: AbortSignal,
  ) => Promise<SidecarCalls[Name][1]>;
} & { read: (actor: string, request: { path: string }, signal?: AbortSignal) => Promise<Readable> };

const HARNESS_CALLS = new Set(['exec', 'step', 'stepUntil', 'mark', 'chat', 'runState', 'findLog']);
/** A job's commands are recorded as those of `harness`, and the spool contains the run's keys. */
const CONTROLLER_CALLS = new Set(['startJob', 'readSpool']);
const FIRST_BYTE_TIMEOUT_MS = 10_000;

const isCallPermitted = (caller: string, name: string): boolean =>
  caller === 'harness' ? HARNESS_CALLS.has(name) : caller === 'controller' || !CONTROLLER_CALLS.has(name);

/** Lists the container's non-loopback addresses, IPv4 first. */
export const listExternalAddresses = (): string[] =>
  Object.values(networkInterfaces())
    .flatMap((addresses) => addresses ?? [])
    .filter(({ internal, scopeid }) => !internal && !scopeid)
    .toSorted((a, b) => a.family.localeCompare(b.family))
    .map(({ address }) => address);

/** Listens on the lab's ports. The RCON port accepts and authenticates both RCON clients and TLS-PSK sidecar calls. */
export async function openGateway(
  config: RunWorkerConfig,
  directories: RunDirectories,
  handlers: Handlers,
  debuggerRelay: DebuggerRelay,
): Promise<void> {
  const { ports } = config.plan;
  const httpsServer = createCallServer(config.runKey, handlers, debuggerRelay);
  const gateway = createServer({ noDelay: true }, (socket) => {
    socket.on('error', () => socket.destroy()).setTimeout(FIRST_BYTE_TIMEOUT_MS, () => socket.destroy());
    socket.once('data', (firstChunk) => {
      socket.setTimeout(0).pause().unshift(firstChunk);
      // A TLS record starts 16 03 0x. An RCON frame of 790 bytes does too, but the third byte of its length is 0.
      if (firstChunk[0] === 0x16 && firstChunk[1] === 0x03 && firstChunk[2])
        return void httpsServer.emit('connection', socket);
      serveRcon(socket, {
        isValidPassword(candidate) {
          const isValid = areKeysEqual(candidate, config.rconPassword);
          if (!isValid) log.warn({ remoteAddress: socket.remoteAddress }, 'RCON password rejected');
          return isValid;
        },
        exec: async (command) => (await handlers.exec('rcon', { command })).reply,
      });
    });
  });

  await bindServer(gateway, ports.rcon, directories.relay ? undefined : LOOPBACK);
  if (!(await probePort(ports.server))) throw createPortConflictError(ports.server);
  for (const port of (directories.relay ?? []).map((role) => ports[role])) {
    const dial: Dial = () => dialTcp(LOOPBACK, port);
    for (const address of listExternalAddresses()) await bindServer(createRelayServer(dial), port, address);
  }
}

const PRIVATE_PORT_OFFSET = 10_000;

/**
 * Returns a port for the game's own RCON, which the game binds only at the end of its start. By then, any connection could
 * have taken an ephemeral port. No other lab has `gatewayPort`, and so none derives the same port.
 */
export async function selectPrivatePort(gatewayPort: number): Promise<number> {
  const derivedPort = gatewayPort - PRIVATE_PORT_OFFSET;
  return (derivedPort >= 1024 ? await probePort(derivedPort) : undefined) ?? (await probePort(0)) ?? 0;
}

const createPortConflictError = (port: number): Error =>
  createTerminalError('PortConflict', `Cannot listen on port ${port}: another process is using it.`);

async function bindServer(server: Server, port: number, host: string | undefined): Promise<void> {
  await listenOnPort(server, port, host).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EADDRINUSE'
      ? createPortConflictError(port)
      : createTerminalError('PortConflict', getErrorMessage(error));
  });
}

function createCallServer(runKey: string, handlers: Handlers, debuggerRelay: DebuggerRelay): Server {
  const callers = new WeakMap<object, string>();
  const pskCallback = (socket: object, caller: string): Buffer => {
    callers.set(socket, caller);
    return Buffer.from(derivePskCredential(runKey, caller).key, 'hex');
  };

  async function handleRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const caller = callers.get(request.socket);
    const name = request.url?.slice(1) ?? '';
    if (!caller || !Object.hasOwn(handlers, name) || !isCallPermitted(caller, name)) {
      throw createTerminalError('Forbidden', `Caller "${caller}" is not permitted to make the sidecar call "${name}".`);
    }
    const disconnection = new AbortController();
    response.once('close', () => {
      if (!response.writableFinished) disconnection.abort(createTerminalError('Cancelled', 'The caller disconnected.'));
    });
    const result = await handlers[name as keyof Handlers](
      caller,
      (await readJsonBody(request)) as never,
      disconnection.signal,
    );
    if (result instanceof Readable) await pipeline(result, response);
    else response.end(stringifyJson(result));
  }

  async function acceptTunnel(request: IncomingMessage): Promise<TunnelHandler> {
    const { url = '' } = request;
    const caller = callers.get(request.socket);
    if (!caller || ![DEBUGGER_TUNNEL, EPISODE_TUNNEL].includes(url) || !isCallPermitted(caller, url))
      throw createTerminalError('Forbidden', `Caller "${caller}" is not permitted to open the tunnel "${url}".`);
    if (url === EPISODE_TUNNEL)
      return (socket) => serveCalls(socket, (call: EpisodeCall) => handlers.episode(caller, call));
    const session = await debuggerRelay.openSession(caller);
    return (socket) => spliceStreams(socket, session);
  }

  // Disables session tickets, because a resumed session skips `pskCallback`, which identifies the caller.
  const options = { ...PSK_TLS_OPTIONS, pskCallback, secureOptions: constants.SSL_OP_NO_TICKET, keepAliveTimeout: 0 };
  return createHttpsServer(options, (request, response) => {
    handleRequest(request, response).catch((error: unknown) => {
      const { status, body } = reportRequestError(error, { caller: callers.get(request.socket), route: request.url });
      if (response.headersSent) return void response.destroy();
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    });
  })
    .on('connect', (request, socket, head) => void serveTunnel(socket, head, () => acceptTunnel(request)))
    .on('tlsClientError', ({ code }: NodeJS.ErrnoException) => log.warn({ code }, 'TLS handshake failed'));
}
