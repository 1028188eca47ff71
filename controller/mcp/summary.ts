import type { Lab, Resource } from '../../crd/resource.ts';
import { getFailureCondition } from '../operations/resources.ts';
import type { AttemptResults } from '../evaluation/results.ts';
import { DEFAULT_GROUP_LIMIT } from '../evaluation/results-text.ts';
import { findCondition } from '../resources/conditions.ts';

/** Keeps the first failure groups of each scenario and the first warnings, and counts the rest, to fit an agent's context. */
export const truncateResults = ({ results, warnings }: AttemptResults): Record<string, unknown> => ({
  results: results.map((summary) => ({
    ...summary,
    failures: summary.failures.slice(0, DEFAULT_GROUP_LIMIT),
    failureGroupCount: summary.failures.length,
  })),
  warnings: warnings.slice(0, DEFAULT_GROUP_LIMIT),
  warningGroupCount: warnings.length,
});

/** Summarizes the status of `resource`, omitting internal fields to save space in an agent's context window. */
export function summarizeResource(resource: Resource & Partial<AttemptResults>): Record<string, unknown> {
  const { kind, metadata, status, results, warnings = [] } = resource;
  const { reason, message } = getFailureCondition(resource) ?? findCondition(resource, 'Ready') ?? {};
  const {
    conditions: _conditions,
    observedGeneration: _generation,
    lock: _lock,
    latest: _latest,
    world: _world,
    worldOrigin: _worldOrigin,
    ...rest
  } = (status ?? {}) as NonNullable<Lab['status']>;
  return {
    kind,
    name: metadata.name,
    reason,
    message,
    ...rest,
    ...(results && truncateResults({ results, warnings })),
  };
}
