import type { UseQueryResult } from '@tanstack/react-query';
import type { PlaytestView } from '../../controller/dashboard/views/playtest.ts';
import { POLL_INTERVAL_MS, useView, type ViewOptions } from '../api/queries.ts';
import { appendParameters, encodePath, useParameters } from '../routes.ts';

/** Loads the attempt that the page's parameters select. Without `attempt`, it follows the latest. */
export function usePlaytest(name: string): UseQueryResult<PlaytestView> {
  const [{ uid, attempt }] = useParameters();
  return useView(appendParameters(encodePath`/playtests/${name}`, { uid, number: attempt }), {
    intervalMs: POLL_INTERVAL_MS.fast,
  });
}

interface AttemptViewOptions extends Partial<ViewOptions> {
  /** Set for a view that also depends on something other than the attempt's events. */
  pollsAfterEnd?: boolean;
}

/** Loads a view of one attempt, and polls it until the attempt has ended. */
export function useAttemptView<View>(
  { name, uid, attempt, endedAt }: PlaytestView,
  subpath: string,
  { intervalMs = POLL_INTERVAL_MS.fast, pollsAfterEnd = false, ...options }: AttemptViewOptions = {},
): UseQueryResult<View> {
  return useView(encodePath`/playtests/${name}/${uid}/attempts/${attempt}` + subpath, {
    ...options,
    intervalMs: (!endedAt || pollsAfterEnd) && intervalMs,
    version: endedAt,
  });
}
