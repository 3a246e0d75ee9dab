// Objects and groups as tables. An object has more paths than a terminal has room, so this chooses.
import type { Group } from '../../aggregate/group-response.js';
import type { ListResponse } from '../../plan/response.js';
import { isObject, type Json, type JsonObject } from '../../value/json.js';
import { printPath, scanPath, splitList } from '../../value/path.js';
import { counted } from '../../wording.js';
import { cellText } from './cell-text.js';
import { flattener, mapBatches, withSelected, type OutputBatches, type Cells } from './flatten.js';
import { groupCells, inReadingOrder, keyCells, sizeOf } from './group-rows.js';
import type { Layout } from './layout.js';
import { printMarkdown } from './markdown.js';
import { note, outputWidth, write } from './streams.js';
import { forReading, type Sheet } from './summary.js';
import {
  headerOf,
  leastWidth,
  measure,
  printTable,
  rowOf,
  shrink,
  spanOf,
  type TableColumn,
  type TableOptions,
} from './table.js';

/** The first rows determine the columns, so that the rest can stream. */
const SAMPLE = 1000;
/**
 * The minimum width of a text column: a whole uuid by default, and less for columns that the user
 * chose.
 */
const READABLE = { chosen: 24, asked: 10 };
const USUAL_ORDER = ['spec.level', 'spec', 'meta.description', 'meta'];

const keyText = (key: string): string => cellText([...keyCells(key).values()]);

/** A reference in a few cells: its count, its groups, or the values of its objects side by side. */
function referenceCells(name: string, response: ListResponse, cellsOf: CellsOf): Cells {
  const cells: Cells = new Map();
  if (response.count_response) cells.set(name, response.count_response.count);
  const groups = Object.entries(response.group_response?.groups ?? {});
  const sizes = groups.map(([key, group]) => `${keyText(key)}: ${group.aggregation_count.count}`);
  if (sizes.length > 0) cells.set(response.count_response ? `${name}.groups` : name, sizes);
  const summary = response.summary_response?.rows.map((row) => Object.entries(row));
  for (const child of summary ?? response.list?.objects.map(cellsOf) ?? []) {
    for (const [path, value] of child) {
      const column = `${name}.${path}`;
      cells.set(column, cells.has(column) ? [cells.get(column)!, value] : value);
    }
  }
  return cells;
}

type CellsOf = (object: JsonObject) => Cells;

/** Whether a value under `meta.references` is a reference's result rather than stored data. */
function isAnswer(value: Json): boolean {
  const type = isObject(value) && value['@type'];
  return typeof type === 'string' && type.startsWith('type.googleapis.com/');
}

/** Spreads objects over columns, and adds the name of each reference that it meets to `names`. */
export function objectCells(names: Set<string>, mask?: string): CellsOf {
  const flatten = flattener(mask);
  return function cellsOf(object) {
    const { references, ...meta } = isObject(object.meta) ? object.meta : ({} as JsonObject);
    if (!isObject(references) || !Object.values(references).every(isAnswer)) return flatten(object);
    const cells = flatten({ ...object, meta });
    cells.delete('meta');
    for (const [name, response] of Object.entries(references)) {
      names.add(name);
      for (const cell of referenceCells(name, response as ListResponse, cellsOf))
        cells.set(...cell);
    }
    return cells;
  };
}

/** The index of the first path that holds a column, or one past the last. */
function placeIn(paths: readonly string[], { name }: TableColumn): number {
  const index = paths.findIndex((path) => name === path || name.startsWith(`${path}.`));
  return index < 0 ? paths.length : index;
}

const isUuid = (name: string): boolean => /(^|\.)uuid$/.test(name);

/** The first columns that fit in `room`, if text may be cut to `least`. */
function fitting(columns: readonly TableColumn[], least: number, room: number): TableColumn[] {
  if (room === Infinity) return [...columns];
  const widths = columns.slice(0, room).map((column) => leastWidth(column, least));
  while (widths.length > 1 && spanOf(widths) > room) widths.pop();
  return columns.slice(0, widths.length);
}

/**
 * The columns that a mask asks for, in its order. The uuids that every mask keeps are shown if all
 * fit uncut.
 */
function askedFor(
  rows: readonly Cells[],
  paths: readonly string[],
  references: readonly string[],
  room: number,
): TableColumn[] {
  const order = [...paths, ...references];
  const found = measure(rows);
  // A path that the first rows lack may still come in later ones.
  const lacking = paths.filter((path) => found.every((column) => placeIn([path], column) > 0));
  const blanks = measure([new Map(lacking.map((path) => [path, '']))]);
  const all = [...found, ...blanks].sort((a, b) => placeIn(order, a) - placeIn(order, b));
  const named = all.filter(({ name }) => !isUuid(name) || order.includes(name));
  const roomy = spanOf(all.map(({ width }) => width)) <= room;
  return roomy || named.length === 0 ? all : fitting(named, READABLE.asked, room);
}

