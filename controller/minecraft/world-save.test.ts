import { randomBytes } from 'node:crypto';
import { mkdir, open, readdir, readFile, stat, symlink, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { zstdCompressSync } from 'node:zlib';
import { expect, test, vi } from 'vitest';
import { createTempDirectory } from '../../test/fixtures/minecraft.ts';
import { sha256 } from '../util/digest.ts';
import { decodeWorldManifest, encodeWorldManifest, planParts, type WorldPart } from './world-parts.ts';
import { restoreWorldParts, saveWorldParts, type WorldIndex } from './world-save.ts';

const MIB = 2 ** 20;

function createBlobMap() {
  const blobs = new Map<string, Buffer>();
  const putBlob = async (bytes: Buffer) => {
    blobs.set(sha256(bytes), bytes);
    return { sha256: sha256(bytes), size: bytes.length };
  };
  const save = (directory: string, previous?: { parts: WorldPart[]; index?: WorldIndex }) =>
    saveWorldParts(directory, {
      putBlob,
      storedParts: new Map(previous?.parts.map((part) => [part.content, part])),
      index: previous?.index,
    });
  const restore = async (parts: WorldPart[]) => {
    const directory = await createTempDirectory();
    const manifest = decodeWorldManifest(encodeWorldManifest(parts));
    return { directory, index: await restoreWorldParts(manifest, directory, async (part) => blobs.get(part.sha256)!) };
  };
  return { putBlob, save, restore };
}

async function hashTree(directory: string) {
  const tree: Record<string, string> = {};
  for (const entry of await readdir(directory, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    tree[relative(directory, path)] = entry.isDirectory() ? 'directory' : sha256(await readFile(path));
  }
  return tree;
}

async function overwriteByte(path: string, offset: number) {
  await using file = await open(path, 'r+');
  const { buffer } = await file.read(Buffer.alloc(1), 0, 1, offset);
  await file.write(Buffer.from([buffer[0]! ^ 1]), 0, 1, offset);
}

const createWorld = () =>
  createTempDirectory({
    'level.dat': 'level',
    'region/r.0.0.mca': randomBytes(9 * MIB),
    'region/empty.mca': '',
    'data/c:\\ü\n.dat': 'an unusual name',
    ...Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`maps/${index}.dat`, randomBytes(30_000)])),
  });

test('a restored world equals the saved one and has the same parts, without its lock and its links', async () => {
  const { save, restore } = createBlobMap();
  const world = await createWorld();
  await mkdir(join(world, 'empty'));
  const expectedTree = await hashTree(world);
  await writeFile(join(world, 'session.lock'), '');
  await symlink(join(world, 'level.dat'), join(world, 'link'));
  const { parts } = await save(world);
  const { directory } = await restore(parts);
  expect(await hashTree(directory)).toEqual(expectedTree);
  expect((await save(directory)).parts).toEqual(parts);
});

test.each([true, false])('a save stores only the parts that changed, with an index: %s', async (hasIndex) => {
  const { save, restore } = createBlobMap();
  const { parts } = await save(await createWorld());
  const { directory, index } = await restore(parts);
  expect(index.size).toBe(parts.length);
  const previous = { parts, index: hasIndex ? index : undefined };
  expect((await save(directory, previous)).newBlobs).toEqual([]);

  // The server never writes a file in the same clock tick as its restore.
  await sleep(20);
  await overwriteByte(join(directory, 'region/r.0.0.mca'), 8 * MIB + 1);
  await overwriteByte(join(directory, 'maps/7.dat'), 0);
  const changed = await save(directory, previous);
  expect(changed.newBlobs).toHaveLength(2);
  expect(changed.newBlobs.reduce((sum, { size }) => sum + size, 0)).toBeLessThan(2 * MIB);
  expect(await hashTree((await restore(changed.parts)).directory)).toEqual(await hashTree(directory));
});

test('a file that changed just before a save is not indexed, so a second change cannot be missed', async () => {
  const directory = await createTempDirectory({ 'level.dat': 'a' });
  const { ctimeMs } = await stat(join(directory, 'level.dat'));
  using now = vi.spyOn(Date, 'now').mockReturnValue(ctimeMs + 10);
  expect((await createBlobMap().save(directory)).index.size).toBe(0);
  now.mockReturnValue(ctimeMs + 1000);
  expect((await createBlobMap().save(directory)).index.size).toBe(1);
});

test('small files whose paths share a bucket still form parts of a bounded size', () => {
  const paths = Array.from({ length: 40_000 }, (_, index) => `${index}`).filter(
    (path) => sha256(path).slice(6, 8) === '00',
  );
  const parts = planParts(paths.map((path) => ({ path, size: 120_000 })));
  expect(parts.flat()).toHaveLength(paths.length);
  expect(Math.max(...parts.map((segments) => segments.length * 120_000))).toBeLessThan(5 * MIB);
});

test.each([
  ['a path outside the world', '[{"path":"../x","offset":0,"length":1}]\nx'],
  ['an absolute path', '[{"path":"/x","offset":0,"length":1}]\nx'],
  ['a negative offset', '[{"path":"x","offset":-1,"length":1}]\nx'],
  ['fewer bytes than it declares', '[{"path":"x","offset":0,"length":2}]\nx'],
  ['no header', 'x'],
  ['too many bytes', `[{"path":"x","offset":0,"length":${20 * MIB}}]\n${'x'.repeat(20 * MIB)}`],
])('a part with %s is refused', async (_description, text) => {
  const { putBlob, restore } = createBlobMap();
  const part = { ...(await putBlob(zstdCompressSync(text))), content: sha256(text) };
  await expect(restore([part])).rejects.toMatchObject({ reason: 'InvalidWorld' });
});
