import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { executeProgram, ROOT } from './support/programs.ts';
import serveMirror, { MIRROR_DIRECTORY } from './support/serve-mirror.ts';

const { RUNTIME, CONTEXT, EULA } = process.env;
const runtime = RUNTIME || 'process';
const usesRealServer = EULA === 'true';
if (CONTEXT && !usesRealServer) {
  console.error(
    "A cluster's controller fetches Mojang's server. If you accept https://aka.ms/MinecraftEULA, add EULA=true.",
  );
  process.exit(2);
}

await using cleanupStack = new AsyncDisposableStack();
const home = cleanupStack.use(await mkdtempDisposable(join(tmpdir(), 'labfleet-demo-')));
const env = {
  ...process.env,
  LABFLEET_HOME: home.path,
  LABFLEET_RUNTIME: runtime,
  ...(!usesRealServer && { LABFLEET_MIRROR: pathToFileURL(MIRROR_DIRECTORY).href }),
};
const clusterArguments =
  runtime === 'kubernetes'
    ? ['--context', CONTEXT || 'testhost', '--namespace', `labfleet-demo-${randomBytes(3).toString('hex')}`]
    : [];

async function runLabfleet(...args: string[]) {
  console.log(
    `\n$ labfleet ${args.map((argument) => (argument.includes(' ') ? `'${argument}'` : argument)).join(' ')}`,
  );
  const execution = executeProgram(process.execPath, [join(ROOT, 'dist/cli.cjs'), ...clusterArguments, ...args], {
    cwd: ROOT,
    env,
  });
  execution.child.stdout?.pipe(process.stdout, { end: false });
  execution.child.stderr?.pipe(process.stderr, { end: false });
  const { code } = await execution;
  process.exitCode ||= code;
  return code === 0;
}

if (runtime === 'kubernetes') {
  const runNamespaceCommand = (subcommand: string) =>
    void spawnSync('kubectl', [...clusterArguments.slice(0, 2), subcommand, 'namespace', clusterArguments[3]!], {
      stdio: 'inherit',
    });
  if (!CONTEXT) cleanupStack.defer(await serveMirror());
  runNamespaceCommand('create');
  cleanupStack.defer(() => runNamespaceCommand('delete'));
}

// The child process also receives SIGINT. This process ignores it, so that it can delete its resources.
process.on('SIGINT', () => {});
const MANIFEST = 'manifests/examples/quickstart.yaml';
console.log(
  `A lab and a playtest on the ${runtime} runtime, with ${usesRealServer ? "Mojang's server" : 'the stand-in server'}.`,
);
if (await runLabfleet('apply', '-f', MANIFEST))
  await runLabfleet('exec', 'quickstart', 'execute if block 0 64 0 minecraft:gold_block');
await runLabfleet('delete', '-f', MANIFEST);
await runLabfleet('events', '--playtest', 'quickstart', '--type', 'step', '--type', 'attempt.finished');
