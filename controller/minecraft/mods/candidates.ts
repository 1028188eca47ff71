import type { Relation } from './loader-json.ts';
import type { ModJar } from './metadata.ts';
import { type Overrides, getEffectiveRelations } from './overrides.ts';
import { compareText, compareVersions, parseRanges, parseVersion, type Version } from './versions.ts';

/** A mod that the loader may load. Identical copies that are nested in several jars share one candidate. */
export interface Candidate {
  jar: ModJar;
  version: Version;
  /** The mod's id and aliases. Each name must be unique among the loaded mods. */
  names: string[];
  /** The mods that contain this mod, of which at least one must be loaded. Empty for a top-level mod. */
  parents: Set<Candidate>;
  depends: ResolvedRelation[];
  breaks: ResolvedRelation[];
}

/** A relation and the candidates that match it. Equal relations share one object. */
export interface ResolvedRelation extends Relation {
  matches: Candidate[];
}

export interface CandidatePool {
  /** In the loader's order of preference: top-level mods first, then by id, then by descending version. */
  candidates: Candidate[];
  byName: Map<string, Candidate[]>;
}

export const isNested = (candidate: Candidate): boolean => candidate.parents.size > 0;

export function buildCandidatePool(topLevel: ModJar[], overrides: Overrides): CandidatePool {
  const { discovered, skipped } = discoverCandidates(topLevel);
  const candidates = discovered.toSorted(compareByPreference);
  const byName = new Map<string, Candidate[]>();
  for (const candidate of candidates) {
    for (const name of new Set(candidate.names)) getOrInsert(byName, name, () => []).push(candidate);
  }

  const resolvedRelations = new Map<string, ResolvedRelation>();
  const resolveRelation = ({ id, ranges }: Relation): ResolvedRelation =>
    getOrInsert(resolvedRelations, JSON.stringify([id, ranges]), () => {
      const matchesVersion = parseRanges(ranges);
      return { id, ranges, matches: byName.get(id)?.filter(({ version }) => matchesVersion(version)) ?? [] };
    });

  // On a server, the loader ignores a dependency that only a client-only mod satisfies.
  const clientOnly = Map.groupBy(skipped, ({ id }) => id);
  const isWaived = ({ id, ranges }: Relation) =>
    !byName.has(id) && clientOnly.get(id)?.some(({ version }) => parseRanges(ranges)(parseVersion(version)));

  for (const candidate of candidates) {
    const dependencies = getEffectiveRelations(candidate.jar, 'depends', overrides).filter(
      (relation) => !isWaived(relation),
    );
    candidate.depends = dependencies.map(resolveRelation);
    candidate.breaks = getEffectiveRelations(candidate.jar, 'breaks', overrides).map(resolveRelation);
  }
  return { candidates, byName };
}

function discoverCandidates(topLevel: ModJar[]): { discovered: Candidate[]; skipped: ModJar[] } {
  const discovered: Candidate[] = [];
  const skipped: ModJar[] = [];
  const nestedByContent = new Map<string, Candidate>();

  function addCandidate(jar: ModJar): Candidate {
    const names = [jar.id, ...jar.provides];
    const version = parseVersion(jar.version);
    const candidate: Candidate = { jar, version, names, parents: new Set(), depends: [], breaks: [] };
    discovered.push(candidate);
    for (const nestedJar of jar.nested) {
      if (nestedJar.clientOnly) skipped.push(nestedJar);
      else
        getOrInsert(nestedByContent, JSON.stringify(nestedJar), () => addCandidate(nestedJar)).parents.add(candidate);
    }
    return candidate;
  }

  for (const jar of topLevel) {
    if (jar.clientOnly) skipped.push(jar);
    else addCandidate(jar);
  }
  return { discovered, skipped };
}

/** Top-level mods keep their order: all are mandatory, and a conflict is attributed to the later mod. */
function compareByPreference(a: Candidate, b: Candidate): number {
  if (!isNested(a) || !isNested(b)) return Number(isNested(a)) - Number(isNested(b));
  return compareText(a.jar.id, b.jar.id) || compareVersions(b.version, a.version);
}

export function getOrInsert<K, V>(map: Map<K, V>, key: K, compute: () => V): V {
  if (!map.has(key)) map.set(key, compute());
  return map.get(key)!;
}
