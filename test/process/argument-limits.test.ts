import { expect, test } from 'vitest';
import { createSandbox } from '../support/sandbox.ts';

test('start and stop accept a timeout above the timer maximum, and delete rejects --name with arguments', async () => {
  const sandbox = await createSandbox();
  await sandbox.runJson('provision', 'a', '--accept-eula');
  const noOverflow = { code: 0, stderr: expect.not.stringContaining('Overflow') };
  expect(await sandbox.run('start', 'a', '--wait', '999999999999999')).toMatchObject(noOverflow);
  expect(await sandbox.run('stop', 'a', '--timeout', '3000000')).toMatchObject(noOverflow);

  expect(await sandbox.run('delete', '--name', 'a', 'b')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('cannot be combined with arguments, got "b"'),
  });
  expect(await sandbox.runJson('list')).toHaveLength(1);
});