/** Without a mask: what names a row, its references, then the paths that tell the rows apart. */
function mostTelling(
  rows: readonly Cells[],
  references: readonly string[],
  room: number,
): TableColumn[] {
  const first = ['uuid', 'meta.name', ...references];
  const order = [...first, ...USUAL_ORDER];
  const all = measure(rows).sort((a, b) => placeIn(order, a) - placeIn(order, b));
  const tells = (column: TableColumn): boolean =>
    placeIn(first, column) < first.length ||
    rows.some((row) => cellText(row.get(column.name)) !== cellText(rows[0]!.get(column.name)));
  const shown = fitting([...new Set([...all.filter(tells), ...all])], READABLE.chosen, room);
  return all.filter((column) => shown.includes(column));
}

/** Gathers the first batches into one of at least `size` items. */
async function* withSample<T>(
  batches: OutputBatches<T>,
  size: number,
): AsyncGenerator<readonly T[]> {
  let sample: readonly T[] | undefined = [];
  for await (const batch of batches) {
    if (!sample) yield batch;
    else if ((sample = sample.concat(batch)).length >= size) {
      yield sample;
      sample = undefined;
    }
  }
  if (sample?.length) yield sample;
}

export async function printObjectTable(
  batches: OutputBatches<JsonObject>,
  { fieldMask: mask = '', layout }: { fieldMask?: string | undefined; layout?: Layout | undefined },
): Promise<void> {
  const room = outputWidth();
  const items = splitList(mask);
  const masked = items.length > 0 && !items.includes('*');
  // Columns are named in the printed spelling, which quotes an annotation's key.
  const paths = items.map((item) => printPath(scanPath(item, 0)?.value ?? [item]));
  const references = new Set<string>();
  const names = new Set<string>();
  let columns: TableColumn[] | undefined;
  const cellsOf = withSelected(layout?.columns, objectCells(references, mask));
  for await (const rows of withSample(mapBatches(batches, cellsOf), SAMPLE)) {
    if (!columns) {
      if (layout) columns = measure(rows);
      else
        columns = masked
          ? askedFor(rows, paths, [...references], room)
          : mostTelling(rows, [...references], room);
      shrink(columns, room);
      await write(headerOf(columns));
    }
    for (const row of rows) for (const name of row.keys()) names.add(name);
    await write(rows.map((row) => rowOf(columns!, row, room)).join(''));
  }
  if (!columns) return write('No rows.\n');
  for (const { name } of columns) names.delete(name);
  const hidden = [...names].filter((name) => !masked || !isUuid(name)).length;
  if (hidden > 0) {
    note(`${counted(hidden, 'more column')}: choose with --field-mask, or use -o yaml.`);
  }
}

/** A table for a ticket has room for every column. */
export function printObjectMarkdown(
  batches: OutputBatches<JsonObject>,
  header: readonly string[] | undefined,
): Promise<void> {
  const cellsOf = withSelected(header, objectCells(new Set()));
  return printMarkdown(mapBatches(batches, cellsOf), { header });
}

export type TableType = 'table' | 'markdown';

/** Prints rows that are all at hand. Only a terminal's table has bars. */
const printAs = (type: TableType, rows: readonly Cells[], options: TableOptions): Promise<void> =>
  type === 'table' ? printTable(rows, options) : printMarkdown([rows], options);

/** A summary, with bars for its first measure if `bars`. */
export function printSheet(sheet: Sheet, type: TableType, bars: boolean): Promise<void> {
  if (sheet.rows.length === 0) return write('No rows.\n');
  const { rows, figures } = forReading(sheet);
  const first = sheet.measures[0]!;
  const sizes = sheet.rows.map((row) => Number(row.get(first)));
  const drawn = bars && figures.includes(first) && sizes.every((size) => size >= 0);
  return printAs(type, rows, { figures, ...(drawn && { sizes }) });
}

/** One object, a path to a line. */
export function printPaths(object: JsonObject, type: TableType): Promise<void> {
  const cells = [...objectCells(new Set())(object)];
  if (cells.length === 0) return write('{}\n');
  return printAs(
    type,
    cells.map(([path, value]) => new Map(Object.entries({ path, value }))),
    { named: true },
  );
}

/** Time buckets omit the time if it is always midnight. */
export function printGroupTable(
  groups: Readonly<Record<string, Group>>,
  type: TableType,
): Promise<void> {
  const entries = inReadingOrder(groups);
  if (entries.length === 0) return write('No groups.\n');
  const days = entries.every(([key]) => key.endsWith('T00:00:00Z"'));
  const rows = entries.map(([key, group]) => {
    const cells = groupCells(days ? `${key.slice(0, 11)}"` : key, group);
    for (const [name, value] of cells) if (value === null) cells.set(name, '(none)');
    return cells;
  });
  return printAs(type, rows, { sizes: entries.map(sizeOf) });
}
