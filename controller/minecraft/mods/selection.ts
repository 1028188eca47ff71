import { type Candidate, isNested, type ResolvedRelation, type CandidatePool, getOrInsert } from './candidates.ts';
import { findBestSolution, type Clause } from './solver.ts';

/**
 * Selects the same mods as the loader: each candidate, in order of preference, if it can be loaded together with the
 * earlier selections. Returns `undefined` if the solver exceeds its step limit.
 */
export function selectMods({ candidates, byName }: CandidatePool): Set<Candidate> | undefined {
  const variables = new Map(candidates.map((candidate, index) => [candidate, index + 1]));
  const getModVariable = (candidate: Candidate) => variables.get(candidate)!;
  const clauses: Clause[] = [];
  let variableCount = candidates.length;

  // At most one mod per name, in the sequential encoding, which avoids a clause for each pair. Prefix variable i means
  // that a mod at index i or lower is loaded.
  function encodeAtMostOne([first, ...otherMods]: Candidate[]): number[] {
    const prefixVariables = [getModVariable(first!)];
    for (const modVariable of otherMods.map(getModVariable)) {
      const previousPrefix = prefixVariables.at(-1)!;
      const prefixVariable = ++variableCount;
      clauses.push([-previousPrefix, -modVariable], [-previousPrefix, prefixVariable], [-modVariable, prefixVariable]);
      prefixVariables.push(prefixVariable);
    }
    return prefixVariables;
  }
  const prefixVariablesByName = new Map([...byName].map(([name, mods]) => [name, encodeAtMostOne(mods)]));

  // Returns a variable which implies that at least one of `matches` is loaded.
  function encodeRelation({ id, matches }: ResolvedRelation): number {
    const relationVariable = ++variableCount;
    clauses.push([-relationVariable, ...matches.map(getModVariable)]);
    if (matches.length === 0) return relationVariable;
    // These redundant clauses let unit propagation detect two disjoint version ranges without a search.
    const mods = byName.get(id)!;
    const prefixVariables = prefixVariablesByName.get(id)!;
    const precedingPrefix = prefixVariables[mods.indexOf(matches[0]!) - 1];
    clauses.push([-relationVariable, prefixVariables[mods.indexOf(matches.at(-1)!)]!]);
    if (precedingPrefix) clauses.push([-relationVariable, -precedingPrefix]);
    return relationVariable;
  }
  const relationVariables = new Map<ResolvedRelation, number>();
  const getRelationVariable = (relation: ResolvedRelation) =>
    getOrInsert(relationVariables, relation, () => encodeRelation(relation));

  for (const candidate of candidates) {
    const notLoaded = -getModVariable(candidate);
    if (isNested(candidate)) clauses.push([notLoaded, ...Array.from(candidate.parents, getModVariable)]);
    for (const relation of candidate.depends) clauses.push([notLoaded, getRelationVariable(relation)]);
    for (const relation of candidate.breaks) clauses.push([notLoaded, -getRelationVariable(relation)]);
  }
  for (const relation of new Set(candidates.flatMap(({ breaks }) => breaks))) {
    for (const match of relation.matches) clauses.push([-getModVariable(match), getRelationVariable(relation)]);
  }

  const solution = findBestSolution(variableCount, clauses);
  return solution && new Set(candidates.filter((candidate) => solution.has(getModVariable(candidate))));
}
