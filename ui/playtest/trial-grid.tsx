import type { UseQueryResult } from '@tanstack/react-query';
import { memo, type ReactNode } from 'react';
import { Link } from 'wouter';
import type { PlaytestView } from '../../controller/dashboard/views/playtest.ts';
import type { StatusKind } from '../../controller/dashboard/views/status.ts';
import type { TrialCell, TrialFilter, TrialPageView } from '../../controller/dashboard/views/trials.ts';
import { formatRate } from '../../controller/report/format.ts';
import { Card } from '../components/layout.tsx';
import { moveFocusByArrowKey } from '../components/roving-focus.ts';
import { EmptyState, QueryResult } from '../components/states.tsx';
import { StatusBadge } from '../components/text.tsx';
import { buildTrialUrl, useParameters } from '../routes.ts';

const FILTER_LABELS: Record<TrialFilter, string> = { all: 'All', failed: 'Not passed', running: 'Running' };

const LEGEND: Record<StatusKind, string> = {
  pass: 'Passed',
  fail: 'Rejected',
  indeterminate: 'Inconclusive or Error',
  active: 'Running',
  idle: 'Waiting',
};

/** A poll keeps the identity of an unchanged `cell`, so only the changed cells render again. */
const Cell = memo(function Cell({ cell, url, isTabStop }: { cell: TrialCell; url: string; isTabStop: boolean }) {
  const { kind, label, message } = cell.status;
  const description = `Trial ${cell.trial}: ${label}`;
  return (
    <Link
      href={url}
      className={`cell symbol ${kind}`}
      aria-label={description}
      title={message ? `${description}\n${message}` : description}
      tabIndex={isTabStop ? 0 : -1}
      onKeyDown={moveFocusByArrowKey}
    />
  );
});

function Variants({ playtest, cells }: { playtest: PlaytestView; cells: TrialCell[] }): ReactNode {
  return (
    <div data-roving>
      {[...Map.groupBy(cells, ({ variant }) => variant)].map(([name, variantCells]) => {
        const variant = playtest.variants.find((candidate) => candidate.name === name);
        return (
          <section key={name} className="variant" aria-label={`Trials of ${name}`}>
            <div>
              <h3>
                {name} {variant?.status && <StatusBadge status={variant.status} />}
              </h3>
              {variant?.interval && (
                <small>
                  {variant.passed} of {variant.finished} passed ·{' '}
                  <span title="The 95% interval of the pass rate">{variant.interval.map(formatRate).join(' to ')}</span>
                </small>
              )}
            </div>
            <div className="cells">
              {variantCells.map((cell, index) => (
                <Cell key={cell.trial} cell={cell} url={buildTrialUrl(playtest, cell)} isTabStop={index === 0} />
              ))}
            </div>
          </section>
        );
      })}
    </div>
  );
}

function Pagination({ pageCount }: { pageCount: number }): ReactNode {
  const [parameters, setParameters] = useParameters();
  const page = Number(parameters.page ?? 1);
  if (page === 1 && pageCount <= 1) return null;
  return (
    <nav className="controls" aria-label="Pages of trials">
      <button disabled={page <= 1} onClick={() => setParameters({ page: page - 1 })}>
        Previous
      </button>
      Page {page} of {pageCount}
      <button disabled={page >= pageCount} onClick={() => setParameters({ page: page + 1 })}>
        Next
      </button>
    </nav>
  );
}

export function TrialGrid({
  playtest,
  query,
}: {
  playtest: PlaytestView;
  query: UseQueryResult<TrialPageView>;
}): ReactNode {
  const [{ filter: selectedFilter = 'all' }, setParameters] = useParameters();
  const filterButtons = (
    <div className="segmented">
      {Object.entries(FILTER_LABELS).map(([filter, label]) => (
        <button
          key={filter}
          aria-pressed={filter === selectedFilter}
          onClick={() => setParameters({ filter, page: undefined })}
        >
          {label}
        </button>
      ))}
    </div>
  );
  return (
    <Card title="Trials" count={query.data?.totalCount} controls={filterButtons}>
      <QueryResult query={query}>
        {({ cells, pageCount }) => (
          <>
            {cells.length > 0 ? (
              <Variants playtest={playtest} cells={cells} />
            ) : (
              <EmptyState title="No trial matches" />
            )}
            <footer>
              <p className="legend">
                {Object.entries(LEGEND).map(([kind, label]) => (
                  <span key={kind}>
                    <i className={`cell symbol ${kind}`} /> {label}
                  </span>
                ))}
              </p>
              <Pagination pageCount={pageCount} />
            </footer>
          </>
        )}
      </QueryResult>
    </Card>
  );
}
