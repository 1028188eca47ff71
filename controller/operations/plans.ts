import type { Lab } from '../../crd/resource.ts';
import type { Lock } from '../artifacts/lock.ts';
import { createTerminalError } from '../util/failure.ts';
import { readJson } from '../storage/store.ts';
import type { Client } from './client.ts';
import type { Plan } from '../protocol/run-plan.ts';

export const readLatestPlan = (client: Client, { status }: Lab): Promise<Plan> =>
  readJson(client.store, status?.latest?.plan ?? '');

export async function readLabLock(client: Client, { metadata, status }: Lab): Promise<Lock> {
  if (!status?.lock)
    throw createTerminalError(
      'Refused',
      `Lab ${metadata.name} has no Lock, because it has never been verified. Run \`labfleet status\` for the reason.`,
    );
  return readJson(client.store, status.lock.sha256);
}
