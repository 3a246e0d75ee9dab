import { cellText } from './cell-text.js';
import { bar } from './figures.js';
import type { Cells } from './flatten.js';
import { outputWidth, printable, write } from './streams.js';
import { cut, widthOf } from './text-width.js';

export interface TableColumn {
  readonly name: string;
  /** Numbers line up on the right, and are never cut. */
  readonly numeric: boolean;
  /** What its widest cell needs. */
  readonly needs: number;
  width: number;
}

const GAP = '  ';
const BAR = { least: 10, most: 40 };
const ROWS_A_WRITE = 1000;

/** The end of a path is its most informative part, so a heading is shortened from the start. */
function heading({ name, width }: TableColumn): string {
  const keys = printable(name).split('.');
  let text = keys.join('.');
  while (keys.length > 1 && widthOf(text) > width) {
    keys.shift();
    text = `…${keys.join('.')}`;
  }
  return cut(text, width);
}

/** A column for each name in the rows, in the order first seen, at its full width. */
export function measure(rows: readonly Cells[]): TableColumn[] {
  const found = new Map<string, { numeric: boolean; needs: number }>();
  for (const row of rows) {
    for (const [name, value] of row) {
      const { numeric, needs } = found.get(name) ?? { numeric: true, needs: 1 };
      found.set(name, {
        numeric: numeric && (typeof value === 'number' || value === null),
        needs: Math.max(needs, widthOf(cellText(value))),
      });
    }
  }
  return [...found].map(([name, { numeric, needs }]) => {
    return { name, numeric, needs, width: Math.max(needs, widthOf(printable(name))) };
  });
}

export function spanOf(widths: readonly number[]): number {
  return widths.reduce((sum, width) => sum + width + GAP.length, -GAP.length);
}

/** The width below which a column is not worth showing, if `text` columns are enough for text. */
export function leastWidth(column: TableColumn, text: number): number {
  const lastKey = widthOf(column.name.slice(column.name.lastIndexOf('.') + 1)) + 1;
  const whole = Math.min(column.width, Math.max(column.needs, Math.min(lastKey, text)));
  return column.numeric ? whole : Math.min(whole, text);
}

/** Narrows the widest columns until all fit in `room`: first at the cost of headings, then of text. */
export function shrink(columns: readonly TableColumn[], room: number): void {
  let excess = spanOf(columns.map((column) => column.width)) - room;
  for (const text of [Infinity, 2]) {
    const floors = new Map(columns.map((column) => [column, leastWidth(column, text)]));
    for (; excess > 0; excess--) {
      const able = columns.filter((column) => column.width > floors.get(column)!);
      if (able.length === 0) break;
      able.reduce((widest, column) => (column.width >= widest.width ? column : widest)).width--;
    }
  }
}

function lineOf(columns: readonly TableColumn[], texts: readonly string[]): string {
  const cells = columns.map(({ numeric, width }, index) => {
    const padding = ' '.repeat(Math.max(0, width - widthOf(texts[index]!)));
    return numeric ? padding + texts[index]! : texts[index]! + padding;
  });
  return cells.join(GAP);
}

export function headerOf(columns: readonly TableColumn[]): string {
  const rule = columns.map(({ width }) => '─'.repeat(width));
  return `${lineOf(columns, columns.map(heading)).trimEnd()}\n${rule.join(GAP)}\n`;
}

/** Without a limit to the `room`, nothing is cut. */
export function rowOf(
  columns: readonly TableColumn[],
  row: Cells,
  room: number,
  after = '',
): string {
  const texts = columns.map(({ name, width }) => {
    const value = row.get(name);
    const whole = room === Infinity || typeof value === 'number';
    return whole ? cellText(value) : cut(cellText(value), width);
  });
  return `${(lineOf(columns, texts) + GAP + after).trimEnd()}\n`;
}

export interface TableOptions {
  /** Gives each row a bar of this size. */
  readonly sizes?: readonly number[];
  /** The first column is no use when cut, so a cell too long for it gets a line to itself. */
  readonly named?: boolean;
  /** Columns of numbers that are already written as text. */
  readonly figures?: readonly string[];
}

/** Prints rows with all their columns. */
export async function printTable(
  rows: readonly Cells[],
  { sizes, named = false, figures = [] }: TableOptions = {},
): Promise<void> {
  const room = outputWidth();
  const columns = measure(rows).map((column) =>
    figures.includes(column.name) ? { ...column, numeric: true } : column,
  );
  shrink(columns, sizes ? room - GAP.length - Math.min(BAR.least, Math.floor(room / 8)) : room);
  const left = room - spanOf(columns.map((column) => column.width)) - GAP.length;
  const barWidth = Math.max(0, Math.min(BAR.most, left));
  const largest = sizes?.reduce((a, b) => Math.max(a, b), 0) ?? 0;
  let text = headerOf(columns);
  for (const [index, row] of rows.entries()) {
    const drawn = sizes && barWidth > 0 ? bar(sizes[index]! / largest, barWidth) : '';
    const { name, width } = columns[0]!;
    if (named && widthOf(cellText(row.get(name))) > width) {
      text += `${cellText(row.get(name))}\n${rowOf(columns, new Map(row).set(name, null), room)}`;
    } else text += rowOf(columns, row, room, drawn);
    if (index % ROWS_A_WRITE < ROWS_A_WRITE - 1) continue;
    await write(text);
    text = '';
  }
  await write(text);
}
