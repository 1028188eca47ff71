import { expect, test } from 'vitest';
import { expectIntactEvidence, waitForLabStatus, restartDaemon } from '../support/faults.ts';
import { buildLabManifest, createSandbox } from '../support/sandbox.ts';

test('the Docker engine is killed: the status reports it, and the evidence and the saved world are intact', async () => {
  const sandbox = await createSandbox('docker');
  await sandbox.apply(buildLabManifest('a'));
  for (const command of ['forceload add 0 0', 'setblock 0 64 0 minecraft:gold_block', 'save-all flush'])
    await sandbox.runOrFail('exec', 'a', command);
  await restartDaemon('dockerd');

  const { latest } = await waitForLabStatus(sandbox, 'a', { phase: expect.stringMatching(/Stopped|Failed/), run: 1 });
  expect(latest.end.reason).toMatch(/^(Terminated|AuditLost|WorldLost)$/);
  const events = await expectIntactEvidence(sandbox, 'a');
  expect(events.filter(({ data }) => data.command === 'save-all flush')).toHaveLength(1);
  const flags = latest.end.reason === 'WorldLost' ? ['--allow-lost-world'] : [];
  await sandbox.runOrFail('start', 'a', '--wait', '120', ...flags);
  expect(await sandbox.runOrFail('exec', 'a', 'execute if block 0 64 0 minecraft:gold_block')).toBe('Test passed');
});
