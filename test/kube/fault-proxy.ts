import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { Transform } from 'node:stream';
import { onTestFinished } from 'vitest';
import { KubeClient } from '../../controller/kube/client.ts';
import { closeAfterTest, testCluster } from './cluster.ts';

/** Handles a request instead of the API server: writes a response, or leaves the request pending. */
export type Fault = (response: ServerResponse) => void;

type RequestKind = 'watch' | 'read' | 'write';

export const respondWithStatus =
  (code: number, headers = {}): Fault =>
  (response) =>
    void response.writeHead(code, headers).end(JSON.stringify({ kind: 'Status', code, message: `injected ${code}` }));

export const leaveUnanswered: Fault = () => {};

/** Reports an expired resourceVersion as the API server does: an ERROR event in a 200 response. */
export const expireWatch: Fault = (response) =>
  void response.end(`${JSON.stringify({ type: 'ERROR', object: { code: 410, reason: 'Expired' } })}\n`);

/** Fault hooks for every request. `after` runs once the API server has responded, and hides that response. */
export interface FaultConfig {
  before?: (requestKind: RequestKind, request: IncomingMessage) => Fault | undefined;
  after?: (requestKind: RequestKind, request: IncomingMessage, upstreamResponse: IncomingMessage) => Fault | undefined;
  lagMs?: number;
}

function createDelayStream(lagMs: number) {
  return new Transform({
    transform(chunk, _encoding, next) {
      setTimeout(() => this.push(chunk), lagMs);
      next();
    },
    flush: (done) => void setTimeout(done, lagMs),
  });
}

/** Starts a loopback proxy that injects faults in front of the real API server, and a client that uses it. */
export async function startFaultProxy(deadlineMs?: number) {
  const { tls } = await testCluster.getCredentials();
  const faults: Record<RequestKind, Fault[]> = { watch: [], read: [], write: [] };
  const requests: Record<RequestKind, URLSearchParams[]> = { watch: [], read: [], write: [] };
  const watches = new Map<ServerResponse, IncomingMessage>();
  const sockets: Socket[] = [];
  const faultConfig: FaultConfig = {};

  const server = createServer((request, response) => {
    const url = new URL(testCluster.server + request.url!);
    const readKind = url.searchParams.has('watch') ? 'watch' : 'read';
    const requestKind = request.method === 'GET' ? readKind : 'write';
    requests[requestKind].push(url.searchParams);
    const fault = faults[requestKind].shift() ?? faultConfig.before?.(requestKind, request);
    if (fault) return fault(response);

    const headers = { ...request.headers, host: url.host, connection: 'keep-alive' };
    const upstream = httpsRequest(url, { ...tls, method: request.method, headers }, (upstreamResponse) => {
      const faultAfter = faultConfig.after?.(requestKind, request, upstreamResponse);
      if (faultAfter) return (faultAfter(response), void upstreamResponse.resume());
      response.writeHead(upstreamResponse.statusCode!, upstreamResponse.headers).flushHeaders();
      (requestKind === 'watch' && faultConfig.lagMs
        ? upstreamResponse.pipe(createDelayStream(faultConfig.lagMs))
        : upstreamResponse
      ).pipe(response);
      if (requestKind === 'watch') watches.set(response, upstreamResponse);
    });
    request.pipe(upstream).on('error', () => response.destroy());
    response.on('close', () => {
      watches.delete(response);
      if (!response.writableFinished) upstream.destroy();
    });
  });
  server.on('connection', (socket) => sockets.push(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const destroyConnections = () => sockets.forEach((socket) => socket.destroy());
  onTestFinished(() => {
    server.close();
    destroyConnections();
  });

  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    client: closeAfterTest(new KubeClient({ ...testCluster, server: origin, deadlineMs })),
    origin,
    faultConfig,
    /** The queued faults for the next requests of each kind, in order. */
    faults,
    /** The query parameters of each received request, by kind. */
    requests,
    getConnectionCount: () => sockets.length,
    getOpenWatchCount: () => watches.size,
    destroyConnections,
    /** Stops delivering events on the open watches without closing them. Returns a function that resumes delivery. */
    stallWatches() {
      const stalled = [...watches];
      for (const [response, upstreamResponse] of stalled) upstreamResponse.unpipe(response);
      return () => stalled.forEach(([response, upstreamResponse]) => upstreamResponse.pipe(response));
    },
  };
}
