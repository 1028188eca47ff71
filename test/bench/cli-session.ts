import { randomBytes } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { formatTable } from '../../controller/cli/table.ts';
import { buildZipArchive } from '../fixtures/minecraft.ts';
import { execOrThrow, ROOT } from '../support/programs.ts';
import serveMirror from '../support/serve-mirror.ts';
import { SPEC } from './bare-server.ts';
import { createSandbox, measureDurationMs } from './measure.ts';

const RUNTIMES = ['process', 'docker', 'kubernetes'];
const MB = 1_000_000;

const buildResource = (kind: string, name: string, spec: object) => ({
  apiVersion: 'labfleet.dev/v1alpha1',
  kind,
  metadata: { name },
  spec,
});
const buildLab = (name: string, spec: object = {}) => buildResource('Lab', name, { ...SPEC, ...spec });
const buildPlaytest = (name: string, spec: object) =>
  buildResource('Playtest', name, { genre: 'test', scenarios: [{ name: 'ticks', steps: [{ step: 100 }] }], ...spec });
const createRange = (count: number) => Array.from({ length: count }, (_, index) => index);

/** Writes mods and worlds of random bytes, which cannot be compressed or deduplicated. */
async function writeInputs(directory: string) {
  for (const index of createRange(200)) {
    const metadata = JSON.stringify({ schemaVersion: 1, id: `mod${index}`, version: '1' });
    await writeFile(
      join(directory, `${index}.jar`),
      await buildZipArchive({ 'fabric.mod.json': metadata, filler: randomBytes(MB / 2) }),
    );
  }
  for (const size of [1, 1000]) {
    await mkdir(join(directory, `world-${size}/filler`), { recursive: true });
    await execOrThrow('cp', ['-r', `${join(directory, 'save')}/.`, join(directory, `world-${size}`)]);
    for (const index of createRange(size))
      await writeFile(join(directory, `world-${size}/filler/${index}.mca`), randomBytes(MB));
  }
}

/** Each step is a name, followed by CLI arguments or manifests. Steps with an empty name are not reported. */
const buildSessionSteps = (inputs: string): [string, ...(string | object)[]][] => [
  ['', buildLab('warm'), buildPlaytest('warm', { lab: 'warm' })],
  ['apply a lab', buildLab('a')],
  ['apply it again', buildLab('a')],
  ...['status', 'identity', 'verify', 'logs', 'events'].map((subcommand): [string, ...string[]] => [
    subcommand,
    subcommand,
    'a',
  ]),
  ['exec', 'exec', 'a', 'list'],
  ['step 1,000', 'step', 'a', '1000'],
  ['cp', 'cp', 'a:eula.txt', '-'],
  ['snapshot', 'snapshot', 'a', 'saved'],
  ['fork', 'fork', 'a', 'forked'],
  ['a playtest on the lab', buildPlaytest('one', { lab: 'a' })],
  ['explain', 'explain', 'one'],
  ['stop', 'stop', 'a'],
  ['start', 'start', 'a', '--wait', '300'],
  ['delete', 'delete', 'lab', 'a'],
  ['provision', 'provision', 'made', '--accept-eula'],
  ['build-mod', 'build-mod', '--source', join(ROOT, 'manifests/examples/smoke-mod'), '--out', 'smoke.jar'],
  ['', 'delete', 'lab', 'warm', 'forked', 'made'],
  ...[1, 200].flatMap((count): [string, ...(string | object)[]][] => [
    [
      `a lab with ${count} mods of 0.5 MB`,
      buildLab('mods', { mods: createRange(count).map((index) => ({ path: join(inputs, `${index}.jar`) })) }),
    ],
    ['', 'delete', 'lab', 'mods'],
  ]),
  ...[1, 1000].flatMap((size): [string, ...(string | object)[]][] => [
    [`a lab with a world of ${size} MB`, buildLab('world', { world: { path: join(inputs, `world-${size}`) } })],
    [`stop it, with ${size} MB`, 'stop', 'world'],
    ['', 'delete', 'lab', 'world'],
  ]),
  ['', buildResource('LabFleet', 'arena', { template: { spec: SPEC } })],
  ['claim, from an empty fleet', 'claim', 'arena'],
  ...[5, Number(process.env.TRIALS ?? 20)].flatMap((trials): [string, ...(string | object)[]][] => [
    [`${trials} trials on a fleet`, buildPlaytest(`trials-${trials}`, { fleet: 'arena', trials, parallelism: 2 })],
    [`report of ${trials} trials`, 'report', `trials-${trials}`, '--output', 'report.html'],
    [
      `export of ${trials} trials`,
      'trajectory',
      'export',
      '--playtest',
      `trials-${trials}`,
      '--output',
      `${trials}.json`,
    ],
  ]),
  ...[10, 1000].flatMap((count): [string, ...(string | object)[]][] => [
    [
      `apply ${count} stopped labs`,
      ...createRange(count).map((index) => buildLab(`many-${index}`, { running: false })),
    ],
    [`list ${count} labs`, 'list'],
    [`delete ${count} labs`, 'delete', 'lab', ...createRange(count).map((index) => `many-${index}`)],
  ]),
];

/** Times CLI commands on small and large inputs, without a baseline or target, to find the slowest operations. */
export async function measureCliSession() {
  const runtimes = process.env.RUNTIMES?.split(' ') ?? RUNTIMES;
  await using stack = new AsyncDisposableStack();
  if (runtimes.includes('kubernetes')) await execOrThrow('test/host/deploy', []);
  stack.defer(await serveMirror());
  const inputs = stack.use(await createSandbox('process'));
  await inputs.runLabfleet('provision', 'source', '--accept-eula');
  await inputs.runLabfleet('start', 'source', '--wait', '300');
  await inputs.runLabfleet('stop', 'source');
  await execOrThrow('cp', ['-r', join(inputs.home, 'labs/source/world'), join(inputs.home, 'save')]);
  await writeInputs(inputs.home);

  const rows = new Map<string, string[]>();
  for (const runtime of runtimes) {
    await using sandbox = await createSandbox(runtime);
    for (const [name, ...stepArguments] of buildSessionSteps(inputs.home)) {
      await writeFile(
        join(sandbox.home, 'step.yaml'),
        stepArguments.map((argument) => JSON.stringify(argument)).join('\n---\n'),
      );
      const args = typeof stepArguments[0] === 'string' ? (stepArguments as string[]) : ['apply', '-f', 'step.yaml'];
      const seconds = ((await measureDurationMs(() => sandbox.runLabfleet(...args))) / 1000).toFixed(2);
      if (name) rows.set(name, [...(rows.get(name) ?? []), seconds]);
      if (name) console.error(`${runtime}: ${name}: ${seconds} s`);
    }
    for (const kind of ['playtest', 'claim', 'fleet']) {
      const names = JSON.parse(await sandbox.runLabfleet('list', kind, '--json')).map(
        (row: Record<string, string>) => row[kind],
      );
      await sandbox.runLabfleet('delete', kind, ...names);
    }
  }
  console.log(
    `\n${formatTable([['wide, in seconds', ...runtimes], ...[...rows].map(([name, times]) => [name, ...times])])}`,
  );
}
