import type { Judge } from '../../../../crd/models.ts';
import { createTerminalError } from '../../../util/failure.ts';
import { type LoadedManifest, readManifests } from '../../../manifest/read.ts';
import { loadPlaytestResult } from '../../../queries/playtest-result.ts';
import { rejudgePlaytest } from '../../../client/rejudge.ts';
import type { Rate } from '../../../evaluation/judging/calibration.ts';
import { loadCurrentAttempt } from '../../../queries/report/build.ts';
import { calibrateJudges, type JudgeCalibration, parseLabels } from '../../../report/calibration.ts';
import { buildReportOutline } from '../../../queries/report/outline.ts';
import { formatInterval, formatRate } from '../../../report/format.ts';
import { describeResource, getVerdictExitCode } from '../../describe.ts';
import { type PlaytestOptions, parsePlaytestSelection } from '../../selection.ts';
import { formatTable } from '../../table.ts';
import { type Handler, runWithTimeout } from '../../subcommand.ts';
import { readInputFile } from './reports.ts';

function getManifestJudges(loaded: LoadedManifest[], name: string): Judge[] {
  const playtests = loaded.flatMap(({ manifest }) => (manifest.kind === 'Playtest' ? [manifest] : []));
  const selected = playtests.length === 1 ? playtests[0] : playtests.find(({ metadata }) => metadata.name === name);
  if (!selected)
    throw createTerminalError(
      'Usage',
      `--file must contain exactly one Playtest, or a Playtest named "${name}", but contains ${playtests.length}.`,
    );
  return selected.spec.judges ?? [];
}

export const handleRejudge: Handler<PlaytestOptions & { file?: string[]; timeout?: number }> = async (
  terminal,
  { file, timeout, ...options },
  args,
) => {
  const { name } = parsePlaytestSelection(options, args);
  const judges = file && getManifestJudges(await readManifests(file, { ignoreSettings: true }), name);
  const client = await terminal.getClient();
  const playtest = await runWithTimeout(terminal, timeout, (signal) =>
    rejudgePlaytest(client, name, { judges, signal }),
  );
  const result = await loadPlaytestResult(client, playtest);
  terminal.print(result, () => describeResource(result));
  return getVerdictExitCode(playtest.status?.verdict ?? 'Inconclusive');
};

const buildRateRow = (name: string, rate: Rate & { ids?: string[] }): string[] => [
  name,
  `${rate.count} of ${rate.of}`,
  rate.share === undefined ? '-' : formatRate(rate.share),
  formatInterval(rate),
  rate.ids?.join(' ') ?? '',
];

const describeCalibration = (calibration: JudgeCalibration): string =>
  [
    formatTable([
      [`Judge ${calibration.judge}`, 'Count', 'Share', '95% interval', 'Trials'],
      buildRateRow('Agrees with the label', calibration.agreement),
      buildRateRow('False passes', calibration.falsePasses),
      buildRateRow('False fails', calibration.falseFails),
      buildRateRow('Repeated votes agree', calibration.repeatAgreement),
    ]),
    ...(calibration.undecided.length > 0 ? [`Trials without a judge result: ${calibration.undecided.join(' ')}`] : []),
    ...(calibration.unheard.length > 0
      ? [`Trials excluded because the judge did not run on them: ${calibration.unheard.join(' ')}`]
      : []),
  ].join('\n');

export const handleCalibrate: Handler<PlaytestOptions & { labels: string }> = async (terminal, options, args) => {
  const selection = parsePlaytestSelection(options, args);
  const labels = parseLabels(await readInputFile(options.labels), options.labels);
  const judges = calibrateJudges(
    buildReportOutline(await loadCurrentAttempt(await terminal.getClient(), selection)),
    labels,
  );
  terminal.print({ judges }, () => judges.map(describeCalibration).join('\n\n'));
};
