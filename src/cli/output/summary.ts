// A summary in the flat output types.
import { canonicalJson, type Json, type JsonObject } from '../../value/json.js';
import { compareRanked, ranked } from '../../value/order.js';
import { printPath } from '../../value/path.js';
import { cellsAt, type Cells } from './flatten.js';
import type { Layout, Pivot } from './layout.js';

/** Rows, with the names of their key columns and then of their measures. */
export interface Sheet {
  readonly keys: readonly string[];
  readonly measures: readonly string[];
  readonly rows: readonly Cells[];
}

const NONE = '(none)';
const MIDNIGHT = /^\d{4}-\d\d-\d\dT00:00:00Z$/;

/** A key's values as people read them: no value and empty text show, and days have no time. */
export function keyReader(values: readonly Json[]): (value: Json) => Json {
  const days = values.every((value) => value === null || MIDNIGHT.test(String(value)));
  return (value) => {
    if (value === null) return NONE;
    return value === '' ? '""' : days && typeof value === 'string' ? value.slice(0, 10) : value;
  };
}

/** A column for each value of the pivot and each measure. Rows keep the order of their first cell. */
function pivoted({ keys: all, measures, rows }: Sheet, pivot: Pivot): Sheet {
  const keys = all.filter((name) => name !== pivot.name);
  const spread = (row: Cells): Json => row.get(pivot.name)!;
  const values = [...new Map(rows.map((row) => [canonicalJson(spread(row)), spread(row)])).values()]
    .map((value) => ranked(value, pivot.collation))
    .sort(compareRanked)
    .map(({ value }) => value);
  const read = keyReader(values);
  const blank: Cells = new Map();
  const namesFor = (value: Json): string[] =>
    measures.map((measure) => {
      const key = read(value);
      let name = typeof key === 'string' ? key : JSON.stringify(key);
      if (measures.length > 1) name += ` ${measure}`;
      // A value may spell another column's name, as 1 and "1" do.
      while (keys.includes(name) || blank.has(name)) name += '_';
      blank.set(name, pivot.counts.includes(measure) ? 0 : null);
      return name;
    });
  const names = new Map(values.map((value) => [canonicalJson(value), namesFor(value)]));
  const wide = new Map<string, Cells>();
  for (const row of rows) {
    const own = keys.map((name): [string, Json] => [name, row.get(name)!]);
    const id = canonicalJson(own);
    if (!wide.has(id) && wide.size !== pivot.limit) wide.set(id, new Map([...own, ...blank]));
    names.get(canonicalJson(spread(row)))!.forEach((name, i) => {
      wide.get(id)?.set(name, row.get(measures[i]!)!);
    });
  }
  return { keys, measures: [...blank.keys()], rows: [...wide.values()] };
}

export function sheetOf(rows: readonly JsonObject[], { columns, measures, pivot }: Layout): Sheet {
  const names = [...columns, ...measures];
  const sheet = { keys: columns, measures, rows: rows.map((row) => cellsAt(row, names)) };
  return pivot ? pivoted(sheet, pivot) : sheet;
}

/** The columns of CSV are paths, and a measure's name is one key, even if it is a pivot's `lodash.js`. */
export function forCsv({ keys, measures, rows }: Sheet): Sheet {
  const columnOf = (name: string): string => (measures.includes(name) ? printPath([name]) : name);
  const renamed = (row: Cells): Cells =>
    new Map([...row].map(([name, value]) => [columnOf(name), value]));
  return { keys, measures: measures.map(columnOf), rows: rows.map(renamed) };
}

/** Two decimals, or three significant digits of a number that is less than 1. */
const rounded = (value: number): number =>
  Number(Math.abs(value) < 1 ? value.toPrecision(3) : value.toFixed(2));

/** Writes a column's numbers rounded, with the same decimals so that their points line up. */
function numberReader(numbers: readonly number[]): (value: number) => string {
  const decimalsOf = (value: number): number => /\.(\d+)$/.exec(`${value}`)?.[1]!.length ?? 0;
  const decimals = numbers.reduce((most, value) => Math.max(most, decimalsOf(rounded(value))), 0);
  return (value) => {
    const short = rounded(value);
    const plain = /e/.test(`${short}`) || decimalsOf(short) > 2;
    return plain ? `${short}` : short.toFixed(Math.min(decimals, 2));
  };
}

/** A sheet's rows for a person to read, and the columns whose texts are numbers. */
export function forReading({ keys, measures, rows }: Sheet): { rows: Cells[]; figures: string[] } {
  const readable = rows.map((row) => new Map(row));
  const figures: string[] = [];
  for (const name of [...keys, ...measures]) {
    const values = rows.map((row) => row.get(name)!);
    const numbers = values.filter((value) => typeof value === 'number');
    if (values.every((value) => value === null || typeof value === 'number')) figures.push(name);
    const readNumber = numberReader(numbers);
    const read = keys.includes(name)
      ? keyReader(values)
      : (value: Json) => (typeof value === 'number' ? readNumber(value) : value);
    values.forEach((value, i) => readable[i]!.set(name, read(value)));
  }
  return { rows: readable, figures };
}
