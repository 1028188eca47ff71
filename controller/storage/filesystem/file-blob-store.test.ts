import { existsSync } from 'node:fs';
import { mkdtempDisposable, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { FileBlobStore } from './file-blob-store.ts';

it('takes no path for a hash, which prevents access outside the blob directory', async () => {
  await using home = await mkdtempDisposable(join(tmpdir(), 'labfleet-blobs-'));
  const siblingPath = join(home.path, 'neighbour');
  await writeFile(siblingPath, 'not a blob');
  const blobs = new FileBlobStore(join(home.path, 'blobs'));
  await expect(blobs.discardIfDamaged('./../neighbour')).rejects.toThrow('is not a SHA-256');
  expect(existsSync(siblingPath)).toBe(true);
});
