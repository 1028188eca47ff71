// The input types of `TrajectoryWriter`.

import type { Fact } from './facts.ts';
import type { Profile, Rights } from './format.ts';

export const DEFAULT_RIGHTS: Rights = {
  retention: true,
  local_evaluation: true,
  hosted_evaluation: false,
  training: false,
  redistribution_original: false,
  redistribution_transformed: false,
};

export interface ExportRequest {
  context: string;
  objective?: string;
  activation?: string;
  /** A human-readable description of the selected events. */
  selection: string;
  exporterVersion: string;
  /** Default: `AT-Core`. */
  profiles?: readonly Profile[];
  rights?: Partial<Rights>;
  /** Values to redact everywhere except in ids. */
  secrets?: readonly string[];
  includeUserContent?: boolean;
  omitPayloads?: boolean;
}

export interface StateReference {
  id: string;
  revision: number;
  /** Default: `referenced`. The first event that references a state defines its fields. */
  availability?: string;
  delta?: unknown;
}

export interface TrajectoryEvent {
  id: string;
  sequence?: number;
  time: string;
  /** Only a `decision` or `effect_receipt` node with `stateBefore` is a training target. */
  kind: string;
  topic: string;
  actor: string;
  /** The writer never derives this from `actor`, which may be a name that a player chose. */
  authority: 'runtime' | 'agent' | 'principal' | 'external_or_unspecified';
  /** Default: `committed`. */
  status?: string;
  payload?: unknown;
  /** Paths of user-written values in `payload`, such as `spec.task`. Default for a `principal`: the whole payload. */
  userContent?: readonly string[];
  /** Event ids, which may be added earlier, later or never. Default `relation`: `caused_by`. */
  causes?: readonly { id: string; relation?: string }[];
  stateBefore?: StateReference;
  stateAfter?: StateReference;
  /** A reward references an outcome by the id of its event. */
  outcome?: { scope: string; status: string; terminal: boolean; evidence: readonly string[]; value?: unknown };
  fact?: Fact;
}

/** Values that are known only after the last event was added. */
export interface FinishOptions {
  /** Whether the recorded run or attempt has ended. */
  finished: boolean;
  reason: string;
  /** Material omissions. The writer appends its own omissions to this list. */
  omissions?: readonly string[];
  bindings?: Record<string, Iterable<string>>;
  extensions?: Record<string, unknown>;
}
