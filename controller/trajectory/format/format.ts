// The record schemas of Agent Trajectory v0.1, a format by the Morphz project. Field order affects the digest.

import {
  countShape,
  booleanShape,
  jsonShape,
  defineList,
  defineMap,
  requireNonEmpty,
  defineEnum,
  makeOptional,
  defineRecord,
  stringShape,
  timeShape,
  requireUnique,
  type ValueOf,
} from './shape.ts';

export const FORMAT_VERSION = '0.1';
export const PROFILES = ['AT-Core', 'AT-Evaluation', 'AT-Training'] as const;
export const COMPLETENESS_STATUSES = ['complete', 'partial', 'open'] as const;
export const VERIFIER_STATUSES = ['pass', 'fail', 'indeterminate', 'error', 'invalidated'] as const;
export const TIMINGS = ['online', 'retrospective'] as const;

export type Profile = (typeof PROFILES)[number];

const NODE_PREFIX = 'event:';

export const formatNodeId = (eventId: string): string => NODE_PREFIX + eventId;

export const parseNodeId = (nodeId: string): string | undefined =>
  nodeId.startsWith(NODE_PREFIX) ? nodeId.slice(NODE_PREFIX.length) : undefined;

export const isBlank = (value: string): boolean => /^\p{White_Space}*$/u.test(value);

const nonEmptyString = requireNonEmpty(stringShape);
const stringList = defineList(stringShape);

const rightsShape = defineRecord({
  retention: booleanShape,
  local_evaluation: booleanShape,
  hosted_evaluation: booleanShape,
  training: booleanShape,
  redistribution_original: booleanShape,
  redistribution_transformed: booleanShape,
});

export const INTEGRITY = defineRecord({
  status: defineEnum(['not_provided', 'digest_provided']),
  algorithm: nonEmptyString,
  canonicalization: nonEmptyString,
  digest: makeOptional(nonEmptyString),
});

export const NODE = defineRecord({
  node_id: nonEmptyString,
  kind: nonEmptyString,
  source_event_id: nonEmptyString,
  sequence: makeOptional(countShape),
  timestamp: timeShape,
  actor: stringShape,
  authority_class: nonEmptyString,
  topic: nonEmptyString,
  status: nonEmptyString,
  state_before: makeOptional(nonEmptyString),
  state_after: makeOptional(nonEmptyString),
  external_parents: defineList(
    defineRecord({ relation: nonEmptyString, source_id: nonEmptyString, availability: nonEmptyString }),
  ),
  payload: makeOptional(jsonShape),
});

const stateShape = defineRecord({
  state_id: nonEmptyString,
  context_id: nonEmptyString,
  context_revision: countShape,
  availability: nonEmptyString,
  source_event_id: nonEmptyString,
  delta: makeOptional(jsonShape),
});

const outcomeShape = defineRecord({
  outcome_id: nonEmptyString,
  scope: nonEmptyString,
  producer: stringShape,
  authority_class: nonEmptyString,
  status: nonEmptyString,
  terminal: booleanShape,
  evidence_refs: stringList,
  asserted_at_node: nonEmptyString,
  value: makeOptional(jsonShape),
});

const verifierFields = {
  verifier: nonEmptyString,
  verifier_version: nonEmptyString,
  checked_property: nonEmptyString,
  evidence_refs: stringList,
  status: defineEnum(VERIFIER_STATUSES),
  output: jsonShape,
};

const rewardFields = {
  policy: nonEmptyString,
  policy_version: nonEmptyString,
  sources: requireNonEmpty(stringList),
  scope: nonEmptyString,
  attribution_target: nonEmptyString,
  signal_type: nonEmptyString,
  value: jsonShape,
  aggregation: nonEmptyString,
  producer: stringShape,
};

const originFields = {
  context_id: nonEmptyString,
  session_id: makeOptional(nonEmptyString),
  objective_id: makeOptional(nonEmptyString),
};

