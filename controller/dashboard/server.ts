import { createServer, type Server } from 'node:http';
import { join } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { ApiError } from '../kube/api-error.ts';
import { resolveToken } from '../mcp/http-access.ts';
import type { Client } from '../operations/client.ts';
import { getDistDirectory } from '../runtimes/programs.ts';
import { createTerminalError, getErrorMessage, toFailure } from '../util/failure.ts';
import { getErrorStatus } from '../util/http-errors.ts';
import { log } from '../util/log.ts';
import { listenOnPort, LOOPBACK } from '../util/sockets.ts';
import { requireSameOrigin, requireToken, SECURITY_HEADERS } from './access.ts';
import { createApi } from './api.ts';
import { type NamespaceOptions, NamespaceScopes } from './namespaces.ts';

/** A fixed port keeps bookmarks valid after a restart. */
const DEFAULT_PORT = 8766;

export interface DashboardOptions extends NamespaceOptions {
  /** 0 selects a free port. Default: `DEFAULT_PORT`, or a free port if that is in use. */
  port?: number;
}

export interface Dashboard extends AsyncDisposable {
  /** Has the token in its fragment, which a browser never sends. */
  url: string;
}

/** Responds with the error object that the CLI prints with `--json`. */
function buildErrorResponse(error: Error): Response {
  const failure = toFailure(error);
  const { reason, message } = error instanceof ApiError ? error : failure;
  // The page asks for its token after a 401, which would not help if the cluster rejected the user's session.
  const status = reason === 'Unauthenticated' ? 403 : getErrorStatus({ kind: failure.kind, reason });
  if (reason === 'Unexpected') log.error({ err: error }, 'request failed');
  // Any other terminal failure, such as a command for a stopped lab, conflicts with the state of a resource.
  const isConflict = status === 500 && reason !== 'Unexpected';
  return Response.json({ error: { reason, message } }, { status: isConflict ? 409 : status });
}

function createApp(scopes: NamespaceScopes, token: string): Hono {
  const root = join(getDistDirectory(), 'ui');
  const app = new Hono();
  app.onError(buildErrorResponse);
  app.use(requireSameOrigin);
  app.use('/api/*', requireToken(token));
  app.route('/api', createApi(scopes));
  // The static files contain no data, so they need no token. The page routes every other path itself.
  app.get('/assets/*', serveStatic({ root }), (context) => context.notFound());
  app.get('/*', serveStatic({ path: join(root, 'index.html'), allowPercentInPath: true }));
  return app;
}

async function listenOnLoopback(server: Server, port: number | undefined): Promise<number> {
  try {
    return await listenOnPort(server, port ?? DEFAULT_PORT, LOOPBACK);
  } catch (error) {
    const isInUse = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    if (isInUse && port === undefined) return listenOnLoopback(server, 0);
    throw createTerminalError(
      isInUse ? 'PortConflict' : 'Usage',
      `Cannot listen on --port ${port ?? DEFAULT_PORT}: ${getErrorMessage(error)}`,
    );
  }
}

/** Serves the dashboard on the loopback address until the result is disposed. */
export async function startDashboard(client: Client, { port, ...options }: DashboardOptions): Promise<Dashboard> {
  const token = resolveToken(undefined);
  const scopes = new NamespaceScopes(client, options);
  const handleRequest = getRequestListener(createApp(scopes, token).fetch, { overrideGlobalObjects: false });
  const server = createServer((request, response) => {
    response.setHeaders(new Map(Object.entries(SECURITY_HEADERS)));
    void handleRequest(request, response);
  });
  return {
    url: `http://${LOOPBACK}:${await listenOnLoopback(server, port)}/#token=${token}`,
    async [Symbol.asyncDispose]() {
      server.close().closeAllConnections();
      await scopes[Symbol.asyncDispose]();
    },
  };
}
