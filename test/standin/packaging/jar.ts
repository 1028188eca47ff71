import { buffer } from 'node:stream/consumers';
import { ZipFile } from 'yazl';
import type { Files } from './files.ts';

/** Builds a reproducible jar. Entries are not compressed, so the jar's size depends only on the sizes of `files`. */
export function buildJar(files: Files, mainClass?: string): Promise<Buffer> {
  const manifest = `Manifest-Version: 1.0\n${mainClass ? `Main-Class: ${mainClass}\n` : ''}`;
  const zip = new ZipFile();
  for (const [path, content] of Object.entries({ 'META-INF/MANIFEST.MF': manifest, ...files })) {
    zip.addBuffer(Buffer.from(content), path, {
      compress: false,
      mtime: new Date(1980, 1, 1),
      forceDosTimestamp: true,
    });
  }
  zip.end();
  return buffer(zip.outputStream);
}

export interface Mod {
  metadata: { id: string; version: string; [field: string]: unknown };
  classes?: Files;
  nested?: Mod[];
}

export async function buildModJar({ metadata, classes, nested = [] }: Mod): Promise<Buffer> {
  const jars: Files = {};
  for (const mod of nested)
    jars[`META-INF/jars/${mod.metadata.id}-${mod.metadata.version}.jar`] = await buildModJar(mod);
  const references = nested.length > 0 ? { jars: Object.keys(jars).map((file) => ({ file })) } : {};
  const json = JSON.stringify({ schemaVersion: 1, ...metadata, ...references }, undefined, 2);
  return buildJar({ 'fabric.mod.json': json, ...classes, ...jars });
}

/** Returns the path of `group:artifact:version` in a Maven repository. */
export function getMavenPath(coordinates: string): string {
  const [group = '', artifact, version] = coordinates.split(':');
  return `${group.replaceAll('.', '/')}/${artifact}/${version}/${artifact}-${version}.jar`;
}
