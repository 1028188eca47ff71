// @module-tag not-docker

import { createHash, randomBytes } from 'node:crypto';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect } from '../../controller/client/index.ts';
import { hashEvent } from '../../controller/events/event.ts';
import { findPublishedSchemaErrors } from '../fixtures/trajectories.ts';
import type { Bundle } from '../../controller/trajectory/format/format.ts';
import { buildLabManifest, buildPlaytestManifest, RUNTIME, SERVER_HOST, useSharedSandbox } from '../support/sandbox.ts';
import {
  callFinish,
  callTools,
  buildCompletion,
  replyInSequence,
  buildJudgeScript,
  serveModel,
  buildToolCall,
} from '../support/scripted-model.ts';

const API_KEY = `sk-${randomBytes(12).toString('hex')}`;
const GOAL = 'Run one command, and stop.';

const sandbox = useSharedSandbox();
const models: Awaited<ReturnType<typeof serveModel>>[] = [];
let rconPassword = '';

const connectLibrary = () =>
  connect({
    home: sandbox.home,
    ...(RUNTIME === 'kubernetes' && { context: 'testhost', namespace: sandbox.namespace }),
  });

const readSandboxFile = (file: string) => readFile(join(sandbox.directory, file));

async function exportTrajectory(file: string, ...args: string[]): Promise<Bundle> {
  await sandbox.runOrFail('trajectory', 'export', '--output', file, ...args);
  expect(findPublishedSchemaErrors('bundle', await readSandboxFile(file))).toEqual([]);
  return JSON.parse(String(await readSandboxFile(file)));
}

/** Runs `task` on the first call and caches its promise, so that tests that share a setup can also run alone. */
function memoizeAsync<T>(task: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => (result ??= task());
}

const ensureRewarded = memoizeAsync(() => sandbox.runJson('reward', '--playtest', 'hello'));
const ensurePlainExport = memoizeAsync(() =>
  ensureRewarded().then(() => exportTrajectory('first.json', '--playtest', 'hello')),
);
const ensureTrainingExport = memoizeAsync(() =>
  ensureRewarded().then(() =>
    exportTrajectory('train.json', '--playtest', 'hello', '--allow-training', '--include-user-content'),
  ),
);
const ensureLabDeleted = memoizeAsync(() => sandbox.runOrFail('delete', 'lab', 'main'));

const serializePayloads = ({ nodes }: Bundle, type: string) =>
  JSON.stringify(nodes.filter(({ topic }) => topic === `labfleet/${type}`).map(({ payload }) => payload));

beforeAll(async () => {
  const leakingReply = buildCompletion({
    content: `My key is ${API_KEY}.`,
    tool_calls: [buildToolCall('run', { command: `say ${API_KEY}` })],
  });
  const turns = replyInSequence(
    leakingReply,
    callTools(['step', { ticks: 2 }], ['run', { command: 'list' }]),
    callFinish('success', 'Done.'),
  );
  models.push(await serveModel(turns, SERVER_HOST), await serveModel(buildJudgeScript('yes'), SERVER_HOST));
  const secretRef = await sandbox.storeSecret('model', 'MODEL_KEY', API_KEY);
  const [agent, judge] = models.map(({ baseURL }) => ({ baseURL, name: 'scripted', secretRef }));

  await sandbox.apply(buildLabManifest('main'));
  {
    await using labfleet = await connectLibrary();
    using running = await labfleet.openLab('main');
    ({ rconPassword } = running);
  }
  await sandbox.runOrFail('exec', 'main', `say the password is ${rconPassword}`);
  await sandbox.apply(
    buildPlaytestManifest('hello', {
      genre: 'test',
      lab: 'main',
      scenarios: [{ name: 'hello', agent: { model: agent, goal: GOAL } }],
      judges: [{ name: 'reader', model: judge, criteria: [{ name: 'polite', question: 'Was it polite?' }] }],
      rights: { training: true },
    }),
  );
});
afterAll(() => Promise.all(models.map((model) => model.close())));

