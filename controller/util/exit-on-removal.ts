import { stat } from 'node:fs/promises';
import { ignoreEnoent } from './failure.ts';

const POLL_INTERVAL_MS = 1000;

/** Exits the process when `directory` no longer exists. A worker whose home was removed has no other way to end. */
export function exitOnRemoval(directory: string): void {
  const checkDirectory = async (): Promise<void> => {
    if (!(await stat(directory).catch(ignoreEnoent))) process.exit(1);
  };
  setInterval(() => void checkDirectory().catch(() => undefined), POLL_INTERVAL_MS).unref();
}
