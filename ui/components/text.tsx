import type { ReactNode } from 'react';
import type { Status } from '../../controller/dashboard/views/status.ts';
import { splitCodeSpans } from '../../controller/report/format.ts';

/** Renders `text` with each backtick-quoted command as a `code` element. */
export const Message = ({ text }: { text: string }): ReactNode => (
  <span className="message">
    {splitCodeSpans(text).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
  </span>
);

export const StatusBadge = ({ status: { kind, label } }: { status: Status }): ReactNode => (
  <span className={`badge symbol ${kind}`}>{label}</span>
);

const DATE_TIME_FORMAT = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  hourCycle: 'h23',
});

export function Timestamp({ time }: { time?: string }): ReactNode {
  if (!time) return '–';
  return (
    <time dateTime={time} title={time}>
      {DATE_TIME_FORMAT.format(Date.parse(time))}
    </time>
  );
}

export const formatNumber = (value: number, maximumFractionDigits = 0): string =>
  value.toLocaleString('en-US', { maximumFractionDigits });

export const computeSecondsBetween = (start: string, end: string): number =>
  (Date.parse(end) - Date.parse(start)) / 1000;
