import { symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { startOriginServer } from '../fixtures/artifacts.ts';
import { buildZipArchive } from '../fixtures/minecraft.ts';
import { DEFAULT_METADATA } from '../../controller/minecraft/pack-metadata.ts';
import { buildEmptyMod } from '../support/jars.ts';
import { readAttemptEvidence, runPlaytest } from '../support/playtests.ts';
import { buildLabManifest, createSandbox } from '../support/sandbox.ts';
import { buildMinimalPlaytest } from '../support/subjects.ts';
import { ZIP_VARIANTS } from '../support/zips.ts';
import { resolveTestLock, STANDIN_MIRROR_URL } from './locks.ts';

const LOAD_FUNCTION_PATH = 'data/demo/function/load.mcfunction';

const buildPackFiles = (...commands: string[]) => ({
  'pack.mcmeta': DEFAULT_METADATA,
  'data/minecraft/tags/function/load.json': '{"values": ["demo:load"]}',
  [LOAD_FUNCTION_PATH]: commands.join('\n'),
});
const buildScoreFiles = (score: number) =>
  buildPackFiles('scoreboard objectives add o dummy', `scoreboard players set #n o ${score}`);
const buildScoreTest = (score: number) =>
  buildMinimalPlaytest('score', {
    lab: 'a',
    scenarios: [{ name: 's', steps: [{ step: 2 }, { assert: `if score #n o matches ${score}` }] }],
  });

test('the last pack in the manifest takes precedence, also after a reorder and an insertion on the same world', async () => {
  const sandbox = await createSandbox();
  const [arena, patch, extra] = ['arena', 'arena-patch', 'extra'].map((name, index) => ({
    name,
    files: buildScoreFiles(index),
  }));
  for (const [datapacks, expected] of [
    [[arena, patch], 1],
    [[patch, arena], 0],
    [[extra, patch, arena], 0],
  ] as const) {
    await sandbox.apply(buildLabManifest('a', { datapacks }));
    await sandbox.runOrFail('exec', 'a', 'function demo:load');
    expect(await sandbox.runOrFail('exec', 'a', 'scoreboard players get #n o')).toContain(`has ${expected}`);
  }
  expect((await sandbox.getLabStatus('a')).run).toBe(3);
});

test('a repository root, and a pack and a jar as PackSquash writes them, are loaded', async () => {
  const sandbox = await createSandbox();
  const obfuscate = ZIP_VARIANTS["PackSquash's combination"]!;
  for (const [path, text] of Object.entries(buildScoreFiles(7))) await sandbox.write(`repo/${path}`, text);
  await symlink('absent', join(dirname(await sandbox.write('repo/.env', 'TOKEN=private')), 'node_modules'));
  await sandbox.write('patch.zip', obfuscate(await buildZipArchive(buildScoreFiles(1))));
  await sandbox.write('mod.jar', obfuscate(await buildEmptyMod('squashed')));
  const manifest = buildLabManifest('a', {
    mods: [{ path: 'mod.jar' }],
    datapacks: [{ path: 'repo' }, { path: 'patch.zip' }],
  });
  expect(await runPlaytest(sandbox, manifest, buildScoreTest(1))).toMatchObject({ code: 0, verdict: 'Passed' });

  await sandbox.write('repo/report.html', 'a report');
  expect(await runPlaytest(sandbox, manifest, buildScoreTest(1))).toMatchObject({ code: 0, attempt: 1 });
  const ready = (await sandbox.readEvents('a')).filter(({ type }) => type === 'run.ready');
  expect(ready.map(({ data }) => data.datapacks.enabled)).toEqual([['repo', 'patch']]);
});

test('an undefined function rejects a subject, and is a warning in another pack', async () => {
  const sandbox = await createSandbox();
  const library = { name: 'library', files: { 'data/lib/function/api.mcfunction': '# API\nfunction lib:typo' } };
  const manifest = buildLabManifest('a', {
    datapacks: [library, { name: 'mine', files: buildPackFiles('function optional:hook') }],
  });
  const getLoadedGate = async (name: string) => (await readAttemptEvidence(sandbox, name)).plays[0]?.gates[0];
  const message = expect.stringContaining('lib:typo in data/lib/function/api.mcfunction:2');

  expect(await runPlaytest(sandbox, manifest, buildMinimalPlaytest('all', { lab: 'a' }))).toMatchObject({
    code: 1,
    verdict: 'Rejected',
  });
  expect(await getLoadedGate('all')).toMatchObject({ gate: 'loaded', status: 'fail', observed: message });
  expect(await runPlaytest(sandbox, buildMinimalPlaytest('mine', { lab: 'a', subject: ['mine'] }))).toMatchObject({
    verdict: 'Passed',
  });
  expect(await getLoadedGate('mine')).toMatchObject({ status: 'pass', warnings: [{ message }] });
});

test.for([
  { cause: 'Rename data/demo/functions', files: { 'data/demo/functions/load.mcfunction': 'say hi' } },
  { cause: 'no "pack" object', files: { ...buildScoreFiles(1), 'pack.mcmeta': '{"id": "demo"}' } },
])('a pack is rejected before the lab starts: $cause', async ({ cause, files }) => {
  const sandbox = await createSandbox();
  const { code, message, run } = await runPlaytest(
    sandbox,
    buildLabManifest('a', { datapacks: [{ name: 'demo', files }] }),
  );
  expect({ code, message, run }).toEqual({ code: 1, message: expect.stringContaining(cause), run: undefined });
});

test('a function is defined by another pack or a nested jar, and a replaced function calls nothing', async () => {
  const nested = await buildZipArchive({
    'fabric.mod.json': '{"schemaVersion": 1, "id": "inner", "version": "1"}',
    'data/demo/function/in_jar.mcfunction': '',
  });
  const mod = await buildZipArchive({
    'fabric.mod.json': '{"schemaVersion": 1, "id": "outer", "version": "1", "jars": [{"file": "inner.jar"}]}',
    'inner.jar': nested,
  });
  const { url } = await startOriginServer((response) => response.end(mod));
  const replaced = 'data/demo/function/replaced.mcfunction';
  const files = buildPackFiles('function demo:in_jar', 'function demo:in_pack', 'function demo:typo');
  const { lock } = await resolveTestLock(STANDIN_MIRROR_URL, {
    acceptEula: true,
    mods: [{ url: `${url}/mod.jar` }],
    datapacks: [
      { name: 'a', files: { ...files, [replaced]: 'function demo:unreachable' } },
      { name: 'b', files: { 'data/demo/function/in_pack.mcfunction': '', [replaced]: '' } },
    ],
  });
  expect(lock.datapacks.map(({ namespaces, undefinedFunctions }) => [namespaces, undefinedFunctions])).toEqual([
    [['demo', 'minecraft'], [{ id: 'demo:typo', file: LOAD_FUNCTION_PATH, line: 3 }]],
    [['demo'], undefined],
  ]);
});

test('two URLs with one basename are two files, and a duplicate URL is rejected', async () => {
  const { url } = await startOriginServer(async (response, _count, request) => {
    const [, directory = '', name] = request.url!.split('/');
    response.end(
      await (name === 'mod.jar' ? buildEmptyMod(directory) : buildZipArchive(buildPackFiles(`say ${directory}`))),
    );
  });
  const toSources = (...paths: string[]) => paths.map((path) => ({ url: `${url}/${path}` }));
  const { lock } = await resolveTestLock(STANDIN_MIRROR_URL, {
    acceptEula: true,
    mods: toSources('aa/mod.jar', 'bb/mod.jar'),
    datapacks: [...toSources('aa/pack.zip', 'bb/Pack.zip'), { name: 'pack-2', files: buildScoreFiles(1) }],
  });
  expect(lock.mods.map(({ id, name }) => `${id} ${name}`)).toEqual(['aa mod.jar', 'bb mod-2.jar']);
  expect(lock.datapacks.map(({ name }) => name)).toEqual(['pack', 'Pack-3', 'pack-2']);
  const repeated = { acceptEula: true, datapacks: toSources('aa/pack.zip', 'aa/pack.zip') };
  await expect(resolveTestLock(STANDIN_MIRROR_URL, repeated)).rejects.toMatchObject({ reason: 'DuplicateName' });
});
