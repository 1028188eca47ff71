import { expect, it } from 'vitest';
import { startOriginServer } from '../fixtures/artifacts.ts';
import { sha256 } from '../../controller/util/digest.ts';
import { saveSnapshot } from '../../controller/events/snapshots.ts';
import { buildZipArchive } from '../fixtures/minecraft.ts';
import { DEFAULT_METADATA } from '../../controller/minecraft/pack-metadata.ts';
import { NamespaceStore } from '../../controller/storage/namespace-store.ts';
import { buildEmptyMod } from '../support/jars.ts';
import { buildLabManifest, createSandbox, serializeManifests } from '../support/sandbox.ts';
import { resolveTestLock, STANDIN_MIRROR_URL } from './locks.ts';

const PACK_FILES = { 'pack.mcmeta': DEFAULT_METADATA, 'data/a/function/f.mcfunction': 'say hi' };

it('sanitizes file names that come from URLs', async () => {
  const mod = await buildEmptyMod('aa');
  const pack = await buildZipArchive(PACK_FILES);
  const { url } = await startOriginServer((response, _count, request) =>
    response.end(request.url?.endsWith('.jar') ? mod : pack),
  );
  const { lock } = await resolveTestLock(STANDIN_MIRROR_URL, {
    acceptEula: true,
    mods: [{ url: `${url}/caf%C3%A9%201.0+26.2%0A.jar` }],
    datapacks: ['...zip', '.zip', 'a%5C..%5Cb%00%1B.zip'].map((name) => ({ url: `${url}/${name}` })),
  });
  expect([...lock.mods, ...lock.datapacks].map(({ name }) => name)).toEqual([
    'café 1.0+26.2_.jar',
    '_.',
    '_',
    'a_.._b__',
  ]);
});

it('applies files saved on Windows and macOS, under paths with spaces, + and accents', async () => {
  const sandbox = await createSandbox();
  const buildMacOsZip = (files: Record<string, string>) => {
    const entries = Object.entries(files).flatMap(([path, text]) => [
      [`Été 1/${path}`, text],
      [`__MACOSX/Été 1/._${path}`, ''],
    ]);
    return buildZipArchive({ ...Object.fromEntries(entries), 'Été 1/.DS_Store': '' });
  };
  await sandbox.write('à moi/café 1.0+26.2.jar', await buildEmptyMod('cafe'));
  await sandbox.write('à moi/mon monde.zip', await buildMacOsZip({ 'level.dat': '{}' }));
  await sandbox.write('à moi/règles +.zip', await buildMacOsZip(PACK_FILES));
  const spec = {
    running: false,
    mods: [{ path: 'café *.jar' }],
    world: { path: 'mon monde.zip' },
    datapacks: [{ path: 'règles +.zip' }],
  };
  const file = await sandbox.write(
    'à moi/lab +.yaml',
    `\uFEFF${serializeManifests([buildLabManifest('saved', spec)]).replaceAll('\n', '\r\n')}`,
  );

  const [{ status }] = await sandbox.runJson('apply', '-f', file);
  expect(status.conditions).toContainEqual(expect.objectContaining({ type: 'Verified', status: 'True' }));
  expect(status.mods).toMatchObject([{ id: 'cafe', name: 'café 1.0+26.2.jar' }]);
});

it("escapes a manifest's control characters in error output", async () => {
  const sandbox = await createSandbox();
  const { code, stderr } = await sandbox.run(
    'validate',
    '-f',
    await sandbox.writeManifests(buildLabManifest('a', { '\u001B[2J': 1 })),
  );
  expect([code, stderr]).toEqual([2, expect.stringContaining(String.raw`there is no field \x1b[2J.`)]);
  expect(stderr).not.toContain('\u001B');
});

it.for([
  { what: 'whose world is in another namespace', owner: 'other', pin: undefined, reason: 'BlobMissing' },
  { what: 'that is not the pinned one', owner: 'default', pin: sha256('another world'), reason: 'HashMismatch' },
])('rejects a snapshot $what', async ({ owner, pin, reason }) => {
  const spec = { acceptEula: true, world: { snapshot: 'saved', sha256: pin } };
  const pendingLock = resolveTestLock(STANDIN_MIRROR_URL, spec, async (store) => {
    const world = await new NamespaceStore(store.backend, owner).putBlob([Buffer.from('a world')]);
    await saveSnapshot(store, 'user', { name: 'saved', lab: 'a', run: 1, minecraft: '26.2' }, world);
  });
  await expect(pendingLock).rejects.toMatchObject({ reason });
});
