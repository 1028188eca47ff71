import { readFile } from 'node:fs/promises';
import { sha256 } from '../../controller/util/digest.ts';
import { buildZipArchive } from '../fixtures/minecraft.ts';

export const computeFileSha256 = async (path: string) => sha256(await readFile(path));

/** Builds a jar that contains only fabric.mod.json, with `metadata` merged in. */
export const buildEmptyMod = (id: string, metadata: object = {}) =>
  buildZipArchive({ 'fabric.mod.json': JSON.stringify({ schemaVersion: 1, id, version: '1.0.0', ...metadata }) });
