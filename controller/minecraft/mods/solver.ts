/** A disjunction of literals. Variables are numbered from 1: `3` means that variable 3 is true, and `-3` false. */
export type Clause = number[];

/** Real mod sets cause few conflicts. The limit stops an adversarial mod set from blocking the controller. */
const MAX_STEPS = 50_000_000;

/**
 * Returns the true variables of the lexicographically greatest solution, in which variable 1 is the most significant.
 * Returns `undefined` if `clauses` are unsatisfiable, or after `MAX_STEPS`.
 */
export const findBestSolution = (variableCount: number, clauses: Clause[]): Set<number> | undefined =>
  new SatSolver(clauses).findSolution(variableCount);

/** Decides variables in order, true first. On a conflict, backjumps to the latest decision that contributed to it. */
class SatSolver {
  readonly #clauses: Clause[];
  readonly #clausesByLiteral = new Map<number, Clause[]>();
  /** Maps each true literal to the clause that implied it, or to `undefined` for a decision. */
  readonly #assignments = new Map<number, Clause | undefined>();
  readonly #trail: number[] = [];
  #propagatedCount = 0;
  #stepCount = 0;

  constructor(clauses: Clause[]) {
    this.#clauses = clauses;
    for (const clause of clauses) {
      for (const literal of clause) {
        if (!this.#clausesByLiteral.has(literal)) this.#clausesByLiteral.set(literal, []);
        this.#clausesByLiteral.get(literal)!.push(clause);
      }
    }
  }

  findSolution(variableCount: number): Set<number> | undefined {
    if (this.#clauses.some((clause) => !this.#propagateClause(clause))) return undefined;
    for (let next = 1; this.#stepCount < MAX_STEPS;) {
      const conflict = this.#propagateUnits();
      if (conflict) {
        const decisions = this.#findConflictDecisions(conflict);
        if (decisions.length === 0) return undefined;
        next = this.#retractLatestDecision(decisions);
        continue;
      }
      while (this.#assignments.has(next) || this.#assignments.has(-next)) next++;
      if (next > variableCount) return new Set(this.#trail.filter((literal) => literal > 0));
      this.#assignLiteral(next, undefined);
    }
    return undefined;
  }

  #assignLiteral(literal: number, antecedent: Clause | undefined): void {
    this.#assignments.set(literal, antecedent);
    this.#trail.push(literal);
  }

  /** Runs unit propagation for the literals assigned since the last call. Returns a conflicting clause, if any. */
  #propagateUnits(): Clause | undefined {
    while (this.#propagatedCount < this.#trail.length) {
      const literal = this.#trail[this.#propagatedCount++]!;
      const conflict = this.#clausesByLiteral.get(-literal)?.find((clause) => !this.#propagateClause(clause));
      if (conflict) return conflict;
    }
    return undefined;
  }

  /**
   * Returns false if every literal of `clause` is false. If `clause` is a unit clause, assigns its remaining literal.
   */
  #propagateClause(clause: Clause): boolean {
    let unassigned: number | undefined;
    for (const literal of clause) {
      this.#stepCount++;
      if (this.#assignments.has(-literal) || literal === unassigned) continue;
      if (unassigned !== undefined || this.#assignments.has(literal)) return true;
      unassigned = literal;
    }
    if (unassigned !== undefined) this.#assignLiteral(unassigned, clause);
    return unassigned !== undefined;
  }

  #findConflictDecisions(conflict: Clause): number[] {
    const involved = new Set(conflict.map((literal) => -literal));
    for (const literal of involved) {
      const antecedent = this.#assignments.get(literal) ?? [];
      this.#stepCount += antecedent.length;
      for (const other of antecedent) if (other !== literal) involved.add(-other);
    }
    return [...involved].filter((literal) => this.#assignments.get(literal) === undefined);
  }

  /** Backjumps to the latest of the conflicting `decisions`, assigns its negation, and returns its variable. */
  #retractLatestDecision(decisions: number[]): number {
    const latest = decisions.reduce((a, b) => Math.max(a, b));
    this.#propagatedCount = this.#trail.lastIndexOf(latest);
    for (const literal of this.#trail.splice(this.#propagatedCount)) this.#assignments.delete(literal);
    this.#assignLiteral(
      -latest,
      decisions.map((decision) => -decision),
    );
    return latest;
  }
}
