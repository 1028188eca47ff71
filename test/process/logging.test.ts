import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildLabManifest, createSandbox } from '../support/sandbox.ts';
import { buildMinimalPlaytest } from '../support/subjects.ts';

test('the lifecycle of a lab and a playtest are logged with their identifiers, outside stdout and the console log', async () => {
  const sandbox = await createSandbox();
  const manifestPath = await sandbox.writeManifests(
    buildLabManifest('one'),
    buildMinimalPlaytest('check', { lab: 'one' }),
  );
  const applyResult = await sandbox.run('apply', '-f', manifestPath, '--verbose', '--json');
  expect(JSON.parse(applyResult.stdout)).toHaveLength(2);
  for (const pattern of [
    /INFO +phase changed kind=Lab namespace=default name=one run=1 previousPhase=Starting phase=Ready$/m,
    /INFO +attempt started namespace=default kind=Playtest name=check attempt=1$/m,
    /INFO +play finished namespace=default kind=Playtest name=check attempt=1 .*scenario=ticks retry=0/,
    /INFO +attempt finished .*name=check attempt=1 verdict=Passed/,
  ])
    expect(applyResult.stderr).toMatch(pattern);
  expect(applyResult.stderr.match(/ phase=Ready$/gm)).toHaveLength(1);

  expect(await sandbox.run('exec', 'one', 'say private-text')).toMatchObject({ code: 0, stderr: '' });
  expect((await sandbox.run('cp', 'one:missing.txt', '-')).code).toBe(2);
  await sandbox.runOrFail('stop', 'one');
  const consoleLog = await readFile(join(sandbox.home, 'labs/one/logs/console.log'), 'utf8');
  expect(consoleLog).toContain('private-text');
  expect(consoleLog).not.toContain('"level"');
  expect((await sandbox.run('delete', 'lab', 'one', '--verbose')).stderr).toMatch(
    /resource finalized kind=Lab .*name=one/,
  );

  const workerLog = await readFile(join(sandbox.home, 'logs/workers.log'), 'utf8');
  expect(workerLog).not.toContain('private-text');
  const { sidecar = [], job = [] } = Object.groupBy(
    workerLog
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line)),
    ({ component }) => component,
  );
  expect(sidecar.filter(({ level }) => level === 'info').map(({ msg }) => msg)).toEqual([
    'run started',
    'server launched',
    'server ready',
    'server stopping',
    'server exited',
    'run sealed',
  ]);
  for (const record of sidecar) expect(record).toMatchObject({ namespace: 'default', name: 'one', run: 1 });
  expect(job.map(({ msg }) => msg)).toEqual(expect.arrayContaining(['job started', 'job finished']));
  for (const record of job)
    expect(record).toMatchObject({
      namespace: 'default',
      name: 'check',
      attempt: 1,
      job: expect.stringMatching(/^check-/),
    });
});

test('an invalid LABFLEET_LOG_LEVEL is a usage error', async () => {
  const sandbox = await createSandbox();
  sandbox.env.LABFLEET_LOG_LEVEL = 'loud';
  const result = await sandbox.run('list');
  delete sandbox.env.LABFLEET_LOG_LEVEL;
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining('Set it to one of: trace, debug') });
});
