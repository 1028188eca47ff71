import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { connectToSandbox } from '../support/environments.ts';
import { buildFleetManifest, useSharedSandbox } from '../support/sandbox.ts';

const LEVER = 'minecraft:lever[face=floor,powered=true]';
const COUNTER_FILES = {
  'data/minecraft/tags/function/load.json': '{ "values": ["counter:load"] }',
  'data/minecraft/tags/function/tick.json': '{ "values": ["counter:tick"] }',
  'data/counter/function/load.mcfunction': [
    'scoreboard objectives add game dummy',
    'scoreboard players set #ticks game 0',
    'scoreboard players set #powered game 0',
  ].join('\n'),
  'data/counter/function/tick.mcfunction': [
    'scoreboard players add #ticks game 1',
    `execute if block 1 64 2 ${LEVER} run scoreboard players add #powered game 1`,
  ].join('\n'),
};

const sandbox = useSharedSandbox();
beforeAll(() => {
  const template = { mods: [{ modrinth: 'carpet' }], datapacks: [{ name: 'counter', files: COUNTER_FILES }] };
  return sandbox.apply(buildFleetManifest('counter', template, { replicas: 0 }));
});

async function beginEpisode() {
  const labfleet = await connectToSandbox(sandbox);
  onTestFinished(() => labfleet[Symbol.asyncDispose]());
  const environment = await labfleet.createEnvironment({
    fleet: 'counter',
    genre: 'test',
    prefetch: false,
    setup: [
      { run: 'forceload add 0 0 15 47' },
      { run: 'fill 0 63 0 15 63 47 minecraft:stone' },
      { run: 'setblock 1 64 2 minecraft:lever[face=floor]' },
    ],
    players: [
      { name: 'runner', at: [4.5, 64, 1.5] },
      { name: 'clicker', at: [1.5, 64, 1.5] },
    ],
    watch: [{ score: '#ticks game' }, { score: '#powered game' }],
  });
  await environment.reset();
  return environment;
}

const buildActions = (player: string, ...actions: string[]) => actions.map((action) => ({ player, do: action }));

const getScores = ({ watched }) => watched.map(({ value }) => value);

/** Steps `environments` one tick at a time, and returns the last observation, which all of them must share. */
async function expectSameTicks(environments, tickCount: number) {
  for (let tick = 0; tick < tickCount; tick++) {
    const [first, ...others] = await Promise.all(environments.map((environment) => environment.step([{ step: 1 }])));
    for (const { observation } of others) expect(observation, `tick ${tick}`).toEqual(first.observation);
  }
  return environments[0].observation;
}

test('a fork and its fork continue the actions of the players, and run no load function', async () => {
  const parent = await beginEpisode();
  const { info, observation: start } = await parent.step([
    { run: 'item replace entity runner weapon.mainhand with minecraft:iron_sword' },
    ...buildActions('clicker', 'sneak'),
    { step: 2 },
    ...buildActions('runner', 'move forward', 'sprint', 'jump interval 17'),
    ...buildActions('clicker', 'look at 1.5 64.05 2.5', 'use continuous'),
    { step: 6 },
  ]);
  expect(info.error).toBeUndefined();
  const child = await parent.fork();
  await expectSameTicks([parent, child], 5);

  const action = [...buildActions('runner', 'sneak', 'move left'), ...buildActions('clicker', 'jump')];
  await Promise.all([parent.step(action), child.step(action)]);
  const grandchild = await child.fork();
  const end = await expectSameTicks([parent, child, grandchild], 9);

  const [startTickCount, startPoweredCount] = getScores(start);
  expect(getScores(end)[0]).toBe(startTickCount + 14);
  expect(getScores(end)[1]).toBeGreaterThan(startPoweredCount);
  expect(getScores(end)[1]).toBeLessThan(startPoweredCount + 14);
  for (const axis of [0, 1, 2]) expect(end.players.runner[axis]).toBeGreaterThan(start.players.runner[axis]);
});

test('a fork runs the load functions of a reload that its parent has yet to run', { tags: 'slow' }, async () => {
  const parent = await beginEpisode();
  await parent.step([{ step: 10 }, { run: 'reload' }]);
  expect(getScores(await expectSameTicks([parent, await parent.fork()], 2))).toEqual([2, 0]);
});

test('a fork throws while a block is partly mined, and not afterwards', { tags: 'slow' }, async () => {
  const parent = await beginEpisode();
  await parent.step([...buildActions('runner', 'look down', 'attack continuous'), { step: 3 }]);
  await expect(parent.fork()).rejects.toMatchObject({
    reason: 'ForkInexact',
    message: expect.stringMatching(/"runner" .* `isMiningBlock` is false instead of true/),
  });
  await parent.step(buildActions('runner', 'look south', 'attack interval 5'));
  await expectSameTicks([parent, await parent.fork()], 6);
});
