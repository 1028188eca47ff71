import { createTerminalError } from '../../util/failure.ts';
import { AssertionCollector } from './assertions.ts';
import { validateBundle } from './checks.ts';
import { buildDisclosure, EXPORTER } from './disclosure.ts';
import {
  type Bundle,
  BUNDLE,
  type Edge,
  FORMAT_VERSION,
  NODE,
  type Node,
  formatNodeId,
  PROFILES,
  type Rights,
} from './format.ts';
import { serializeCanonicalJson, type JsonObject, sortUniqueStrings } from './json.ts';
import { CompressedLineBuffer } from './compressed-line-buffer.ts';
import { Redactor } from './redact.ts';
import {
  type FinishOptions,
  DEFAULT_RIGHTS,
  type ExportRequest,
  type StateReference,
  type TrajectoryEvent,
} from './request.ts';
import { computeDocumentDigest, listSchemaErrors, serializeWithDigest, INTEGRITY_PLACEHOLDER } from './integrity.ts';
import { canonicalizeTime } from './time.ts';
import { assertNoValidationErrors } from './verify.ts';

export interface Trajectory {
  /** A hash of all other bundle fields, so only identical exports have the same id. */
  id: string;
  events: number;
  completeness: Bundle['completeness'];
  /** Returns the serialized file, including its digest, in chunks. */
  bytes: () => Iterable<Uint8Array>;
}

interface PendingReference {
  node: Node;
  source: string;
  relation: string;
}

/** The relation from a node to cited evidence. A citation is not causal, so it never becomes an edge. */
const CITES = 'cites';

/**
 * Builds a bundle one event at a time. The file's header depends on all events, so payloads are buffered compressed.
 * The output is deterministic, and a bundle that would fail strict verification is rejected.
 */
export class TrajectoryWriter {
  readonly #request: ExportRequest;
  readonly #redactor: Redactor;
  readonly #assertions: AssertionCollector;
  readonly #nodes: Node[] = [];
  readonly #payloads = new CompressedLineBuffer();
  readonly #states = new Map<string, Bundle['states'][number]>();
  readonly #references: PendingReference[] = [];

  constructor(request: ExportRequest) {
    if (request.rights?.training && !request.profiles?.includes('AT-Training')) {
      throw createTerminalError('TrainingDenied', '`rights.training` requires AT-Training in `profiles`.');
    }
    this.#request = request;
    this.#redactor = new Redactor(request.secrets);
    this.#assertions = new AssertionCollector(request.context, this.#redactor);
  }

  addEvent(event: TrajectoryEvent): void {
    const timestamp = canonicalizeTime(event.time);
    if (!timestamp)
      throw createTerminalError(
        'InvalidTrajectory',
        `The \`time\` of event ${event.id} must be a valid timestamp, got "${event.time}".`,
      );
    const node: Node = {
      node_id: formatNodeId(event.id),
      kind: event.kind,
      source_event_id: event.id,
      sequence: event.sequence,
      timestamp,
      actor: this.#redactor.redactText(event.actor, 'actor'),
      authority_class: event.authority,
      topic: this.#redactor.redactText(event.topic, 'topic'),
      status: this.#redactor.redactText(event.status ?? 'committed', 'status'),
      state_before: this.#registerState(event.stateBefore, event),
      state_after: this.#registerState(event.stateAfter, event),
      external_parents: [],
    };
    const cited = this.#assertions.addEvent(event, node).map((id) => ({ id, relation: CITES }));
    const distinct = new Map<string, PendingReference>();
    for (const { id, relation = 'caused_by' } of [...(event.causes ?? []), ...cited]) {
      distinct.set(`${relation} ${id}`, { node, source: id, relation });
    }
    for (const reference of distinct.values()) this.#references.push(reference);
    this.#nodes.push(node);
    this.#payloads.appendLine(this.#serializePayload(event));
  }

