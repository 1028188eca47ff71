import { Duplex } from 'node:stream';
import { type Failure, createTerminalError, createTransientError } from '../util/failure.ts';
import { type KubeContextOptions, loadKubeconfig } from './kubeconfig.ts';
import type { ObjectKey } from './resource.ts';

/** The required subset of the `ws` socket that client-node opens. */
interface WebSocket {
  send(data: Buffer, callback: (error?: Error) => void): void;
  pause(): void;
  resume(): void;
  close(): void;
  terminate(): void;
  on(event: 'close', listener: (code: number) => void): void;
  on(event: 'error', listener: (error: Error) => void): void;
}

const DATA_CHANNEL = 0;
const ERROR_CHANNEL = 1;
/** The kubelet closes the connection if a frame exceeds 32 MiB. */
const MAX_FRAME_BYTES = 2 ** 20;
const ABNORMAL_CLOSURE_CODE = 1006;
const HANDSHAKE_TIMEOUT_MS = 30_000;

/**
 * Connects to `port` of `pod` through the API server. If no process listens on `port`, the stream emits an error later.
 * The protocol has no half-close: ending the stream closes both directions.
 */
export async function dialPod(contextOptions: KubeContextOptions, pod: ObjectKey, port: number): Promise<Duplex> {
  const [config, { WebSocketHandler }] = await Promise.all([
    loadKubeconfig(contextOptions),
    import('./client-node.ts'),
  ]);
  const tunnel = new Tunnel(`port ${port} of Pod ${pod.namespace}/${pod.name}`);
  const namespace = encodeURIComponent(pod.namespace);
  const name = encodeURIComponent(pod.name);
  const path = `/api/v1/namespaces/${namespace}/pods/${name}/portforward?ports=${port}`;
  await tunnel.open(
    new WebSocketHandler(config).connect(path, null, (channel, bytes) => tunnel.receiveFrame(channel, bytes)),
  );
  return tunnel;
}

class Tunnel extends Duplex {
  readonly #target: string;
  readonly #initializedChannels = new Set<number>();
  #socket?: WebSocket;
  #errorMessage = '';

  constructor(target: string) {
    super({ allowHalfOpen: false });
    this.#target = target;
  }

  /** The first frame of each channel (data and error) starts with the 2-byte port number, which is discarded. */
  receiveFrame(channel: number, bytes: Buffer): true {
    const content = this.#initializedChannels.has(channel) ? bytes : bytes.subarray(2);
    this.#initializedChannels.add(channel);
    if (channel === ERROR_CHANNEL) this.#errorMessage += content.toString();
    else if (channel === DATA_CHANNEL && content.length > 0 && !this.push(content)) this.#socket?.pause();
    return true;
  }

  open(connecting: Promise<WebSocket>): Promise<void> {
    return new Promise((resolve, reject) => {
      const rejectHandshake = (error: Error) => {
        this.destroy();
        reject(this.#createFailure(error.message));
      };
      const timer = setTimeout(
        rejectHandshake,
        HANDSHAKE_TIMEOUT_MS,
        new Error(`the WebSocket handshake timed out after ${HANDSHAKE_TIMEOUT_MS} ms`),
      );
      connecting
        .then((socket) => resolve(this.#attachSocket(socket)), rejectHandshake)
        .finally(() => clearTimeout(timer));
    });
  }

  override _read(): void {
    this.#socket?.resume();
  }

  override _write(chunk: Buffer, encoding: string, callback: (error?: Error) => void): void {
    const frame = chunk.subarray(0, MAX_FRAME_BYTES);
    const rest = chunk.subarray(MAX_FRAME_BYTES);
    this.#socket!.send(Buffer.concat([Buffer.of(DATA_CHANNEL), frame]), (error) => {
      if (error || rest.length === 0) callback(error && this.#createFailure(this.#errorMessage || error.message));
      else this._write(rest, encoding, callback);
    });
  }

  override _final(done: () => void): void {
    this.#socket!.close();
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#socket?.terminate();
    done(error);
  }

  #attachSocket(socket: WebSocket): void {
    this.#socket = socket;
    socket.on('error', (error) => this.destroy(this.#createFailure(error.message)));
    socket.on('close', (code) => {
      if (this.#errorMessage) this.destroy(this.#createFailure(this.#errorMessage));
      else if (code === ABNORMAL_CLOSURE_CODE && !this.writableEnded)
        this.destroy(this.#createFailure('the WebSocket connection closed abnormally'));
      else this.push(null);
    });
    if (this.destroyed) socket.terminate();
  }

  #createFailure(cause: string): Failure {
    const prefix = `Cannot forward to ${this.#target}`;
    // `ws` reports only the HTTP status of a rejected handshake, at the end of its error message.
    switch (/^Unexpected server response: (\d+)$/.exec(cause)?.[1]) {
      case '403':
        return createTerminalError(
          'Forbidden',
          `${prefix}: the verbs get and create on pods/portforward are required in that namespace.`,
        );
      case '404':
        return createTransientError('PortForwardFailed', `${prefix}: the Pod does not exist.`);
      default:
        return createTransientError('PortForwardFailed', `${prefix}: ${cause}`);
    }
  }
}
