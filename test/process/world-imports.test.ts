import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFile, symlink } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { execOrThrow } from '../support/programs.ts';
import { buildLabManifest, createSandbox } from '../support/sandbox.ts';

test('imports a 20 MB world from a directory and from the URL of a tar.gz, and refuses a link by name', async () => {
  const sandbox = await createSandbox();
  await sandbox.write('save/level.dat', 'level');
  for (let index = 0; index < 10; index++) await sandbox.write(`save/data/${index}.dat`, randomBytes(2_000_000));
  const tarPath = join(sandbox.directory, 'save.tar.gz');
  await execOrThrow('tar', ['-czf', tarPath, '-C', sandbox.directory, 'save']);
  const tarBytes = await readFile(tarPath);
  await using server = createServer((_request, response) => response.end(tarBytes)).listen(0, '127.0.0.1');
  await once(server, 'listening');

  const directoryLab = buildLabManifest('directory', { running: false, world: { path: 'save' } });
  const url = `http://127.0.0.1:${server.address().port}/download`;
  const labs = await sandbox.apply(directoryLab, buildLabManifest('url', { running: false, world: { url } }));
  const [directoryWorld, urlWorld] = await Promise.all(
    labs.map(async ({ status: { lock } }) => {
      const lockPath = join(sandbox.home, 'store/blobs', lock.sha256.slice(0, 2), lock.sha256);
      return JSON.parse(await readFile(lockPath, 'utf8')).world;
    }),
  );
  expect(urlWorld).toMatchObject({ origin: `url:${url}`, sha256: directoryWorld.sha256 });

  await symlink(sandbox.directory, join(sandbox.directory, 'save/data/linked'));
  const { code, stderr } = await sandbox.run('apply', '-f', await sandbox.writeManifests(directoryLab));
  expect(code).not.toBe(0);
  expect(stderr).toContain('symbolic link "data/linked"');
});
