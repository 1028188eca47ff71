import type { ReactNode } from 'react';
import type { PlaytestView } from '../../controller/dashboard/views/playtest.ts';
import type { ComparisonView } from '../../controller/dashboard/views/results.ts';
import { formatRate } from '../../controller/report/format.ts';
import { POLL_INTERVAL_MS } from '../api/queries.ts';
import { Card } from '../components/layout.tsx';
import { Notice, QueryResult } from '../components/states.tsx';
import { type Column, Table } from '../components/table.tsx';
import { formatNumber, Message, StatusBadge } from '../components/text.tsx';
import { useParameters } from '../routes.ts';
import { IntervalChart, type IntervalRow } from './interval-chart.tsx';
import { useAttemptView } from './queries.ts';

type Section = ComparisonView['sections'][number];

/** Each option's value is the query string that selects it. */
function ReferenceSelect({ playtest: { variants, attempt, latestAttempt } }: { playtest: PlaytestView }): ReactNode {
  const [{ reference = variants[0]?.name, baseline }, setParameters] = useParameters();
  const otherAttempts = Array.from({ length: latestAttempt }, (_, index) => latestAttempt - index).filter(
    (number) => number !== attempt,
  );
  const selectOption = (option: string): void =>
    setParameters({ reference: undefined, baseline: undefined, ...Object.fromEntries(new URLSearchParams(option)) });
  return (
    <label className="controls">
      Compare with
      <select
        value={baseline ? `baseline=${baseline}` : `reference=${reference}`}
        onChange={({ target }) => selectOption(target.value)}
      >
        {variants.map(({ name }) => (
          <option key={name} value={`reference=${name}`}>
            variant {name}
          </option>
        ))}
        {otherAttempts.map((number) => (
          <option key={number} value={`baseline=${number}`}>
            attempt {number}
          </option>
        ))}
      </select>
    </label>
  );
}

function SectionCard({ section: { title, heading, rows, notes } }: { section: Section }): ReactNode {
  const columns = heading.map((text, index): Column<Section['rows'][number]> => ({
    heading: text,
    // A phone shows the variant, the metric and the conclusion.
    className: rows[0]?.statusKind && index > 1 && index < heading.length - 1 ? 'statistical secondary' : 'statistical',
    render: ({ cells, statusKind: kind }) =>
      kind && index === cells.length - 1 ? <StatusBadge status={{ kind, label: cells[index]! }} /> : cells[index],
  }));
  return (
    <Card title={title}>
      <Table columns={columns} rows={rows} getKey={({ cells }) => cells.slice(0, 2).join()} />
      {notes.map((note) => (
        <p key={note} className="note">
          <Message text={note} />
        </p>
      ))}
    </Card>
  );
}

const listPassRates = ({ variants }: PlaytestView): IntervalRow[] =>
  variants.flatMap(({ name, passed, finished, interval, status }) =>
    interval
      ? { label: name, value: passed / finished, low: interval[0]!, high: interval[1]!, kind: status?.kind ?? 'active' }
      : [],
  );

const listTickTimes = ({ tickTimes }: ComparisonView): IntervalRow[] =>
  tickTimes.map(({ variant, scenario, measurement, mean, min, max }) => ({
    label: `${variant} · ${scenario}${measurement > 1 ? ` ${measurement}` : ''}`,
    value: mean,
    low: min,
    high: max,
    kind: 'active',
  }));

export function Comparison({ playtest }: { playtest: PlaytestView }): ReactNode {
  const [{ reference, baseline }] = useParameters();
  const comparison = useAttemptView<ComparisonView>(playtest, '/comparison', {
    parameters: { reference, baseline },
    intervalMs: POLL_INTERVAL_MS.slow,
    pollsAfterEnd: Number(baseline) === playtest.latestAttempt,
  });
  const tickTimes = comparison.data ? listTickTimes(comparison.data) : [];
  return (
    <>
      <div className="columns">
        <Card title="Pass rate, with its 95% interval">
          <IntervalChart rows={listPassRates(playtest)} maximum={1} formatValue={formatRate} />
        </Card>
        {tickTimes.length > 0 && (
          <Card title="Milliseconds per tick, from the fastest to the slowest trial">
            <IntervalChart rows={tickTimes} formatValue={(value) => formatNumber(value, 3)} />
          </Card>
        )}
      </div>
      <ReferenceSelect playtest={playtest} />
      <QueryResult query={comparison}>
        {({ sections, rejection }) => (
          <>
            {rejection && (
              <Notice kind="idle">
                <Message text={rejection} />
              </Notice>
            )}
            {sections.toReversed().map((section) => (
              <SectionCard key={section.title} section={section} />
            ))}
          </>
        )}
      </QueryResult>
    </>
  );
}
