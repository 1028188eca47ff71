import { appendFile, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { buildEmptyMod, computeFileSha256 } from '../support/jars.ts';
import { createSandbox, RUNTIME, SERVER_HOST, useSharedSandbox } from '../support/sandbox.ts';
import { serveHttp } from '../support/serve-mirror.ts';

describe("the rules of lab_server.py for a lab's jars", { tags: 'portable' }, () => {
  const sandbox = useSharedSandbox();
  const getLabPath = (...path: string[]) => join(sandbox.home, 'labs/a', ...path);
  const readLabDocument = async (name: string) => JSON.parse(await readFile(getLabPath(`${name}.json`), 'utf8'));
  const provisionLab = (...flags: string[]) => sandbox.runOrFail('provision', '--name', 'a', ...flags);
  const startLab = (...flags: string[]) => sandbox.run('start', '--name', 'a', '--wait', '120', ...flags);
  const writeModJar = async (name: string, id: string, version = '1.0.0') =>
    sandbox.write(name, await buildEmptyMod(id, { version }));

  test('provision requires --accept-eula, and --dry-run only prints the Lab', async () => {
    expect(await sandbox.run('provision', '--name', 'a')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--accept-eula'),
    });
    const printed = parse(await provisionLab('--accept-eula', '--void', '--carpet', '--memory', '1G', '--dry-run'));
    expect(printed).toMatchObject({
      kind: 'Lab',
      spec: { acceptEula: true, memory: '1G', mods: [{ modrinth: 'carpet' }], running: false },
    });
    expect(await sandbox.runJson('list')).toEqual([]);
  });

  test('a jar is replaced when its hash changes, and a second provision keeps the unspecified settings', async () => {
    await provisionLab(
      '--accept-eula',
      '--flat',
      '--memory',
      '512M',
      '--test-mod',
      await writeModJar('logger.jar', 'logger'),
    );
    const first = await readLabDocument('lab');
    expect(await provisionLab('--mod-jar', await writeModJar('logger.jar', 'logger', '1.0.1'))).toContain(
      'logger.jar (replaced',
    );
    const { instanceId, serverPort, rconPort, serverVantagePort, bridgeApiPort } = first;
    const mods = [
      {
        name: 'logger.jar',
        version: '1.0.1',
        size: first.mods[0].size,
        sha256: await computeFileSha256(getLabPath('mods/logger.jar')),
        required: true,
      },
    ];
    expect(await readLabDocument('lab')).toMatchObject({
      instanceId,
      serverPort,
      rconPort,
      serverVantagePort,
      bridgeApiPort,
      world: 'flat',
      memory: '512M',
      mods,
    });
    expect(mods[0]?.sha256).toBe(await computeFileSha256(join(sandbox.directory, 'logger.jar')));
  });

  // On a cluster each lab has its own address, and only host ports conflict.
  test.skipIf(RUNTIME === 'kubernetes')("another lab's port is rejected, and no lab is created", async () => {
    const { rconPort } = await readLabDocument('lab');
    const conflict = await sandbox.run('provision', '--name', 'b', '--accept-eula', '--server-port', String(rconPort));
    expect(conflict).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`Port ${rconPort} is already assigned to lab a`),
    });
    expect(await sandbox.runJson('list')).toMatchObject([{ lab: 'a', state: 'stopped', rcon: rconPort }]);
  });

  test.runIf(RUNTIME === 'kubernetes')('two labs without host ports can have the same port', async () => {
    const { rconPort } = await readLabDocument('lab');
    await sandbox.runOrFail('provision', '--name', 'b', '--accept-eula', '--server-port', String(rconPort));
    expect(await sandbox.getLabStatus('b')).toMatchObject({ ports: { server: rconPort } });
    await sandbox.runOrFail('delete', 'lab', 'b');
  });

  test('--mod-url is downloaded on each provision, and replaces the old version', async () => {
    let servedJar = await buildEmptyMod('remote');
    using origin = await serveHttp((_request, response) => response.end(servedJar), SERVER_HOST);
    await provisionLab('--mod-url', `${origin.url}/remote.jar`);
    servedJar = await buildEmptyMod('remote', { version: '2.0.0' });
    expect(await provisionLab('--mod-url', `${origin.url}/remote.jar`)).toContain('remote.jar (replaced');
    await provisionLab('--mod-jar', await writeModJar('remote-3.jar', 'remote', '3.0.0'));
    expect(await readdir(getLabPath('mods'))).toEqual(['logger.jar', 'remote-3.jar']);
  });

  test('modified and unrecorded jars are rejected, and provision records neither', async () => {
    const recordedHash = await computeFileSha256(getLabPath('mods/logger.jar'));
    await writeFile(getLabPath('mods/logger.jar'), await buildEmptyMod('logger', { version: '6.6.6' }));
    await writeFile(getLabPath('mods/stray.jar'), await buildEmptyMod('stray'));
    await provisionLab();
    const { code, stderr } = await startLab();
    expect(code).toBe(2);
    for (const text of [recordedHash, await computeFileSha256(getLabPath('mods/logger.jar')), 'stray.jar'])
      expect(stderr).toContain(text);
    const verified = await sandbox.run('verify', '--name', 'a', '--json');
    expect([verified.code, JSON.parse(verified.stdout).ok]).toEqual([1, false]);
    expect((await sandbox.run('identity', '--name', 'a')).code).toBe(1);
    expect((await startLab('--allow-mod-drift')).stderr).toMatch(/UnrecordedMod: stray.jar/);
  });

  test('modified and unrecorded jars run when flags allow them, and are marked in run.json', async () => {
    expect((await startLab('--allow-mod-drift', '--allow-unrecorded-mod')).code).toBe(0);
    expect(await readLabDocument('run')).toMatchObject({
      modDriftAllowed: true,
      unrecordedModsAllowed: true,
      modsAtStart: [
        {
          name: 'logger.jar',
          sha256: await computeFileSha256(getLabPath('mods/logger.jar')),
          drift: true,
          recorded: true,
        },
        { name: 'remote-3.jar', drift: false, recorded: true },
        { name: 'stray.jar', recorded: false },
      ],
    });
    expect(await sandbox.runOrFail('logs', 'a')).toContain('logger 6.6.6');
  });

  test('a running lab rejects a second start and a new jar, and sets restartPending for a changed setting', async () => {
    expect((await startLab()).stderr).toContain('already running');
    expect(await sandbox.run('provision', 'a', '--mod-jar', await writeModJar('late.jar', 'late'))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Stop it first'),
    });
    await provisionLab('--memory', '640M');
    expect(await sandbox.runJson('status', 'a')).toMatchObject({
      state: 'ready',
      restartPending: true,
      status: { run: 1 },
    });
    await sandbox.runOrFail('stop', '--name', 'a');
    expect((await readLabDocument('run')).stoppedAt).toEqual(expect.any(Number));
    expect((await startLab()).code, 'the --allow flags apply to one start only').toBe(2);
  });

  test('a mod stays required after its jar is deleted, until --forget-mod', async () => {
    await Promise.all(['logger.jar', 'stray.jar'].map((name) => rm(getLabPath('mods', name))));
    await provisionLab();
    expect(await startLab()).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('The required mod logger.jar is missing'),
    });
    await provisionLab('--forget-mod', 'logger.jar');
    expect((await startLab()).code).toBe(0);
    expect(await readLabDocument('identity')).toMatchObject({
      running: true,
      restartPending: false,
      requiredMods: [],
      deploymentProblems: [],
    });
    await appendFile(getLabPath('mods/remote-3.jar'), '!');
    expect((await sandbox.run('verify', 'a')).stdout).toContain('remote-3.jar is recorded as');
  });

  test('a played world is replaced only with --force', async () => {
    await sandbox.runOrFail('stop', 'a', '--timeout', '60');
    expect(await sandbox.run('provision', 'a', '--void')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--force'),
    });
  });
});

test.runIf(RUNTIME !== 'process')('--java is rejected outside the process runtime', async () => {
  const sandbox = await createSandbox();
  expect(await sandbox.run('provision', 'a', '--accept-eula', '--java', 'java')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`the ${RUNTIME} runtime`),
  });
});
