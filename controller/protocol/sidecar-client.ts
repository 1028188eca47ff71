import type { Socket } from 'node:net';
import type { Duplex, Readable } from 'node:stream';
import type { ConnectionOptions, TlsOptions } from 'node:tls';
import type { BlobRef } from '../util/digest.ts';
import { sendRequest, requestJson, type HttpEndpoint } from '../util/http.ts';
import { openTunnel } from '../util/http-tunnel.ts';
import { type Dial, TlsAgent } from '../util/tunnel.ts';
import type { CommandReply } from '../minecraft/command-result.ts';
import type { EpisodeCall } from './episode.ts';
import type { PskCredential } from './keys.ts';
import type { PlayPlan } from './play-plan.ts';

/**
 * A pre-shared key authenticates both peers, so no lab needs a certificate. TLS 1.2 has PSK-only cipher suites, whereas
 * TLS 1.3 would let a server present a certificate instead.
 */
export const PSK_TLS_OPTIONS = {
  ciphers: 'ECDHE-PSK-CHACHA20-POLY1305',
  maxVersion: 'TLSv1.2',
  ca: [],
} satisfies TlsOptions;

export const buildPskClientOptions = ({ caller, key }: PskCredential): ConnectionOptions => ({
  ...PSK_TLS_OPTIONS,
  pskCallback: () => ({ identity: caller, psk: Buffer.from(key, 'hex') }),
  checkServerIdentity: () => undefined,
});

/** The timeout of a call that does not wait for the game. */
export const SIDECAR_TIMEOUT_MS = 2000;

/** The target of the CONNECT request that reaches the JVM's debug port. */
export const DEBUGGER_TUNNEL = 'debugger:0';

/** The target of the CONNECT request whose connection carries `episode` calls, as a `CallStream`. */
export const EPISODE_TUNNEL = 'episode:0';

export interface StopOptions {
  /** The time that the server has to save before it receives a signal. */
  graceMs?: number;
  discardWorld?: boolean;
  /** Archives the world even if `plan.world.archive` is false. */
  archiveWorld?: boolean;
}

/** The sidecar's calls, as `[request, response]` types. `event` is the id of the event that records the response. */
export interface SidecarCalls {
  exec: [{ command: string; causes?: string[] }, CommandReply & { event: string }];
  /** With `isAtMaxRate`, the caller has frozen the game and set the highest tick rate. */
  step: [{ ticks: number; causes?: string[]; isAtMaxRate?: boolean }, { from: number; to: number; event: string }];
  /** As `step`, but may end after any tick, and does so as soon as a condition in `until` is not false. */
  stepUntil: [SidecarCalls['step'][0] & { until: string[] }, SidecarCalls['step'][1]];
  /** Starts the run's embedded job, unless it has started already. `streamGrant` permits its uploads on a cluster. */
  startJob: [{ plan: PlayPlan; planHash: string; streamGrant: string }, { isFinished: boolean }];
  /** Waits for the driver of the run's episode. `EpisodeCalls` has the type of each response. */
  episode: [EpisodeCall, object];
  /** Responds after all server output is flushed to the spool and, on a cluster, uploaded to the store. */
  mark: [{ quietly?: boolean }, { seq: number }];
  /**
   * Returns the chat lines from index `after`, and the total line count. `error` is why lines may be missing, or null.
   * A sidecar that cannot read `tellraw` and `title` text omits it.
   */
  chat: [{ after: number }, { lines: string[]; count: number; error?: string | null }];
  /** `awaitsFirstTick` is true while a lab that started frozen has run no tick, and so no load function. */
  runState: [object, { lineCount: number; awaitsFirstTick: boolean }];
  /**
   * Finds the first console line after line `after` that contains `text`. `isTruncated` means that lines were dropped.
   */
  findLog: [
    { text: string; after: number; includeStartup?: boolean },
    { match?: { lineNumber: number; line: string }; isTruncated?: boolean },
  ];
  stop: [StopOptions, object];
  /** Sets the time at which the sidecar stops the server because the lab's claim has expired. */
  setClaimExpiry: [{ expiresAt: string }, object];
  /** Returns the world's manifest. `totalSize` includes its parts. */
  snapshot: [{ name: string }, BlobRef & { totalSize?: number }];
  /** Tells the sidecar that the store has its events up to `seq`, so that it deletes their blobs from the spool. */
  acknowledge: [{ seq: number }, object];
  /** Returns the content of a file in the spool, unless it is missing or large. */
  readSpool: [{ file: string }, { base64?: string }];
  /** Hashes the jars that are currently in the server's mods directory. */
  mods: [object, (BlobRef & { name: string })[]];
  /** Lists the files at or under `path`, which is relative to the server directory. */
  list: [{ path: string }, string[]];
}

export type SidecarCaller = Pick<SidecarClient, 'call'>;

/** An HTTP client for the audit sidecar of a running lab. */
export class SidecarClient implements Disposable {
  readonly #endpoint: HttpEndpoint;

  constructor(lab: string, dial: Dial, credential: PskCredential) {
    this.#endpoint = { name: `lab ${lab}`, agent: new TlsAgent(dial, buildPskClientOptions(credential)) };
  }

  call<Name extends keyof SidecarCalls>(
    name: Name,
    request: SidecarCalls[Name][0],
    signal?: AbortSignal,
  ): Promise<SidecarCalls[Name][1]> {
    return requestJson(this.#endpoint, `POST /${name}`, { json: request, signal });
  }

  read(path: string): Promise<Readable> {
    return sendRequest(this.#endpoint, 'POST /read', { json: { path } });
  }

  /** Returns a JDWP stream, which outlives this client. */
  openDebuggerTunnel(): Promise<Duplex> {
    return openTunnel(this.#endpoint, DEBUGGER_TUNNEL);
  }

  openEpisodeTunnel(): Promise<Socket> {
    return openTunnel(this.#endpoint, EPISODE_TUNNEL);
  }

  [Symbol.dispose](): void {
    this.#endpoint.agent.destroy();
  }
}
