import { cp, mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import manifest from '../package.json' with { type: 'json' };
import { findEndpoint } from '../controller/runtimes/docker/endpoint.ts';
import { connectEngine } from '../controller/runtimes/docker/engine.ts';
import { buildImage, ensureImage } from '../controller/runtimes/docker/images.ts';
import { getProgramDirectory } from '../controller/runtimes/programs.ts';

/**
 * The packages that check scripts. They are native, so the controller's image must be built on Linux for the same CPU.
 */
const SCRIPT_CHECKER_PACKAGES = ['typescript', '@typescript', 'oxc-parser', '@oxc-parser', '@oxc-project'];

const docker = await connectEngine(findEndpoint());
const root = join(import.meta.dirname, '..');

for (const name of ['server', 'audit', 'harness'] as const) {
  await docker
    .getImage(await ensureImage(docker, name, console.error))
    .tag({ repo: `labfleet/${name}`, tag: manifest.version });
}

// The build context has the layout of the installed package, in which the controller resolves its files.
await using context = await mkdtempDisposable(join(tmpdir(), 'labfleet-image-'));
const files = [
  'package.json',
  'dist/scenario.ts',
  'dist/images/controller',
  'dist/images/harness/digest',
  ...SCRIPT_CHECKER_PACKAGES.map((name) => `node_modules/${name}`),
];
for (const path of files) await cp(join(root, path), join(context.path, path), { recursive: true });
await cp(join(getProgramDirectory('controller'), 'Dockerfile'), join(context.path, 'Dockerfile'));
await buildImage(docker, context.path, `labfleet/controller:${manifest.version}`, console.error);
console.error(`The images are tagged labfleet/NAME:${manifest.version}.`);
