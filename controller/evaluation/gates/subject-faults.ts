import { filterEvents } from '../../events/journal.ts';
import type { ReasonAndMessage } from '../../events/event-types.ts';
import { parseLine } from '../../minecraft/console-lines.ts';
import type { Transcript } from '../transcript.ts';

/** The lab failure reasons that a mod or data pack causes. Every other reason is an infrastructure failure. */
const SUBJECT_FAULT_REASONS = new Set([
  'MissingDependency',
  'IncompatibleMods',
  'InvalidMod',
  'NotAMod',
  'DuplicateMod',
  'ClientOnlyMod',
  'InvalidDatapack',
  'ModNotLoaded',
  'EntrypointFailed',
  'MixinFailed',
  'DatapackFailed',
  'Crashed',
  'Watchdog',
  'OutOfMemory',
]);

/** The loader's first message, which is recognizable under any log layout. */
const LOADER_BANNER = /Loading Minecraft \S+ with Fabric Loader /;

/** Returns false for a JVM that rejects its arguments: it exits before the loader's first line, so no mod has run. */
export function isSubjectFault({ reason }: ReasonAndMessage, { boot }: Transcript): boolean {
  const lines = filterEvents(boot, 'console');
  const exitedBeforeLoader =
    lines.length > 0 && !lines.some(({ data }) => parseLine(data.line) ?? LOADER_BANNER.test(data.line));
  return SUBJECT_FAULT_REASONS.has(reason) && !exitedBeforeLoader;
}
