import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { FailureClass, EventData, PlayId } from '../../controller/events/event-types.ts';
import { AttemptState } from '../../controller/evaluation/attempt-state.ts';
import { openStorageBackend } from '../../controller/storage/local.ts';
import { NamespaceStore } from '../../controller/storage/namespace-store.ts';
import type { PlaytestSpec } from '../../crd/playtest.ts';

export const MODEL = { baseURL: 'http://127.0.0.1/v1', name: 'scripted' };

export async function createTemporaryStore() {
  const home = await mkdtemp(join(tmpdir(), 'labfleet-attempt-'));
  const backend = openStorageBackend(home);
  onTestFinished(async () => {
    await backend.close();
    await rm(home, { recursive: true });
  });
  return new NamespaceStore(backend, 'default');
}

export const ATTEMPT = { playtest: { namespace: 'default', name: 'race', uid: 'u' }, attempt: 1 };

/** Records `attempt.started` in a real store. The default spec is one trial of the scenario `a`, on a fleet. */
export async function openAttemptState(
  overrides: Partial<PlaytestSpec> = {},
  startedData: Partial<EventData['attempt.started']> = {},
) {
  const attemptState = await AttemptState.read(await createTemporaryStore(), ATTEMPT);
  const spec: PlaytestSpec = {
    genre: 'test',
    fleet: 'race',
    trials: 1,
    scenarios: [{ name: 'a', steps: [] }],
    ...overrides,
  };
  await attemptState.recordEvent({
    type: 'attempt.started',
    data: { spec, variants: [{ name: 'default' }], ...startedData },
  });
  return attemptState;
}

const FIRST_PLAY: PlayId = { variant: 'default', trial: 1, scenario: 'a', retry: 0 };

const buildOutcome = (blame?: FailureClass) => ({ blame, reason: 'Some', message: 'Something.' });

export const startPlay = (attemptState: AttemptState, overrides: Partial<EventData['play.started']> = {}) =>
  attemptState.recordEvent({
    type: 'play.started',
    data: { ...FIRST_PLAY, lab: { name: 'a', uid: 'a', run: 1 }, after: 0, ...overrides },
  });

export const finishPlay = (
  attemptState: AttemptState,
  { blame, ...overrides }: Partial<EventData['play.finished']> & { blame?: FailureClass } = {},
) =>
  attemptState.recordEvent({
    type: 'play.finished',
    data: { ...FIRST_PLAY, until: 0, gates: [], outcome: buildOutcome(blame), ...overrides },
  });

export function finishJudgeRun(
  attemptState: AttemptState,
  { blame, ...overrides }: Partial<EventData['hearing.finished']> & { blame?: FailureClass } = {},
) {
  const id = { variant: 'default', trial: 1, judge: 'critic', round: 1 };
  const data = { ...id, criteria: [], outcome: buildOutcome(blame), spent: { tokens: 0, money: 0 }, ...overrides };
  return attemptState.recordEvent({ type: 'hearing.finished', data });
}
