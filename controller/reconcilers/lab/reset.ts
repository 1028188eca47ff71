// The Lab reconciler's part of replacing a world, after a change of `spec.world` or for a reset. A playtest requests a
// reset by annotation, so the spec and revision do not change.

import type { LabStatus } from '../../../crd/lab.ts';
import { ANNOTATIONS, type Lab } from '../../../crd/resource.ts';
import { readWorldParts } from '../../artifacts/stored-worlds.ts';
import { createSnapshot, findSnapshot } from '../../events/snapshots.ts';
import type { StartingState } from '../../events/event-types.ts';
import type { Store } from '../../storage/store.ts';

/** The value of the `reset` annotation, as JSON. */
export interface ResetRequest {
  /** Identifies the trial that made the request. */
  id: string;
  /** The lab's `status.run` at the time of the request. The request is pending until the next run begins. */
  afterRun: number;
  state: StartingState;
  /** False between the trials of one attempt, where the replaced world holds only the previous trial's changes. */
  saveSnapshot: boolean;
}

interface WorldOptions {
  /** The hash of the Lock's world. */
  source?: string;
  persistsWorld?: boolean;
}

type WorldOrigin = NonNullable<LabStatus['worldOrigin']>;

/** Returns `undefined` for a missing or malformed annotation. */
export function parseResetRequest({ metadata }: Lab): ResetRequest | undefined {
  try {
    const request = JSON.parse(metadata.annotations?.[ANNOTATIONS.reset] ?? '') as ResetRequest;
    const { checkpoint, run } = request.state;
    const isValid = Number.isInteger(run) && (checkpoint === undefined || /^[0-9a-f]{64}$/.test(checkpoint));
    return isValid ? request : undefined;
  } catch {
    return undefined;
  }
}

export function getPendingReset(lab: Lab): ResetRequest | undefined {
  const request = parseResetRequest(lab);
  return request && request.afterRun === lab.status?.run ? request : undefined;
}

/**
 * Returns the changes to the status that the lab's next run begins with, where `worldId` identifies the spec's world.
 * It first saves a world that it replaces as a snapshot. It is idempotent.
 */
export async function beginWorld(
  store: Store,
  lab: Lab,
  worldId: string,
  options: WorldOptions = {},
): Promise<LabStatus> {
  const { world, worldOrigin, run: previousRun = 0 } = lab.status ?? {};
  const origin: WorldOrigin = { id: worldId, run: previousRun + 1, source: options.source };
  const request = getPendingReset(lab);
  if (!request) {
    // After a reset there is no `world` until a run has saved one, and a failed start must not lose the checkpoint.
    const isContinued = (world ?? worldOrigin)?.id === worldId;
    if (isContinued) return {};
    // `world` is cleared, because the run moves it out of the server directory even if the start then fails.
    return { world: undefined, worldOrigin: origin, ...(await retainReplacedWorld(store, lab, options)) };
  }
  const { state } = request;
  const checkpoint = state.worldId === worldId ? state.checkpoint : undefined;
  const snapshot = request.saveSnapshot ? await saveReplacedWorld(store, lab) : undefined;
  const reset = {
    snapshot,
    isArchived: isWorldArchived(lab),
    // A checkpoint's world may depend on files that a mod wrote outside it, so those files stay.
    listingRun: checkpoint ? undefined : state.run,
  };
  const source = checkpoint ? state.source : options.source;
  return { world: undefined, worldOrigin: { ...origin, source, checkpoint, reset } };
}

/** Whether the store has the world as the latest run left it. */
const isWorldArchived = ({ status }: Lab): boolean =>
  status?.world?.sha256 !== undefined && status.world.run === status.run;

async function retainReplacedWorld(store: Store, lab: Lab, { persistsWorld }: WorldOptions): Promise<LabStatus> {
  if (!lab.status?.world) return {};
  const run = (lab.status.run ?? 0) + 1;
  const snapshot = await saveReplacedWorld(store, lab);
  const isOnVolume = persistsWorld || lab.spec.storage !== undefined;
  const directory = isOnVolume && !(snapshot && isWorldArchived(lab)) ? `world-before-run-${run}` : undefined;
  return { replacedWorld: { run, snapshot, directory, lostInRun: lab.status.world.lostInRun } };
}

/** Saves the lab's newest world archive under a name that no other snapshot has, and returns that name. */
async function saveReplacedWorld(store: Store, { metadata, status }: Lab): Promise<string | undefined> {
  const { sha256, run = 0 } = status?.world ?? {};
  const archive = sha256 && (await store.findBlob(sha256));
  if (!archive) return undefined;
  const parts = await readWorldParts(store, archive.sha256);
  const totalSize = parts?.reduce((sum, { size }) => sum + size, archive.size);
  const baseName = `${metadata.name.slice(0, 40)}-run-${run}`;
  for (let index = 1; ; index++) {
    const name = index === 1 ? baseName : `${baseName}-${index}`;
    const existing = await findSnapshot(store, name);
    if (existing && existing.sha256 !== sha256) continue;
    const data = { name, lab: metadata.name, run, minecraft: status?.minecraft ?? '', totalSize };
    if (!existing) await createSnapshot(store, 'controller', data, archive);
    return name;
  }
}
