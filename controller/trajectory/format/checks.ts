// Semantic validation of parsed bundles and episodes.

import {
  type Bundle,
  COMPLETENESS_STATUSES,
  type Episode,
  parseNodeId,
  type Field,
  FORMAT_VERSION,
  type Integrity,
  isBlank,
  LOSS_MASKS,
  PROFILES,
  type Transition,
} from './format.ts';
import { hasCycle, assignIndexes } from './graph.ts';
import { serializeCanonicalJson } from './json.ts';
import { INTEGRITY_PLACEHOLDER } from './integrity.ts';

/** `compatible` matches the reference verifier. `strict` also validates the schema, the counts and every citation. */
export type VerificationLevel = 'compatible' | 'strict';

type IdIndexes = ReadonlyMap<string, number>;
type ErrorMessages = Generator<string>;

/** Escapes `id`, which is untrusted file content and may be printed to a terminal. */
const quoteId = (id: string): string => JSON.stringify(id);

const pluckProperty = <T, K extends keyof T>(items: readonly T[], key: K): T[K][] => items.map((item) => item[key]);

/** `indexes` is in order of first occurrence, so an id whose index differs from `distinctCount` is a duplicate. */
function* findDuplicateIds(
  recordType: string,
  ids: readonly string[],
  indexes: IdIndexes = assignIndexes(ids),
): ErrorMessages {
  let distinctCount = 0;
  for (const id of ids) {
    if (indexes.get(id) === distinctCount) distinctCount++;
    else yield `The ${recordType} ${quoteId(id)} appears more than once.`;
  }
}

const formatDanglingReference = (recordType: string, id: string, role: string, target: string): string =>
  `The ${recordType} ${quoteId(id)} references ${quoteId(target)} as ${role}, but that id does not exist.`;

function* validateVersion(version: string): ErrorMessages {
  if (version !== FORMAT_VERSION) yield `Version ${quoteId(version)} of the format is not supported.`;
}

/** Yields the errors in `bundle`. Does not validate the digest or the schema. */
export function* validateBundle(bundle: Bundle, level: VerificationLevel): ErrorMessages {
  const nodeIds = pluckProperty(bundle.nodes, 'node_id');
  const eventIds = pluckProperty(bundle.nodes, 'source_event_id');
  const nodes = assignIndexes(nodeIds);
  const events = assignIndexes(eventIds);
  yield* validateHeader(bundle);
  yield* findDuplicateIds('node', nodeIds, nodes);
  yield* findDuplicateIds('event', eventIds, events);
  yield* validateStates(bundle, events);
  yield* validateEdges(bundle, nodes);
  yield* validateAssertions(bundle, nodes);
  yield* validateRewards(bundle);
  if (level === 'compatible') return;
  yield* validateCounts(bundle);
  yield* validateCitations(bundle, events);
}

function* validateHeader({ spec_version, profiles, scope, completeness }: Bundle): ErrorMessages {
  yield* validateVersion(spec_version);
  if (profiles.length === 0) yield '`profiles` is empty.';
  for (const profile of profiles) {
    if (!PROFILES.some((known) => known === profile)) yield `The profile ${quoteId(profile)} is unknown.`;
  }
  yield* findDuplicateIds('profile', profiles);
  if (isBlank(scope.context_id)) yield '`scope.context_id` is blank.';
  const { status } = completeness;
  if (!COMPLETENESS_STATUSES.some((known) => known === status))
    yield `The completeness status ${quoteId(status)} is unknown.`;
}

function* validateStates({ states, nodes, scope }: Bundle, events: IdIndexes): ErrorMessages {
  yield* findDuplicateIds('state', pluckProperty(states, 'state_id'));
  for (const { state_id, context_id, source_event_id } of states) {
    if (context_id !== scope.context_id)
      yield `The state ${quoteId(state_id)} has context_id ${quoteId(context_id)}, expected ${quoteId(scope.context_id)}.`;
    if (!events.has(source_event_id)) yield formatDanglingReference('state', state_id, 'its event', source_event_id);
  }
  const known = new Set(pluckProperty(states, 'state_id'));
  for (const { node_id, state_before, state_after } of nodes) {
    for (const state of [state_before, state_after]) {
      if (state !== undefined && !known.has(state)) yield formatDanglingReference('node', node_id, 'a state', state);
    }
  }
}

function* validateEdges({ edges }: Bundle, nodes: IdIndexes): ErrorMessages {
  yield* findDuplicateIds('edge', pluckProperty(edges, 'edge_id'));
  for (const { edge_id, from, to } of edges) {
    const end = [from, to].find((id) => !nodes.has(id));
    if (end !== undefined) yield formatDanglingReference('edge', edge_id, 'an end', end);
  }
  if (hasCycle(nodes, edges)) yield 'The edges form a cycle.';
}

const listAssertions = ({ outcomes, verifier_results }: Bundle) =>
  Object.entries({
    outcome: outcomes.map((outcome) => ({ id: outcome.outcome_id, ...outcome })),
    'verifier result': verifier_results.map((result) => ({ id: result.verifier_result_id, ...result })),
  } as Record<string, { id: string; asserted_at_node: string; evidence_refs: string[] }[]>);

function* validateAssertions(bundle: Bundle, nodes: IdIndexes): ErrorMessages {
  for (const [recordType, assertions] of listAssertions(bundle)) {
    yield* findDuplicateIds(recordType, pluckProperty(assertions, 'id'));
    for (const { id, asserted_at_node } of assertions) {
      if (!nodes.has(asserted_at_node)) yield formatDanglingReference(recordType, id, 'its node', asserted_at_node);
    }
  }
}

type FactRecords = Pick<Bundle, 'outcomes' | 'verifier_results' | 'reward_records'>;

