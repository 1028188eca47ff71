/** The names by which a console record can identify a mod. Each list includes the mod's nested jars. */
export interface ModContents {
  /** The prefixes of the mod's class names. A class in the default package is listed by its own name. */
  packages: string[];
  mixinConfigs: string[];
  /** The ids of the nested mods, and the `provides` aliases of the mod and its nested mods. */
  nestedIds: string[];
  /** The directories of `data/`. */
  namespaces: string[];
  /** The ids in the top-level jar's `depends`. */
  dependencyIds: string[];
}

/** The names that `readMod` collects from one jar, top-level or nested. */
export interface JarListing {
  entryNames: string[];
  ids: string[];
  mixinConfigs: string[];
}

/** Above this count, packages are truncated to a common prefix. A shorter prefix than `com.github.user` is ambiguous. */
const MAX_PACKAGE_COUNT = 48;
const MIN_PACKAGE_DEPTH = 3;
const MAX_PACKAGE_DEPTH = 12;

const sortUnique = (values: string[]): string[] => [...new Set(values)].toSorted();

function getPackageName(entryName: string): string | undefined {
  if (!entryName.endsWith('.class') || /^META-INF\/|module-info\.class$/.test(entryName)) return undefined;
  const segments = entryName.split('/');
  return segments.length > 1 ? segments.slice(0, -1).join('.') : entryName.replace(/[$.].*/, '');
}

/** Returns the dotted prefixes of `name`, longest first: `a.b.c`, `a.b` and `a` for `a.b.c`. */
export const listPrefixes = (name: string): string[] =>
  name.split('.').map((_segment, index, segments) => segments.slice(0, segments.length - index).join('.'));

function compactPackages(packages: string[], depth = MAX_PACKAGE_DEPTH): string[] {
  const truncated = new Set(packages.map((name) => name.split('.', depth).join('.')));
  const roots = [...truncated].filter(
    (name) => !listPrefixes(name).some((prefix) => prefix !== name && truncated.has(prefix)),
  );
  return roots.length > MAX_PACKAGE_COUNT && depth > MIN_PACKAGE_DEPTH ? compactPackages(roots, depth - 1) : roots;
}

export function summarizeContents(id: string, dependencyIds: string[], listings: JarListing[]): ModContents {
  const entryNames = listings.flatMap((listing) => listing.entryNames);
  return {
    packages: compactPackages(sortUnique(entryNames.flatMap((name) => getPackageName(name) ?? []))),
    mixinConfigs: sortUnique(listings.flatMap(({ mixinConfigs }) => mixinConfigs)),
    nestedIds: sortUnique(listings.flatMap(({ ids }) => ids)).filter((nestedId) => nestedId !== id),
    namespaces: sortUnique(entryNames.flatMap((name) => /^data\/([\w.-]+)\//.exec(name)?.[1] ?? [])),
    dependencyIds,
  };
}
