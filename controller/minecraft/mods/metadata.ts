import { type Failure, hasReason, getErrorMessage, createTerminalError } from '../../util/failure.ts';
import { openZip, type Zip } from '../zip.ts';
import { type JarListing, type ModContents, summarizeContents } from './contents.ts';
import { type Manifest, parseManifest } from './manifest.ts';

/** The metadata of a mod jar. JSON-serializable, so that it can be cached and the jar is read only once. */
export interface ModJar extends Manifest {
  /** For a nested jar, the entry name in the enclosing jar. */
  fileName: string;
  nested: ModJar[];
  /** Set only for a top-level jar. */
  contents?: ModContents;
}

const MANIFEST_FILE = 'fabric.mod.json';

/** These limits far exceed real mods: Fabric API nests about 45 jars, one level deep, in 3 MB. */
const MAX_MANIFEST_BYTES = 2 ** 20;
const MAX_NESTING_DEPTH = 8;
const MAX_NESTED_JARS = 2000;
const MAX_NESTED_BYTES = 512 * 2 ** 20;

const OTHER_ARCHIVE_TYPES: [RegExp, string][] = [
  [/^META-INF\/neoforge\.mods\.toml$/, 'a NeoForge mod'],
  [/^(META-INF\/mods\.toml|mcmod\.info)$/, 'a Forge mod'],
  [/^quilt\.mod\.json$/, 'a Quilt mod'],
  [/^(paper-)?plugin\.yml$/, 'a Bukkit or Paper plugin'],
  [/^pack\.mcmeta$/, 'a data pack'],
  [/\/fabric\.mod\.json$/, 'a mod zipped inside a parent directory'],
  [/\.(java|kt)$/, 'a sources jar'],
];

/** The running totals for the jars nested in one top-level jar, at every depth. */
interface NestingState {
  jarCount: number;
  byteCount: number;
  listings: JarListing[];
}

/** Reads `jarPath` by the loader's rules. `fileName` is the jar's name in error messages and in `mods/`. */
export async function readMod(jarPath: string, fileName: string): Promise<ModJar> {
  using zip = await openZip(jarPath).catch(rethrowAsInvalidMod([fileName]));
  const listings: JarListing[] = [];
  const mod = await readModFromZip(zip, [fileName], { jarCount: 0, byteCount: 0, listings });
  if (mod) {
    const dependencyIds = mod.depends.map(({ id }) => id);
    return { ...mod, contents: summarizeContents(mod.id, dependencyIds, listings) };
  }

  const archiveType = OTHER_ARCHIVE_TYPES.find(([pattern]) => zip.names.some((name) => pattern.test(name)));
  const hint = archiveType ? ` It looks like ${archiveType[1]}.` : '';
  throw createTerminalError('NotAMod', `${fileName} is not a Fabric mod: it has no ${MANIFEST_FILE}.${hint}`);
}

/** `jarChain` has the name of the top-level jar, then the name of each nested jar down to `zip`. */
async function readModFromZip(zip: Zip, jarChain: string[], state: NestingState): Promise<ModJar | undefined> {
  const source = await zip.read(MANIFEST_FILE, MAX_MANIFEST_BYTES).catch(rethrowAsInvalidMod(jarChain));
  if (!source) return undefined;
  const { jars, mixinConfigs, ...manifest } = parseJarManifest(source, jarChain);
  if (!manifest.clientOnly)
    state.listings.push({ entryNames: zip.names, ids: [manifest.id, ...manifest.provides], mixinConfigs });

  const nested: ModJar[] = [];
  // The loader does not read the nested jars of a client-only mod.
  for (const name of new Set(manifest.clientOnly ? [] : jars)) {
    const mod = await readNestedMod(zip, [...jarChain, name], state);
    if (mod) nested.push(mod);
  }
  return { fileName: jarChain.at(-1)!, ...manifest, nested };
}

/** Like the loader, ignores a nested jar that is missing, has no `.jar` extension, is not a zip or is not a mod. */
async function readNestedMod(outer: Zip, jarChain: string[], state: NestingState): Promise<ModJar | undefined> {
  const name = jarChain.at(-1)!;
  const bytes = name.endsWith('.jar')
    ? await outer.read(name, MAX_NESTED_BYTES).catch(rethrowAsInvalidMod(jarChain))
    : undefined;
  if (!bytes) return undefined;

  state.jarCount++;
  state.byteCount += bytes.length;
  if (
    jarChain.length - 1 > MAX_NESTING_DEPTH ||
    state.jarCount > MAX_NESTED_JARS ||
    state.byteCount > MAX_NESTED_BYTES
  ) {
    const limits = `${MAX_NESTING_DEPTH} levels, ${MAX_NESTED_JARS} jars or ${MAX_NESTED_BYTES / 2 ** 20} MiB`;
    throw createInvalidModError(jarChain.slice(0, 1), `it nests more than ${limits}`);
  }

  using zip = await openZip(bytes).catch(() => undefined);
  return zip && (await readModFromZip(zip, jarChain, state));
}

function parseJarManifest(source: Buffer, jarChain: string[]): ReturnType<typeof parseManifest> {
  try {
    return parseManifest(source.toString());
  } catch (error) {
    throw createInvalidModError(jarChain, `${MANIFEST_FILE}: ${getErrorMessage(error)}`);
  }
}

const createInvalidModError = (jarChain: string[], cause: string): Failure =>
  createTerminalError('InvalidMod', `${jarChain.toReversed().join(' in ')} cannot be loaded: ${cause}.`);

const rethrowAsInvalidMod =
  (jarChain: string[]) =>
  (error: unknown): never => {
    throw hasReason(error, 'InvalidZip') ? createInvalidModError(jarChain, getErrorMessage(error)) : error;
  };
