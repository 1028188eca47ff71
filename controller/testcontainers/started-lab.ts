import type { Server } from 'node:net';
import { resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Ports } from '../../crd/lab.ts';
import type { PlaytestSpec } from '../../crd/playtest.ts';
import { createDraft } from '../../crd/resource.ts';
import type { BlobRef } from '../util/digest.ts';
import { createTerminalError } from '../util/failure.ts';
import { listenOnPort, LOOPBACK, createRelayServer } from '../util/sockets.ts';
import { applyAndWait } from '../client/apply.ts';
import type { Client } from '../operations/client.ts';
import { removeLabRecordDirectory } from '../provisioning/lab-directory/sync.ts';
import { streamConsoleLines, streamLabEvents } from '../queries/history.ts';
import { inspectLab } from '../provisioning/inspect.ts';
import { stopLab } from '../provisioning/lifecycle.ts';
import { loadPlaytestResult, type PlaytestResult } from '../queries/playtest-result.ts';
import { deleteResource } from '../operations/resources.ts';
import { type ExecOptions, RunningLab } from '../operations/running-lab.ts';
import type { EvidenceEvent } from '../events/event.ts';
import { PORT_ROLES } from '../reconcilers/lab/ports.ts';
import { type DockerOverrides, getRunResourceNames } from '../runtimes/docker/containers.ts';
import { getLatestRunId } from '../protocol/run-plan.ts';

/** A Playtest spec without `lab` and `fleet`. `genre` defaults to `test`. */
export type LabPlaytestSpec = Omit<PlaytestSpec, 'lab' | 'fleet' | 'genre'> & Partial<Pick<PlaytestSpec, 'genre'>>;

export interface StopOptions {
  /** The time in milliseconds that the server has to save before it is signalled. Default: 120000. */
  timeout?: number;
  /** If `false`, the lab and its world are retained for `withReuse()` or `labfleet start`. */
  remove?: boolean;
}

const DEFAULT_PORT_ROLES: Record<number, keyof Ports> = { 25_565: 'server', 25_575: 'rcon' };

/** A Ready lab. Every operation on it is recorded as evidence, which is retained after the lab is deleted. */
export class StartedLabContainer implements AsyncDisposable {
  readonly #client: Client;
  readonly #labels: Record<string, string>;
  readonly #relays = new Map<keyof Ports, { server: Server; port: number }>();
  readonly #playtestNames: string[] = [];
  #runningLab: RunningLab;
  #stopPromise: Promise<void> | undefined;

  private constructor(client: Client, running: RunningLab, labels: Record<string, string>) {
    this.#client = client;
    this.#runningLab = running;
    this.#labels = labels;
  }

  static async open(
    client: Client,
    name: string,
    { endpoint, labels = {} }: DockerOverrides,
  ): Promise<StartedLabContainer> {
    const started = new StartedLabContainer(client, await RunningLab.open(client, name), labels);
    // A remote engine publishes ports on its own loopback interface, so relay them to the local one.
    if (!endpoint?.isLocal) for (const role of PORT_ROLES) await started.#startRelay(role);
    return started;
  }

  /** Returns the lab's name, for use with the `labfleet` command. */
  getName(): string {
    return this.#runningLab.lab.metadata.name;
  }

