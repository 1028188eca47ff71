import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { drainSpool } from '../../controller/events/drain.ts';
import { createDirectoryReader, Spool } from '../../controller/events/spool.ts';
import { formatSidecarStreamName } from '../../controller/events/streams.ts';
import { openStorageBackend } from '../../controller/storage/local.ts';
import { NamespaceStore } from '../../controller/storage/namespace-store.ts';
import { LOCAL_NAMESPACE } from '../../controller/storage/home.ts';

interface BenchmarkResult {
  name: string;
  value: number;
  target: number;
}

const CLI = join(import.meta.dirname, '../../dist/cli.cjs');
const LARGE_RUN_EVENT_COUNT = 100_000;
const SMALL_RUN_EVENT_COUNT = 200;
const SMALL_RUN_COUNT = 50;

const REPORT_PEAK_MEMORY_MODULE =
  "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";

const getStreamName = (name: string): string =>
  formatSidecarStreamName({ name, uid: '5f0c1f7e-8d55-4a0e-9d3b-6f1f3a7c2b90' }, 1);

/** Ingests events as a lab does: records them in a spool, then drains the spool into the store, which commits to disk. */
async function ingestEvents(store: NamespaceStore, directory: string, name: string, events: number): Promise<void> {
  const spool = new Spool(join(directory, 'spools', name), getStreamName(name));
  for (let round = 0; spool.seq < events; round++) {
    const command = `scoreboard players add player${round % 8} points ${round}`;
    const commandEventId = spool.record({ type: 'command', actor: 'harness', data: { command } });
    const text = `Added ${round} to [points] for player${round % 8} (now ${round * 7})`;
    spool.record({ type: 'reply', actor: 'server', data: { text }, causes: [commandEventId] });
    for (const line of [`[Rcon: ${text}]`, `player${round % 8} moved to chunk ${round % 97}, ${round % 89}`])
      spool.record({ type: 'console', actor: 'server', data: { line: `[12:00:00] [Server thread/INFO]: ${line}` } });
  }
  spool.close();
  const storedCount = await drainSpool(createDirectoryReader(spool.directory), store, spool.stream);
  if (storedCount !== events) throw new Error(`The store has ${storedCount} of ${events} events.`);
}

async function measureSeconds(task: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await task();
  return (performance.now() - start) / 1000;
}

/** Measures the duration and peak memory of `labfleet trajectory SUBCOMMAND`, and checks its event count. */
async function measureCommand(home: string, subcommand: string, ...args: string[]): Promise<BenchmarkResult[]> {
  const env = { ...process.env, LABFLEET_HOME: home, LABFLEET_RUNTIME: 'process' };
  const nodeArguments = ['--import', REPORT_PEAK_MEMORY_MODULE, CLI, 'trajectory', subcommand, ...args, '--json'];
  const execution = promisify(execFile)(process.execPath, nodeArguments, { env });
  const seconds = await measureSeconds(() => execution);
  const { stdout, stderr } = await execution;
  const { events, nodes } = JSON.parse(stdout) as { events?: number; nodes?: number };
  if ((events ?? nodes) !== LARGE_RUN_EVENT_COUNT) throw new Error(`trajectory ${subcommand} missed events: ${stdout}`);
  return [
    { name: `${subcommand} 100,000 events (s)`, value: seconds, target: 5 },
    {
      name: `${subcommand} 100,000 events (peak MiB)`,
      value: Number(stderr.trim().split('\n').at(-1)) / 1024,
      target: 300,
    },
  ];
}

const QUERIES: ((store: NamespaceStore) => Promise<unknown>)[] = [
  (store) => store.getHead(getStreamName('run-7')),
  (store) => store.listStreams('lab/run-7/'),
  (store) => store.read({ stream: getStreamName('run-7') }),
  (store) => store.read({ stream: getStreamName('run-7'), after: SMALL_RUN_EVENT_COUNT - 10 }),
  (store) => store.read({ stream: getStreamName('run-7'), types: ['reply'] }),
  (store) => store.read({ stream: getStreamName('run-7'), types: ['run.sealed'] }),
];

/** Alternates between the stores and takes the fastest round of each, to reduce noise from other processes. */
async function measureMaxSlowdown(small: NamespaceStore, large: NamespaceStore): Promise<number> {
  const ratios = [];
  for (const query of QUERIES) {
    const measureQuery = (store: NamespaceStore): Promise<number> =>
      measureSeconds(async () => {
        for (let call = 0; call < 50; call++) await query(store);
      });
    let smallSeconds = Infinity;
    let largeSeconds = Infinity;
    for (let round = 0; round < 10; round++)
      [smallSeconds, largeSeconds] = [
        Math.min(smallSeconds, await measureQuery(small)),
        Math.min(largeSeconds, await measureQuery(large)),
      ];
    ratios.push(largeSeconds / smallSeconds);
  }
  return Math.max(...ratios);
}

/** Runs the evidence benchmarks, for which lower values are better. Requires a build in `dist/`. */
export async function measureEvidence(): Promise<BenchmarkResult[]> {
  const directory = await mkdtemp(join(tmpdir(), 'labfleet-bench-'));
  const stores: NamespaceStore[] = [];
  const createPopulatedStore = async (name: string, runCount: number): Promise<NamespaceStore> => {
    const store = new NamespaceStore(openStorageBackend(join(directory, name)), LOCAL_NAMESPACE);
    stores.push(store);
    for (let run = 0; run < runCount; run++)
      await ingestEvents(store, join(directory, name), `run-${run}`, SMALL_RUN_EVENT_COUNT);
    return store;
  };
  try {
    const store = await createPopulatedStore('home', 0);
    const home = join(directory, 'home');
    const file = join(directory, 'trajectory.json');
    const ingestSeconds = await measureSeconds(() => ingestEvents(store, home, 'large', LARGE_RUN_EVENT_COUNT));
    const exported = await measureCommand(home, 'export', '--lab', 'large', '--output', file);
    const verified = await measureCommand(home, 'verify', file);
    const slowdown = await measureMaxSlowdown(
      await createPopulatedStore('small', SMALL_RUN_COUNT),
      await createPopulatedStore('tenfold', SMALL_RUN_COUNT * 10),
    );
    return [
      { name: 'ingest 20,000 events durably (s)', value: (ingestSeconds * 20_000) / LARGE_RUN_EVENT_COUNT, target: 1 },
      ...exported,
      ...verified,
      { name: 'slowest query in ten times the store (ratio)', value: slowdown, target: 2 },
    ];
  } finally {
    for (const { backend } of stores) await backend.close();
    await rm(directory, { recursive: true, force: true });
  }
}

if (import.meta.main) console.table(await measureEvidence());
