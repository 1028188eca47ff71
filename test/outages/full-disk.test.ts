import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../controller/client/index.ts';
import { expectIntactEvidence, waitForLabStatus } from '../support/faults.ts';
import { buildEmptyMod } from '../support/jars.ts';
import { execOrThrow } from '../support/programs.ts';
import { buildLabManifest, Sandbox } from '../support/sandbox.ts';

const VOLUME_BYTES = 32 * 2 ** 20;

test('on a full disk the lab fails with DiskFull, no command runs unrecorded, and it recovers once space is freed', async () => {
  const sandbox = await new Sandbox('process').open();
  await mkdir(sandbox.home);
  await execOrThrow('mount', ['-t', 'tmpfs', '-o', `size=${VOLUME_BYTES}`, 'tmpfs', sandbox.home]);
  onTestFinished(() => sandbox.close(() => execOrThrow('umount', ['--lazy', sandbox.home])));
  await sandbox.apply(buildLabManifest('a'));
  await sandbox.write('new.jar', await buildEmptyMod('new'));
  await using fleet = await connect(sandbox.clientOptions);
  using running = await fleet.openLab('a');

  const fillerPath = join(sandbox.home, 'filler');
  await expect(writeFile(fillerPath, Buffer.alloc(VOLUME_BYTES))).rejects.toThrow('ENOSPC');
  expect(await sandbox.run('push', 'new.jar')).toMatchObject({ code: 1, stderr: expect.stringContaining('DiskFull') });
  let replyCount = 0;
  while (await running.call('exec', { command: `say ${replyCount}` }).catch(() => false)) replyCount++;
  await rm(fillerPath);

  // The server's save fails if it precedes the removal of the filler.
  const { end } = (await waitForLabStatus(sandbox, 'a', { phase: 'Failed' })).latest;
  const isWorldLost = end.reason === 'WorldLost';
  expect(isWorldLost ? end.cause : end.reason).toBe('DiskFull');
  const events = await expectIntactEvidence(sandbox, 'a');
  expect(events.find(({ type }) => type === 'gap').data.why).toContain('disk is full');
  const recordedCommands = events.filter(({ data }) => data.command?.startsWith('say')).map(({ data }) => data.command);
  expect(recordedCommands.slice(0, replyCount)).toEqual(
    Array.from({ length: replyCount }, (_, index) => `say ${index}`),
  );
  await sandbox.runOrFail('push', 'new.jar');
  await sandbox.runOrFail('start', 'a', ...(isWorldLost ? ['--allow-lost-world'] : []));
});