  /** Returns the name of the sidecar container, which owns the lab's network and ports, for use with `docker`. */
  getContainerName(): string {
    return getRunResourceNames(getLatestRunId(this.#runningLab.lab)).sidecar;
  }

  getLabels(): Record<string, string> {
    return this.#labels;
  }

  getHost(): string {
    return LOOPBACK;
  }

  /** Returns the host port for `port`, a role or a lab port number. 25565 maps to `server`, and 25575 to `rcon`. */
  getMappedPort(port: keyof Ports | number): number {
    const role =
      PORT_ROLES.find((candidate) => candidate === port || this.ports[candidate] === port) ??
      DEFAULT_PORT_ROLES[Number(port)];
    if (!role)
      throw createTerminalError('Usage', `The lab has no port ${port}. Its ports are: ${PORT_ROLES.join(', ')}.`);
    return this.#relays.get(role)?.port ?? this.ports[role];
  }

  /** The ports on which other containers in the lab's network can connect to the lab. */
  get ports(): Ports {
    return this.#runningLab.ports;
  }

  getRconPassword(): string {
    return this.#runningLab.rconPassword;
  }

  /** Returns the game's reply. Throws `CommandFailed` when the game reports a failure, unless `allowFailure` is set. */
  async exec(command: string, options?: ExecOptions): Promise<string> {
    return this.#getConnection().running.exec(command, options);
  }

  /** Runs exactly `ticks` ticks, and leaves the game frozen. Returns the game time before and after. */
  async step(ticks: number): Promise<{ from: number; to: number }> {
    return this.#getConnection().running.step(ticks);
  }

  /** Evaluates `condition`, in the syntax of `execute`. Throws if the game cannot evaluate it. */
  async test(condition: string): Promise<boolean> {
    return this.#getConnection().running.test(condition);
  }

  async score(holder: string, objective: string): Promise<number> {
    return this.#getConnection().running.score(holder, objective);
  }

  /**
   * Returns the NBT of `target`, in the syntax of `data get`: `entity bot Pos`, `block 0 64 0` or `storage ns:id path`.
   */
  async data(target: string): Promise<unknown> {
    return this.#getConnection().running.data(target);
  }

  async players(): Promise<string[]> {
    return this.#getConnection().running.players();
  }

  async gameTime(): Promise<number> {
    return this.#getConnection().running.gameTime();
  }

  /** Lists the files at or under `path`, which is relative to the server directory. */
  async files(path: string): Promise<string[]> {
    return this.#getConnection().running.files(path);
  }

  async readFile(path: string): Promise<Buffer> {
    return buffer(await this.#getConnection().running.read(path));
  }

  /** Saves the world as the snapshot `name`, for use with `withWorld({ snapshot })`. */
  async snapshot(name: string): Promise<BlobRef> {
    return this.#getConnection().running.snapshot(name);
  }

  /** Returns the console lines recorded so far. Like `events()`, it also works after a crash. */
  async logs({ tail }: { tail?: number } = {}): Promise<string[]> {
    return Array.fromAsync(streamConsoleLines(this.#getConnection().client, { name: this.getName() }, { tail }));
  }

  async events(): Promise<EvidenceEvent[]> {
    return Array.fromAsync(streamLabEvents(this.#getConnection().client, { name: this.getName() }));
  }

  /** Returns the document that `labfleet identity --json` prints. */
  async identity(): Promise<Record<string, unknown>> {
    return (await inspectLab(this.#getConnection().client, this.getName())).documents.identity;
  }

  /**
   * Runs a Playtest on the lab's current state, and returns it once it has a verdict. If `spec` has players and the lab
   * lacks Carpet, the lab restarts to add it.
   */
  async playtest(spec: LabPlaytestSpec): Promise<PlaytestResult> {
    const { client } = this.#getConnection();
    const lab = this.getName();
    const name = `${lab.slice(0, 48)}-${crypto.randomUUID().slice(0, 8)}`;
    this.#playtestNames.push(name);
    const finishedPlaytest = await applyAndWait(
      client,
      createDraft('Playtest', { name }, { genre: 'test', ...spec, lab }),
      resolve(),
    );
    // Reconnect, because each run has its own console. After a crash, keep the old connection, which reports the
    // failure on its next use.
    const current = await RunningLab.open(client, lab).catch(() => undefined);
    if (current) {
      this.#runningLab[Symbol.dispose]();
      this.#runningLab = current;
    }
    return loadPlaytestResult(client, finishedPlaytest);
  }

  /** Saves the world, collects the evidence, and then removes the lab. */
  stop(options: StopOptions = {}): Promise<void> {
    return (this.#stopPromise ??= this.#stopAndRemove(options));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  #getConnection(): { client: Client; running: RunningLab } {
    if (!this.#stopPromise) return { client: this.#client, running: this.#runningLab };
    const name = this.getName();
    throw createTerminalError(
      'NotRunning',
      `Lab ${name} has been stopped. \`labfleet events ${name}\` shows its evidence.`,
    );
  }

  async #startRelay(role: keyof Ports): Promise<void> {
    const server = createRelayServer(() => this.#client.dial(this.#runningLab.lab, this.ports[role])).unref();
    this.#relays.set(role, { server, port: await listenOnPort(server, 0, LOOPBACK) });
  }

  async #stopAndRemove({ timeout, remove: shouldRemove = true }: StopOptions): Promise<void> {
    await using client = this.#client;
    const name = this.getName();
    this.#runningLab[Symbol.dispose]();
    for (const { server } of this.#relays.values()) server.close();
    for (const playtest of this.#playtestNames) await deleteResource(client, 'Playtest', playtest);
    if (timeout !== undefined || !shouldRemove) await stopLab(client, name, { timeout: timeout && timeout / 1000 });
    if (!shouldRemove) return;
    await deleteResource(client, 'Lab', name);
    await removeLabRecordDirectory(client, name);
  }
}
