import { hasReason, getErrorMessage, createTerminalError } from '../../util/failure.ts';
import {
  validateBundle,
  findBundleWarnings,
  validateEpisode,
  NO_DIGEST_MESSAGE,
  findIntegrityError,
  type VerificationLevel,
} from './checks.ts';
import { JsonCursor, UNREADABLE_REASON } from './cursor.ts';
import { type Bundle, BUNDLE, type Episode, EPISODE } from './format.ts';
import { type ParsedDocument, parseAndHashDocument, type EntryTransforms } from './integrity.ts';
import type { ByteSource } from './source.ts';

export type { VerificationLevel as Level };

interface VerificationDetails {
  verdict: 'valid' | 'invalid';
  errors: string[];
  warnings: string[];
  id: string;
  /** The digest computed from the content. */
  digest: string;
}

export type VerificationReport =
  | (VerificationDetails & { kind: 'bundle'; nodes: number; edges: number })
  | (VerificationDetails & { kind: 'episode'; transitions: number })
  | { verdict: 'unreadable'; errors: string[]; warnings: string[] };

/** Verifies a bundle or an episode. Reads only `source` and executes no content. */
export function verifyDocument(source: ByteSource, level: VerificationLevel = 'strict'): VerificationReport {
  try {
    const cursor = new JsonCursor(source);
    if (isEpisode(cursor)) return buildEpisodeReport(parseAndHashDocument(cursor, EPISODE), level);
    return buildBundleReport(parseAndHashDocument(cursor, BUNDLE, createContentStrippingTransforms()), level);
  } catch (error) {
    if (!hasReason(error, UNREADABLE_REASON)) throw error;
    return { verdict: 'unreadable', errors: [getErrorMessage(error)], warnings: [] };
  }
}

/** Parses a bundle, including payloads. Throws if it is invalid at `level`. */
export function readBundle(source: ByteSource, level: VerificationLevel = 'strict'): Bundle {
  const parsed = parseAndHashDocument(new JsonCursor(source), BUNDLE);
  assertNoValidationErrors(buildBundleReport(parsed, level).errors);
  return parsed.document;
}

export function assertNoValidationErrors(errors: readonly string[]): void {
  if (errors.length === 0) return;
  const countSuffix = errors.length > 1 ? ` (${errors.length} errors in all.)` : '';
  throw createTerminalError('InvalidTrajectory', `The trajectory is invalid: ${errors[0]}${countSuffix}`);
}

function isEpisode(cursor: JsonCursor): boolean {
  const restorePosition = cursor.savePosition();
  let key: string | undefined;
  for (let hasEntry = cursor.enterContainer('{}'); hasEntry; hasEntry = cursor.advanceEntry('{}')) {
    key = cursor.readKey();
    if (key === 'episode_version' || key === 'spec_version') break;
    cursor.skipValue();
  }
  restorePosition();
  return key === 'episode_version';
}

/** Drops payloads and deltas, which validation does not read, and interns repeated strings to save memory. */
function createContentStrippingTransforms(): EntryTransforms<Bundle> {
  const names = new Map<string, string>();
  const internString = (name: string): string => {
    if (!names.has(name)) names.set(name, name);
    return names.get(name) ?? name;
  };
  return {
    states: (state) => ({ ...state, delta: undefined }),
    nodes: (node) => ({
      ...node,
      node_id: internString(node.node_id),
      kind: internString(node.kind),
      actor: internString(node.actor),
      authority_class: internString(node.authority_class),
      topic: internString(node.topic),
      status: internString(node.status),
      payload: undefined,
    }),
    edges: ({ edge_id, from, to, relation }) => ({
      edge_id,
      from: internString(from),
      to: internString(to),
      relation: internString(relation),
    }),
  };
}

const computeVerdict = (errors: readonly string[]): VerificationDetails['verdict'] =>
  errors.length === 0 ? 'valid' : 'invalid';

function buildBundleReport(
  { document: bundle, digest, strictViolations }: ParsedDocument<Bundle>,
  level: VerificationLevel,
): VerificationReport {
  const errors = [...validateBundle(bundle, level), ...(level === 'strict' ? strictViolations : [])];
  const warnings = [...findBundleWarnings(bundle)];
  const integrityError = findIntegrityError(bundle.integrity, digest);
  if (integrityError)
    (integrityError === NO_DIGEST_MESSAGE && level === 'compatible' ? warnings : errors).push(integrityError);
  const counts = { nodes: bundle.nodes.length, edges: bundle.edges.length };
  return {
    verdict: computeVerdict(errors),
    kind: 'bundle',
    id: bundle.trajectory_id,
    digest,
    ...counts,
    errors,
    warnings,
  };
}

function buildEpisodeReport(
  { document: episode, digest, strictViolations }: ParsedDocument<Episode>,
  level: VerificationLevel,
): VerificationReport {
  const errors = [...validateEpisode(episode), ...(level === 'strict' ? strictViolations : [])];
  const integrityError = findIntegrityError(episode.integrity, digest);
  if (integrityError) errors.push(integrityError);
  const transitions = episode.transitions.length;
  return {
    verdict: computeVerdict(errors),
    kind: 'episode',
    id: episode.episode_id,
    digest,
    transitions,
    errors,
    warnings: [],
  };
}
