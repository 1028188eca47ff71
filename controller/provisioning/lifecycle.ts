import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Lab } from '../../crd/resource.ts';
import { createTerminalError, hasReason } from '../util/failure.ts';
import { clampTimerDelay, MAX_TIMER_MS } from '../util/timers.ts';
import { needsRestartAfterWorldLoss } from '../reconcilers/lab/decide.ts';
import { formatResumeHint } from '../reconcilers/lab/run-result.ts';
import { findRejectedCondition } from '../resources/conditions.ts';
import type { Client } from '../operations/client.ts';
import { type LabDirectoryState, getModsDirectory, syncLabDirectory } from './lab-directory/sync.ts';
import { VANTAGE_MOD_ID } from './lab-directory/vantage.ts';
import { uploadPath } from '../manifest/upload.ts';
import { assertValidManifest } from '../manifest/validate.ts';
import { buildJavaAnnotation } from './provision.ts';
import { type JvmRequest, incrementToken, applyJvmOptions } from './provision-spec.ts';
import {
  editResource,
  isSettledOrRejected,
  getResourceOrThrow,
  waitUntilSettled,
  waitUntilSettledOrThrow,
} from '../operations/resources.ts';
import { RunningLab } from '../operations/running-lab.ts';
import { isLive } from '../protocol/run-plan.ts';

export interface StartRequest extends JvmRequest {
  /** The readiness timeout in seconds. If unset, `startLab` returns as soon as the lab is launched. */
  wait?: number;
  allowModDrift?: boolean;
  allowUnrecordedMod?: boolean;
  allowLostWorld?: boolean;
}

const JAR_PROBLEM_HINTS = {
  ModDrift: 'Provision it again, or start with --allow-mod-drift.',
  UnrecordedMod: 'Provision it, remove it, or start with --allow-unrecorded-mod.',
  RequiredModMissing: 'Provision it again, or use --forget-mod.',
  ModMissing: 'Provision it again, or run `provision` without flags to remove it from the lab.',
};

/** The sidecar adds its signal timeouts to the grace period, and the sum must fit a timer. */
const MAX_STOP_GRACE_MS = MAX_TIMER_MS - 3_600_000;

const VANTAGE_POLLING = { maxAttempts: 50, delayMs: 100 };

export async function startLab(
  client: Client,
  name: string,
  request: StartRequest,
  signal: AbortSignal,
): Promise<LabDirectoryState> {
  const lab = await getResourceOrThrow(client, 'Lab', name);
  if (isLive(lab)) {
    // Reconcile once: the command that created the run may have been killed before launching it.
    await client.waitUntil('Lab', name, { signal, done: () => true });
    throw createTerminalError('Running', `Lab ${name} is already running.`);
  }
  if (needsRestartAfterWorldLoss(lab) && !request.allowLostWorld) {
    const world = lab.status?.world;
    throw createTerminalError('Refused', `The world of run ${world?.lostInRun} is lost. ${formatResumeHint(world)}`);
  }
  const annotations = buildJavaAnnotation(client, lab, request);
  const deviations = await uploadAllowedDeviations(client, await syncLabDirectory(client, lab), request);
  await editResource(client, 'Lab', name, ({ metadata, spec, ...stored }) => {
    const started = {
      ...applyJvmOptions(spec, request),
      deviations,
      running: true,
      restart: incrementToken(spec.restart),
    };
    const desired = {
      ...stored,
      metadata: { ...metadata, annotations: { ...metadata.annotations, ...annotations } },
      spec: started,
    };
    assertValidManifest(desired);
    return desired;
  });

  const timeoutSignal = request.wait ? AbortSignal.timeout(clampTimerDelay(request.wait * 1000)) : undefined;
  const isLaunched = (current: Lab): boolean =>
    isSettledOrRejected(current) || (!timeoutSignal && current.status?.run !== lab.status?.run && isLive(current));
  try {
    const started = await waitUntilSettledOrThrow(client, 'Lab', name, {
      signal: AbortSignal.any(timeoutSignal ? [signal, timeoutSignal] : [signal]),
      done: isLaunched,
    });
    return await syncAfterVantageStarts(client, started);
  } catch (error) {
    if (timeoutSignal?.aborted && !hasReason(error, 'ApiError', 'ApiUnreachable'))
      throw createTerminalError(
        'StartTimeout',
        `Lab ${name} was not ready after ${request.wait} s, and is still starting.`,
      );
    const current = await getResourceOrThrow(client, 'Lab', name);
    // Revert the spec of a rejected start, so that the lab does not start later when the cause is resolved.
    const wasRejected = findRejectedCondition(current) !== undefined;
    if (wasRejected)
      await editResource(client, 'Lab', name, (stored) => ({ ...stored, spec: { ...lab.spec, running: false } }));
    await syncLabDirectory(client, wasRejected ? await waitUntilSettled(client, 'Lab', name) : current);
    throw error;
  }
}

async function uploadAllowedDeviations(
  client: Client,
  { lab, mods, problems }: LabDirectoryState,
  request: StartRequest,
): Promise<Lab['spec']['deviations']> {
  const allowed = { ModDrift: request.allowModDrift, UnrecordedMod: request.allowUnrecordedMod } as Record<
    string,
    boolean | undefined
  >;
  const rejected = problems.filter(({ reason }) => !allowed[reason]);
  if (rejected[0])
    throw createTerminalError(
      rejected[0].reason,
      rejected.map(({ reason, message }) => `${message} ${JAR_PROBLEM_HINTS[reason]}`).join('\n'),
    );
  const deviatingJars = mods.filter(({ drift, recorded }) => drift || !recorded);
  const directory = getModsDirectory(client, lab.metadata.name);
  const uploaded = await Promise.all(
    deviatingJars.map(async ({ name }) => ({
      name,
      sha256: (await uploadPath(client.store, join(directory, name), 'mod')).sha256,
    })),
  );
  return uploaded.length > 0 ? uploaded : undefined;
}

/** Syncs the lab directory, polling for `port.txt`: the vantage mod binds its port shortly after server startup. */
async function syncAfterVantageStarts(client: Client, lab: Lab): Promise<LabDirectoryState> {
  const hasVantageMod = lab.status?.phase === 'Ready' && lab.status.mods?.some(({ id }) => id === VANTAGE_MOD_ID);
  for (let attempt = 1; ; attempt++) {
    const state = await syncLabDirectory(client, lab);
    if (!hasVantageMod || state.vantagePort || attempt === VANTAGE_POLLING.maxAttempts) return state;
    await sleep(VANTAGE_POLLING.delayMs);
  }
}

export async function stopLab(
  client: Client,
  name: string,
  { timeout, force }: { timeout?: number; force?: boolean },
  signal?: AbortSignal,
): Promise<LabDirectoryState> {
  const graceMs = force ? 0 : timeout && Math.min(timeout * 1000, MAX_STOP_GRACE_MS);
  if (graceMs !== undefined) {
    // Ignore connection errors: a lab that is not Ready has no state to save, and is signalled immediately.
    using running = await RunningLab.open(client, name).catch(() => undefined);
    await running?.call('stop', { graceMs }).catch(() => undefined);
  }
  await editResource(client, 'Lab', name, (stored) => ({ ...stored, spec: { ...stored.spec, running: false } }));
  return syncLabDirectory(
    client,
    await waitUntilSettled(client, 'Lab', name, { signal, done: (lab) => isSettledOrRejected(lab) && !isLive(lab) }),
  );
}
