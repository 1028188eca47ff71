import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sha256 } from '../../controller/util/digest.ts';
import { buildLabManifest, createSandbox } from '../support/sandbox.ts';

const REGION = randomBytes(9_000_000);
const MAX_SAVE_BYTES = 300_000;

test('a stop and a snapshot store only what changed, and the whole world is restored from them', async () => {
  const sandbox = await createSandbox();
  await sandbox.apply(buildLabManifest('a'));
  await sandbox.runOrFail('exec', 'a', 'save-all flush');
  await sandbox.runOrFail('cp', 'a:world', 'save');
  await sandbox.write('save/data/large.dat', REGION);

  const world = { path: 'save' };
  await sandbox.apply(buildLabManifest('b', { world }));
  await sandbox.runOrFail('exec', 'b', 'scoreboard objectives add o dummy');
  await sandbox.apply(buildLabManifest('b', { world, restart: 1 }));
  await sandbox.runOrFail('exec', 'b', 'scoreboard players set #n o 7');
  expect((await sandbox.runJson('snapshot', 'b', 'played')).size).toBeGreaterThan(REGION.length);

  const saves = [
    ...(await sandbox.readEvents('b', '--run', '1', '--type', 'run.sealed')),
    ...(await sandbox.readEvents('b', '--run', '2', '--type', 'snapshot')),
  ];
  const storedBytes = saves.map(({ blobs }) => blobs.reduce((sum, { size }) => sum + size, 0));
  expect(storedBytes).toHaveLength(2);
  expect(Math.max(...storedBytes)).toBeLessThan(MAX_SAVE_BYTES);

  await sandbox.apply(buildLabManifest('c', { world: { snapshot: 'played' } }));
  expect(await sandbox.runOrFail('exec', 'c', 'scoreboard players get #n o')).toBe('#n has 7 [o]');
  await sandbox.runOrFail('cp', 'c:world/data/large.dat', 'restored.dat');
  expect(sha256(await readFile(join(sandbox.directory, 'restored.dat')))).toBe(sha256(REGION));
});
