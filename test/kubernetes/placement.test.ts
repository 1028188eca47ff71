import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { buildContainerJudge, runPlaytest } from '../support/playtests.ts';
import { buildLabManifest, useSharedSandbox } from '../support/sandbox.ts';
import { buildMinimalPlaytest } from '../support/subjects.ts';

const sandbox = useSharedSandbox();

const bridge = {
  name: 'bridge',
  image: `labfleet/audit:${manifest.version}`,
  command: ['node', '-e', "process.on('SIGTERM', () => process.exit()); setInterval(() => {}, 1e6)"],
};
const buildLabWithSidecar = (overrides: object = {}) =>
  buildLabManifest('a', { sidecars: [bridge], storage: { size: '1Gi' }, ...overrides });

test('a playtest and its judge complete alongside a user sidecar that never exits', async () => {
  const setup = ['forceload add 0 0', 'setblock 0 64 0 minecraft:gold_block'].map((run) => ({ run }));
  const result = await runPlaytest(
    sandbox,
    buildLabWithSidecar(),
    buildMinimalPlaytest('beside', {
      lab: 'a',
      setup,
      judges: [buildContainerJudge('own', 'yes')],
      brief: 'It ticks.',
    }),
  );
  expect(result, result.message).toMatchObject({ verdict: 'Accepted' });
});

test('the Pod has no probe that could terminate a slow startup', async () => {
  const [{ spec }] = (await sandbox.kubectlGet('pods', '--selector', 'labfleet.dev/lab=a')).items;
  expect(spec.restartPolicy).toBe('Never');
  expect(spec.containers.flatMap(Object.keys).filter((field: string) => field.endsWith('Probe'))).toEqual([]);
});

test('a world on a volume persists across runs with no archive, and the volume is deleted with the lab', async () => {
  const [{ status }] = await sandbox.apply(buildLabWithSidecar({ restart: 1 }));
  expect([status.run, status.world.sha256]).toEqual([2, undefined]);
  expect(await sandbox.runOrFail('exec', 'a', 'execute if block 0 64 0 minecraft:gold_block')).toBe('Test passed');
  await sandbox.runOrFail('delete', 'lab', 'a');
  await expect.poll(async () => (await sandbox.kubectlGet('persistentvolumeclaims')).items).toEqual([]);
});
