import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { Lab } from '../../../crd/resource.ts';
import type { EventDraft } from '../../events/event.ts';
import { appendDrafts, buildConsoleDraft, TemporaryStore } from '../../../test/fixtures/events.ts';
import { findPublishedSchemaErrors } from '../../../test/fixtures/trajectories.ts';
import { readBundle } from '../format/verify.ts';
import type { FailureClass } from '../../events/event-types.ts';
import { putJson } from '../../storage/store.ts';
import { connect, type ExportOptions, type Labfleet, type Selection } from '../../client/index.ts';

let store: TemporaryStore;
let labfleet: Labfleet;

beforeEach(async () => {
  store = new TemporaryStore();
  labfleet = await connect({ home: store.home, runtime: 'process' });
});
afterEach(async () => {
  vi.useRealTimers();
  await labfleet[Symbol.asyncDispose]();
  await store[Symbol.asyncDispose]();
});

const buildEvent = (type: string, data: object = {}, overrides: object = {}) =>
  ({ type, actor: 'controller', data, ...overrides }) as EventDraft;

const requestMessages = [{ role: 'user', content: 'Play.' }];
const replyMessage = {
  role: 'assistant',
  content: '<think>A private thought.</think>I will.',
  reasoning_content: 'A private thought.',
};

/**
 * Records one trial per entry of `failureClasses`, each with one agent play on a separate lab. A job with an
 * `infrastructure` failure has no `harness.finished` event.
 */
async function recordAttempt(failureClasses: (FailureClass | undefined)[], { attempt = 1, training = false } = {}) {
  const context = `playtest/p/uid/${attempt}`;
  const scenarios = [{ name: 'go', agent: { model: { name: 'm' } } }];
  const spec = { genre: 'test', lab: 'l', trials: failureClasses.length, scenarios, rights: { training } };
  const controllerEvents = [buildEvent('attempt.started', { spec, variants: [{ name: 'v' }] })];
  for (const [index, failureClass] of failureClasses.entries()) {
    const id = { variant: 'v', trial: index + 1, scenario: 'go', retry: 0 };
    const lab = { name: 'l', uid: `${attempt}-${index}`, run: 1 };
    const run = `lab/l/${lab.uid}/1/sidecar`;
    const job = `${context}/v:${id.trial}:go:0`;
    await appendDrafts(store, run, [
      buildEvent('run.ready'),
      buildConsoleDraft('during'),
      buildConsoleDraft('afterwards'),
    ]);
    await appendDrafts(store, job, [
      buildEvent('model.request', { baseURL: 'http://model', body: { model: 'm', messages: requestMessages } }),
      buildEvent('model.reply', { body: { choices: [{ message: replyMessage }] } }, { causes: [`${job}#1`] }),
      ...(failureClass === 'infrastructure' ? [] : [buildEvent('harness.finished')]),
    ]);
    const gates = [
      { gate: 'loaded', status: failureClass ? 'fail' : 'pass', observed: 'saw hunter2', evidence: [`${run}#2`] },
    ];
    controllerEvents.push(
      buildEvent('play.started', { ...id, lab, after: 1, plan: 'plan' }),
      buildEvent('play.finished', {
        ...id,
        until: 2,
        gates,
        outcome: { blame: failureClass, reason: 'Over', message: 'Over.' },
      }),
    );
  }
  await appendDrafts(store, `${context}/controller`, controllerEvents);
}

const finishAttempt = () =>
  appendDrafts(store, 'playtest/p/uid/1/controller', [
    buildEvent('attempt.finished', { verdict: 'Rejected', outcome: { reason: 'Over' } }),
  ]);

async function exportBundle(kind: 'Lab' | 'Playtest', selection: string | Selection, options?: ExportOptions) {
  const bytes = Buffer.concat([...(await labfleet.trajectory(kind, selection, options)).bytes()]);
  expect(findPublishedSchemaErrors('bundle', bytes)).toEqual([]);
  return { ...readBundle(bytes), text: String(bytes) };
}

