import { readdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { extract } from 'tar';
import { beforeAll, describe, expect, test } from 'vitest';
import { readAttemptEvidence, startScriptedModel } from '../support/playtests.ts';
import { buildLabManifest, buildPlaytestManifest, ROOT, useSharedSandbox } from '../support/sandbox.ts';
import { buildJudgeScript } from '../support/scripted-model.ts';
import { computeFingerprints } from './fingerprints.ts';

// Each fixture holds what one release wrote; see write-fixture.ts. A failure here means that an upgrade would break
// users' data or restart their labs, so fix the product and leave the fixture as it is.

const FIXTURE_DIRECTORY = join(import.meta.dirname, 'fixtures');

const parseJsonLines = (text: string) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** Returns the path of every object key in `value`, as in `.target.lab.name`. */
const listKeyPaths = (value: unknown, prefix = ''): string[] =>
  Object.entries(typeof value === 'object' && value ? value : {}).flatMap(([key, child]) => [
    `${prefix}.${key}`,
    ...listKeyPaths(child, `${prefix}.${key}`),
  ]);

describe.each(readdirSync(FIXTURE_DIRECTORY))('the data in %s', (fixtureName) => {
  const sandbox = useSharedSandbox();
  beforeAll(() => extract({ file: join(FIXTURE_DIRECTORY, fixtureName), cwd: sandbox.directory }));

  const readText = (path: string) => readFile(join(sandbox.directory, path), 'utf8');
  const readJson = async (path: string) => JSON.parse(await readText(path));

  /** Returns the key paths of the stored Plan that the last event of `type` refers to. */
  async function listPlanKeys(name: string, type: 'play.started' | 'hearing.started') {
    const sha256 = (await readAttemptEvidence(sandbox, name, '--type', type)).filterByType(type).at(-1)!.data.plan!;
    return listKeyPaths(await readJson(`home/store/blobs/${sha256.slice(0, 2)}/${sha256}`));
  }

  test('a lab has the same revision, world id and lock inputs, and its Plan keeps every key', async () => {
    const expected = await readJson('fingerprints.json');
    const actual = await computeFingerprints(ROOT);
    expect(Object.keys(expected)).not.toEqual([]);
    for (const name of Object.keys(expected)) {
      expect(actual[name].hashes, name).toEqual(expected[name].hashes);
      expect(listKeyPaths(actual[name].plan), name).toEqual(expect.arrayContaining(listKeyPaths(expected[name].plan)));
    }
  });

  test.each([
    ['passing', 'Passed', 1, 0],
    ['failing', 'Rejected', 2, 2],
    ['sandbox', 'Passed', 1, 0],
    ['game', 'Accepted', 4, 0],
  ])('playtest %s keeps its events, its report and the verdict %s', async (name, verdict, caseCount, failureCount) => {
    const [events, report, explanation] = await Promise.all([
      sandbox.readEvents('--playtest', name),
      sandbox.runJson('report', name, '--baseline', `reports/${name}.json`),
      sandbox.runOrFail('explain', name),
      sandbox.runOrFail('report', name, '--output', `${name}.xml`),
      // An export checks the hash chain of every stream that it reads.
      sandbox.runOrFail('trajectory', 'export', '--playtest', name, '--output', `${name}.trajectory.json`),
    ]);
    expect(events).toEqual(parseJsonLines(await readText(`events/${name}.jsonl`)));
    expect(report).toMatchObject(await readJson(`reports/${name}.json`));
    expect(report.variants).toMatchObject([{ verdict, comparison: { status: 'compared', change: { passed: 0 } } }]);
    expect(explanation).toContain(`Trial 1 of variant default: ${verdict}`);
    expect(await readText(`${name}.xml`)).toContain(`tests="${caseCount}" failures="${failureCount}" errors="0"`);
    await sandbox.runOrFail('trajectory', 'verify', `${name}.trajectory.json`);
  });

  test('the signed trajectory and its episode verify, and the dataset has the same rows and rewards', async () => {
    await Promise.all([
      sandbox.runOrFail('trajectory', 'verify', 'trajectory.json', '--key', 'signing.key.pub'),
      sandbox.runOrFail('trajectory', 'verify', 'episode.json'),
      sandbox.runOrFail('trajectory', 'episode', 'trajectory.json', '--output', 'new-episode.json'),
      sandbox.runOrFail('dataset', '--playtest', 'game', '--output', 'new-dataset'),
      sandbox.runOrFail('report', 'game', '--output', 'game.html'),
    ]);
    await sandbox.runOrFail('trajectory', 'verify', 'new-episode.json');
    const { rows, attempts, shards } = await readJson('dataset/manifest.json');
    expect(await readJson('new-dataset/manifest.json')).toMatchObject({
      rows,
      attempts,
      shards: [{ origins: shards[0].origins }],
    });
    expect(await readText('game.html')).toContain('A scripted reason');
  });

  test('applying the same manifests changes no resource and starts no attempt', async () => {
    const files = ['pool', 'sandbox', 'game'].flatMap((name) => ['-f', `${name}.yaml`]);
    const unchanged = { metadata: { generation: 1 } };
    expect(await sandbox.runJson('apply', ...files)).toMatchObject([
      unchanged,
      { ...unchanged, status: { attempt: 1, verdict: 'Passed' } },
      { ...unchanged, status: { attempt: 1, verdict: 'Accepted' } },
    ]);
  });

  test('a stored trial can be judged again, with a Plan that keeps every key', async () => {
    const storedKeys = await listPlanKeys('game', 'hearing.started');
    const { model } = await startScriptedModel(sandbox, buildJudgeScript('no'));
    const spec = { genre: 'test', lab: 'main', scenarios: [{ name: 'unused', steps: [{ step: 1 }] }] };
    const manifest = await sandbox.writeManifests(
      buildPlaytestManifest('game', { ...spec, judges: [{ name: 'critic', model }] }),
    );
    const { code, stdout } = await sandbox.run('rejudge', 'game', '-f', manifest);
    expect([code, stdout]).toEqual([1, expect.stringContaining('JudgeFailed')]);
    expect(await listPlanKeys('game', 'hearing.started')).toEqual(expect.arrayContaining(storedKeys));
  });

  test('the stopped lab starts from its Lock on its world, and a new lab starts from the snapshot', async () => {
    const stored = await sandbox.getLabStatus('main');
    await Promise.all([
      sandbox.runOrFail('apply', '-f', 'main.yaml'),
      sandbox.apply(buildLabManifest('copy', { world: { snapshot: 'built' } })),
    ]);
    expect(await sandbox.runOrFail('exec', 'main', 'scoreboard players get #saved race')).toContain('has 8');
    expect(await sandbox.runOrFail('exec', 'copy', 'scoreboard players get #saved race')).toContain('has 7');
    expect(await sandbox.runJson('apply', '-f', 'main.yaml', '-f', 'passing.yaml')).toMatchObject([
      { status: { run: stored.run + 1, lock: stored.lock, latest: { revision: stored.latest.revision } } },
      { status: { attempt: 1, verdict: 'Passed' } },
    ]);
    await sandbox.runOrFail(
      'trajectory',
      'export',
      '--lab',
      'main',
      '--run',
      String(stored.run),
      '--output',
      'lab.json',
    );
    await sandbox.runOrFail('trajectory', 'verify', 'lab.json');
  });

  test('a stored playtest can be played again, with a Plan that keeps every key', async () => {
    const storedKeys = await listPlanKeys('passing', 'play.started');
    expect(await sandbox.runJson('apply', '-f', 'main.yaml', '-f', 'passing.yaml', '--rerun')).toMatchObject([
      {},
      { status: { attempt: 2, verdict: 'Passed' } },
    ]);
    expect(await listPlanKeys('passing', 'play.started')).toEqual(expect.arrayContaining(storedKeys));
  });
});
