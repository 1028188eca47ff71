import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'yaml';
import type { Environment, Labfleet } from '../../controller/client/index.ts';
import { RconClient } from '../../controller/minecraft/rcon-client.ts';
import { parseGameTime } from '../../controller/minecraft/replies.ts';
import { execOrThrow, ROOT } from '../support/programs.ts';
import serveMirror from '../support/serve-mirror.ts';
import { createBareServer } from './bare-server.ts';
import {
  type BenchmarkResult,
  buildRatioResult,
  collectSamples,
  computeQuantile,
  createSandbox,
  library,
  measureDurationMs,
  measureMedian,
  waitForStartupCache,
  waitUntil,
  WARM_UP_START_COUNT,
} from './measure.ts';

const FLEET_PATH = join(ROOT, 'manifests/examples/doors/doors.yaml');
const options = parse(await readFile(join(ROOT, 'manifests/examples/doors/options.json'), 'utf8'));
const labSpec = parse(await readFile(FLEET_PATH, 'utf8')).spec.template.spec;

const RESET_COUNT = 5;
const EPISODE_COUNT = 3;
const STEP_COUNT = 1000;

/** The queries of one observation of the example game. */
const OBSERVATION_COMMANDS = [
  'data get entity bot Pos',
  'scoreboard players get #sign doors',
  `execute ${options.endings.lose}`,
  `execute ${options.endings.win}`,
];

/** Steps one tick, waits until it has run, and makes the queries, on a server that has no sidecar. */
async function measureDirectStep() {
  await using bare = await createBareServer(labSpec.mods);
  await using server = await bare.startServer();
  const rcon = await RconClient.connect({ host: '127.0.0.1', port: server.rcon, password: 'baseline' });
  const setup = [
    ...options.setup.map(({ run }: { run: string }) => run),
    'scoreboard objectives add doors dummy',
    'scoreboard players set #state doors 0',
    'scoreboard players set #sign doors 1',
    'player bot spawn at 1.5 64 1.5',
  ];
  for (const command of setup) await rcon.exec(command);
  await waitUntil(async () => (await rcon.exec('list')).includes('bot'));
  for (const command of ['tick freeze', 'tick rate 10000']) await rcon.exec(command);
  const queryGameTime = async () => parseGameTime(await rcon.exec('time query gametime'))!;
  let gameTime = await queryGameTime();
  const stepMs = await measureMedian(STEP_COUNT, () =>
    measureDurationMs(async () => {
      await rcon.exec('tick step 1');
      for (gameTime++; (await queryGameTime()) < gameTime;);
      for (const command of OBSERVATION_COMMANDS) await rcon.exec(command);
    }),
  );
  rcon.close();
  return stepMs;
}

async function measureColdStart(labfleet: Labfleet) {
  const startLab = async () => {
    const startMs = await measureDurationMs(async () => (await labfleet.startLab('cold', labSpec))[Symbol.dispose]());
    await labfleet.delete('Lab', 'cold');
    return startMs;
  };
  await collectSamples(WARM_UP_START_COUNT, startLab);
  await waitForStartupCache();
  return measureMedian(5, startLab);
}

/** Each reset follows a finished episode, and finds the pool refilled. */
async function measureWarmReset(environment: Environment, coldStartMs: number) {
  const playEpisode = async () => {
    await sleep(3 * coldStartMs);
    const resetMs = await measureDurationMs(() => environment.reset());
    await environment.step([{ trigger: 'door set 1' }, { step: 1 }]);
    return resetMs;
  };
  await playEpisode();
  return measureMedian(RESET_COUNT, playEpisode);
}

async function measureRuntime(runtime: 'process' | 'docker' | 'kubernetes') {
  await using stack = new AsyncDisposableStack();
  if (runtime === 'docker') await execOrThrow(process.execPath, ['images/make.ts']);
  if (runtime === 'kubernetes') await execOrThrow('test/host/deploy', []);
  if (runtime === 'kubernetes') stack.defer(await serveMirror());
  await using sandbox = await createSandbox(runtime);
  const context = runtime === 'kubernetes' ? 'testhost' : undefined;
  await using labfleet = await library.connect({ runtime, home: sandbox.home, context });
  const coldStartMs = await measureColdStart(labfleet);
  await labfleet.apply(FLEET_PATH);
  async function measureWith(overrides: object, measure: (environment: Environment) => Promise<number>) {
    const environment = await labfleet.createEnvironment({ ...options, maxTicks: 2 * STEP_COUNT, ...overrides });
    try {
      return await measure(environment);
    } finally {
      await environment.close();
      await labfleet.delete('Playtest', environment.playtest);
    }
  }
  try {
    const measureReset = (environment: Environment) => measureWarmReset(environment, coldStartMs);
    const resetMs = await measureWith({}, measureReset);
    const unpreparedMs = await measureWith({ prefetch: false }, measureReset);
    // The two alternate, because the machine's speed drifts.
    const directSamples: number[] = [];
    const stepMs = await measureWith({}, (environment) =>
      measureMedian(EPISODE_COUNT, async () => {
        await environment.reset();
        await sleep(3 * coldStartMs);
        directSamples.push(await measureDirectStep());
        return measureMedian(STEP_COUNT, () => measureDurationMs(() => environment.step([{ step: 1 }])));
      }),
    );
    const directStepMs = computeQuantile(directSamples, 0.5);
    return [
      buildRatioResult(`${runtime}: reset`, resetMs, coldStartMs, 0.25),
      buildRatioResult(`${runtime}: reset without prefetch`, unpreparedMs, coldStartMs, 0.25),
      buildRatioResult(`${runtime}: one-tick step with its observation`, stepMs, directStepMs, 3),
    ];
  } finally {
    await labfleet.delete('LabFleet', 'doors');
  }
}

export async function measureEnvironments() {
  const results: BenchmarkResult[] = [];
  for (const runtime of process.env.RUNTIMES?.split(' ') ?? ['process', 'docker', 'kubernetes'])
    results.push(...(await measureRuntime(runtime)));
  return results;
}
