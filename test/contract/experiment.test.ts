import { once } from 'node:events';
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { describe, expect, onTestFinished, test } from 'vitest';
import { dialTcp } from '../../controller/util/sockets.ts';
import { RconClient } from '../../controller/minecraft/rcon-client.ts';
import { computeFileSha256 } from '../support/jars.ts';
import { getFixtureModPath, USES_REAL_GAME, ROOT, useSharedSandbox } from '../support/sandbox.ts';

describe('an experiment with the CLI', { tags: 'not-docker' }, () => {
  const sandbox = useSharedSandbox();
  const execCommand = (command: string, name = 'a') => sandbox.runOrFail('exec', '--name', name, command);
  const readFirstJsonLine = async ({ child }: ReturnType<typeof sandbox.run>, expectedText = '') => {
    onTestFinished(() => void child.kill('SIGINT'));
    for await (const line of createInterface({ input: child.stdout! }))
      if (line.includes(expectedText)) return JSON.parse(line);
  };

  test('build-mod produces the same bytes twice, with no lab started', async () => {
    await sandbox.runOrFail('provision', '--name', 'a', '--accept-eula', '--void', '--fabric-api', '--memory', '512M');
    const buildSmokeMod = (out: string) =>
      sandbox.runJson(
        'build-mod',
        '--source',
        join(ROOT, 'manifests/examples/smoke-mod'),
        '--lab',
        'a',
        '--out',
        out,
        '--version',
        '0.3.0',
      );
    const built = await buildSmokeMod('smoke.jar');
    const rebuilt = await buildSmokeMod('again.jar');
    expect([rebuilt.sha256, await computeFileSha256(join(sandbox.directory, 'smoke.jar'))]).toEqual([
      built.sha256,
      built.sha256,
    ]);
    expect(JSON.parse(await readFile(join(sandbox.directory, 'smoke.jar.build.json'), 'utf8'))).toMatchObject({
      lab: 'a',
      sha256: built.sha256,
    });
  });

  test('the lab has an identity, and passes it to its mods', async () => {
    await sandbox.runOrFail(
      'provision',
      '--name',
      'a',
      '--test-mod',
      'smoke.jar',
      '--mod-jar',
      getFixtureModPath('vantage'),
    );
    expect((await sandbox.run('verify', '--name', 'a', '--require-vantage')).stdout).toContain(
      'port.txt does not exist',
    );
    const identity = await sandbox.runJson('start', '--name', 'a', '--wait', '300');
    expect(identity).toMatchObject({
      lab: 'a',
      running: true,
      serverVantagePortActual: identity.serverVantagePort,
      requiredMods: ['smoke.jar'],
    });
    expect((await readFile(identity.serverVantagePortFile, 'utf8')).trim()).toBe(String(identity.serverVantagePort));
    expect(await sandbox.runJson('verify', '--name', 'a', '--require-vantage')).toMatchObject({
      ok: true,
      problems: [],
    });
    expect(JSON.parse(await sandbox.runOrFail('cp', 'a:audit/start.json', '-'))).toMatchObject({
      version: '0.3.0',
      lab: 'a',
      instance: identity.instanceId,
    });
    expect((await stat(join(sandbox.home, 'labs/a/rcon.json'))).mode & 0o077).toBe(0);
    expect((await sandbox.runJson('status', '--name', 'a', '--tail', '2')).tail).toHaveLength(2);
  });

  test('exec exits with 1 on an unknown command, and step runs exactly N ticks', async () => {
    expect(await sandbox.run('exec', '--name', 'a', 'nonsense')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('<--[HERE]'),
    });
    const { from, to } = await sandbox.runJson('step', 'a', '1000');
    expect([to - from, await execCommand('time query gametime')]).toEqual([1000, `The game time is ${to} tick(s)`]);
  });

  test('events --follow and cp read what a mod writes', async () => {
    const firstEvent = readFirstJsonLine(
      sandbox.run('events', 'a', '--follow', '--type', 'file', '--json'),
      'samples.jsonl',
    );
    await execCommand('smoke sample');
    const { data } = await firstEvent;
    await sandbox.runOrFail('cp', 'a:audit', '.');
    expect(await readFile(join(sandbox.directory, 'audit/samples.jsonl'), 'utf8')).toBe(data.text);
  });

  test('forward exposes the loopback-only vantage and RCON ports, and standard RCON clients are audited', async () => {
    const { ports } = await readFirstJsonLine(sandbox.run('forward', 'a', 'vantage', 'rcon', '--json'));
    const vantage = await dialTcp('127.0.0.1', ports.vantage);
    expect(String(await once(vantage, 'data'))).toContain('hello');
    vantage.destroy();

    const { password } = JSON.parse(await readFile(join(sandbox.home, 'labs/a/rcon.json'), 'utf8'));
    const connectRcon = (candidatePassword: string) =>
      RconClient.connect({ host: '127.0.0.1', port: ports.rcon, password: candidatePassword });
    await expect(connectRcon('wrong')).rejects.toThrow(/password/);
    const clients = await Promise.all([1, 2, 3].map(() => connectRcon(password)));
    const replies = await Promise.all(
      clients.map((client, index) =>
        client.exec(`scoreboard objectives add o${index} dummy`).finally(() => client.close()),
      ),
    );
    expect(replies).toEqual([0, 1, 2].map((index) => `Created new objective [o${index}]`));
    expect((await sandbox.readEvents('a', '--type', 'command')).filter(({ actor }) => actor === 'rcon')).toHaveLength(
      3,
    );
  });

  test('a fork has the same world and jars, and a new instance id', async () => {
    await execCommand('forceload add 0 0');
    await execCommand('setblock 1 64 1 minecraft:gold_block');
    const original = await sandbox.getLabStatus('a');
    const fork = (await sandbox.runJson('fork', 'a', 'b')).status;
    expect(fork.instanceId).not.toBe(original.instanceId);
    expect(fork.mods.map(({ sha256 }) => sha256)).toEqual(original.mods.map(({ sha256 }) => sha256));
    await execCommand('setblock 1 64 1 minecraft:stone');
    expect(await execCommand('execute if block 1 64 1 minecraft:gold_block', 'b')).toBe('Test passed');
    await sandbox.runOrFail('delete', 'lab', 'b');
  });

  test('a save can be copied into a new lab, and stopping clears port.txt for the next start', async () => {
    await execCommand('save-all flush');
    await sandbox.runOrFail('cp', 'a:world', 'my save');
    await sandbox.write('my save/players/data/someone.dat', 'left behind');
    await sandbox.runOrFail('stop', '--name', 'a');
    await sandbox.runOrFail('provision', 'a', '--remove-mod', 'mc-agent-interface', '--world', 'my save', '--force');
    expect(await sandbox.runJson('start', 'a', '--wait', '300')).toMatchObject({ serverVantagePortActual: null });
    expect(await execCommand('execute if block 1 64 1 minecraft:stone')).toBe('Test passed');
    expect((await sandbox.run('cp', 'a:world/players/data/someone.dat', '-')).code).toBe(2);
    expect(await sandbox.runJson('list')).toMatchObject([{ lab: 'a', world: 'copied save', state: 'ready' }]);
  });

  test.skipIf(USES_REAL_GAME)('doctor passes every check', async () => {
    const { checks } = await sandbox.runJson('doctor');
    expect(checks.length).toBeGreaterThan(2);
    expect(checks.filter(({ ok }) => !ok)).toEqual([]);
  });
});
