import { randomUUID } from 'node:crypto';
import type { Judge } from '../../crd/models.ts';
import { ANNOTATIONS, type Playtest } from '../../crd/resource.ts';
import { createTerminalError } from '../util/failure.ts';
import { computeRejudgeToken } from '../reconcilers/playtest/revision.ts';
import { isSettled, findRejectedCondition } from '../resources/conditions.ts';
import type { Client } from '../operations/client.ts';
import { loadAttemptState } from '../queries/history.ts';
import { editResource, getResourceOrThrow, waitUntilSettledOrThrow } from '../operations/resources.ts';

export interface RejudgeOptions {
  /** Default: the judges of the latest round. */
  judges?: Judge[];
  signal?: AbortSignal;
}

/** Runs the judges again on the stored trials of Playtest `name`, and waits for the new verdict. Runs no plays. */
export async function rejudgePlaytest(
  client: Client,
  name: string,
  { judges, signal }: RejudgeOptions = {},
): Promise<Playtest> {
  const playtest = await getResourceOrThrow(client, 'Playtest', name);
  const attempt = { name, uid: playtest.metadata.uid, number: playtest.status?.attempt };
  const attemptState = isSettled(playtest) ? await loadAttemptState(client, attempt) : undefined;
  if (!attemptState?.finished)
    throw createTerminalError(
      'Running',
      `Cannot rejudge: Playtest ${name} has no verdict yet. Run \`labfleet apply\` to wait for the verdict.`,
    );
  if ((judges ?? attemptState.judges).length === 0)
    throw createTerminalError(
      'Usage',
      `Cannot rejudge: Playtest ${name} has no judges. Pass -f with a manifest whose Playtest has \`judges\`.`,
    );

  const submitRequest = async (request: string | undefined): Promise<Playtest> => {
    await editResource(client, 'Playtest', name, (stored) => {
      const { [ANNOTATIONS.rejudge]: _previousRequest, ...otherAnnotations } = stored.metadata.annotations ?? {};
      const annotations = request ? { ...otherAnnotations, [ANNOTATIONS.rejudge]: request } : otherAnnotations;
      return { ...stored, metadata: { ...stored.metadata, annotations } };
    });
    const isDone = (current: Playtest): boolean =>
      current.status?.rejudged === computeRejudgeToken(current) && isSettled(current);
    return waitUntilSettledOrThrow(client, 'Playtest', name, { signal, done: isDone });
  };
  return submitRequest(JSON.stringify({ nonce: randomUUID(), judges })).catch(async (error: unknown) => {
    // Remove the annotation of a rejected request, so that it does not fail the next apply.
    if (findRejectedCondition(await getResourceOrThrow(client, 'Playtest', name))) await submitRequest(undefined);
    throw error;
  });
}
