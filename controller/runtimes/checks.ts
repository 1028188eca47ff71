import type { LabSpec } from '../../crd/lab.ts';
import { createTerminalError } from '../util/failure.ts';
import { isContained } from '../minecraft/paths.ts';

const createUnsupportedError = (message: string): Error => createTerminalError('Unsupported', message);

export function assertDirectoriesContained({ auditDir, serverDir }: LabSpec, { allowAbsolute = false } = {}): void {
  for (const [field, directory] of Object.entries({ auditDir, serverDir })) {
    if (directory === undefined || isContained(directory) || (allowAbsolute && directory.startsWith('/'))) continue;
    throw createUnsupportedError(
      `\`${field}\` must be a relative path inside the server directory, got "${directory}".`,
    );
  }
}

/** Placement fields are ignored outside a cluster, but omitting a `sidecars` container would change the results. */
export function assertNoSidecars({ sidecars }: LabSpec): void {
  if (sidecars?.length)
    throw createUnsupportedError(
      '`sidecars` requires the kubernetes runtime. On this runtime, run the program yourself against the published ports.',
    );
}
