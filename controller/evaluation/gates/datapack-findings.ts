import type { DatapackStatus, RecordedDatapack } from '../../events/event-types.ts';
import { describeLegacyDirectories } from '../../minecraft/pack-content.ts';

export interface DatapackFinding {
  /** The status of the `loaded` gate if the pack is a subject. For any other pack, the finding is a warning. */
  severity: 'fail' | 'indeterminate' | 'warning';
  pack: string;
  message: string;
}

const MAX_QUOTED_CALLS = 10;

/** `status` is absent for a run whose sidecar did not query the enabled data packs. */
export function findDatapackProblems(datapacks: RecordedDatapack[], status?: DatapackStatus): DatapackFinding[] {
  return datapacks.flatMap((datapack) =>
    [status && checkEnabled(datapack, datapacks, status), checkCalls(datapack, status), checkDirectories(datapack)]
      .filter((finding) => finding !== undefined)
      .map((finding) => ({ ...finding, pack: datapack.name })),
  );
}

type Problem = Omit<DatapackFinding, 'pack'> | undefined;

function checkEnabled({ name }: RecordedDatapack, datapacks: RecordedDatapack[], status: DatapackStatus): Problem {
  const { enabled, disabled, error } = status;
  if (error !== undefined)
    return {
      severity: 'indeterminate',
      message: `It is unknown whether the game enabled data pack ${name}: \`datapack list enabled\` failed (${error}).`,
    };
  if (disabled.includes(name))
    return {
      severity: 'indeterminate',
      message: `Data pack ${name} is disabled in this world. Enable it with \`datapack enable\` and restart the lab, or use a new world.`,
    };
  if (!enabled.includes(name))
    return {
      severity: 'fail',
      message: `The game did not enable data pack ${name}. Check its pack.mcmeta; \`labfleet logs\` has the game's reason.`,
    };
  const expected = datapacks.map((datapack) => datapack.name).filter((other) => enabled.includes(other));
  if (expected.indexOf(name) === enabled.indexOf(name)) return undefined;
  return {
    severity: 'indeterminate',
    message: `Data pack ${name} does not have the manifest's priority: this world orders the packs ${enabled.join(', ')}.`,
  };
}

function checkCalls({ name, undefinedFunctions = [] }: RecordedDatapack, status?: DatapackStatus): Problem {
  const calls = undefinedFunctions
    .filter(({ id }) => !status?.definedByWorld.includes(id))
    .map(({ id, file, line }) => `${id} in ${file}${line === undefined ? '' : `:${line}`}`);
  if (calls.length === 0) return undefined;
  const quoted = calls.slice(0, MAX_QUOTED_CALLS).join(', ') + (calls.length > MAX_QUOTED_CALLS ? ', and more' : '');
  return {
    severity: 'fail',
    message: `Data pack ${name} calls functions that no pack or mod defines: ${quoted}. Correct each id, or add the file or the pack that defines it.`,
  };
}

const checkDirectories = ({ name, legacyDirectories }: RecordedDatapack): Problem =>
  legacyDirectories && {
    severity: 'warning',
    message: `The game ignores files of data pack ${name}. ${describeLegacyDirectories(legacyDirectories)}`,
  };
