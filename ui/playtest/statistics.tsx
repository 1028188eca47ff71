import type { ReactNode } from 'react';
import type { PlaytestView } from '../../controller/dashboard/views/playtest.ts';
import type { ResultsView } from '../../controller/dashboard/views/results.ts';
import { formatDuration, formatRate } from '../../controller/report/format.ts';
import { Statistic } from '../components/layout.tsx';
import { computeSecondsBetween, formatNumber, Timestamp } from '../components/text.tsx';

interface StatisticsProps {
  playtest: PlaytestView;
  /** Absent while it loads. */
  results?: ResultsView;
}

const formatEstimate = (seconds: number): string =>
  seconds < 90 ? `≈ ${Math.ceil(seconds)} s` : `≈ ${Math.round(seconds / 60)} min`;

function Time({ playtest: { startedAt = '', endedAt, status }, results }: StatisticsProps): ReactNode {
  const detail = (
    <span>
      Started <Timestamp time={startedAt} />
    </span>
  );
  const remainingSeconds = status.kind === 'active' ? results?.remainingSeconds : undefined;
  return endedAt ? (
    <Statistic label="Duration" detail={detail}>
      {formatDuration(computeSecondsBetween(startedAt, endedAt))}
    </Statistic>
  ) : (
    <Statistic label="Time left" detail={detail}>
      {remainingSeconds === undefined ? '–' : formatEstimate(remainingSeconds)}
    </Statistic>
  );
}

function Spend({ playtest: { budget = {} }, results }: StatisticsProps): ReactNode {
  if (!results) return <Statistic label="Spend">–</Statistic>;
  const { tokens, money } = results.cost;
  const formatLimit = (limit?: number): string => (limit === undefined ? '' : ` of ${formatNumber(limit, 4)}`);
  return (
    <Statistic label="Spend" detail={`Money: ${formatNumber(money, 4)}${formatLimit(budget.money)}`}>
      {formatNumber(tokens)} <small>{formatLimit(budget.tokens)} tokens</small>
    </Statistic>
  );
}

export function Statistics({ playtest, results }: StatisticsProps): ReactNode {
  const sumField = (field: 'trials' | 'finished' | 'passed'): number =>
    playtest.variants.reduce((sum, variant) => sum + variant[field], 0);
  const trialCount = sumField('trials');
  const finishedCount = sumField('finished');
  const passedCount = sumField('passed');
  return (
    <dl className="statistics">
      <Statistic
        label="Progress"
        detail={<progress aria-label="Finished trials" value={finishedCount} max={trialCount || 1} />}
      >
        {formatNumber(finishedCount)} <small>of {formatNumber(trialCount)} trials</small>
      </Statistic>
      <Statistic label="Passed" detail={`${formatNumber(finishedCount - passedCount)} did not pass`}>
        {formatNumber(passedCount)} <small>{finishedCount > 0 && formatRate(passedCount / finishedCount)}</small>
      </Statistic>
      <Time playtest={playtest} results={results} />
      <Spend playtest={playtest} results={results} />
    </dl>
  );
}