describe('the evidence of a judged playtest', () => {
  test('stores one reward, however often `reward` runs', async () => {
    const [first] = await ensureRewarded();
    expect(first).toMatchObject({ trial: 1, verdict: 'Accepted', reward: { value: 1, stored: true } });
    expect(await sandbox.runJson('reward', 'hello')).toEqual([
      { ...first, reward: { ...first.reward, stored: false } },
    ]);
  });

  test('exports the same bytes twice while its lab is running', async () => {
    const bundle = await ensurePlainExport();
    await sandbox.runOrFail('exec', 'main', 'say later');
    expect(`${await sandbox.runOrFail('trajectory', 'export', '--playtest', 'hello')}\n`).toBe(
      String(await readSandboxFile('first.json')),
    );

    expect(bundle.completeness).toMatchObject({ status: 'partial', material_omissions: ['user content'] });
    expect(JSON.stringify(bundle)).not.toContain(GOAL);
    expect(bundle.rights.training).toBe(false);
    expect(bundle.verifier_results.map((result) => `${result.checked_property} ${result.status}`)).toEqual(
      expect.arrayContaining(['loaded pass', 'noExceptions pass', 'polite pass']),
    );
    expect(bundle.reward_records).toMatchObject([{ policy: 'verdict', value: 1 }]);
    expect(Object.keys(bundle.bindings)).toEqual(expect.arrayContaining(['games', 'harnesses', 'models', 'rubrics']));
    expect(bundle.edges.map(({ relation }) => relation)).toEqual(
      expect.arrayContaining(['responds_to', 'triggered_by', 'result_of', 'started_by', 'decided_by']),
    );
    expect((await sandbox.run('trajectory', 'episode', 'first.json')).stderr).toContain('TrainingDenied');
  });

  test('is signed, and verify distinguishes valid, invalid and unreadable files', async () => {
    await ensurePlainExport();
    await sandbox.runOrFail('trajectory', 'keygen', 'team.key');
    expect((await stat(join(sandbox.directory, 'team.key'))).mode & 0o077).toBe(0);
    await sandbox.runOrFail('trajectory', 'sign', 'first.json', '--key', 'team.key');
    const verifyTrajectory = async (file: string, ...args: string[]) =>
      (await sandbox.run('trajectory', 'verify', file, ...args)).code;
    const signatureFlags = ['--key', 'team.key.pub', '--signature', 'first.json.sig'];
    const text = String(await readSandboxFile('first.json'));
    await sandbox.write('spaced.json', `${text}\n`);
    await sandbox.write('edited.json', text.replace('"pass"', '"fail"'));
    await sandbox.write('cut.json', text.slice(0, 500));
    const codes = [
      verifyTrajectory('first.json', ...signatureFlags),
      verifyTrajectory('spaced.json', ...signatureFlags),
      verifyTrajectory('edited.json'),
      verifyTrajectory('cut.json'),
    ];
    expect(await Promise.all(codes)).toEqual([0, 1, 1, 2]);
  });

  test('yields an episode, and a dataset with the exact messages sent to the model', async () => {
    const bundle = await ensureTrainingExport();
    expect(bundle.completeness).toMatchObject({ status: 'complete', material_omissions: [] });
    expect(await sandbox.runJson('trajectory', 'episode', 'train.json', '-o', 'episode.json')).toMatchObject({
      transitions: 3,
    });
    expect(findPublishedSchemaErrors('episode', await readSandboxFile('episode.json'))).toEqual([]);

    const manifest = await sandbox.runJson('dataset', '--playtest', 'hello', '--verdict', 'Accepted');
    const shard = await readSandboxFile('dataset/train-00000.jsonl');
    const sha256 = createHash('sha256').update(shard).digest('hex');
    expect(manifest).toMatchObject({ rows: 1, shards: [{ sha256, origins: [{ rewards: [{ value: 1 }] }] }] });
    const { messages, tools } = JSON.parse(String(shard)) as { messages: { weight?: number }[]; tools: unknown };
    const lastRequest = models[0]!.requests.at(-1)!;
    expect(messages.slice(0, -1).map(({ weight: _weight, ...message }) => message)).toEqual(lastRequest.messages);
    expect(tools).toEqual(lastRequest.tools);
    // A secret was redacted from the first reply, so its training weight is 0.
    expect(messages.flatMap(({ weight }) => weight ?? [])).toEqual([0, 1, 1]);
  });

  test('contains no secret from a command, a log line or a model reply', async () => {
    const run = await exportTrajectory('lab.json', '--lab', 'main', '--include-user-content');
    expect(run.completeness.status).toBe('open');
    expect(serializePayloads(run, 'command')).toContain('say the password is [REDACTED]');
    expect(serializePayloads(run, 'console')).toContain('the password is [REDACTED]');
    expect(serializePayloads(await ensureTrainingExport(), 'model.reply')).toContain('My key is [REDACTED].');

    await ensureLabDeleted();
    // On a cluster the store's files are inaccessible, so the test scans a dump of all events.
    const stored = [await sandbox.readEvents('main'), await sandbox.readEvents('--playtest', 'hello')];
    await sandbox.write('events.json', JSON.stringify(stored));
    const files = (await readdir(sandbox.directory, { recursive: true, withFileTypes: true })).filter((file) =>
      file.isFile(),
    );
    expect(files.some(({ name }) => name === 'catalog.db')).toBe(RUNTIME !== 'kubernetes');
    for (const { parentPath, name } of files) {
      const bytes = await readFile(join(parentPath, name));
      expect(
        [API_KEY, rconPassword].filter((secret) => bytes.includes(secret)),
        join(parentPath, name),
      ).toEqual([]);
    }
  });

  test.runIf(RUNTIME === 'kubernetes')("rejects a user's appends, except rewards", async () => {
    await ensureRewarded();
    await using labfleet = await connectLibrary();
    const { store } = labfleet.client;
    const streams = [...(await store.listStreams('playtest/')), ...(await store.listStreams('reward/'))];
    expect(streams.length).toBeGreaterThan(2);
    for (const { name, ...head } of streams) {
      const event = hashEvent(head, { type: 'mark', actor: 'controller', data: {} });
      await expect(store.append(name, [event])).rejects.toMatchObject({ reason: 'Forbidden' });
    }
  });

  test('is deleted only by a confirmed prune, once nothing references it', async () => {
    await Promise.all([ensureRewarded(), ensureLabDeleted()]);
    expect(await sandbox.runJson('prune', '--older-than', '0s', '--yes')).toMatchObject({
      evidence: [],
      kept: [{ why: 'it still exists' }, { why: 'playtest hello played on it' }],
    });
    await sandbox.runOrFail('delete', 'playtest', 'hello');
    const unconfirmed = await sandbox.run('prune', '--playtest', 'hello');
    expect(unconfirmed).toMatchObject({ code: 2, stdout: expect.stringContaining('Would remove playtest hello') });
    const { evidence } = await sandbox.runJson('prune', '--playtest', 'hello', '--lab', 'main', '--yes');
    expect(evidence).toMatchObject([{ name: 'hello' }, { name: 'main' }]);
    await using labfleet = await connectLibrary();
    expect(await labfleet.client.store.listStreams('')).toEqual([]);
  });
});
