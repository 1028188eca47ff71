import { createTerminalError } from '../util/failure.ts';
import { findFunctionCalls, findTagEntries, type FunctionReference } from './function-calls.ts';
import { getDefinedId, getNamespace } from './function-ids.ts';
import {
  isOverlayApplicable,
  METADATA_FILE,
  type Overlay,
  type PackFormat,
  parsePackMetadata,
} from './pack-metadata.ts';
import type { Zip } from './zip.ts';

export interface PackReference extends FunctionReference {
  /** The path in the pack of the file that holds the reference. */
  file: string;
}

/** The content that the game loads from a pack at a given data pack format. JSON-serializable, for caching. */
export interface PackContent {
  namespaces: string[];
  /** The ids of the pack's functions and function tags. */
  definedIds: string[];
  /** The first reference from each file to each id in the pack's own namespaces that the pack does not define. */
  unresolved: PackReference[];
  /** The directories with a name from before Minecraft 1.21 that hold a file with no counterpart under the current name. */
  legacyDirectories: string[];
}

/** The format that made directory names singular (24w21a). */
const SINGULAR_NAMES_FORMAT = 45;
const LEGACY_DIRECTORY =
  /^(?:[^/]+\/)??data\/[^/]+\/(?:(?:function|advancement|recipe|loot_table|predicate|item_modifier|structure)s|tags\/(?:function|block|item|entity_type|fluid|game_event)s)(?=\/)/;
const RESOURCE_PATH = /^data\/[a-z0-9_.-]+\/(?:[a-z0-9_./-]*\/)?[a-z0-9_-][a-z0-9_.-]*$/;
const MAX_SOURCE_BYTES = 64 * 2 ** 20;

export const RESOURCE_PACK_MESSAGE =
  'This is a resource pack: it has assets/ and no file in data/. A server does not load resource packs, so remove it from `datapacks`.';

/** Throws `InvalidDatapack` if the game would skip the pack or load none of its files. */
export async function readPackContent(zip: Zip, format: PackFormat): Promise<PackContent> {
  const metadata = parsePackMetadata((await zip.read(METADATA_FILE, MAX_SOURCE_BYTES)) ?? Buffer.alloc(0));
  const overlays = metadata.overlays.filter((overlay) => isOverlayApplicable(overlay, format));
  const entryNames = mergeOverlays(zip.names, overlays);
  const paths = [...entryNames.keys()];

  const legacyPaths = format.major < SINGULAR_NAMES_FORMAT ? [] : paths.filter((path) => LEGACY_DIRECTORY.test(path));
  const legacyDirectories = toSortedSet(
    legacyPaths
      .filter((path) => !entryNames.has(path.replace(LEGACY_DIRECTORY, (directory) => directory.slice(0, -1))))
      .map((path) => LEGACY_DIRECTORY.exec(entryNames.get(path)!)![0]),
  );
  const readablePaths = [...new Set(paths.filter(isReadablePath)).difference(new Set(legacyPaths))];
  if (readablePaths.length === 0 && (legacyDirectories.length > 0 || !metadata.hasFilterOrFeatures))
    throw createTerminalError(
      'InvalidDatapack',
      explainEmptyPack(zip.names, legacyDirectories, metadata.overlays, format),
    );

  const sourcePaths = readablePaths.filter((path) => getDefinedId(path));
  const definedIds = new Set(sourcePaths.map((path) => getDefinedId(path)!));
  // A namespace in which the pack has only tags or recipes usually belongs to a library that it extends.
  const ownNamespaces = new Set(paths.filter((path) => /\.mcfunction\b/i.test(path)).map((path) => path.split('/')[1]));
  const conditional = new Set(overlays.filter(({ range }) => !range).map(({ directory }) => directory));
  const unresolved: PackReference[] = [];
  for (const file of sourcePaths.map((path) => entryNames.get(path)!).toSorted()) {
    if (conditional.has(file.split('/', 1)[0]!)) continue;
    const source = (await zip.read(file, MAX_SOURCE_BYTES))!.toString();
    const references = (file.endsWith('.json') ? findTagEntries(source) : findFunctionCalls(source)).filter(
      ({ id }) => ownNamespaces.has(getNamespace(id)) && !definedIds.has(id),
    );
    for (const [first] of Map.groupBy(references, ({ id }) => id).values()) unresolved.push({ ...first!, file });
  }
  const namespaces = toSortedSet(readablePaths.map((path) => path.split('/')[1]!));
  return { namespaces, definedIds: [...definedIds], unresolved, legacyDirectories };
}

const toSortedSet = (values: string[]): string[] => [...new Set(values)].toSorted();

/** Maps each path under `data/` to the name of the entry that provides it. A later overlay takes precedence. */
function mergeOverlays(names: string[], overlays: Overlay[]): Map<string, string> {
  const entryNames = new Map<string, string>();
  for (const prefix of ['', ...overlays.map(({ directory }) => `${directory}/`)])
    for (const name of names) if (name.startsWith(`${prefix}data/`)) entryNames.set(name.slice(prefix.length), name);
  return entryNames;
}

/** Whether the game or a mod can load `path`. A mod may read any directory of a namespace, so unknown ones pass. */
function isReadablePath(path: string): boolean {
  const [, , directory = '', ...rest] = path.split('/');
  if (!RESOURCE_PATH.test(path)) return false;
  if (directory === 'function') return path.endsWith('.mcfunction');
  return rest.length > 0 || directory.endsWith('.json');
}

export const describeLegacyDirectories = (directories: string[]): string =>
  `Since Minecraft 1.21 the game reads only singular directory names. Rename ${directories.map((directory) => `${directory} to ${directory.slice(0, -1)}`).join(', ')}.`;

function explainEmptyPack(
  names: string[],
  legacyDirectories: string[],
  overlays: Overlay[],
  format: PackFormat,
): string {
  const summary = 'The game would read nothing of this pack.';
  const inactive = overlays.find(
    (overlay) =>
      !isOverlayApplicable(overlay, format) && names.some((name) => name.startsWith(`${overlay.directory}/data/`)),
  );
  const example = 'data/NAMESPACE/function/NAME.mcfunction';
  if (inactive)
    return `${summary} Its overlay ${inactive.directory} does not apply to the game's data pack format ${format.major}.${format.minor}. Change the overlay's min_format and max_format in ${METADATA_FILE}.`;
  if (legacyDirectories.length > 0) return `${summary} ${describeLegacyDirectories(legacyDirectories)}`;
  const ignored = names.find((name) => /^(?:[^/]+\/)?data\/(?!(?:.*\/)?\.)/.test(name));
  if (ignored)
    return `${summary} It ignores ${ignored}: a path has the form ${example}, with only a-z, 0-9, _, - and . in each name.`;
  if (names.some((name) => name.startsWith('assets/'))) return RESOURCE_PACK_MESSAGE;
  return `${summary} It has no file in data/. Add one, such as ${example}, or remove the pack from \`datapacks\`.`;
}
