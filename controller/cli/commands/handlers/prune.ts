import { escapeControlCharacters } from '../../../util/escape.ts';
import type { StreamGroupSummary, PruneReport } from '../../../retention/prune.ts';
import { formatCount } from '../../../report/format.ts';
import type { Handler } from '../../subcommand.ts';

interface Options {
  olderThan?: string;
  lab?: string[];
  playtest?: string[];
  snapshot?: string[];
  dryRun?: boolean;
  yes?: boolean;
}

export const handlePrune: Handler<Options> = async (terminal, { olderThan, lab, playtest, snapshot, dryRun, yes }) => {
  const request = { olderThan, labs: lab, playtests: playtest, snapshots: snapshot, dryRun: !yes };
  const report = await (await terminal.getClient()).prune(request);
  terminal.print(report, () => escapeControlCharacters(describePruneReport(report)));
  if (yes || dryRun || isEmpty(report)) return 0;
  terminal.warn('labfleet: Nothing was removed. Add --yes to confirm the removal.');
  return 2;
};

const isEmpty = ({ evidence, blobs, folders }: PruneReport): boolean =>
  evidence.length + blobs.length + folders.length === 0;

const formatEvidenceName = ({ kind, name, uid }: StreamGroupSummary): string =>
  `${kind} ${name}${uid ? ` (${uid.slice(0, 8)})` : ''}`;

/**
 * Formats the retained evidence. A playtest on a fleet retains one lab for each play, so more than 3 labs with the same
 * reason are summarized in one line.
 */
const formatRetainedLines = (kept: PruneReport['kept']): string[] =>
  [...Map.groupBy(kept, ({ why }) => why)].flatMap(([why, group]) =>
    group.length > 3 && group.every(({ kind }) => kind === 'lab')
      ? `Keeping ${group.length} labs, each because ${why}`
      : group.map((entry) => `Keeping ${formatEvidenceName(entry)}: ${why}`),
  );

function describePruneReport(report: PruneReport): string {
  const { evidence, kept, blobs, folders, dryRun } = report;
  const mebibytes = blobs.reduce((sum, { size }) => sum + size, 0) / 2 ** 20;
  const removalLines = [
    ...evidence.map((entry) => `${formatEvidenceName(entry)}: ${formatCount(entry.events, 'event')}`),
    ...(blobs.length > 0 ? [`${formatCount(blobs.length, 'unreferenced file')}: ${mebibytes.toFixed(1)} MiB`] : []),
    ...folders.map((directory) => `the unused game ${directory}`),
  ];
  return [
    ...formatRetainedLines(kept),
    ...removalLines.map((line) => `${dryRun ? 'Would remove' : 'Removed'} ${line}`),
    ...(isEmpty(report) ? ['There is nothing to remove.'] : []),
  ].join('\n');
}
