import { once } from 'node:events';
import { mkdtempDisposable, readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished, vi } from 'vitest';
import { buildNewLab, PORTS } from '../../test/support/resources.ts';
import type { Lock } from '../artifacts/lock.ts';
import { dialTcp, LOOPBACK } from '../util/sockets.ts';
import { buildRunWorkerConfig } from '../protocol/worker-config.ts';
import type { WorkerTransport } from '../protocol/worker-transport.ts';
import { planRun } from '../reconcilers/lab/plan.ts';
import { AuditedRun } from './run.ts';

vi.mock('./gateway.ts');

const GAME = { id: '', minecraft: '26.2', loader: '', java: 25, mainClass: 'Main', classpath: [], files: [] };
const LOCK: Lock = { format: 1, gameSource: '', game: GAME, mods: [], datapacks: [] };

async function waitForPort(portFile: string): Promise<number> {
  for (; ; await sleep(5)) {
    const port = await readFile(portFile, 'utf8').catch(() => undefined);
    if (port) return Number(port);
  }
}

it('terminates a JVM that keeps running after a crash, and reports the reason Crashed', async () => {
  await using home = await mkdtempDisposable(join(tmpdir(), 'labfleet-run-'));
  const directories = { game: home.path, stage: home.path, server: join(home.path, 'server'), spool: home.path };
  const world = { inPlace: false, archive: false };
  const plan = planRun(buildNewLab(), { run: 1, lock: LOCK, lockHash: '', ports: PORTS, world });
  const transport: WorkerTransport = { withBlob: vi.fn(), attachSpool: () => async () => undefined };
  const echoed = Promise.withResolvers<void>();
  vi.spyOn(process.stdout, 'write').mockImplementation(() => (echoed.resolve(), true));
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers().restoreAllMocks());

  const runPromise = new AuditedRun(buildRunWorkerConfig('key', plan, ''), directories, transport).execute();
  const port = await waitForPort(join(directories.stage, 'go'));
  const control = await dialTcp(LOOPBACK, port);
  const output = await dialTcp(LOOPBACK, port);
  output.write('[12:00:00] [Server thread/ERROR]: Encountered an unexpected exception\n');
  await echoed.promise;
  vi.advanceTimersByTime(15_000);

  expect(String(await once(control, 'data'))).toMatch(/^TERM\n/);
  output.end();
  control.end('exit 143\n');
  await runPromise;
  expect(await readFile(join(directories.spool, 'events-0'), 'utf8')).toMatch(/"run.exited".*"reason":"Crashed"/);
});
