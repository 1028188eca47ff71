import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { executeProgram, getFixtureModPath, buildLabManifest, createSandbox } from '../support/sandbox.ts';

test('twenty concurrent provision commands get distinct ports, and share each download', async () => {
  const sandbox = await createSandbox();
  const results = await Promise.all(
    Array.from({ length: 20 }, (_, index) => sandbox.run('provision', `lab-${index}`, '--accept-eula', '--carpet')),
  );
  expect(results.filter(({ code }) => code !== 0)).toEqual([]);
  expect(
    new Set(
      (await sandbox.runJson('list')).flatMap(({ server, rcon, vantage, bridge }) => [server, rcon, vantage, bridge]),
    ).size,
  ).toBe(80);
  const fetched = results.flatMap(({ stderr }) => stderr.match(/^Fetching .*/gm) ?? []);
  expect(fetched).toEqual([...new Set(fetched)]);
  expect(fetched.join()).toContain('server.jar');
});

test('a kill -9 at any point leaves a lab that the next command can use or delete', async () => {
  const sandbox = await createSandbox();
  const commands = [
    [
      'provision',
      'a',
      '--accept-eula',
      '--fabric-api',
      '--memory',
      '512M',
      '--test-mod',
      getFixtureModPath('smoke-1.0.0'),
    ],
    ['start', 'a', '--wait', '120'],
    ['stop', 'a'],
    ['delete', 'lab', 'a', '--ignore-not-found'],
  ];
  for (const command of commands) {
    // The delay before SIGKILL increases on each iteration, until the command completes.
    let result;
    for (let delayMs = 60; result?.code !== 0 && !result?.stderr.includes('already running'); delayMs *= 1.15) {
      const running = sandbox.run(...command);
      void sleep(delayMs).then(() => running.child.kill('SIGKILL'));
      result = await running;
      expect(result.code === 128 || result.code === 0 || result.stderr.includes('already running'), result.stderr).toBe(
        true,
      );
    }
    if (command[0] !== 'start') continue;
    await expect.poll(async () => (await sandbox.run('exec', 'a', 'smoke version')).stdout).toBe('smoke 1.0.0\n');
    expect(await sandbox.runJson('verify', 'a')).toMatchObject({ ok: true });
  }
  expect(await readdir(join(sandbox.home, 'labs'))).toEqual([]);
  expect((await executeProgram('ps', ['-eww', '-o', 'args'])).stdout).not.toContain(sandbox.home);
});

test('a run that was recorded and never launched is launched by the next start', async () => {
  const sandbox = await createSandbox();
  // A file at the path of the `running` directory fails the launch at the point where a kill would interrupt it.
  const blockingFile = await sandbox.write('home/running', '');
  expect((await sandbox.run('apply', '-f', await sandbox.writeManifests(buildLabManifest('a')))).code).toBe(1);
  await rm(blockingFile);
  expect(await sandbox.run('start', 'a')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('already running'),
  });
  await expect.poll(() => sandbox.getLabStatus('a')).toMatchObject({ phase: 'Ready', run: 1 });
});
