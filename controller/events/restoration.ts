/** The result of restoring and verifying a snapshot's game time, fake players, entities and entity order. */
export interface Restoration {
  /** `unverified` means that no comparison was possible. */
  status: 'exact' | 'different' | 'unverified';
  gameTime?: number;
  /** The number of ticking entities, including players. */
  entityCount?: number;
  /** The names of the fake players that are online. */
  players?: string[];
  /** The `orderHash` of each dimension after the restore. */
  orderHashes?: Record<string, string>;
  /** The `orderHash` of each dimension in the snapshot. */
  expectedOrderHashes?: Record<string, string>;
  /** One sentence for each thing that is not restored. Empty only if `status` is `exact`. */
  differences: string[];
}

export const MISSING_STATE_MESSAGE =
  'The snapshot has no entity state, so the fake players and the entity order are not restored. Its lab ran an earlier labfleet, or its in-game component failed.';

export function describeRestoration({ status, differences, ...verified }: Restoration): string {
  if (status !== 'exact') return `The world is not an exact copy (${status}). ${differences.join(' ')}`;
  const hashes = Object.entries(verified.orderHashes ?? {}).map(([dimension, hash]) => `${hash} (${dimension})`);
  return `Verified as exact: game time ${verified.gameTime}, ticking entities ${verified.entityCount}, fake players ${verified.players?.length}, orderHash ${hashes.join(', ')}.`;
}
