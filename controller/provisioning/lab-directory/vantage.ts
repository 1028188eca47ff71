import { readFile, rm } from 'node:fs/promises';
import { posix } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Lab } from '../../../crd/resource.ts';
import { ignoreEnoent } from '../../util/failure.ts';
import { writeFileAtomically } from '../../util/files.ts';
import { type Client, getCapabilities } from '../../operations/client.ts';
import { RunningLab } from '../../operations/running-lab.ts';
import { DEFAULT_SERVER_DIR } from '../../protocol/run-plan.ts';

export const VANTAGE_MOD_ID = 'mc-agent-interface';

const parsePort = (content: string | undefined): number | null => Number(content?.trim()) || null;

/** Reads the port in `port.txt`. For a container, also copies it to `portFile`, where a local bridge reads it. */
export async function readVantagePort(client: Client, lab: Lab, portFile: string): Promise<number | null> {
  if (!getCapabilities(client, lab).usesContainers)
    return parsePort(await readFile(portFile, 'utf8').catch(ignoreEnoent));
  using running =
    lab.status?.phase === 'Ready' ? await RunningLab.open(client, lab.metadata.name).catch(() => undefined) : undefined;
  const containerPath = posix.join(lab.spec.serverDir ?? DEFAULT_SERVER_DIR, 'port.txt');
  const port = parsePort(await running?.read(containerPath).then(text, () => undefined));
  await (port ? writeFileAtomically(portFile, `${port}\n`) : rm(portFile, { force: true }));
  return port;
}
