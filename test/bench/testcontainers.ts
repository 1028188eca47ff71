import { LabContainer } from 'labfleet/testcontainers';
import { GenericContainer, Wait } from 'testcontainers';
import { formatTable } from '../../controller/cli/table.ts';
import { TESTCONTAINERS_ENV } from '../docker/engine.ts';
import { SPEC } from './bare-server.ts';
import { createSandbox, computeQuantile, measureDurationMs } from './measure.ts';

const ROUND_COUNT = 5;

/** Times the calls of the testcontainers module, and those on a baseline container that only logs one line. */
export async function measureTestcontainers() {
  await using sandbox = await createSandbox('docker');
  Object.assign(process.env, TESTCONTAINERS_ENV, { LABFLEET_HOME: sandbox.home });
  const samples = new Map<string, number[]>();
  async function recordSample<T>(name: string, task: () => Promise<T>) {
    let result!: T;
    samples.set(name, [...(samples.get(name) ?? []), await measureDurationMs(async () => (result = await task()))]);
    return result;
  }

  await (await new LabContainer().withSpec(SPEC).start()).stop();
  for (let round = 0; round < ROUND_COUNT; round++) {
    const bare = new GenericContainer(process.env.LABFLEET_NODE_IMAGE!)
      .withCommand(['sh', '-c', 'echo up; exec sleep infinity'])
      .withWaitStrategy(Wait.forLogMessage('up'));
    const baselineContainer = await recordSample('start a bare container', () => bare.start());
    await recordSample('stop it', () => baselineContainer.stop());
    const lab = await recordSample('start a lab', () => new LabContainer().withSpec(SPEC).start());
    await recordSample('exec', () => lab.exec('list'));
    await recordSample('step 1,000', () => lab.step(1000));
    await recordSample('a playtest', () =>
      lab.playtest({ genre: 'test', scenarios: [{ name: 'ticks', steps: [{ step: 100 }] }] }),
    );
    await recordSample('stop the lab', () => lab.stop());
  }
  const rows = [...samples].map(([name, times]) => [name, computeQuantile(times, 0.5).toFixed(0)]);
  console.log(`\n${formatTable([['testcontainers', 'median, in ms'], ...rows])}`);
}
