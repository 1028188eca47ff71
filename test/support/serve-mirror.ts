import { readFile } from 'node:fs/promises';
import { createServer, type RequestListener } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { listenOnPort } from '../../controller/util/sockets.ts';

export const LOADER_MIRROR_DIRECTORY = fileURLToPath(new URL('../../.build/loader-mirror', import.meta.url));

/** Set by the `loader` project of vitest.config.ts: labs run on the real Fabric Loader. */
export const REAL_LOADER = process.env.LABFLEET_TEST_LOADER === '1';

export const MIRROR_DIRECTORY = REAL_LOADER
  ? LOADER_MIRROR_DIRECTORY
  : fileURLToPath(new URL('../../.build/mirror', import.meta.url));

/** The address at which the test host's containers and Pods reach a server that a test runs. */
export const HOST_ADDRESS = '10.77.0.1';

export async function serveHttp(listener: RequestListener, host: string, port = 0) {
  const server = createServer(listener);
  const url = `http://${host}:${await listenOnPort(server, port, host)}`;
  const close = () => server.close().closeAllConnections();
  return { url, close, [Symbol.dispose]: close };
}

/** Serves the files under `root`. Ignores the query string, and serves `index.html` for a directory. */
export const createStaticFileHandler =
  (root: string): RequestListener =>
  (request, response) => {
    const path = join(root, join('/', decodeURIComponent(new URL(request.url!, 'http://mirror').pathname)));
    readFile(path)
      .catch(() => readFile(join(path, 'index.html')))
      .then(
        (content) => response.end(content),
        () => response.writeHead(404).end(),
      );
  };

/** Serves the stand-in's mirror at the URL that `test/host/deploy` configures in the controller. */
export default async function serveMirror() {
  return (await serveHttp(createStaticFileHandler(MIRROR_DIRECTORY), HOST_ADDRESS, 8099)).close;
}