/** Returns every id that is valid in a reward's `sources`. */
export const collectRewardSourceIds = ({ outcomes, verifier_results, reward_records }: FactRecords): Set<string> =>
  new Set([
    ...outcomes.flatMap(({ outcome_id, asserted_at_node }) => [
      outcome_id,
      parseNodeId(asserted_at_node) ?? outcome_id,
    ]),
    ...pluckProperty(verifier_results, 'verifier_result_id'),
    ...pluckProperty(reward_records, 'reward_id'),
  ]);

function* validateRewards(bundle: Bundle): ErrorMessages {
  const ids = pluckProperty(bundle.reward_records, 'reward_id');
  yield* findDuplicateIds('reward', ids);
  const known = collectRewardSourceIds(bundle);
  const links = bundle.reward_records.flatMap(({ reward_id, sources }) =>
    sources.map((from) => ({ from, to: reward_id })),
  );
  for (const { from, to } of links) if (!known.has(from)) yield formatDanglingReference('reward', to, 'a source', from);
  if (hasCycle(assignIndexes(ids), links)) yield 'The rewards depend on each other in a cycle.';
}

function* validateCounts({ scope, source, nodes }: Bundle): ErrorMessages {
  if (scope.event_count !== nodes.length) {
    yield `\`scope.event_count\` is ${serializeCanonicalJson(scope.event_count)}, but the node count is ${nodes.length}.`;
  }
  const ends = [
    ['first', source.first_sequence, nodes[0]?.sequence],
    ['last', source.last_sequence, nodes.at(-1)?.sequence],
  ] as const;
  for (const [end, declared, actual = null] of ends) {
    if (declared === undefined || serializeCanonicalJson(declared) === serializeCanonicalJson(actual)) continue;
    yield `\`source.${end}_sequence\` is ${serializeCanonicalJson(declared)}, but the ${end} node's sequence is ${serializeCanonicalJson(actual)}.`;
  }
}

/** Each cited id must be in `bundle` or be declared in a node's `external_parents`. */
function* validateCitations(bundle: Bundle, events: IdIndexes): ErrorMessages {
  const externalIds = new Set(bundle.nodes.flatMap((node) => pluckProperty(node.external_parents, 'source_id')));
  const isDeclared = (event: string): boolean => events.has(event) || externalIds.has(event);
  const facts = collectRewardSourceIds(bundle);
  for (const [recordType, assertions] of listAssertions(bundle)) {
    for (const { id, evidence_refs } of assertions) {
      const unknownRefs = evidence_refs.filter((ref) => !isDeclared(ref) && !facts.has(ref));
      yield* unknownRefs.map((ref) => formatDanglingReference(recordType, id, 'evidence', ref));
    }
  }
  for (const { reward_id, attribution_target: target } of bundle.reward_records) {
    const event = parseNodeId(target);
    if (event !== undefined && !isDeclared(event))
      yield formatDanglingReference('reward', reward_id, 'its target', target);
  }
}

export function* findBundleWarnings({ completeness, nodes, rights, profiles }: Bundle): ErrorMessages {
  if (completeness.status === 'complete' && nodes.some((node) => node.external_parents.length > 0)) {
    yield '`completeness.status` is "complete", but some nodes have `external_parents`.';
  }
  if (rights.training && !profiles.includes('AT-Training'))
    yield '`rights.training` is true, but `profiles` does not include AT-Training.';
}

export function* validateEpisode({ episode_version, rights, transitions, reward_refs }: Episode): ErrorMessages {
  yield* validateVersion(episode_version);
  if (!rights.training) yield "The episode's `rights.training` is false.";
  if (transitions.length === 0) yield 'The episode has no transitions.';
  yield* findDuplicateIds('transition', pluckProperty(transitions, 'transition_id'));
  yield* findDuplicateIds('source node', pluckProperty(transitions, 'source_node_id'));
  const rewards = new Set(reward_refs);
  for (const transition of transitions) {
    yield* validateLossMasks(transition);
    const unknownRefs = transition.reward_refs.filter((ref) => !rewards.has(ref));
    yield* unknownRefs.map((ref) => formatDanglingReference('transition', transition.transition_id, 'a reward', ref));
  }
}

function* validateLossMasks(transition: Transition): ErrorMessages {
  for (const [part, { role, loss }] of Object.entries(LOSS_MASKS)) {
    const subject = `In the transition ${quoteId(transition.transition_id)}, ${part}`;
    const fields: Field[] = [transition[part as keyof typeof LOSS_MASKS]].flat();
    for (const field of fields) {
      if (field.role !== role || field.loss !== loss) yield `${subject} must have role "${role}" and loss "${loss}".`;
      if (isBlank(field.availability)) yield `${subject} has a blank \`availability\`.`;
    }
  }
}

export const NO_DIGEST_MESSAGE = 'The document has no digest, so modifications cannot be detected.';

export function findIntegrityError(integrity: Integrity, digest: string): string | undefined {
  const { status, algorithm, canonicalization, digest: declared } = integrity;
  if (status === 'not_provided')
    return declared === undefined
      ? NO_DIGEST_MESSAGE
      : '`integrity.digest` is set, but `integrity.status` is "not_provided".';
  if (status !== 'digest_provided') return `The integrity status ${quoteId(status)} is unknown.`;
  if (algorithm !== INTEGRITY_PLACEHOLDER.algorithm || canonicalization !== INTEGRITY_PLACEHOLDER.canonicalization) {
    return `The digest algorithm ${quoteId(algorithm)} with canonicalization ${quoteId(canonicalization)} is not supported.`;
  }
  return declared === digest
    ? undefined
    : `\`integrity.digest\` does not match the content, whose digest is ${digest}.`;
}
