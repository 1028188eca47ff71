import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { PlaytestView } from '../../controller/dashboard/views/playtest.ts';
import type { FailureCause, ResultsView } from '../../controller/dashboard/views/results.ts';
import { formatCaseName, formatTrials, formatWarningLabel } from '../../controller/evaluation/results-text.ts';
import { FAILURE_CLASS_DESCRIPTIONS } from '../../controller/report/format.ts';
import { Card } from '../components/layout.tsx';
import { Table } from '../components/table.tsx';
import { Message, StatusBadge } from '../components/text.tsx';
import { buildTrialUrl } from '../routes.ts';

function Cause({ playtest, cause }: { playtest: PlaytestView; cause: FailureCause }): ReactNode {
  const { caseName, status, reason, failureClass, messages, occurrences } = cause;
  return (
    <div className="finding">
      <p className="facts">
        <strong>{caseName}</strong>
        <span>{reason}</span>
        {failureClass && <span title={FAILURE_CLASS_DESCRIPTIONS[failureClass]}>Class {failureClass}</span>}
        <StatusBadge status={status} />
      </p>
      {messages.map((message, index) => (
        <Message key={index} text={message} />
      ))}
      <p className="facts">
        {occurrences.map(({ variant, trials, messageCount }) => (
          <span key={variant}>
            <Link href={buildTrialUrl(playtest, { variant, trial: trials[0]! })}>
              {variant}: {formatTrials(trials)}
            </Link>
            {messageCount > 1 && ` (first of ${messageCount} messages that differ only in numbers)`}
          </span>
        ))}
      </p>
    </div>
  );
}

export function Results({ playtest, results }: { playtest: PlaytestView; results: ResultsView }): ReactNode {
  const { causes, cases, warnings } = results;
  return (
    <>
      {causes.length > 0 && (
        <Card title="Failures by cause" count={causes.length}>
          <Table
            rows={causes}
            getKey={({ caseName, reason, occurrences: [first] }) =>
              [caseName, reason, first?.variant, first?.trials[0]].join()
            }
            columns={[
              { heading: 'Cause', render: (cause) => <Cause playtest={playtest} cause={cause} /> },
              { heading: 'Trials', className: 'number', render: ({ trialCount }) => <strong>{trialCount}</strong> },
            ]}
          />
        </Card>
      )}
      {warnings.length > 0 && (
        <Card title="Warnings" count={warnings.length}>
          <Table
            rows={warnings}
            getKey={({ gate, message }) => `${gate} ${message}`}
            columns={[
              { heading: 'Warning', render: ({ message }) => <Message text={message} /> },
              { heading: 'Source', render: formatWarningLabel },
            ]}
          />
        </Card>
      )}
      {cases.length > 0 && (
        <Card title="Scenarios, tests and judges">
          <Table
            rows={cases.toSorted((a, b) => Number(b.statusKind === 'fail') - Number(a.statusKind === 'fail'))}
            getKey={(summary) => `${summary.variant} ${formatCaseName(summary)}`}
            columns={[
              { heading: 'Case', render: formatCaseName },
              { heading: 'Variant', render: ({ variant }) => variant },
              {
                heading: 'Result',
                render: (summary) => <span className={`count symbol ${summary.statusKind}`}>{summary.passCount}</span>,
              },
            ]}
          />
        </Card>
      )}
    </>
  );
}
