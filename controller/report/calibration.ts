import { parseDocument } from 'yaml';
import * as z from 'zod';
import { createTerminalError } from '../util/failure.ts';
import { formatZodIssues } from '../util/json.ts';
import { computeCalibration, type Calibration } from '../evaluation/judging/calibration.ts';
import { AliasResolver } from '../manifest/aliases.ts';
import { formatTrialKey } from '../protocol/play-plan.ts';
import type { Report } from '../queries/report/model.ts';

const Labels = z
  .array(z.strictObject({ variant: z.string().optional(), trial: z.int().min(1), label: z.enum(['pass', 'fail']) }))
  .min(1);
type Labels = z.infer<typeof Labels>;

export interface JudgeCalibration extends Calibration {
  judge: string;
  /** Labelled trials that the judge did not evaluate, for example after a failed gate. Excluded from all rates. */
  unheard: string[];
}

export function parseLabels(text: string, file: string): Labels {
  const document = parseDocument(text);
  const [yamlError] = document.errors.length > 0 ? document.errors : new AliasResolver().resolveAliases(document);
  const { data, error } = Labels.safeParse(yamlError ? undefined : document.toJS());
  if (data) return data;
  const errorMessage = yamlError?.message.split('\n')[0] ?? formatZodIssues(error);
  throw createTerminalError(
    'Usage',
    `${file}: ${errorMessage}\nWrite a list such as: [{ variant: hard, trial: 1, label: pass }]`,
  );
}

/** Compares the results of each judge in the latest round with the user's `labels` for the same trials. */
export function calibrateJudges({ playtest, judges, variants, trials }: Report, labels: Labels): JudgeCalibration[] {
  if (judges.length === 0)
    throw createTerminalError(
      'Usage',
      `Playtest ${playtest.name} has no judge to calibrate. Add one with \`labfleet rejudge -f\`.`,
    );
  const trialsByKey = new Map(trials.map((trial) => [formatTrialKey(trial), trial]));
  const labelledKeys = new Set<string>();
  const labelled = labels.map(({ variant = variants.length === 1 ? variants[0]?.name : undefined, trial, label }) => {
    const names = variants.map(({ name }) => name).join(', ');
    if (variant === undefined)
      throw createTerminalError('Usage', `The label of trial ${trial} needs a variant: one of ${names}.`);
    const id = formatTrialKey({ variant, trial });
    const { hearings: judgeRuns } = trialsByKey.get(id) ?? {};
    if (!judgeRuns)
      throw createTerminalError(
        'Usage',
        `There is no trial ${trial} of variant ${variant}. The variants are ${names}.`,
      );
    if (labelledKeys.has(id))
      throw createTerminalError('Usage', `Trial ${trial} of variant ${variant} is labelled twice.`);
    labelledKeys.add(id);
    return { id, label, judgeRuns };
  });
  return judges.map((judge) => {
    const judgeResults = labelled.flatMap(({ id, label, judgeRuns }) => {
      const { criteria = [], outcome } =
        judgeRuns.find((judgeRun) => judgeRun.judge === judge && !judgeRun.superseded) ?? {};
      return outcome ? [{ id, label, criteria, outcome }] : [];
    });
    const judgedKeys = new Set(judgeResults.map(({ id }) => id));
    return { judge, ...computeCalibration(judgeResults), unheard: [...labelledKeys.difference(judgedKeys)] };
  });
}
