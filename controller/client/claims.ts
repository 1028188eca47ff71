import { randomBytes } from 'node:crypto';
import type { LabClaimSpec } from '../../crd/fleet.ts';
import { createDraft, type LabClaim } from '../../crd/resource.ts';
import { applyAndWait } from './apply.ts';
import type { Client } from '../operations/client.ts';
import { getResourceOrThrow, deleteResource } from '../operations/resources.ts';

/**
 * Creates a LabClaim and waits until it is bound. On failure or abort, deletes a claim that this call created, so that
 * it cannot bind a lab later.
 */
export async function claimLab(
  client: Client,
  spec: LabClaimSpec,
  { name, signal }: { name?: string; signal?: AbortSignal } = {},
): Promise<LabClaim> {
  await getResourceOrThrow(client, 'LabFleet', spec.fleet);
  const metadata = { name: name ?? `${spec.fleet.slice(0, 48)}-claim-${randomBytes(4).toString('hex')}` };
  const existed = name !== undefined && (await client.get('LabClaim', name));
  try {
    return await applyAndWait(client, createDraft('LabClaim', metadata, spec), '.', signal);
  } catch (error) {
    if (!existed) await deleteResource(client, 'LabClaim', metadata.name);
    throw error;
  }
}
