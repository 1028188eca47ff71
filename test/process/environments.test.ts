import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import {
  applyDoorsFleet,
  connectToSandbox,
  DOORS_DIRECTORY,
  DOORS_OPTIONS,
  getWinningDoor,
  openDoor,
} from '../support/environments.ts';
import { createSandbox, executeProgram, ROOT, useSharedSandbox } from '../support/sandbox.ts';

const sandbox = useSharedSandbox();
beforeAll(() => applyDoorsFleet(sandbox, { replicas: 0 }));

async function createEnvironment(options: object = {}) {
  const labfleet = await connectToSandbox(sandbox);
  onTestFinished(() => labfleet[Symbol.asyncDispose]());
  return { labfleet, environment: await labfleet.createEnvironment({ ...DOORS_OPTIONS, prefetch: false, ...options }) };
}

const readLaunchedPid = async (lab: string) => (await sandbox.readEvents(lab, '--type', 'run.ready'))[0].data.pid;

function isAlive(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test('`maxTicks` truncates, a custom reward is recorded, and each reset has a new lab', async () => {
  const { labfleet, environment } = await createEnvironment({
    maxTicks: 30,
    prefetch: true,
    reward: ({ observation, previous }) => previous.tick - observation.tick,
  });
  await expect(environment.step([])).rejects.toMatchObject({ reason: 'ResetNeeded' });
  await expect(environment.reset({ variant: 'hard' })).rejects.toThrow('has no variant "hard"');
  const first = await environment.reset();
  await expect(environment.step({ step: 1 })).rejects.toThrow('must be a list of steps');
  for (const step of [{ assert: 'if entity bot run kill bot' }, { do: 'jump\nop bot' }, { measure: { ticks: 5 } }, {}])
    expect((await environment.step([step, { step: 1 }])).info.results).toMatchObject([{ result: 'invalid' }]);

  const { observation, ...last } = await environment.step([{ assert: 'if entity @e[type=tnt]' }, { step: 500 }]);
  const reward = first.observation.tick - 30;
  expect(last).toMatchObject({ reward, terminated: false, truncated: true });
  expect(observation.tick).toBe(30);
  expect((await environment.reset()).info.lab).not.toBe(first.info.lab);
  await environment.close();

  const events = await labfleet.events('Playtest', environment.playtest);
  const selectData = (type: string) => events.filter((event) => event.type === type).map(({ data }) => data);
  expect(selectData('episode.step').map((data) => data.reward)).toEqual([0, 0, 0, 0, reward]);
  expect(selectData('play.finished').map(({ outcome }) => outcome.reason)).toEqual(
    expect.arrayContaining(['Passed', 'Abandoned']),
  );
  expect((await labfleet.get('Playtest', environment.playtest))?.status?.progress).toBe('2/2');
  expect(await sandbox.runOrFail('explain', environment.playtest)).toContain('closed the episode before its end');
});

test('a killed server and a score written from a console throw, and the next reset works', async () => {
  const { labfleet, environment } = await createEnvironment();
  process.kill(await readLaunchedPid((await environment.reset()).info.lab), 'SIGKILL');
  await expect(environment.step(openDoor(1))).rejects.toThrow(/^Episode 1 of playtest .* failed\./);

  using lab = await labfleet.openLab((await environment.reset()).info.lab);
  await lab.exec('scoreboard players set #state doors 1');
  await expect(environment.step([{ step: 1 }])).rejects.toMatchObject({ reason: 'Interference' });
});

test('a condition that cannot be right throws, and is no reward of 0', async () => {
  const playEpisode = async (win: string) => {
    const { environment } = await createEnvironment({ endings: { ...DOORS_OPTIONS.endings, win } });
    await environment.reset();
    return environment.step([{ step: 100 }]);
  };
  await Promise.all([
    expect(playEpisode('if entity bot')).rejects.toThrow('win condition held before'),
    expect(playEpisode('if scor #state doors matches 1')).rejects.toThrow(/scor /),
    expect(playEpisode('if score #state dors matches 1')).rejects.toThrow(/never evaluate .*'dors'/),
  ]);
});

test('environments with one name play at once, and resume its finished playtest', async () => {
  const playEpisode = async () => {
    const { environment } = await createEnvironment({ name: 'shared' });
    const { observation } = await environment.reset();
    const { reward, info } = await environment.step(openDoor(getWinningDoor(observation)));
    await environment.close();
    return [info.trial, reward].join();
  };
  expect((await Promise.all([playEpisode(), playEpisode()])).toSorted()).toEqual(['1,1', '2,1']);
  expect(await playEpisode()).toBe('3,1');
  const { labfleet } = await createEnvironment();
  expect((await labfleet.get('Playtest', 'shared'))?.status).toMatchObject({ verdict: 'Passed', progress: '3/3' });
  await expect(createEnvironment({ name: 'shared', maxTicks: 5 })).rejects.toMatchObject({ reason: 'Exists' });
});

test("a client that waits keeps its lab, and a dead client's server stops by itself", async () => {
  const options = { ...DOORS_OPTIONS, name: 'dead', clientTimeout: '3s', prefetch: false };
  const program = `const labfleet = await (await import('labfleet')).connect();
    const { info } = await (await labfleet.createEnvironment(${JSON.stringify(options)})).reset();
    console.log(info.lab);
    setInterval(() => {}, 1000);`;
  const { child } = executeProgram(process.execPath, ['--input-type=module', '-e', program], {
    cwd: ROOT,
    env: sandbox.env,
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const pid = await readLaunchedPid(String((await once(child.stdout!, 'data'))[0]).trim());
  await sleep(4000);
  expect(isAlive(pid)).toBe(true);
  child.kill('SIGKILL');
  await expect.poll(() => isAlive(pid)).toBe(false);

  const { environment } = await createEnvironment(options);
  await environment.reset();
  await environment.step(openDoor(1));
  await environment.close();
  expect(await sandbox.runOrFail('explain', 'dead')).toContain('The client sent no heartbeat for 3 s.');
  expect((await sandbox.runJson('list')).filter(({ lab }) => lab)).toEqual([]);
});

test('`close` ends a long action, which throws', async () => {
  const { labfleet, environment } = await createEnvironment({ maxTicks: 1_000_000 });
  const { info } = await environment.reset();
  const action = environment.step(Array.from({ length: 1000 }, () => ({ step: 1000 }))).catch((error) => error);
  using lab = await labfleet.openLab(info.lab);
  await expect.poll(() => lab.gameTime()).toBeGreaterThan(100);
  await environment.close();
  expect(await action).toMatchObject({ reason: 'EpisodeEnded' });
  const events = await labfleet.events('Playtest', environment.playtest);
  expect(events.filter(({ type }) => type === 'episode.step')).toEqual([]);
});

test('a reward function that calls its own environment throws, and ends the episode', { tags: 'slow' }, async () => {
  const { environment } = await createEnvironment({ reward: async () => (await environment.fork(), 0) });
  await environment.reset();
  await expect(environment.step([])).rejects.toThrow('must not call its own environment');
  await expect(environment.step([])).rejects.toMatchObject({ reason: 'ResetNeeded' });
});

test('an action throws if its lab stops answering, and the next reset works', { tags: 'slow' }, async () => {
  const { environment } = await createEnvironment({ clientTimeout: '3s' });
  const [started] = await sandbox.readEvents((await environment.reset()).info.lab, '--type', 'run.started');
  process.kill(started.data.pid, 'SIGSTOP');
  const error = await environment.step([{ step: 1 }]).catch((cause) => cause);
  process.kill(started.data.pid, 'SIGCONT');
  expect(error).toMatchObject({ reason: 'Unreachable', message: expect.stringContaining('no heartbeat for 3 s') });
  const { observation } = await environment.reset();
  expect(await environment.step(openDoor(getWinningDoor(observation)))).toMatchObject({ reward: 1 });
});

test('a prepared episode whose server is killed is replaced, and is no trial', { tags: 'slow' }, async () => {
  const { labfleet, environment } = await createEnvironment({ prefetch: true });
  const getStatus = async () => (await labfleet.get('Playtest', environment.playtest))?.status;
  await environment.reset();
  await expect.poll(async () => (await getStatus())?.episodes?.[1]?.lab).toBeDefined();
  const pid = await readLaunchedPid((await getStatus())!.episodes![1]!.lab!);
  process.kill(pid, 'SIGKILL');
  await expect.poll(() => isAlive(pid)).toBe(false);
  await environment.step(openDoor(1));
  expect((await environment.reset()).info.trial).toBe(3);
  await environment.step(openDoor(1));
  await environment.close();
  expect(await getStatus()).toMatchObject({ verdict: 'Passed', progress: '2/2' });
});

test('a program that does not close its environment still exits', { tags: 'slow' }, async () => {
  const ownSandbox = await createSandbox();
  await applyDoorsFleet(ownSandbox, { replicas: 0 });
  const program = `const labfleet = await (await import('labfleet')).connect();
    const environment = await labfleet.createEnvironment(${JSON.stringify(DOORS_OPTIONS)});
    await environment.reset();
    console.log((await environment.step([])).reward);`;
  const options = { cwd: ROOT, env: ownSandbox.env };
  expect(await executeProgram(process.execPath, ['--input-type=module', '-e', program], options)).toMatchObject({
    code: 0,
    stdout: '0\n',
  });
});

test.each([
  [{ trials: 3 }, 'has no option `trials`'],
  [{ suspend: true }, 'has no option `suspend`'],
  [{ fleet: 'absent' }, 'LabFleet "absent" was not found'],
  [{ endings: undefined }, 'genre game requires `endings`'],
  [{ maxTick: 5 }, 'maxTick'],
  [{ reward: 1 }, 'must be a function'],
])('rejects the options %j', async (options, expected) => {
  await expect(createEnvironment(options)).rejects.toThrow(expected);
});

test('the example learns to win, and its episodes export and verify', { tags: 'slow' }, async () => {
  const learnerSandbox = await createSandbox();
  await applyDoorsFleet(learnerSandbox);
  const { stdout, stderr } = await executeProgram(process.execPath, [join(DOORS_DIRECTORY, 'learn.ts')], {
    env: learnerSandbox.env,
  });
  expect(Number(/Round 3: won (\d+) of 10/.exec(stdout)?.[1]), stdout + stderr).toBeGreaterThanOrEqual(9);
  const playtest = /playtest (\S+)\./.exec(stdout)![1]!;
  const observations = await learnerSandbox.readEvents('--playtest', playtest, '--type', 'episode.reset');
  expect(new Set(observations.map(({ data }) => getWinningDoor(data.observation))).size).toBe(3);
  await learnerSandbox.runOrFail('trajectory', 'export', '--playtest', playtest, '--output', 't.json');
  await learnerSandbox.runOrFail('trajectory', 'verify', 't.json');
});

test('`close` succeeds after a reset that could not begin the playtest', async () => {
  const model = { baseURL: 'http://127.0.0.1:9/v1', name: 'm', secretRef: { name: 'm', key: 'LABFLEET_TEST_UNSET' } };
  const { environment } = await createEnvironment({ judges: [{ name: 'j', model }] });
  await expect(environment.reset()).rejects.toMatchObject({ reason: 'SecretNotFound' });
  await expect(environment.close()).resolves.toBeUndefined();
});

test('a fork throws if it can get no lab, and its parent continues', { tags: 'slow' }, async () => {
  const { environment: serial } = await createEnvironment({ parallelism: 1 });
  await serial.reset();
  await expect(serial.fork()).rejects.toThrow('`parallelism` is 1');
  expect((await serial.step([{ do: 'mount anything' }])).info.error).toContain('A player cannot');

  const ownSandbox = await createSandbox();
  await applyDoorsFleet(ownSandbox, { replicas: 0 });
  await using labfleet = await connectToSandbox(ownSandbox);
  const environment = await labfleet.createEnvironment({ ...DOORS_OPTIONS, prefetch: false });
  const { observation } = await environment.reset();
  await labfleet.delete('LabFleet', 'doors');
  await expect(environment.fork()).rejects.toMatchObject({ reason: 'FleetDeleted' });
  expect(await environment.step(openDoor(getWinningDoor(observation)))).toMatchObject({ reward: 1 });
});

test('a fork closes while others wait for a lab, and disposal closes them', { tags: 'slow' }, async () => {
  const labfleet = await connectToSandbox(sandbox);
  const environment = await labfleet.createEnvironment({ ...DOORS_OPTIONS, parallelism: 2 });
  await environment.reset();
  const first = await environment.fork();
  const waiting = [environment.fork(), environment.fork()];
  await expect.poll(async () => (await labfleet.get('Playtest', environment.playtest))?.spec.episodes?.count).toBe(4);
  await first.close();
  await Promise.any(waiting);

  const unfinished = Promise.allSettled([...waiting, environment.fork()]);
  await sleep(1);
  await labfleet[Symbol.asyncDispose]();
  expect((await unfinished).map(({ status }) => status).toSorted()).toEqual(['fulfilled', 'rejected', 'rejected']);
  expect((await sandbox.runJson('list')).filter(({ lab }) => lab)).toEqual([]);
});

test('`close` cancels a waiting fork, which is no trial', { tags: 'slow' }, async () => {
  const { labfleet, environment } = await createEnvironment({ parallelism: 2 });
  const getPlaytest = () => labfleet.get('Playtest', environment.playtest);
  await environment.reset();
  const first = await environment.fork();
  const waiting = environment.fork().catch((error) => error);
  await expect.poll(async () => (await getPlaytest())?.spec.episodes?.count).toBe(3);
  await environment.close();
  expect(await waiting).toMatchObject({ reason: 'Closed' });
  await first.close();
  expect((await getPlaytest())?.status?.progress).toBe('2/2');
});

test('the fork of a game whose player has died is truncated without a fault', { tags: 'slow' }, async () => {
  const { environment } = await createEnvironment({
    players: [{ ...DOORS_OPTIONS.players[0], setup: [{ step: 1 }, { run: 'kill bot' }, { step: 5 }] }],
  });
  expect((await environment.reset()).observation.players).toEqual({ bot: null });
  expect(await (await environment.fork()).step([{ step: 100 }])).toMatchObject({ reward: 0, truncated: true });
});
