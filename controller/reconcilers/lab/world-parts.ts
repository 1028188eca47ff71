import type { Lab } from '../../../crd/resource.ts';
import { isCompleteManifest, readWorldParts } from '../../artifacts/stored-worlds.ts';
import type { WorldPlan } from '../../protocol/run-plan.ts';
import { ignoreMissingBlob, type Store } from '../../storage/store.ts';

/** Completes `plan` with the parts that a run restores, or with the save that its own saves build on. */
export async function addWorldParts(store: Store, plan: WorldPlan, { status }: Lab): Promise<WorldPlan> {
  if (plan.restore) {
    // The sidecar reports a missing or corrupt manifest, as it does for any other blob of the run.
    const parts = await readWorldParts(store, plan.restore).catch(ignoreMissingBlob);
    return { ...plan, parts: parts?.map(({ sha256 }) => sha256) };
  }
  const base = plan.inPlace ? status?.world?.sha256 : undefined;
  return base && (await isCompleteManifest(store, base)) ? { ...plan, base } : plan;
}

/** A world that lacks a part is lost, so its manifest is added to `lostBlobs`. */
export const includeIncompleteWorld = (lostBlobs: string[], plan: WorldPlan | undefined): string[] =>
  plan?.restore && plan.parts?.some((part) => lostBlobs.includes(part)) ? [...lostBlobs, plan.restore] : lostBlobs;