  /** Validates and completes the bundle. Call once, after the last `addEvent`. */
  finishTrajectory(finishOptions: FinishOptions): Trajectory {
    const draft = this.#buildDraft(finishOptions);
    assertNoValidationErrors([...listSchemaErrors(BUNDLE, draft), ...validateBundle(draft, 'strict')]);
    const serializedLists = { nodes: () => this.#serializeNodes() };
    const id = computeDocumentDigest(BUNDLE, draft, serializedLists).replace('sha256', draft.trajectory_id);
    return {
      id,
      events: draft.nodes.length,
      completeness: draft.completeness,
      bytes: () => serializeWithDigest(BUNDLE, { ...draft, trajectory_id: id }, serializedLists),
    };
  }

  #buildDraft(finishOptions: FinishOptions): Bundle {
    const { context, objective, activation, selection, exporterVersion, profiles = ['AT-Core'] } = this.#request;
    const redactor = this.#redactor;
    const nodes = this.#nodes;
    const edges = this.#resolveReferences();
    const { asserted, droppedRewardCount } = this.#assertions.resolveRecords();
    const bindings = Object.entries(finishOptions.bindings ?? {}).map(([name, values]) => [
      name,
      sortUniqueStrings(Array.from(values, (value) => redactor.redactText(value, `bindings.${name}`))),
    ]);
    const hasExternalParents = nodes.some((node) => node.external_parents.length > 0);
    return {
      spec_version: FORMAT_VERSION,
      profiles: PROFILES.filter((profile) => profiles.includes(profile)),
      trajectory_id: `at:${EXPORTER}`,
      source: {
        implementation: EXPORTER,
        exporter_version: exporterVersion,
        authority_domain: `context:${context}`,
        first_sequence: nodes[0]?.sequence,
        last_sequence: nodes.at(-1)?.sequence,
      },
      scope: {
        context_id: context,
        objective_id: objective,
        activation_id: activation,
        selection: redactor.redactText(selection, 'scope.selection'),
        event_count: nodes.length,
      },
      bindings: Object.fromEntries(bindings) as Bundle['bindings'],
      states: [...this.#states.values()],
      nodes,
      edges,
      ...asserted,
      rights: resolveRights(this.#request),
      integrity: INTEGRITY_PLACEHOLDER,
      extensions: redactor.redactData(finishOptions.extensions ?? {}, 'extensions') as JsonObject,
      // Must be last, because it reports the redactions made for the fields above.
      ...buildDisclosure(this.#request, finishOptions, { redactor, hasExternalParents, droppedRewardCount }),
    };
  }

  /** Converts causes within the export to edges, and references outside the export to `external_parents`. */
  #resolveReferences(): Edge[] {
    const nodesByEventId = new Map(this.#nodes.map((node) => [node.source_event_id, node]));
    const edges: Edge[] = [];
    for (const { node, source, relation } of this.#references.splice(0)) {
      const parent = nodesByEventId.get(source);
      if (parent && relation !== CITES) {
        const edge_id = ['edge', relation, source, node.source_event_id].join(':');
        edges.push({ edge_id, from: parent.node_id, to: node.node_id, relation });
      } else if (!parent && !this.#assertions.hasFact(source)) {
        node.external_parents.push({ relation, source_id: source, availability: 'referenced_outside_scope' });
      }
    }
    return edges;
  }

  #registerState(state: StateReference | undefined, event: TrajectoryEvent): string | undefined {
    if (state && !this.#states.has(state.id)) {
      this.#states.set(state.id, {
        state_id: state.id,
        context_id: this.#request.context,
        context_revision: state.revision,
        availability: state.availability ?? 'referenced',
        source_event_id: event.id,
        delta: this.#request.omitPayloads ? undefined : this.#redactor.redactData(state.delta, 'state.delta'),
      });
    }
    return state?.id;
  }

  /** Returns the redacted `payload` as canonical JSON, or an empty string if it is absent or omitted. */
  #serializePayload({ payload, userContent, authority }: TrajectoryEvent): string {
    if (this.#request.omitPayloads || payload === undefined || payload === null) return '';
    const userContentPaths =
      userContent?.map((path) => `payload.${path}`) ?? (authority === 'principal' ? ['payload'] : []);
    const redactedPaths =
      this.#request.includeUserContent || userContentPaths.length === 0 ? undefined : new Set(userContentPaths);
    return serializeCanonicalJson(this.#redactor.redactData(payload, 'payload', redactedPaths));
  }

  *#serializeNodes(): Generator<string> {
    const payloads = this.#payloads.readLines();
    for (const node of this.#nodes) {
      const payload = payloads.next().value as string;
      const text = NODE.write(node);
      // `payload` is the last field of a node.
      yield payload ? `${text.slice(0, -1)},"payload":${payload}}` : text;
    }
  }
}

function resolveRights({ rights = {} }: ExportRequest): Rights {
  const specifiedRights = Object.entries(rights).filter(([, value]) => value !== undefined);
  return { ...DEFAULT_RIGHTS, ...Object.fromEntries(specifiedRights) };
}
