// @module-tag not-docker

import { expect, test } from 'vitest';
import { openClient } from '../../controller/client/connect.ts';
import { editResource } from '../../controller/operations/resources.ts';
import { checkJvmArgument } from '../../controller/reconcilers/lab/jvm-argument-rules.ts';
import { launchLab } from '../../controller/testcontainers/launch.ts';
import { buildLabManifest, createSandbox } from '../support/sandbox.ts';

test(
  'a setting that conflicts with those of labfleet is rejected before anything is written',
  { tags: 'portable' },
  async () => {
    const sandbox = await createSandbox();
    const manifest = buildLabManifest('a', { jvmArgs: ['-Xmx512M'], properties: { 'pause-when-empty-seconds': 60 } });
    const file = await sandbox.writeManifests(manifest);
    const applied = await sandbox.run('apply', '-f', file);
    expect(applied.code).not.toBe(0);
    expect(applied.stderr).toMatch(/-Xmx512M .*`memory`.*\n.*pause-when-empty-seconds must be 0/);

    const provisioned = await sandbox.run('provision', '--name', 'a', '--accept-eula', '--jvm-arg', '-Xmx512M');
    expect(provisioned.code).not.toBe(0);
    expect(provisioned.stderr).toMatch(/-Xmx512M .*`--memory`/);

    await using client = await openClient(sandbox.clientOptions);
    const containerOptions = { name: 'a', changes: [], labels: {}, aliases: [], startupTimeoutMs: 1000 };
    await expect(launchLab(client, { acceptEula: true, jvmArgs: ['-Xmx512M'] }, containerOptions)).rejects.toThrow(
      '`memory`',
    );
    expect(await sandbox.runOrFail('delete', '-f', file)).toBe('There was nothing to delete.');
  },
);

test('a stored lab with a conflicting setting is rejected by the controller, and can be stopped and deleted', async () => {
  const sandbox = await createSandbox();
  await sandbox.apply(buildLabManifest('a'));
  const launchedEvent = (await sandbox.readEvents('a')).find(({ type }) => type === 'run.launched');
  const systemProperties = (launchedEvent.data.arguments as string[]).filter((argument) => argument.startsWith('-D'));
  expect(systemProperties).not.toEqual([]);
  expect(systemProperties.filter((argument) => !checkJvmArgument(`${argument}-changed`))).toEqual([]);

  // Like kubectl, this update skips client-side validation.
  await using client = await openClient(sandbox.clientOptions);
  await editResource(client, 'Lab', 'a', (stored) => ({ ...stored, spec: { ...stored.spec, jvmArgs: ['-Xmx512M'] } }));
  const { status } = await client.waitUntil('Lab', 'a', {
    done: (stored) => stored?.status?.conditions?.some(({ reason }) => reason === 'InvalidSpec') === true,
  });
  expect(status?.run).toBe(1);
  expect(JSON.stringify(status?.conditions)).toContain('-Xmx512M would be overridden');

  await sandbox.runOrFail('stop', 'a');
  expect(await sandbox.runJson('list')).toMatchObject([{ lab: 'a', state: 'stopped' }]);
  expect((await sandbox.run('start', 'a')).stderr).toContain('`memory`');
  await sandbox.runOrFail('provision', 'a', '--memory', '256M');
  expect(await sandbox.runJson('status', 'a')).toMatchObject({ memory: '256M', extraJvmArgs: [] });
  await sandbox.runOrFail(
    'delete',
    '-f',
    await sandbox.writeManifests(buildLabManifest('a', { jvmArgs: ['-Xmx512M'] })),
  );
  expect(await sandbox.runJson('list')).toEqual([]);
});
