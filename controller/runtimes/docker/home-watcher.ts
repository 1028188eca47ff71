import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { RunId } from '../../protocol/run-plan.ts';
import { Daemon } from '../daemon.ts';
import { getDistDirectory } from '../programs.ts';
import { getRunResourceNames } from './containers.ts';
import type { Endpoint } from './endpoint.ts';

/** Waits in bash, which needs a fraction of Node's memory. `read -t` on an idle pipe is a delay that forks no process. */
const WAIT_AND_EXEC_SCRIPT = 'exec 3<> <(:); while [[ -d $0 ]]; do read -r -t 1 -u 3; done; exec "$@"';

/** A container cannot see the home, so a process on this machine stops a run whose home has been removed. */
export class HomeWatcher {
  readonly #id: RunId;
  readonly #directory: string;
  readonly #daemon: Daemon;

  constructor(home: string, id: RunId) {
    this.#id = id;
    this.#directory = join(home, 'watchers', `${id.lab.uid}-${id.run}`);
    this.#daemon = new Daemon(this.#directory, 'watcher');
  }

  async start(endpoint: Endpoint): Promise<void> {
    const { sidecar, server } = getRunResourceNames(this.#id);
    const stopCommand = [process.execPath, join(getDistDirectory(), 'cli', 'stop-containers.cjs'), sidecar, server];
    await mkdir(this.#directory, { recursive: true, mode: 0o700 });
    await this.#daemon.start(['bash', '-c', WAIT_AND_EXEC_SCRIPT, this.#directory, ...stopCommand], {
      cwd: '/',
      log: join(this.#directory, 'watcher.log'),
      // Not an argument, which other users can read, because the endpoint may contain a TLS key.
      env: { LABFLEET_DOCKER_ENDPOINT: JSON.stringify(endpoint) },
    });
  }

  async stop(): Promise<void> {
    await this.#daemon.sendSignal('SIGKILL');
    await rm(this.#directory, { recursive: true, force: true, maxRetries: 5 });
  }
}
