import type { Server, Socket } from 'node:net';
import type { Duplex, Readable } from 'node:stream';
import type { Ports } from '../../crd/lab.ts';
import type { Lab } from '../../crd/resource.ts';
import type { SavedSnapshot } from '../events/snapshots.ts';
import type { BlobRef } from '../util/digest.ts';
import { hasReason, createTerminalError } from '../util/failure.ts';
import { listenOnPort, LOOPBACK, createRelayServer } from '../util/sockets.ts';
import { SidecarClient, type SidecarCalls } from '../protocol/sidecar-client.ts';
import {
  classifyCommand,
  type CommandResult,
  getEffectiveReply,
  isCommandFailure,
} from '../minecraft/command-result.ts';
import {
  parseDataReply,
  parseGameTime,
  parsePlayerList,
  parseScoreReply,
  parseTestOutcome,
} from '../minecraft/replies.ts';
import { parseSnbt } from '../minecraft/snbt.ts';
import { findCondition } from '../resources/conditions.ts';
import type { Client } from './client.ts';
import { getResourceOrThrow } from './resources.ts';
import { formatSidecarStreamName } from '../events/streams.ts';

export interface ExecOptions {
  /** Returns the reply of a failed command, and does not throw. */
  allowFailure?: boolean;
}

function createNotRunningError(lab: Lab): Error {
  const detail = findCondition(lab, 'Ready')?.message ?? 'No run has been started.';
  return createTerminalError('NotRunning', `Lab ${lab.metadata.name} is ${lab.status?.phase ?? 'Pending'}. ${detail}`);
}

/** The console of one run of a lab. The sidecar records every command. */
export class RunningLab implements Disposable {
  readonly lab: Lab;
  readonly ports: Ports;
  /** The password for standard RCON clients, on `ports.rcon`. */
  readonly rconPassword: string;
  readonly #client: Client;
  readonly #sidecar: SidecarClient;
  #signal: AbortSignal | undefined;

  private constructor(client: Client, lab: Lab, sidecar: SidecarClient, rconPassword: string) {
    this.lab = lab;
    this.ports = lab.status?.ports as Ports;
    this.rconPassword = rconPassword;
    this.#client = client;
    this.#sidecar = sidecar;
  }

  /** Trusts a stored `Ready` phase until a call fails, which avoids a query to the runtime. */
  static async open(client: Client, name: string): Promise<RunningLab> {
    const recorded = await client.records.get('Lab', { namespace: client.namespace, name });
    const lab = recorded?.status?.phase === 'Ready' ? recorded : await getResourceOrThrow(client, 'Lab', name);
    const { phase, ports } = lab.status ?? {};
    if (phase !== 'Ready' || !ports) throw createNotRunningError(lab);
    const { pass: credential, rconPassword } = await client.getLabCredentials(lab);
    return new RunningLab(
      client,
      lab,
      new SidecarClient(name, () => client.dial(lab, ports.rcon), credential),
      rconPassword,
    );
  }

  /** Makes `signal` abort every call. The sidecar then cancels a step, or a command that it has not sent yet. */
  abortOn(signal: AbortSignal): this {
    this.#signal = signal;
    return this;
  }

  /** Returns the game's reply. Throws `CommandFailed` when the game reports a failure, unless `allowFailure` is set. */
  async exec(command: string, { allowFailure = false }: ExecOptions = {}): Promise<string> {
    const result = await this.runCommand(command);
    if (isCommandFailure(result) && !allowFailure) throw createTerminalError('CommandFailed', result.message);
    return result.output;
  }

  /** Returns the game's reply as `output`, with the command's status. A failed command does not throw. */
  async runCommand(command: string): Promise<CommandResult & { output: string }> {
    const response = await this.call('exec', { command });
    return { output: response.reply, ...classifyCommand(command, response) };
  }

  /** Runs exactly `ticks` ticks, and leaves the game frozen. Returns the game time before and after. */
  async step(ticks: number): Promise<{ from: number; to: number }> {
    const { from, to } = await this.call('step', { ticks });
    return { from, to };
  }

