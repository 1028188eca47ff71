import type { MessagePort, Worker } from 'node:worker_threads';
import type { Endpoint } from 'comlink';
import adapter from 'comlink/dist/umd/node-adapter.js';

/** comlink's types declare the adapter as a default export, but its CommonJS build assigns it to `module.exports`. */
export const createThreadEndpoint = adapter as unknown as (thread: Worker | MessagePort) => Endpoint;