test('the run of a killed sidecar is open, and partial after run.concluded', async () => {
  await appendDrafts(store, 'lab/l/uid/1/sidecar', [
    buildEvent('command', { command: 'say hi' }, { actor: 'user:ada' }),
  ]);
  const open = await exportBundle('Lab', 'l');
  expect(open).toMatchObject({
    completeness: { status: 'open' },
    nodes: [{ kind: 'input', payload: { command: '[REDACTED]' } }],
  });
  await appendDrafts(store, 'lab/l/uid/1/controller', [
    buildEvent('run.concluded', { reason: 'Killed', failed: true }),
  ]);
  expect(await exportBundle('Lab', 'l', { includeUserContent: true })).toMatchObject({
    completeness: { status: 'partial', material_omissions: ['the end of the run, whose recorder broke off'] },
    outcomes: [{ status: 'failed' }],
  });
});

test('reusing a lab name does not change the earlier export', async () => {
  await appendDrafts(store, 'lab/l/first/1/sidecar', [buildConsoleDraft('one'), buildEvent('run.sealed')]);
  const before = await exportBundle('Lab', 'l');
  expect(before.completeness.status).toBe('complete');
  await appendDrafts(store, 'lab/l/second/1/sidecar', [buildConsoleDraft('two')]);
  expect((await exportBundle('Lab', 'l')).scope.context_id).toBe('lab/l/second/1');
  expect((await exportBundle('Lab', { name: 'l', uid: 'fi' })).text).toBe(before.text);
});

test('a cause before the time range is an external parent', async () => {
  vi.setSystemTime('2026-08-21T12:00:00Z');
  await appendDrafts(store, 'lab/l/uid/1/sidecar', [buildEvent('command', { command: 'list' })]);
  vi.setSystemTime('2026-08-21T12:00:05Z');
  await appendDrafts(store, 'lab/l/uid/1/sidecar', [buildEvent('reply', {}, { causes: ['lab/l/uid/1/sidecar#1'] })]);
  expect((await exportBundle('Lab', 'l', { since: new Date() })).nodes).toMatchObject([
    { external_parents: [{ relation: 'responds_to', source_id: 'lab/l/uid/1/sidecar#1' }] },
  ]);
});

test('a model request is exported in full and redacted, even if the time range omits its base', async () => {
  const stream = 'playtest/p/uid/1/v:1:go:0';
  vi.setSystemTime('2026-08-21T12:00:00Z');
  await recordAttempt(['infrastructure']);
  vi.setSystemTime('2026-08-21T12:00:05Z');
  const message = { role: 'user', content: 'Again.' };
  const base = { seq: 1, messageCount: 1, toolCount: 0 };
  await appendDrafts(store, stream, [
    buildEvent('model.request', { baseURL: 'u', body: { messages: [message] }, base }),
  ]);
  const options = { since: new Date(), includeUserContent: true };
  expect((await exportBundle('Playtest', 'p', options)).nodes.map(({ payload }) => payload)).toEqual([
    { baseURL: 'u', body: { messages: [...requestMessages, message] } },
  ]);
  expect((await exportBundle('Playtest', 'p')).text).not.toMatch(/Play\.|Again\./);
});

test('an export detects a deleted event outside the selected range', async () => {
  await recordAttempt([undefined]);
  store.executeSql("DELETE FROM events WHERE body LIKE '%afterwards%'");
  await expect(exportBundle('Playtest', 'p')).rejects.toMatchObject({ reason: 'EvidenceDamaged' });
});

test('an attempt export lists its omissions and redacts secrets in verifier output', async () => {
  await recordAttempt(['infrastructure']);
  expect((await exportBundle('Playtest', 'p')).completeness.status).toBe('open');
  await finishAttempt();
  store.executeSql('DELETE FROM events WHERE stream = 1; DELETE FROM streams WHERE id = 1');
  const bundle = await exportBundle('Playtest', 'p', { secrets: ['hunter2'], includeUserContent: true });
  expect(bundle.completeness.material_omissions).toEqual([
    'causes or evidence outside the selection',
    'the end of playtest/p/uid/1/v:1:go:0, whose job broke off',
    'the events of lab/l/1-0/1/sidecar after 0',
    "the models' private reasoning",
  ]);
  expect(bundle.verifier_results).toMatchObject([{ output: { observed: 'saw [REDACTED]' } }]);
  expect(bundle.text).not.toMatch(/hunter2|A private thought/);
});

