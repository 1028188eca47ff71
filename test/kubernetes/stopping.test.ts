import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { buildLabManifest, createSandbox } from '../support/sandbox.ts';

const LAB_NAMES = ['a', 'b', 'c', 'd'];
/** Far below the grace period of 5 minutes, which a Pod that missed its SIGTERM would use up. */
const EXIT_TIMEOUT_MS = 40_000;

test('labs that are deleted or stopped while their Pods start leave promptly', { timeout: 600_000 }, async () => {
  const sandbox = await createSandbox();
  const applyLabs = (spec = {}) => sandbox.kubectlApply(...LAB_NAMES.map((name) => buildLabManifest(name, spec)));
  const waitUntilGone = (kinds: string, message: string) =>
    expect
      .poll(() => sandbox.runKubectl('get', kinds, '--output', 'name'), { timeout: EXIT_TIMEOUT_MS, message })
      .toBe('');

  for (const delayMs of [300, 900, 1500, 2500]) {
    await applyLabs();
    await sleep(delayMs);
    await sandbox.runKubectl('delete', 'labs', '--all', '--wait=false');
    await waitUntilGone('pods,labs', `deleted after ${delayMs} ms`);
  }
  for (const delayMs of [600, 1200]) {
    await applyLabs({ running: true });
    await sleep(delayMs);
    await applyLabs({ running: false });
    await waitUntilGone('pods', `stopped after ${delayMs} ms`);
  }
});
