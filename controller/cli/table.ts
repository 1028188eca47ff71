import Table from 'cli-table3';
import { escapeControlCharacters } from '../util/escape.ts';

const EMPTY_BORDERS = Object.fromEntries(
  ['top', 'bottom', 'left', 'right', 'mid'].flatMap((edge) =>
    [edge, `${edge}-mid`, `${edge}-left`, `${edge}-right`].map((part) => [part, '']),
  ),
);

export type Cell = string | number | boolean | null | undefined;

/** Formats `rows` as aligned columns without borders, like kubectl. */
export function formatTable(rows: Cell[][]): string {
  const grid = new Table({
    chars: { ...EMPTY_BORDERS, middle: '  ' },
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
  });
  for (const row of rows) grid.push(row.map((cell) => escapeControlCharacters(String(cell ?? '-'))));
  return grid.toString().replaceAll(/ +$/gm, '');
}