  /** Evaluates `condition`, in the syntax of `execute`. Throws `UnexpectedReply` if the reply is not a test result. */
  async test(condition: string): Promise<boolean> {
    return (await this.#queryValue(`execute ${condition}`, parseTestOutcome)) === 'passed';
  }

  score(holder: string, objective: string): Promise<number> {
    return this.#queryValue(`scoreboard players get ${holder} ${objective}`, parseScoreReply);
  }

  /** Returns the NBT of `target`, in `data get` syntax: `entity bot Pos`, `block 0 64 0` or `storage ns:id path`. */
  async data(target: string): Promise<unknown> {
    return parseSnbt(await this.#queryValue(`data get ${target}`, parseDataReply));
  }

  players(): Promise<string[]> {
    return this.#queryValue('list', parsePlayerList);
  }

  gameTime(): Promise<number> {
    return this.#queryValue('time query gametime', parseGameTime);
  }

  /** Lists the files at or under `path`, which is relative to the server directory. */
  files(path: string): Promise<string[]> {
    return this.call('list', { path });
  }

  read(path: string): Promise<Readable> {
    return this.#sidecar.read(path);
  }

  /** Stores the world without creating a snapshot. `label` names the save in the lab's events. */
  async saveWorld(label: string): Promise<BlobRef & { totalSize?: number }> {
    const world = await this.call('snapshot', { name: label });
    await this.#client.waitUntil('Lab', this.lab.metadata.name, { done: () => true });
    await this.#acknowledgeStoredEvents();
    return world;
  }

  /** Saves the world as the snapshot `name`, which `world: { snapshot }` can restore. */
  async snapshot(name: string): Promise<SavedSnapshot> {
    const { saveSnapshot } = await import('../events/snapshots.ts');
    const { ObjectName } = await import('../../crd/common.ts');
    const [issue] = ObjectName.safeParse(name).error?.issues ?? [];
    if (issue) throw createTerminalError('Usage', `Invalid snapshot name "${name}": ${issue.message}`);
    const { totalSize, ...world } = await this.saveWorld(name);
    const { metadata, status } = this.lab;
    const data = { name, lab: metadata.name, run: status?.run ?? 0, minecraft: status?.minecraft ?? '', totalSize };
    const actor = await this.#client.getActor();
    return { ...(await saveSnapshot(this.#client.store, actor, data, world)), size: totalSize ?? world.size };
  }

  /** Forwards `localPort` on the loopback address to the lab's port for `role`. Port 0 selects a free port. */
  async forward(role: keyof Ports, localPort: number): Promise<{ port: number; server: Server }> {
    const server = createRelayServer(() => this.#client.dial(this.lab, this.ports[role]));
    return { server, port: await listenOnPort(server, localPort, LOOPBACK) };
  }

  /** Returns a JDWP stream to a lab with `debug: true`. */
  openDebuggerTunnel(): Promise<Duplex> {
    return this.#sidecar.openDebuggerTunnel();
  }

  /** Returns the connection on which an environment plays the lab's episode. */
  openEpisodeTunnel(): Promise<Socket> {
    return this.#sidecar.openEpisodeTunnel();
  }

  async call<Name extends keyof SidecarCalls>(
    name: Name,
    request: SidecarCalls[Name][0],
  ): Promise<SidecarCalls[Name][1]> {
    try {
      return await this.#sidecar.call(name, request, this.#signal);
    } catch (error) {
      this.#signal?.throwIfAborted();
      const currentLab = hasReason(error, 'Unreachable')
        ? await getResourceOrThrow(this.#client, 'Lab', this.lab.metadata.name)
        : this.lab;
      throw currentLab.status?.phase === 'Ready' ? error : createNotRunningError(currentLab);
    }
  }

  [Symbol.dispose](): void {
    this.#sidecar[Symbol.dispose]();
  }

  async #queryValue<T>(command: string, parseReply: (reply: string) => T | undefined): Promise<T> {
    const reply = getEffectiveReply(await this.call('exec', { command }));
    const value = parseReply(reply);
    if (value === undefined)
      throw createTerminalError('UnexpectedReply', `Cannot parse the reply to \`${command}\`: ${reply}`);
    return value;
  }

  /** Frees the spool's copy of a snapshot. If this fails, the copy is deleted when the run ends. */
  async #acknowledgeStoredEvents(): Promise<void> {
    const { metadata, status } = this.lab;
    const { seq } = await this.#client.store.getHead(formatSidecarStreamName(metadata, status?.run ?? 0));
    await this.call('acknowledge', { seq }).catch(() => undefined);
  }
}
