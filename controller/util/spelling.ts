import { distance } from 'fastest-levenshtein';

/** Removes case and separators, so that `max_players`, `maxPlayers` and `max-players` are equal. */
export const normalizeName = (name: string): string => name.toLowerCase().replaceAll(/[-_. ]/g, '');

const sortCharacters = (text: string): string => text.split('').toSorted().join('');

/** The Levenshtein distance, except that a single transposition counts as one edit. */
function countEdits(first: string, second: string): number {
  const editCount = distance(first, second);
  return editCount === 2 && sortCharacters(first) === sortCharacters(second) ? 1 : editCount;
}

/** Returns the candidate nearest to `name`, if their normalized forms are at most `maxEditCount` edits apart. */
export function findNearestName(name: string, candidates: readonly string[], maxEditCount: number): string | undefined {
  return candidates
    .map((candidate) => ({ candidate, editCount: countEdits(normalizeName(name), normalizeName(candidate)) }))
    .filter(({ editCount }) => editCount <= maxEditCount)
    .toSorted((first, second) => first.editCount - second.editCount)[0]?.candidate;
}
