import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { findBestSolution, type Clause } from './solver.ts';

const VARIABLES = [1, 2, 3, 4, 5, 6, 7, 8];

function solveByBruteForce(clauses: Clause[]) {
  for (let bits = 2 ** VARIABLES.length - 1; bits >= 0; bits--) {
    const trueVariables = new Set(VARIABLES.filter((variable) => bits & (1 << (VARIABLES.length - variable))));
    const isSatisfied = (literal: number) => trueVariables.has(Math.abs(literal)) === literal > 0;
    if (clauses.every((clause) => clause.some(isSatisfied))) return trueVariables;
  }
  return undefined;
}

it('returns the same solution as a brute-force search', async () => {
  const literal = fc.constantFrom(...VARIABLES.flatMap((variable) => [variable, -variable]));
  const clauses = fc.array(fc.array(literal, { minLength: 2, maxLength: 3 }), { maxLength: 40, size: 'max' });
  const property = fc.property(clauses, (formula) => {
    expect(findBestSolution(VARIABLES.length, formula)).toEqual(solveByBruteForce(formula));
  });
  await fc.assert(property, { seed: 1, numRuns: 3000 });
});

it('backjumps over decisions that do not contribute to a conflict', () => {
  const firstIsImpossible = [200, -200].flatMap((a) => [201, -201].map((b) => [-1, a, b]));
  const solution = findBestSolution(201, firstIsImpossible);
  expect([solution?.has(1), solution?.size]).toEqual([false, 200]);
});
