import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import type { PlaytestSpec } from '../../crd/playtest.ts';
import { LocalClient } from '../client/local.ts';
import { AttemptState } from '../evaluation/attempt-state.ts';
import { aggregateTrialResults } from '../evaluation/verdict.ts';
import type { Outcome } from '../events/event-types.ts';
import { ApiError } from '../kube/api-error.ts';
import { connectWithKubeconfig } from '../kube/connect.ts';
import { resolveClientSettings } from '../operations/settings.ts';
import { computePlaytestRevision } from '../reconcilers/playtest/revision.ts';
import { computeSubjectFingerprint, SUBJECT_FORMAT } from '../reconcilers/playtest/subject.ts';
import { createTransientError } from '../util/failure.ts';
import { startDashboard } from './server.ts';

vi.mock('../kube/connect.ts', () => ({ connectWithKubeconfig: vi.fn() }));

const PASSED = { reason: 'Passed', message: 'Passed.' };
const UNUSED = { reason: 'Unused', message: 'No client began the episode.' };
const ENVIRONMENT_SPEC = { scenarios: [{ name: 'walks', environment: {} }] };

/** Serves a home that has the fleet `arena`, and a playtest on it whose first attempt has started. */
async function createFixture(specOverrides: object = {}) {
  const home = await mkdtemp(join(tmpdir(), 'labfleet-dashboard-'));
  const client = new LocalClient(resolveClientSettings({ home, runtime: 'process' }));
  const dashboard = await startDashboard(client, { port: 0, pauseListener: {} });
  onTestFinished(async () => {
    await dashboard[Symbol.asyncDispose]();
    await client[Symbol.asyncDispose]();
    await rm(home, { recursive: true });
  });

  const { records, namespace, store } = client;
  const metadata = { namespace, name: 'arena' };
  const spec: PlaytestSpec = {
    genre: 'test',
    fleet: 'arena',
    scenarios: [{ name: 'walks', steps: [] }],
    ...specOverrides,
  };
  const fleet = await records.create<'LabFleet'>({
    kind: 'LabFleet',
    metadata,
    spec: { template: { spec: {} } },
  } as never);
  const playtest = await records.create<'Playtest'>({ kind: 'Playtest', metadata, spec } as never);
  const { uid } = playtest.metadata;
  const attemptState = await AttemptState.read(store, { playtest: { ...metadata, uid }, attempt: 1 });
  const subject = await computeSubjectFingerprint(records, namespace, spec);
  await attemptState.recordEvent({
    type: 'attempt.started',
    data: { spec, variants: [{ name: 'default' }], subject, subjectFormat: SUBJECT_FORMAT },
  });

  const { origin, hash } = new URL(dashboard.url);
  const sendRequest = async (path: string, body?: object) => {
    const headers = { authorization: hash.replace('#token=', 'Bearer ') };
    const options = { headers, ...(body && { method: 'POST', body: JSON.stringify(body) }) };
    const response = await fetch(`${origin}/api${path}`, options);
    return { statusCode: response.status, ...JSON.parse(await response.text()) };
  };
  return {
    client,
    fleet,
    attemptState,
    sendRequest,
    requestAttempt: (path: string, body?: object) =>
      sendRequest(`/namespaces/default/playtests/arena/${uid}/attempts/1${path}`, body),
    saveStatus: (status: object) =>
      records.updateStatus({
        ...playtest,
        status: { attempt: 1, revision: computePlaytestRevision(playtest), ...status },
      }),
    addPlay: async (trial: number, outcome: Outcome) => {
      const id = { variant: 'default', trial, scenario: 'walks', retry: 0 };
      await attemptState.recordEvent({
        type: 'play.started',
        data: { ...id, lab: { name: 'lab', uid, run: 1 }, after: 0 },
      });
      await attemptState.recordEvent({ type: 'play.finished', data: { ...id, until: 0, gates: [], outcome } });
    },
  };
}

const listCells = ({ cells }) => cells.map(({ trial, status }) => `${trial} ${status.label}`);

