import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getErrorMessage } from '../util/failure.ts';
import { dialTcp, LOOPBACK } from '../util/sockets.ts';
import { CONTAINER_DIRECTORIES, type RunWorkerConfig } from '../protocol/worker-config.ts';
import { SidecarClient } from '../protocol/sidecar-client.ts';
import { type PskCredential, derivePskCredential } from '../protocol/keys.ts';
import { classifyCommand, isCommandFailure } from '../minecraft/command-result.ts';

// Implements `kubectl exec POD -- labfleet exec COMMAND`, for users who have kubectl but not the labfleet CLI.

const CREDENTIALS_PATH = join(CONTAINER_DIRECTORIES.spool, 'shell.json');

interface ExecCredentials {
  lab: string;
  port: number;
  pass: PskCredential;
}

export function writeExecCredentials({ plan, runKey }: RunWorkerConfig): void {
  const credentials: ExecCredentials = {
    lab: plan.lab.name,
    port: plan.ports.rcon,
    pass: derivePskCredential(runKey, 'user:shell'),
  };
  writeFileSync(CREDENTIALS_PATH, JSON.stringify(credentials), { mode: 0o600 });
}

/** Runs `command` through the sidecar in this container, prints the reply, and resolves to the exit code. */
export async function execInLocalLab(command: string): Promise<number> {
  const { lab, port, pass } = JSON.parse(readFileSync(CREDENTIALS_PATH, 'utf8')) as ExecCredentials;
  using sidecarClient = new SidecarClient(lab, () => dialTcp(LOOPBACK, port), pass);
  try {
    const response = await sidecarClient.call('exec', { command });
    writeFileSync(process.stdout.fd, `${response.reply}\n`);
    const result = classifyCommand(command, response);
    if (isCommandFailure(result) || result.status === 'unverified') console.error(result.message);
    return isCommandFailure(result) ? 1 : 0;
  } catch (error) {
    console.error(getErrorMessage(error));
    return 1;
  }
}
