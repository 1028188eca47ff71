// The package's index imports a generated class for every API, which takes 500 ms and 70 MiB to load. Import only the
// two required modules, so that the bundler omits the rest.
export { KubeConfig } from '@kubernetes/client-node/dist/config.js';
export { WebSocketHandler } from '@kubernetes/client-node/dist/web-socket-handler.js';
