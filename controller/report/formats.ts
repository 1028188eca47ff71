import { extname } from 'node:path';
import { createTerminalError } from '../util/failure.ts';
import type { ReportDetailOptions } from '../queries/report/build.ts';
import { filterFailedTrials } from './failures.ts';
import { renderGithub, listSummarizedTrials } from './github.ts';
import { renderHtml } from './html/page.ts';
import { renderJunit } from './junit.ts';
import type { Report } from '../queries/report/model.ts';

export interface Format extends ReportDetailOptions {
  extensions: string[];
  render: (report: Report) => string;
}

/** The report formats. `detailed` and `frames` limit the evidence that is read to what the format renders. */
export const FORMATS = {
  junit: { extensions: ['.xml'], render: renderJunit, detailed: ({ trials }) => filterFailedTrials(trials) },
  json: { extensions: ['.json'], render: (report) => `${JSON.stringify(report, undefined, 2)}\n` },
  github: { extensions: ['.md'], render: renderGithub, detailed: listSummarizedTrials },
  html: { extensions: ['.html', '.htm'], render: renderHtml, frames: 30 },
} satisfies Record<string, Format>;

export type FormatName = keyof typeof FORMATS;

export function inferFormatFromPath(path: string): FormatName {
  const extension = extname(path).toLowerCase();
  const [name] = Object.entries(FORMATS).find(([, { extensions }]) => extensions.includes(extension)) ?? [];
  if (name) return name as FormatName;
  throw createTerminalError(
    'Usage',
    `Cannot infer the report format from --output "${path}". Set --format, or use an --output that ends in .xml, .json, .md or .html.`,
  );
}
