import { Readable } from 'node:stream';
import { hasReason } from '../util/failure.ts';
import type { Client } from '../operations/client.ts';
import { streamLabEvents } from './history.ts';
import { RunningLab } from '../operations/running-lab.ts';

export type LabFiles = Pick<RunningLab, 'files' | 'read'> & Disposable;

/**
 * Opens the server directory of the lab `name` if it is running. Otherwise serves the audit files and crash reports
 * that are recorded in its evidence.
 */
export async function openLabFiles(client: Client, name: string): Promise<LabFiles> {
  if ((await client.get('Lab', name))?.status?.phase === 'Ready') {
    const running = await RunningLab.open(client, name).catch((error: unknown) =>
      hasReason(error, 'NotRunning') ? undefined : Promise.reject(error as Error),
    );
    if (running) return running;
  }
  const chunksByPath = new Map<string, Buffer[]>();
  for await (const { data } of streamLabEvents(client, { name }, { types: ['file'] })) {
    const chunks = (data.offset > 0 && chunksByPath.get(data.path)) || [];
    chunks.push(data.text === undefined ? Buffer.from(data.base64 ?? '', 'base64') : Buffer.from(data.text));
    chunksByPath.set(data.path, chunks);
  }
  return {
    files: async (path) =>
      [...chunksByPath.keys()]
        .filter((file) => path === '.' || file === path || file.startsWith(`${path}/`))
        .toSorted(),
    read: async (path) => Readable.from(chunksByPath.get(path) ?? []),
    [Symbol.dispose]() {},
  };
}
