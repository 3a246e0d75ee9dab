import stringWidth from 'string-width';
import type { Json } from '../../value/json.js';
import { bar } from './figures.js';
import type { Cells } from './flatten.js';
import { outputWidth, printable, write } from './streams.js';

export interface Column {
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
const ASCII = /^[ -~]*$/;

let segmenter: Intl.Segmenter | undefined;

const widthOf = (text: string): number => (ASCII.test(text) ? text.length : stringWidth(text));

/** A value as a cell shows it. */
export function textOf(value: Json | undefined): string {
  if (value === undefined || value === null) return '';
  if (Array.isArray(value) && value.length > 0) return value.map(textOf).join(', ');
  return printable(typeof value === 'object' ? JSON.stringify(value) : String(value));
}

/** The start of a text, in `width` columns at most. */
function cut(text: string, width: number): string {
  if (ASCII.test(text)) return text.length <= width ? text : `${text.slice(0, width - 1)}…`;
  if (widthOf(text) <= width) return text;
  let kept = '';
  let used = 1;
  for (const { segment } of (segmenter ??= new Intl.Segmenter()).segment(text)) {
    if ((used += widthOf(segment)) > width) break;
    kept += segment;
  }
  return `${kept}…`;
}

/** A path says most at its end, so a heading loses its first keys first. */
function heading({ name, width }: Column): string {
  const keys = printable(name).split('.');
  let text = keys.join('.');
  while (keys.length > 1 && widthOf(text) > width) {
    keys.shift();
    text = `…${keys.join('.')}`;
  }
  return cut(text, width);
}

/** A column for each name in the rows, in the order first seen, as wide as it would like. */
export function measure(rows: readonly Cells[]): Column[] {
  const found = new Map<string, { numeric: boolean; needs: number }>();
  for (const row of rows) {
    for (const [name, value] of row) {
      const { numeric, needs } = found.get(name) ?? { numeric: true, needs: 1 };
      found.set(name, {
        numeric: numeric && (typeof value === 'number' || value === null),
        needs: Math.max(needs, widthOf(textOf(value))),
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
export function leastWidth(column: Column, text: number): number {
  const lastKey = widthOf(column.name.slice(column.name.lastIndexOf('.') + 1)) + 1;
  const whole = Math.min(column.width, Math.max(column.needs, Math.min(lastKey, text)));
  return column.numeric ? whole : Math.min(whole, text);
}

/** Narrows the widest columns until all fit in `room`: first at the cost of headings, then of text. */
export function shrink(
  columns: readonly Column[],
  room: number,
  whole: readonly string[] = [],
): void {
  for (const column of columns) column.width = Math.min(column.width, Math.max(room, 1));
  const floors = [
    (column: Column) => leastWidth(column, Infinity),
    (column: Column) => leastWidth(column, whole.includes(column.name) ? Infinity : 6),
    (column: Column) => leastWidth(column, 2),
  ];
  let excess = spanOf(columns.map((column) => column.width)) - room;
  for (const floor of floors) {
    for (; excess > 0; excess--) {
      const able = columns.filter((column) => column.width > floor(column));
      if (able.length === 0) break;
      able.reduce((widest, column) => (column.width >= widest.width ? column : widest)).width--;
    }
  }
}

function lineOf(columns: readonly Column[], texts: readonly string[]): string {
  const cells = columns.map(({ numeric, width }, index) => {
    const padding = ' '.repeat(Math.max(0, width - widthOf(texts[index]!)));
    return numeric ? padding + texts[index]! : texts[index]! + padding;
  });
  return cells.join(GAP);
}

export function headerOf(columns: readonly Column[]): string {
  const rule = columns.map(({ width }) => '─'.repeat(width));
  return `${lineOf(columns, columns.map(heading)).trimEnd()}\n${rule.join(GAP)}\n`;
}

/** Without a limit to the `room`, nothing is cut. */
export function rowOf(columns: readonly Column[], row: Cells, room: number, after = ''): string {
  const texts = columns.map(({ name, width }) => {
    const value = row.get(name);
    const whole = room === Infinity || typeof value === 'number';
    return whole ? textOf(value) : cut(textOf(value), width);
  });
  return `${(lineOf(columns, texts) + GAP + after).trimEnd()}\n`;
}

export interface TableOptions {
  /** Gives each row a bar of this size. */
  readonly sizes?: readonly number[];
  /** Columns that are no use when cut. */
  readonly whole?: readonly string[];
  /** Columns of numbers that are already written as text. */
  readonly figures?: readonly string[];
}

/** Prints rows with all their columns. */
export async function printTable(
  rows: readonly Cells[],
  { sizes, whole = [], figures = [] }: TableOptions = {},
): Promise<void> {
  const room = outputWidth();
  const columns = measure(rows).map((column) =>
    figures.includes(column.name) ? { ...column, numeric: true } : column,
  );
  shrink(
    columns,
    sizes ? room - GAP.length - Math.min(BAR.least, Math.floor(room / 8)) : room,
    whole,
  );
  const left = room - spanOf(columns.map((column) => column.width)) - GAP.length;
  const barWidth = Math.max(0, Math.min(BAR.most, left));
  const largest = sizes?.reduce((a, b) => Math.max(a, b), 0) ?? 0;
  let text = headerOf(columns);
  for (const [index, row] of rows.entries()) {
    const drawn = sizes && barWidth > 0 ? bar(sizes[index]! / largest, barWidth) : '';
    text += rowOf(columns, row, room, drawn);
    if (index % ROWS_A_WRITE < ROWS_A_WRITE - 1) continue;
    await write(text);
    text = '';
  }
  await write(text);
}
