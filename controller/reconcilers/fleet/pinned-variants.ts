import type { LabFleet } from '../../../crd/resource.ts';
import { listSnapshotVersions } from '../../events/snapshots.ts';
import type { Store } from '../../storage/store.ts';
import { hashJson } from '../../util/digest.ts';
import { expandVariants, type FleetVariant } from './variants.ts';

/**
 * Returns the variants of `fleet`, with each replaced snapshot pinned to its newest version by `world.sha256`. A
 * replacement thus changes the variant's revision, and no new claim binds a warm lab that has the older world.
 */
export async function readPinnedVariants(store: Store, fleet: LabFleet): Promise<FleetVariant[]> {
  const variants = expandVariants(fleet);
  const hashByReference = new Map<string | undefined, string | undefined>();
  // Each snapshot is read once, so that all variants get the same version.
  for (const reference of new Set(variants.flatMap(({ spec }) => spec.world?.snapshot ?? []))) {
    const versions = await listSnapshotVersions(store, reference);
    if (versions.length > 1) hashByReference.set(reference, versions.at(-1)?.blobs?.[0]?.sha256);
  }
  return variants.map((variant) => {
    const { world } = variant.spec;
    const sha256 = hashByReference.get(world?.snapshot);
    if (!sha256 || world?.sha256) return variant;
    const spec = { ...variant.spec, world: { ...world, sha256 } };
    return { ...variant, spec, revision: hashJson(spec) };
  });
}
