import { expect, test } from 'vitest';
import { applyDoorsFleet, connectToSandbox, DOORS_OPTIONS, getWinningDoor, openDoor } from '../support/environments.ts';
import { buildResourceManifest, createSandbox, type Sandbox } from '../support/sandbox.ts';

/** Each limit has capacity for two labs. Returns the fields of the fleet's labs that it needs. */
const LIMITS = {
  async policy(sandbox: Sandbox) {
    await sandbox.kubectlApply(buildResourceManifest('LabPolicy', 'team', { maxConcurrentPlays: 2 }));
    return {};
  },
  async quota(sandbox: Sandbox) {
    await sandbox.runKubectl('create', 'quota', 'team', '--hard', 'pods=2');
    await sandbox.runKubectl('wait', 'quota/team', '--for', 'jsonpath={.status.used.pods}=0');
    return {};
  },
  async node(sandbox: Sandbox) {
    const [{ status }] = (await sandbox.kubectlGet('nodes')).items;
    const memory = `${Math.floor(0.36 * Number.parseInt(status.allocatable.memory, 10))}Ki`;
    return { resources: { requests: { memory }, limits: { memory } } };
  },
};

test.for(Object.keys(LIMITS))(
  'a prepared episode is evicted for another environment under the limit of a %s',
  { tags: 'slow' },
  async (limit) => {
    const sandbox = await createSandbox();
    await applyDoorsFleet(sandbox, { replicas: 0 }, await LIMITS[limit](sandbox));
    await using labfleet = await connectToSandbox(sandbox);
    const environments = await Promise.all(
      ['a', 'b'].map((name) => labfleet.createEnvironment({ ...DOORS_OPTIONS, name })),
    );
    const getStatus = async (name: string) => (await labfleet.get('Playtest', name))?.status;
    await environments[0]!.reset();
    await expect.poll(async () => (await getStatus('a'))?.activePlays).toBe(2);

    await environments[1]!.reset();
    expect((await getStatus('a'))?.episodes).toContainEqual({
      trial: 2,
      outcome: expect.objectContaining({ reason: 'Unused' }),
    });
    // A vectorized loop waits for every environment before it continues.
    for (const isLast of [false, true]) {
      const steps = environments.map((environment) =>
        environment.step(openDoor(getWinningDoor(environment.observation))),
      );
      expect(await Promise.all(steps)).toMatchObject([{ reward: 1 }, { reward: 1 }]);
      await Promise.all(environments.map((environment) => (isLast ? environment.close() : environment.reset())));
    }
    for (const name of ['a', 'b']) expect(await getStatus(name)).toMatchObject({ verdict: 'Passed', progress: '2/2' });
  },
);

test('a prepared episode whose lab is deleted is replaced, and is no trial', { tags: 'slow' }, async () => {
  const sandbox = await createSandbox();
  await applyDoorsFleet(sandbox, { replicas: 0 });
  await using labfleet = await connectToSandbox(sandbox);
  const environment = await labfleet.createEnvironment({ ...DOORS_OPTIONS, name: 't' });
  const getStatus = async () => (await labfleet.get('Playtest', 't'))?.status;
  await environment.reset();
  await environment.step(openDoor(1));
  await expect.poll(async () => (await getStatus())?.episodes?.[1]?.lab).toBeDefined();
  await sandbox.runKubectl('delete', 'lab', (await getStatus())!.episodes![1]!.lab!);
  expect((await environment.reset()).info.trial).toBe(3);
  await environment.step(openDoor(1));
  await environment.close();
  expect(await getStatus()).toMatchObject({ verdict: 'Passed', progress: '2/2' });
});
