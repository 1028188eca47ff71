import type { Lab } from '../../crd/resource.ts';
import { readEvents } from '../events/journal.ts';
import { MISSING_STATE_MESSAGE, type Restoration } from '../events/restoration.ts';
import { formatSidecarStreamName } from '../events/streams.ts';
import type { Client } from './client.ts';

/** Reads what the current run of `fork` restored from its snapshot. */
export async function readForkRestoration({ store }: Client, fork: Lab): Promise<Restoration> {
  const stream = formatSidecarStreamName(fork.metadata, fork.status?.run ?? 0);
  const [ready] = await readEvents(store, { stream, types: ['run.ready'] });
  return ready?.data.restoration ?? { status: 'unverified', differences: [MISSING_STATE_MESSAGE] };
}
