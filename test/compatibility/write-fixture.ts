// Usage: node test/compatibility/write-fixture.ts RELEASE_CHECKOUT
// Writes fixtures/VERSION.tar.br with the CLI of a checkout in which `make build standin` has run.
import { cp, mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { homedir, hostname, userInfo } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { create } from 'tar';
import { stringify } from 'yaml';
import { executeProgram, ROOT } from '../support/programs.ts';
import { callTools, replyInSequence, buildJudgeScript, buildTextReply, serveModel } from '../support/scripted-model.ts';
import { computeFingerprints } from './fingerprints.ts';

/** Locks and hash-chained events contain the mirror's URL and cannot be edited afterwards, so this path is neutral. */
const DIRECTORY = '/tmp/labfleet-fixture';

if (!process.argv[2]) throw new Error('Usage: node test/compatibility/write-fixture.ts RELEASE_CHECKOUT');
const checkout = resolve(process.argv[2]);

const env = {
  PATH: process.env.PATH,
  LABFLEET_RUNTIME: 'process',
  LABFLEET_HOME: join(DIRECTORY, 'home'),
  LABFLEET_MIRROR: pathToFileURL(join(DIRECTORY, 'mirror')).href,
  MODEL_KEY: 'fixture-model-key',
};

async function runCli(args: string[], expectedCode = 0) {
  const cli = join(checkout, 'dist/cli.cjs');
  const { code, stdout, stderr } = await executeProgram(process.execPath, [cli, ...args], { cwd: DIRECTORY, env });
  if (code !== expectedCode) throw new Error(`labfleet ${args.join(' ')} exited with ${code}.\n${stdout}${stderr}`);
  return stdout;
}

async function writeFixtureFile(path: string, content: string) {
  await mkdir(dirname(join(DIRECTORY, path)), { recursive: true });
  await writeFile(join(DIRECTORY, path), content);
}

async function applyResource(kind: string, name: string, spec: object, expectedCode = 0) {
  await writeFixtureFile(
    `${name}.yaml`,
    stringify({ apiVersion: 'labfleet.dev/v1alpha1', kind, metadata: { name }, spec }),
  );
  await runCli(['apply', '-f', `${name}.yaml`], expectedCode);
}

const WON = 'if score #state race matches 1';
const LOST = 'if score #state race matches 2';

const PACK_FILES = {
  'pack.mcmeta': JSON.stringify({ pack: { description: 'A race', min_format: 101, max_format: 200 } }),
  'data/minecraft/tags/function/load.json': '{ "values": ["race:load"] }',
  'data/minecraft/tags/function/tick.json': '{ "values": ["race:tick"] }',
  'data/race/function/load.mcfunction': 'scoreboard objectives add race dummy\n',
  'data/race/function/tick.mcfunction': `execute unless score #state race matches 0.. if entity @a run scoreboard players set #state race 0
execute if score #state race matches 0 run scoreboard players add #clock race 1
execute if score #state race matches 0 if score #clock race matches 25.. run scoreboard players set #state race 2
execute if score #state race matches 0 at @a if block ~ ~-1 ~ minecraft:gold_block run scoreboard players set #state race 1
`,
};

const LAB_SPEC = {
  acceptEula: true,
  memory: '128M',
  jvmArgs: ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC'],
  datapacks: [{ path: 'race' }],
};

const RACE_SPEC = {
  fleet: 'pool',
  trials: 1,
  brief: 'Reach the gold before time runs out.',
  setup: ['forceload add 0 0', 'fill 0 63 0 15 63 10 minecraft:dirt', 'fill 0 63 11 15 63 15 minecraft:gold_block'].map(
    (run) => ({ run }),
  ),
  players: [{ name: 'bot', at: [8.5, 64, 10.5] }],
  started: 'if score #state race matches 0..',
  judges: [],
};

const WINNING_STEPS = [{ do: 'move forward' }, { until: WON, ticks: 30 }];

async function writeLab() {
  for (const [path, content] of Object.entries(PACK_FILES)) await writeFixtureFile(join('race', path), content);
  await applyResource('Lab', 'main', { ...LAB_SPEC, mods: [{ modrinth: 'fabric-api' }] });
  const steps = [
    { step: 2 },
    { run: 'scoreboard players set #saved race 7' },
    { assert: 'if score #saved race matches 7' },
  ];
  await applyResource('Playtest', 'passing', { genre: 'test', lab: 'main', scenarios: [{ name: 'sets', steps }] });
  const scenarios = ['first', 'second'].map((name) => ({ name, steps: [{ run: 'list', expect: 'absent' }] }));
  await applyResource('Playtest', 'failing', { genre: 'test', lab: 'main', scenarios }, 1);
  await runCli(['snapshot', 'main', 'built']);
  await runCli(['exec', 'main', 'scoreboard players set #saved race 8']);
  await runCli(['stop', 'main']);
}

async function writeFleetPlaytests() {
  const turns = [
    callTools(['act', { do: 'move forward' }]),
    callTools(['step', { ticks: 10 }]),
    buildTextReply('Done.'),
  ];
  await using agent = await serveModel(replyInSequence(...turns));
  await using judge = await serveModel(buildJudgeScript('yes'));
  const buildModel = ({ baseURL }: typeof agent) => ({
    baseURL,
    name: 'scripted',
    secretRef: { name: 'model', key: 'MODEL_KEY' },
  });
  await applyResource('LabFleet', 'pool', { replicas: 0, template: { spec: LAB_SPEC } });
  await applyResource('Playtest', 'sandbox', {
    ...RACE_SPEC,
    genre: 'sandbox',
    scenarios: [{ name: 'runs', steps: [{ assert: `unless score #state race matches 1` }, ...WINNING_STEPS] }],
    watch: [{ score: '#state race' }],
  });
  await applyResource('Playtest', 'game', {
    ...RACE_SPEC,
    genre: 'game',
    endings: { win: WON, lose: LOST },
    idleTicks: 30,
    scenarios: [
      { name: 'runs', ending: 'win', agent: { model: buildModel(agent) } },
      { name: 'waits', ending: 'lose', steps: [{ until: LOST, ticks: 30 }] },
    ],
    judges: [{ name: 'critic', model: buildModel(judge) }],
    rights: { training: true },
  });
}

async function writeExports() {
  await runCli(['reward', 'game']);
  const exportFlags = ['--allow-training', '--include-user-content', '--output', 'trajectory.json'];
  await runCli(['trajectory', 'export', '--playtest', 'game', ...exportFlags]);
  await runCli(['trajectory', 'keygen', 'signing.key']);
  await runCli(['trajectory', 'sign', 'trajectory.json', '--key', 'signing.key']);
  await rm(join(DIRECTORY, 'signing.key'));
  await runCli(['trajectory', 'episode', 'trajectory.json', '--output', 'episode.json']);
  await runCli(['dataset', '--playtest', 'game', '--output', 'dataset']);
  for (const name of ['passing', 'failing', 'sandbox', 'game']) {
    await runCli(['report', name, '--output', `reports/${name}.json`]);
    await writeFixtureFile(`events/${name}.jsonl`, await runCli(['events', '--playtest', name, '--json']));
  }
  await writeFixtureFile('fingerprints.json', JSON.stringify(await computeFingerprints(checkout)));
}

/** Omits the mirror, the lock files and the disk reserve. The stored Locks need none of them. */
async function listArchiveFiles() {
  const entries = await readdir(DIRECTORY, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => relative(DIRECTORY, join(entry.parentPath, entry.name)))
    .filter((path) => !/^(mirror|home\/locks)\/|-reserve$/.test(path))
    .toSorted();
}

async function assertNoMachineData(paths: string[]) {
  // A short name can occur by chance in a jar, so names are matched as JSON strings.
  const names = [hostname(), userInfo().username, `user:${userInfo().username}`].map((name) => JSON.stringify(name));
  const forbidden = [checkout, ROOT, `${homedir()}/`, dirname(process.execPath), ...names];
  for (const path of paths) {
    const content = await readFile(join(DIRECTORY, path));
    const found = forbidden.find((text) => content.includes(text));
    if (found) throw new Error(`${join(DIRECTORY, path)} contains ${found}, which identifies this machine.`);
  }
}

// Without `recursive`, this fails rather than use a directory that already exists.
await mkdir(DIRECTORY);
await cp(join(checkout, '.build/mirror'), join(DIRECTORY, 'mirror'), { recursive: true });
await writeLab();
await writeFleetPlaytests();
await writeExports();
const paths = await listArchiveFiles();
await assertNoMachineData(paths);
const { version } = JSON.parse(await readFile(join(checkout, 'package.json'), 'utf8'));
const file = join(import.meta.dirname, 'fixtures', `${version}.tar.br`);
// Brotli's window is large enough to store each copy of a jar once. `portable` omits the owner of each file.
await create({ file, cwd: DIRECTORY, brotli: true, portable: true }, paths);
await rm(DIRECTORY, { recursive: true });