it('reports that a verdict is outdated once its fleet has changed', async () => {
  const { client, fleet, addPlay, saveStatus, requestAttempt } = await createFixture({ trials: 1 });
  await addPlay(1, PASSED);
  await saveStatus({ phase: 'Finished', verdict: 'Passed' });
  expect(await requestAttempt('/outdated-reason')).toEqual({ statusCode: 200 });

  fleet.spec.template.spec.minecraft = '26.3';
  await client.records.update(fleet);
  expect((await requestAttempt('/outdated-reason')).message).toContain('is from before fleet arena changed');
});

it('does not show a trial of an ended attempt as waiting', async () => {
  const { attemptState, addPlay, requestAttempt } = await createFixture({ trials: 2 });
  await addPlay(1, PASSED);
  expect(listCells(await requestAttempt('/trials'))).toEqual(['1 Passed', '2 Waiting']);

  const outcome = { blame: 'infrastructure', reason: 'FleetNotFound', message: '' } as const;
  const { variants } = aggregateTrialResults(attemptState);
  await attemptState.recordEvent({ type: 'attempt.finished', data: { verdict: 'Error', variants, outcome } });
  expect(listCells(await requestAttempt('/trials'))).toEqual(['1 Passed', '2 Unfinished']);
  expect((await requestAttempt('/trials/default/2')).status.label).toBe('Unfinished');
});

it('counts the messages of a cause that differ only in numbers', async () => {
  const { addPlay, requestAttempt } = await createFixture({ trials: 4 });
  for (const trial of [1, 2, 3, 4])
    await addPlay(trial, { blame: 'subject', reason: 'Unmet', message: `The score is ${trial}.` });
  expect((await requestAttempt('/results')).causes).toMatchObject([
    { messages: ['The score is 1.'], trialCount: 4, occurrences: [{ trials: [1, 2, 3, 4], messageCount: 4 }] },
  ]);
});

it('omits the unused episodes of an environment, also if it has no others', async () => {
  const { addPlay, requestAttempt } = await createFixture(ENVIRONMENT_SPEC);
  await addPlay(1, UNUSED);
  expect(await requestAttempt('/comparison')).toMatchObject({
    statusCode: 200,
    rejection: 'Cannot compare Playtest arena. Attempt 1 has no trials.',
  });

  await addPlay(5, PASSED);
  await addPlay(2, PASSED);
  expect(listCells(await requestAttempt('/trials'))).toEqual(['2 Passed', '5 Passed']);
  expect((await requestAttempt('/results')).cases).toMatchObject([{ passCount: '2 of 2 passed' }]);
  expect((await requestAttempt('/trials/default/5')).status.label).toBe('Passed');
  expect((await requestAttempt('/trials/default/1')).statusCode).toBe(404);
});

it('rejects a rerun from the page of an earlier attempt, which would abandon the running one', async () => {
  const { client, saveStatus, requestAttempt } = await createFixture();
  const { spec } = await saveStatus({ attempt: 2, phase: 'Running' });
  expect(await requestAttempt('/actions', { action: 'rerun' })).toMatchObject({
    statusCode: 409,
    error: { message: 'Cannot rerun attempt 1 of Playtest arena: its current attempt is 2.' },
  });
  expect((await client.records.get('Playtest', { name: 'arena' }))!.spec).toEqual(spec);
});

it("does not report the controller's rejection of a session as an incorrect dashboard token", async () => {
  const { client, requestAttempt } = await createFixture();
  vi.spyOn(client.store, 'getHead').mockRejectedValue(createTransientError('Unauthenticated', 'The session expired.'));
  expect(await requestAttempt('/results')).toMatchObject({
    statusCode: 403,
    error: { message: 'The session expired.' },
  });
});

it('suggests only the current namespace to a user who may not list namespaces', async () => {
  const { client, sendRequest } = await createFixture();
  vi.spyOn(client, 'getRuntimeName').mockReturnValue('kubernetes');
  const kube = { list: () => Promise.reject(new ApiError({ code: 403 })), close: vi.fn() };
  vi.mocked(connectWithKubeconfig).mockResolvedValue(kube as never);
  expect(await sendRequest('/session')).toMatchObject({ statusCode: 200, namespaces: ['default'] });
});
