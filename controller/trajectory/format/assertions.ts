import { createTerminalError } from '../../util/failure.ts';
import { collectRewardSourceIds } from './checks.ts';
import { type Fact, listTargetEventIds } from './facts.ts';
import type { Bundle, Node } from './format.ts';
import type { Redactor } from './redact.ts';
import type { TrajectoryEvent } from './request.ts';

type AssertedRecords = Pick<Bundle, 'outcomes' | 'verifier_results' | 'reward_records'>;

/** Collects the outcomes, verifier results and rewards of trajectory events. */
export class AssertionCollector {
  readonly #records: AssertedRecords = { outcomes: [], verifier_results: [], reward_records: [] };
  readonly #factIds = new Set<string>();
  readonly #context: string;
  readonly #redactor: Redactor;

  constructor(context: string, redactor: Redactor) {
    this.#context = context;
    this.#redactor = redactor;
  }

  /** Collects the event's `outcome` and `fact`. Returns the ids that they cite. */
  addEvent({ outcome, fact }: TrajectoryEvent, node: Node): string[] {
    if (outcome) this.#addOutcome(outcome, node);
    return [...(outcome?.evidence ?? []), ...(fact ? this.#addFact(fact, node) : [])];
  }

  hasFact(id: string): boolean {
    return this.#factIds.has(id);
  }

  /** Returns the collected records without the rewards whose sources are not in the export, which verifiers reject. */
  resolveRecords(): { asserted: AssertedRecords; droppedRewardCount: number } {
    let asserted = this.#records;
    for (;;) {
      const knownSources = collectRewardSourceIds(asserted);
      const retainedRewards = asserted.reward_records.filter(({ sources }) =>
        sources.every((source) => knownSources.has(source)),
      );
      if (retainedRewards.length === asserted.reward_records.length) break;
      asserted = { ...asserted, reward_records: retainedRewards };
    }
    return { asserted, droppedRewardCount: this.#records.reward_records.length - asserted.reward_records.length };
  }

  #addOutcome({ scope, status, terminal, evidence, value }: NonNullable<TrajectoryEvent['outcome']>, node: Node): void {
    this.#records.outcomes.push({
      outcome_id: `outcome:${node.source_event_id}`,
      scope: this.#redactor.redactText(scope, 'outcome.scope'),
      producer: node.actor,
      authority_class: node.authority_class,
      status: this.#redactor.redactText(status, 'outcome.status'),
      terminal,
      evidence_refs: [...evidence],
      asserted_at_node: node.node_id,
      value: this.#redactor.redactData(value, 'outcome.value'),
    });
  }

  #addFact(fact: Fact, node: Node): string[] {
    if (fact.content.context_id !== this.#context) {
      throw createTerminalError(
        'InvalidFact',
        `Fact ${fact.id} belongs to context ${fact.content.context_id}, but the exported context is ${this.#context}.`,
      );
    }
    if (this.hasFact(fact.id)) return [];
    this.#factIds.add(fact.id);
    // Redact again, for secrets that were unknown when the fact was recorded.
    if (fact.kind === 'verification') {
      const content = this.#redactor.redactData(fact.content, 'verifier_result') as typeof fact.content;
      this.#records.verifier_results.push({ ...content, verifier_result_id: fact.id, asserted_at_node: node.node_id });
      return content.evidence_refs;
    }
    const content = this.#redactor.redactData(fact.content, 'reward_record') as typeof fact.content;
    this.#records.reward_records.push({ ...content, reward_id: fact.id, created_at: node.timestamp });
    return listTargetEventIds(content);
  }
}
