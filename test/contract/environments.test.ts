import { expect, test } from 'vitest';
import { applyDoorsFleet, connectToSandbox, DOORS_OPTIONS, getWinningDoor, openDoor } from '../support/environments.ts';
import { createSandbox } from '../support/sandbox.ts';

test('an episode and its fork are independent trials, which export and verify', { tags: 'not-docker' }, async () => {
  const sandbox = await createSandbox();
  await applyDoorsFleet(sandbox, { replicas: 0 });
  await using labfleet = await connectToSandbox(sandbox);
  const environment = await labfleet.createEnvironment({ ...DOORS_OPTIONS, name: 't', parallelism: 2, prefetch: true });
  const { observation, info } = await environment.reset();
  expect(observation).toMatchObject({ started: true, chat: [expect.stringContaining('Read the sign')] });
  expect(info).toMatchObject({ playtest: 't', trial: 1 });

  const cheat = await environment.step([{ run: 'scoreboard players set #state doors 1' }, { step: 1 }]);
  expect(cheat).toMatchObject({ reward: 0, terminated: false, observation: { tick: observation.tick } });
  expect(cheat.info).toMatchObject({ results: [{ result: 'refused' }], error: expect.stringContaining('genre game') });
  const moved = await environment.step([{ do: 'move forward' }, { step: 3 }, { do: 'stop' }, { step: 10 }]);
  expect(moved.observation.players).not.toEqual(observation.players);

  // The next episode is prepared meanwhile, and has to be evicted for the fork.
  const listEpisodes = async () => (await labfleet.get('Playtest', 't'))?.status?.episodes;
  await expect.poll(listEpisodes).toMatchObject([{ trial: 1 }, { trial: 2, lab: expect.any(String) }]);
  const fork = await environment.fork();
  expect(JSON.stringify(fork.observation)).toBe(JSON.stringify(moved.observation));
  const door = getWinningDoor(observation);
  const lost = await environment.step(openDoor((door % 3) + 1));
  const won = await fork.step(openDoor(door));
  expect(lost).toMatchObject({ reward: 0, terminated: true, truncated: false, observation: { ending: 'lose' } });
  expect(won).toMatchObject({ reward: 1, terminated: true, truncated: false });
  expect(won.info.trial).not.toBe(lost.info.trial);
  expect(won.observation).toEqual({ ...lost.observation, ending: 'win' });
  await expect(environment.step([])).rejects.toMatchObject({ reason: 'ResetNeeded' });

  await Promise.all([environment.close(), fork.close()]);
  expect((await labfleet.get('Playtest', 't'))?.status).toMatchObject({ verdict: 'Passed', progress: '2/2' });
  await expect.poll(async () => (await sandbox.runJson('list')).filter(({ lab }) => lab)).toEqual([]);
  await sandbox.runOrFail('trajectory', 'export', '--playtest', 't', '--output', 't.json');
  await sandbox.runOrFail('trajectory', 'verify', 't.json');
});
