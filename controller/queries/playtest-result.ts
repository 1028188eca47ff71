import { getIdentity, type Playtest, type Resource } from '../../crd/resource.ts';
import { getErrorMessage, createTerminalError } from '../util/failure.ts';
import { quoteLines } from '../util/escape.ts';
import { AttemptState } from '../evaluation/attempt-state.ts';
import { type AttemptResults, summarizeAttempt } from '../evaluation/results.ts';
import { formatResultLines, formatWarningLines, includesMessage } from '../evaluation/results-text.ts';
import { isPassingVerdict } from '../evaluation/verdict.ts';
import { findCondition, findRejectedCondition } from '../resources/conditions.ts';
import type { Client } from '../operations/client.ts';

/** A Playtest with the results of each scenario and judge, and the warnings of its gates. */
export type PlaytestResult = Playtest & AttemptResults;

/** The results are in the evidence store, since a resource's status is too small for those of every trial. */
export async function loadPlaytestResult(client: Client, playtest: Playtest): Promise<PlaytestResult> {
  const attemptId = { playtest: getIdentity(playtest), attempt: playtest.status?.attempt ?? 0 };
  try {
    return { ...playtest, ...summarizeAttempt(await AttemptState.read(client.store, attemptId)) };
  } catch (error) {
    // The verdict in the status is valid without the store, so an unreachable store must not change the exit code.
    client.onProgress(
      `Cannot read the scenario results of Playtest ${playtest.metadata.name}: ${getErrorMessage(error)}`,
    );
    return { ...playtest, results: [], warnings: [] };
  }
}

/** Adds the results to a Playtest that has a verdict. Returns any other resource unchanged. */
export async function attachResults(client: Client, resource: Resource): Promise<Resource | PlaytestResult> {
  const hasVerdict = (resource as Playtest).status?.verdict !== undefined && !findRejectedCondition(resource);
  return hasVerdict ? loadPlaytestResult(client, resource as Playtest) : resource;
}

/** Throws `PlaytestFailed` unless the verdict is `Passed` or `Accepted`. The message lists every failure. */
export function assertPassed(playtest: Playtest & Partial<AttemptResults>): void {
  const { metadata, status, results = [], warnings = [] } = playtest;
  if (isPassingVerdict(status?.verdict)) return;
  const { reason = 'Pending', message = 'The playtest has no verdict yet.' } = findCondition(playtest, 'Ready') ?? {};
  const lines = [
    `Playtest ${metadata.name}: ${status?.verdict ?? 'Unfinished'} (${reason})`,
    ...(includesMessage(results, message) ? [] : [quoteLines('│ ', message)]),
    ...formatResultLines(results),
    ...formatWarningLines(warnings),
    `Run \`labfleet explain ${metadata.name}\` for the deciding event and the console.`,
  ];
  throw createTerminalError('PlaytestFailed', lines.join('\n'));
}
