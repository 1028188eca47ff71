import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { type LogFields, readLogLevel } from '../util/log.ts';
import { configureLogging } from '../util/log-output.ts';

const MAX_LOG_FILE_BYTES = 10 * 2 ** 20;

/** Appends `line` to `path`, which all workers share. Renames a file over the size limit to `path.1` first. */
function appendToLogFile(path: string, line: string): void {
  try {
    const size = statSync(path, { throwIfNoEntry: false })?.size;
    if (size === undefined) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    else if (size > MAX_LOG_FILE_BYTES) renameSync(path, `${path}.1`);
    appendFileSync(path, line, { mode: 0o600 });
  } catch {
    // The record is dropped, because a full disk must not prevent the worker from sealing its evidence.
  }
}

/**
 * Configures the logger of a sidecar or a job, with `bindings` in every record. It writes to `LABFLEET_LOG_FILE` on the
 * process runtime, where stderr is the lab's console log or the job's failure output, and otherwise to stderr.
 */
export function configureWorkerLogging(bindings: LogFields): void {
  const path = process.env.LABFLEET_LOG_FILE;
  configureLogging({
    level: readLogLevel() ?? 'info',
    bindings,
    write: (line) => (path ? appendToLogFile(path, line) : process.stderr.write(line)),
  });
}