/** The fields that are hashed into the id of a verifier result. */
export const VERIFIER_CONTENT = defineRecord({ ...originFields, ...verifierFields, producer: stringShape });

/** The fields that are hashed into the id of a reward record. */
export const REWARD_CONTENT = defineRecord({ ...originFields, ...rewardFields, timing: defineEnum(TIMINGS) });

export const BUNDLE = defineRecord({
  spec_version: defineEnum([FORMAT_VERSION]),
  profiles: requireNonEmpty(requireUnique(defineList(defineEnum(PROFILES)))),
  trajectory_id: nonEmptyString,
  source: defineRecord({
    implementation: nonEmptyString,
    exporter_version: nonEmptyString,
    authority_domain: nonEmptyString,
    first_sequence: makeOptional(countShape),
    last_sequence: makeOptional(countShape),
  }),
  scope: defineRecord({
    context_id: nonEmptyString,
    objective_id: makeOptional(nonEmptyString),
    activation_id: makeOptional(nonEmptyString),
    selection: nonEmptyString,
    event_count: countShape,
  }),
  completeness: defineRecord({
    status: defineEnum(COMPLETENESS_STATUSES),
    reason: stringShape,
    material_omissions: stringList,
  }),
  bindings: defineMap(requireUnique(stringList)),
  states: defineList(stateShape),
  nodes: defineList(NODE),
  edges: defineList(
    defineRecord({ edge_id: nonEmptyString, from: nonEmptyString, to: nonEmptyString, relation: nonEmptyString }),
  ),
  outcomes: defineList(outcomeShape),
  verifier_results: defineList(
    defineRecord({ verifier_result_id: nonEmptyString, ...verifierFields, asserted_at_node: nonEmptyString }),
  ),
  reward_records: defineList(
    defineRecord({ reward_id: nonEmptyString, ...rewardFields, created_at: timeShape, timing: defineEnum(TIMINGS) }),
  ),
  transform: defineRecord({ exporter: nonEmptyString, operations: stringList }),
  disclosure: defineRecord({
    private_reasoning: nonEmptyString,
    user_content: nonEmptyString,
    raw_event_payloads: nonEmptyString,
    redacted_fields: stringList,
  }),
  rights: rightsShape,
  integrity: INTEGRITY,
  extensions: defineMap(jsonShape),
});

const fieldShape = defineRecord({
  role: nonEmptyString,
  loss: defineEnum(['included', 'excluded']),
  availability: nonEmptyString,
  value: jsonShape,
});

const transitionShape = defineRecord({
  transition_id: nonEmptyString,
  source_node_id: nonEmptyString,
  state_view: fieldShape,
  action_target: fieldShape,
  environment_outputs: defineList(fieldShape),
  reward_refs: stringList,
});

export const EPISODE = defineRecord({
  episode_version: defineEnum([FORMAT_VERSION]),
  episode_id: nonEmptyString,
  source_trajectory_id: nonEmptyString,
  selection: nonEmptyString,
  termination: defineEnum(COMPLETENESS_STATUSES),
  transitions: requireNonEmpty(defineList(transitionShape)),
  reward_refs: stringList,
  rights: rightsShape,
  integrity: INTEGRITY,
});

/** The role of each field of a transition, and whether the field is included in the training loss. */
export const LOSS_MASKS = {
  state_view: { role: 'model_input', loss: 'excluded' },
  action_target: { role: 'supervised_target', loss: 'included' },
  environment_outputs: { role: 'environment_output', loss: 'excluded' },
} as const;

export type Bundle = ValueOf<typeof BUNDLE>;
export type Node = ValueOf<typeof NODE>;
export type Edge = Bundle['edges'][number];
export type Rights = ValueOf<typeof rightsShape>;
export type Integrity = ValueOf<typeof INTEGRITY>;
export type Episode = ValueOf<typeof EPISODE>;
export type Transition = ValueOf<typeof transitionShape>;
export type Field = ValueOf<typeof fieldShape>;