test('concurrent commands store one reward per decided trial, and export filters apply to rewards', async () => {
  await recordAttempt([undefined, 'subject', 'driver']);
  const [trials] = await Promise.all([labfleet.reward('p'), labfleet.reward('p')]);
  expect(trials.map(({ reward }) => reward?.value)).toEqual([1, 0, undefined]);
  expect((await store.getHead('reward/playtest/p/uid/1')).seq).toBe(2);
  const bundle = await exportBundle('Playtest', 'p', { trial: 2, scenario: 'go' });
  expect(bundle).toMatchObject({
    scope: { objective_id: 'trial:v:2', activation_id: 'trial:v:2:go' },
    verifier_results: [{ status: 'fail' }],
    reward_records: [{ value: 0 }],
  });
  expect(bundle.text).not.toMatch(/afterwards|v:1:go/);
  await expect(exportBundle('Playtest', 'p', { trial: 9 })).rejects.toMatchObject({ reason: 'NotFound' });
  await expect(labfleet.reward('p', 'kindness')).rejects.toMatchObject({ reason: 'Usage' });
});

test('a stored reward that was altered, or belongs to another attempt, is omitted', async () => {
  await recordAttempt(['subject']);
  await labfleet.reward('p', { name: 'mine', version: '1', score: () => 0.5 });
  await recordAttempt(['subject'], { attempt: 2 });
  const { data } = JSON.parse((await store.read({ stream: 'reward/playtest/p/uid/1' }))[0]!.body);
  await appendDrafts(store, 'reward/playtest/p/uid/1', [
    buildEvent('reward', { ...data, content: { ...data.content, value: 1 } }),
  ]);
  await appendDrafts(store, 'reward/playtest/p/uid/2', [buildEvent('reward', data)]);
  const first = await exportBundle('Playtest', { name: 'p', number: 1 });
  const second = await exportBundle('Playtest', 'p');
  expect([first, second]).toMatchObject([{ reward_records: [{ policy: 'mine', value: 0.5 }] }, { reward_records: [] }]);
  expect(second.completeness.material_omissions).toContain('stored rewards that do not follow from this attempt: 1');
});

test('a dataset includes only attempts with rights.training', async () => {
  const output = join(store.home, 'data');
  await recordAttempt([undefined]);
  await expect(exportBundle('Playtest', 'p', { allowTraining: true })).rejects.toMatchObject({
    reason: 'TrainingDenied',
  });
  await expect(labfleet.dataset('p', { output })).rejects.toMatchObject({ reason: 'TrainingDenied' });

  await recordAttempt([undefined, 'subject', undefined, undefined], { attempt: 2, training: true });
  await expect(labfleet.dataset('p', { output })).rejects.toMatchObject({ reason: 'NothingToTrainOn' });
  const { attempts, shards } = await labfleet.dataset('p', { output, verdicts: ['Passed'], shardSize: 2 });
  expect(attempts.map(({ granted }) => granted)).toEqual([false, true]);
  expect(shards.map(({ origins }) => origins.map(({ trial }) => trial))).toEqual([[1, 3], [4]]);
  expect(JSON.parse(readFileSync(join(output, 'train-00001.jsonl'), 'utf8'))).toEqual({
    messages: [...requestMessages, { ...replyMessage, weight: 1 }],
  });
  await expect(labfleet.dataset('p', { output })).rejects.toMatchObject({ reason: 'Exists' });
});

test('a prune deletes the server installations that no lab uses', async () => {
  const used = 'a'.repeat(64);
  const unused = 'b'.repeat(64);
  for (const id of [used, unused]) mkdirSync(join(store.home, 'games', id.slice(0, 16)), { recursive: true });
  const { records } = labfleet.client;
  const lab = await records.create({ apiVersion: '', kind: 'Lab', metadata: { name: 'l' }, spec: {} } as Lab);
  await records.updateStatus({ ...lab, status: { lock: await putJson(store, { game: { id: used } }) } } as Lab);
  expect((await labfleet.prune({ dryRun: true })).folders).toHaveLength(1);
  expect((await labfleet.prune({})).folders).toHaveLength(1);
  expect(readdirSync(join(store.home, 'games'))).toEqual([used.slice(0, 16)]);
});
