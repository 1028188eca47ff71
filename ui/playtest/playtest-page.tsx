import type { ReactNode } from 'react';
import { Link, useParams } from 'wouter';
import type { AttemptRow, OutdatedReasonView, PlaytestView } from '../../controller/dashboard/views/playtest.ts';
import type { ResultsView } from '../../controller/dashboard/views/results.ts';
import type { TrialPageView } from '../../controller/dashboard/views/trials.ts';
import { formatDuration } from '../../controller/report/format.ts';
import { POLL_INTERVAL_MS, useView } from '../api/queries.ts';
import { Card, PageHeader } from '../components/layout.tsx';
import { EmptyState, Notice, QueryResult } from '../components/states.tsx';
import { Table } from '../components/table.tsx';
import { computeSecondsBetween, Message, StatusBadge, Timestamp } from '../components/text.tsx';
import {
  appendParameters,
  buildLabUrl,
  buildPlaytestUrl,
  buildSearchUrl,
  encodePath,
  useParameters,
} from '../routes.ts';
import { Comparison } from './comparison.tsx';
import { Controls } from './controls.tsx';
import { useAttemptView, usePlaytest } from './queries.ts';
import { Results } from './results.tsx';
import { Statistics } from './statistics.tsx';
import { TrialGrid } from './trial-grid.tsx';

const TABS = { trials: 'Trials', compare: 'Compare', attempts: 'Attempts' };

function Attempts({ playtest: { name, uid } }: { playtest: PlaytestView }): ReactNode {
  const attempts = useView<AttemptRow[]>(encodePath`/playtests/${name}/${uid}/attempts`, {
    intervalMs: POLL_INTERVAL_MS.slow,
  });
  return (
    <Card title="Attempts">
      <QueryResult query={attempts}>
        {(rows) => (
          <Table
            rows={rows}
            getKey={({ attempt }) => attempt}
            columns={[
              {
                heading: 'Attempt',
                className: 'time',
                render: ({ attempt }) => <Link href={buildPlaytestUrl({ name, uid, attempt })}>Attempt {attempt}</Link>,
              },
              { heading: 'Status', render: ({ status }) => <StatusBadge status={status} /> },
              {
                heading: 'Outcome',
                className: 'secondary',
                render: ({ status }) => <Message text={status.message ?? ''} />,
              },
              { heading: 'Started', className: 'secondary time', render: (row) => <Timestamp time={row.startedAt} /> },
              {
                heading: 'Duration',
                className: 'time',
                render: ({ startedAt, endedAt }) =>
                  startedAt && endedAt ? formatDuration(computeSecondsBetween(startedAt, endedAt)) : '–',
              },
            ]}
          />
        )}
      </QueryResult>
    </Card>
  );
}

function Notices({ playtest }: { playtest: PlaytestView }): ReactNode {
  const { name, uid, status, controls, attempt, latestAttempt } = playtest;
  return (
    <>
      {attempt < latestAttempt && (
        <Notice kind="idle">
          This is an earlier attempt. <Link href={buildPlaytestUrl({ name, uid })}>Open the latest</Link>.
        </Notice>
      )}
      {status.message && status.kind !== 'pass' && (
        <Notice kind={status.kind}>
          <Message text={status.message} />
        </Notice>
      )}
      {controls?.error && <Notice kind="fail">The dashboard stopped playing this playtest: {controls.error}</Notice>}
      {controls?.reconciledBy === 'command' && (
        <Notice kind="idle">
          Without a cluster, this playtest progresses only while a command such as <code>labfleet apply</code> waits for
          it. Resume makes the dashboard wait for it too.
        </Notice>
      )}
    </>
  );
}

function OutdatedNotice({ playtest }: { playtest: PlaytestView }): ReactNode {
  const query = useAttemptView<OutdatedReasonView>(playtest, '/outdated-reason', {
    intervalMs: POLL_INTERVAL_MS.slow,
    pollsAfterEnd: true,
  });
  if (!query.isFetched) return null;
  return (
    <QueryResult query={query}>
      {({ message }) =>
        message && (
          <Notice kind="indeterminate">
            <Message text={message} />
          </Notice>
        )
      }
    </QueryResult>
  );
}

function Tabs({ name, selectedTab }: { name: string; selectedTab: string }): ReactNode {
  const [{ uid, attempt }] = useParameters();
  return (
    <nav className="tabs" aria-label="Views">
      {Object.entries(TABS).map(([tab, label]) => (
        <Link
          key={tab}
          href={appendParameters(encodePath`/playtests/${name}/${tab}`, { uid, attempt })}
          aria-current={tab === selectedTab ? 'page' : undefined}
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}

function Attempt({ playtest, tab }: { playtest: PlaytestView; tab: string }): ReactNode {
  const [{ page, filter }] = useParameters();
  const hasStarted = playtest.startedAt !== undefined;
  const trials = useAttemptView<TrialPageView>(playtest, '/trials', {
    parameters: { page, filter },
    enabled: hasStarted && tab === 'trials',
  });
  // The results need every event of the attempt, so the first page of trials does not wait behind them.
  const results = useAttemptView<ResultsView>(playtest, '/results', {
    intervalMs: POLL_INTERVAL_MS.normal,
    enabled: hasStarted && !trials.isLoading,
  });
  return (
    <>
      {playtest.controls && playtest.endedAt && results.data && <OutdatedNotice playtest={playtest} />}
      {hasStarted && <Statistics playtest={playtest} results={results.data} />}
      <Tabs name={playtest.name} selectedTab={tab} />
      {tab === 'attempts' && <Attempts playtest={playtest} />}
      {tab !== 'attempts' && !hasStarted && <EmptyState title="This attempt has no trials yet" />}
      {tab === 'compare' && hasStarted && <Comparison playtest={playtest} />}
      {tab === 'trials' && hasStarted && (
        <>
          <TrialGrid playtest={playtest} query={trials} />
          <QueryResult query={results}>{(view) => <Results playtest={playtest} results={view} />}</QueryResult>
        </>
      )}
    </>
  );
}

function listFacts({ attempt, genre, fleet, lab, isEnvironment, isDeleted, controls }: PlaytestView): ReactNode[] {
  return [
    `Attempt ${attempt}`,
    genre && `Genre ${genre}`,
    isEnvironment && 'Each trial is an episode of an environment',
    fleet && <Link href={buildSearchUrl(fleet)}>Fleet {fleet}</Link>,
    lab && <Link href={buildLabUrl({ name: lab })}>Lab {lab}</Link>,
    isDeleted && 'Deleted, and read from its evidence',
    controls?.reconciledBy === 'dashboard' && 'Plays while this dashboard runs',
  ];
}

export function PlaytestPage(): ReactNode {
  const { name, tab = '' } = useParams<{ name: string; tab?: string }>();
  return (
    <QueryResult query={usePlaytest(name)}>
      {(playtest) => (
        <>
          <PageHeader title={name} status={playtest.status} ancestors={[]} facts={listFacts(playtest)}>
            <Controls playtest={playtest} />
          </PageHeader>
          <Notices playtest={playtest} />
          <Attempt playtest={playtest} tab={Object.hasOwn(TABS, tab) ? tab : 'trials'} />
        </>
      )}
    </QueryResult>
  );
}
