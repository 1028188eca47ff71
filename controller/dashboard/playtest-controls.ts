import type { PlaytestSpec } from '../../crd/playtest.ts';
import type { Playtest } from '../../crd/resource.ts';
import { createRerunToken, type PauseListener, pausePlaytests } from '../client/apply.ts';
import { type Client, getCapabilities } from '../operations/client.ts';
import { editResource, isSettledOrRejected } from '../operations/resources.ts';
import { getEnvironment } from '../protocol/episode.ts';
import type { AttemptId } from '../protocol/play-plan.ts';
import { getCurrentAttemptNumber } from '../queries/report/build.ts';
import { isAttemptCurrent } from '../reconcilers/playtest/revision.ts';
import { createTerminalError, getErrorMessage } from '../util/failure.ts';

export const PLAYTEST_ACTIONS = ['suspend', 'resume', 'rerun'] as const;
export type PlaytestAction = (typeof PLAYTEST_ACTIONS)[number];

export interface ControlState {
  actions: PlaytestAction[];
  /** Without a cluster, for an unfinished playtest: the process on which its progress depends. */
  reconciledBy?: 'dashboard' | 'command';
  /** The error that ended the dashboard's last wait for the playtest. */
  error?: string;
}

function applyAction({ suspend: _suspend, ...spec }: PlaytestSpec, action: PlaytestAction): PlaytestSpec {
  if (action === 'suspend') return { ...spec, suspend: true };
  return action === 'rerun' ? { ...spec, rerun: createRerunToken() } : spec;
}

/**
 * Suspends, resumes and reruns playtests. Without a cluster nothing else would act on the change, so it then waits for
 * the playtest as `labfleet apply` does, and pauses it when it is disposed.
 */
export class PlaytestControls implements AsyncDisposable {
  readonly #client: Client;
  readonly #pauseListener: PauseListener;
  readonly #abortController = new AbortController();
  /** By playtest name. */
  readonly #waits = new Map<string, Promise<unknown>>();
  /** By playtest UID. */
  readonly #errors = new Map<string, string>();

  constructor(client: Client, pauseListener: PauseListener) {
    this.#client = client;
    this.#pauseListener = pauseListener;
  }

  getState(playtest: Playtest): ControlState {
    const { metadata, spec, status } = playtest;
    // The client of an environment starts its episodes, and waits for them.
    if (getEnvironment(spec) || metadata.deletionTimestamp) return { actions: [] };
    if (isAttemptCurrent(playtest) && status?.phase === 'Finished') return { actions: ['rerun'] };
    const needsWait = !getCapabilities(this.#client, playtest).hasController && !isSettledOrRejected(playtest);
    const waiter = this.#waits.has(metadata.name) ? 'dashboard' : 'command';
    const reconciledBy = needsWait ? waiter : undefined;
    const isOffered = { suspend: !spec.suspend, resume: spec.suspend || reconciledBy === 'command', rerun: true };
    const actions = PLAYTEST_ACTIONS.filter((action) => isOffered[action]);
    return { actions, reconciledBy, error: this.#errors.get(metadata.uid) };
  }

  /** `uid` and `attempt` keep an outdated page from changing a later playtest or abandoning a later attempt. */
  async performAction({ playtest: { name, uid }, attempt }: AttemptId, action: PlaytestAction): Promise<void> {
    const playtest = await editResource(this.#client, 'Playtest', name, (stored) => {
      if (stored.metadata.uid !== uid)
        throw createTerminalError('NotFound', `Playtest ${name} with UID ${uid} was deleted.`);
      const currentAttempt = getCurrentAttemptNumber(stored);
      if (attempt !== currentAttempt)
        throw createTerminalError(
          'Refused',
          `Cannot ${action} attempt ${attempt} of Playtest ${name}: its current attempt is ${currentAttempt}.`,
        );
      if (!this.getState(stored).actions.includes(action))
        throw createTerminalError('Refused', `Cannot ${action} Playtest ${name} in its current state.`);
      return { ...stored, spec: applyAction(stored.spec, action) };
    });
    if (!getCapabilities(this.#client, playtest).hasController) this.#startWait(playtest);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const names = [...this.#waits.keys()];
    this.#abortController.abort();
    await Promise.all(this.#waits.values());
    await pausePlaytests(this.#client, names, this.#pauseListener);
  }

  /** Queues behind the previous wait, which may have seen its playtest settle just before this change. */
  #startWait({ metadata: { name, uid } }: Playtest): void {
    const { signal } = this.#abortController;
    const done = (current?: Playtest): boolean => current?.metadata.uid !== uid || isSettledOrRejected(current);
    this.#errors.delete(uid);
    const wait: Promise<unknown> = Promise.resolve(this.#waits.get(name))
      .then(() => this.#client.waitUntil('Playtest', name, { signal, done }))
      .catch((error: unknown) => this.#errors.set(uid, getErrorMessage(error)))
      .finally(() => this.#waits.get(name) === wait && this.#waits.delete(name));
    this.#waits.set(name, wait);
  }
}
