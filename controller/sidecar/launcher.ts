import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { writeFileAtomically } from '../util/files.ts';
import { listenOnPort, LOOPBACK } from '../util/sockets.ts';

/** The file in the stage directory that `launcher.sh` waits for. */
export const PORT_FILE = 'go';

const MAX_LINE_LENGTH = 65_536;

export interface LauncherListener {
  onLine(line: string): void;
  onSignalled(): void;
}

/** Communicates with `launcher.sh`, which runs the JVM in the server's container. */
export class Launcher {
  pid = 0;
  readonly #portFile: string;
  readonly #tcpServer = createServer();
  readonly #sockets: Socket[] = [];
  readonly #exit = Promise.withResolvers<number | undefined>();
  #exitCode: number | undefined;

  constructor(stageDirectory: string) {
    this.#portFile = join(stageDirectory, PORT_FILE);
  }

  get hasServer(): boolean {
    return this.#sockets.length === 2;
  }

  /** Writes the port file, which starts the JVM. Resolves to the exit code after the console output has ended. */
  async runServer(listener: LauncherListener): Promise<number | undefined> {
    this.#tcpServer.on('connection', (socket) => {
      socket.on('error', () => socket.destroy());
      if (this.#sockets.length === 2) return void socket.destroy();
      const [control, output] = [...this.#sockets, socket];
      this.#sockets.push(socket);
      if (!control || !output) return;
      this.#tcpServer.close();
      void this.#readLauncherOutput(control, output, listener);
    });
    await writeFileAtomically(this.#portFile, `${await listenOnPort(this.#tcpServer, 0, LOOPBACK)}\n`);
    return this.#exit.promise;
  }

  sendSignal(name: 'TERM' | 'KILL' | 'QUIT'): void {
    this.#sockets[0]?.write(`${name}\n`);
  }

  /** Resolves `runServer`. A launcher that starts later reads an empty port file or fails to connect, and exits. */
  async close(): Promise<void> {
    this.#tcpServer.close();
    for (const socket of this.#sockets) socket.destroy();
    // A write error (disk full) must not prevent sealing the run. The runtime then kills the waiting launcher.
    await writeFileAtomically(this.#portFile, '').catch(() => undefined);
    this.#exit.resolve(this.#exitCode);
  }

  async #readLauncherOutput(control: Socket, output: Socket, listener: LauncherListener): Promise<void> {
    const outputClosed = readLines(output, (line) => listener.onLine(line));
    await readLines(control, (line) => {
      const [messageType, value] = line.split(' ');
      if (messageType === 'pid') this.pid = Number(value);
      if (messageType === 'exit') this.#exitCode = Number(value);
      if (messageType === 'signalled') listener.onSignalled();
    });
    // A mod's child process can keep the console socket open after the JVM exits, so wait at most 5 s.
    await Promise.race([outputClosed, once(AbortSignal.timeout(5000), 'abort')]);
    output.destroy();
    this.#exit.resolve(this.#exitCode);
  }
}

/** Unlike readline, emits an unterminated line once it exceeds `MAX_LINE_LENGTH`, which bounds memory use. */
function readLines(socket: Socket, onLine: (line: string) => void): Promise<void> {
  let partialLine = '';
  socket.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = (partialLine + chunk).split(/\r?\n/);
    partialLine = lines.at(-1)!.length > MAX_LINE_LENGTH ? '' : lines.pop()!;
    for (const line of lines) onLine(line);
  });
  return new Promise((resolve) =>
    socket.once('close', () => {
      if (partialLine) onLine(partialLine);
      resolve();
    }),
  );
}
