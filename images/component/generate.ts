// Compiles the in-game component into a JSON file that the sidecar bundles, so that building labfleet needs no JDK.

import { execFileSync } from 'node:child_process';
import { globSync, mkdtempDisposableSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSortedZip } from '../../controller/minecraft/datapack.ts';

const MAIN_SOURCE = 'dev/labfleet/component/Agent.java';
const MANIFEST = 'Manifest-Version: 1.0\nPremain-Class: dev.labfleet.component.Agent\n';
const OUTPUT_PATH = join(import.meta.dirname, '../../controller/sidecar/component.generated.json');

using classDirectory = mkdtempDisposableSync(join(tmpdir(), 'labfleet-component-'));

function compileSources(release: number, sources: string[]): void {
  const options = [
    `--release=${release}`,
    '-Xlint:all',
    '-Werror',
    '-XDstringConcat=inline',
    '-J-XX:TieredStopAtLevel=1',
  ];
  execFileSync('javac', [...options, '-d', classDirectory.path, ...sources], {
    cwd: import.meta.dirname,
    stdio: 'inherit',
  });
}

compileSources(11, [MAIN_SOURCE]);
compileSources(25, globSync('**/*.java', { cwd: import.meta.dirname, exclude: [MAIN_SOURCE] }).toSorted());

const entries = new Map([['META-INF/MANIFEST.MF', Buffer.from(MANIFEST)]]);
for (const path of globSync('**/*.class', { cwd: classDirectory.path }))
  entries.set(path, readFileSync(join(classDirectory.path, path)));
const jar = await buildSortedZip(entries, { mtime: new Date(2000, 0, 1, 12), compress: false });
writeFileSync(OUTPUT_PATH, `${JSON.stringify({ base64: jar.toString('base64') }, undefined, 2)}\n`);
