import { computeWilsonInterval } from '../verdict.ts';
import type { JudgeResult } from './judge-result.ts';

/** A judge's result for the trial `id`, with the result that the user expects in `label`. */
export interface LabelledJudgeResult extends JudgeResult {
  id: string;
  label: 'pass' | 'fail';
}

/** The ratio `count / of`. `share` and its 95% Wilson `interval` are absent when `of` is 0. */
export interface Rate {
  count: number;
  of: number;
  share?: number;
  interval?: [number, number];
}

export interface Calibration {
  /** The rate of trials whose result equals the label. A judge error or an undecided result counts as disagreement. */
  agreement: Rate;
  /** The rate of trials labelled `fail` that the judge passed. */
  falsePasses: Rate & { ids: string[] };
  /** The rate of trials labelled `pass` that the judge failed. */
  falseFails: Rate & { ids: string[] };
  undecided: string[];
  /** The rate of unanimous criteria among the criteria that have more than one vote. */
  repeatAgreement: Rate;
}

const computeRate = (count: number, of: number): Rate =>
  of === 0 ? { count, of } : { count, of, share: count / of, interval: computeWilsonInterval(count, of) };

function getDecision({ outcome: { blame } }: JudgeResult): LabelledJudgeResult['label'] | undefined {
  if (blame === undefined) return 'pass';
  return blame === 'subject' ? 'fail' : undefined;
}

export function computeCalibration(judgeResults: readonly LabelledJudgeResult[]): Calibration {
  const computeErrorRate = (label: LabelledJudgeResult['label']): Rate & { ids: string[] } => {
    const labelledResults = judgeResults.filter((judgeResult) => judgeResult.label === label);
    const ids = labelledResults
      .filter((judgeResult) => (getDecision(judgeResult) ?? label) !== label)
      .map(({ id }) => id);
    return { ...computeRate(ids.length, labelledResults.length), ids };
  };
  const repeatedCriteria = judgeResults.flatMap(({ criteria }) => criteria).filter(({ votes }) => votes.length > 1);
  const unanimousCriteria = repeatedCriteria.filter(
    ({ votes }) => new Set(votes.map(({ answer }) => answer)).size === 1,
  );
  return {
    agreement: computeRate(
      judgeResults.filter((judgeResult) => getDecision(judgeResult) === judgeResult.label).length,
      judgeResults.length,
    ),
    falsePasses: computeErrorRate('fail'),
    falseFails: computeErrorRate('pass'),
    undecided: judgeResults.filter((judgeResult) => !getDecision(judgeResult)).map(({ id }) => id),
    repeatAgreement: computeRate(unanimousCriteria.length, repeatedCriteria.length),
  };
}
