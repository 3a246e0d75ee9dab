import { isEmptyObject, isObject, type Json, type JsonObject } from '../../value/json.js';
import { printPath, scanPath, splitList, type Path } from '../../value/path.js';
import { valuesAt } from '../../value/values-at.js';

/** One row of a table or CSV file: its values by column name. */
export type Cells = Map<string, Json>;

export type OutputBatches<T> = AsyncIterable<readonly T[]> | Iterable<readonly T[]>;

/** Names the paths below one object, each once however many rows have it. */
interface ColumnNames {
  readonly name: string;
  readonly below: Map<string, ColumnNames>;
  /** The rest of each masked path that goes through it. */
  readonly masked: readonly Path[];
}

function addCells(cells: Cells, object: JsonObject, parent: ColumnNames): Cells {
  for (const key of Object.keys(object)) {
    let names = parent.below.get(key);
    if (!names) {
      const name = (parent.name && `${parent.name}.`) + printPath([key]);
      const masked = parent.masked.filter((path) => path[0] === key).map((path) => path.slice(1));
      parent.below.set(key, (names = { name, below: new Map(), masked }));
    }
    const value = object[key]!;
    if (isObject(value) && !isEmptyObject(value)) addCells(cells, value, names);
    else if (
      Array.isArray(value) &&
      names.masked[0] &&
      names.masked.every((rest) => rest[0] !== undefined)
    ) {
      for (const rest of names.masked)
        cells.set(`${names.name}.${printPath(rest)}`, valuesAt(value, rest));
    } else cells.set(names.name, value);
  }
  return cells;
}

/**
 * Gives a function that spreads an object over columns named by dotted paths. Lists stay whole, except
 * that a path of the mask which goes through one gets a column of the values that it reaches.
 */
export function flattener(mask = ''): (object: JsonObject) => Cells {
  const items = splitList(mask);
  const masked = items.includes('*') ? [] : items.map((item) => scanPath(item, 0)?.value ?? [item]);
  const root: ColumnNames = { name: '', below: new Map(), masked };
  return (object) => addCells(new Map(), object, root);
}

/** The named columns of a flat row, in that order. */
export const cellsAt = (row: JsonObject, names: readonly string[]): Cells =>
  new Map(names.map((name) => [name, Object.hasOwn(row, name) ? row[name]! : null]));

/** A JSON line with its keys in the order of the cells, which an object does not keep for "2024". */
export function cellsLine(cells: Cells): string {
  const members = [...cells].map((cell) => cell.map((part) => JSON.stringify(part)).join(':'));
  return `{${members.join(',')}}\n`;
}

/** Spreads rows with `spread`, except that their `selected` columns come first and stay whole. */
export function withSelected(
  selected: readonly string[] | undefined,
  spread: (object: JsonObject) => Cells,
): (row: JsonObject) => Cells {
  if (!selected) return spread;
  return (row) => {
    const cells = cellsAt(row, selected);
    // The results of references stand beside the columns.
    if (!row.meta || cells.has('meta')) return cells;
    return new Map([
      ...cells,
      ...[...spread({ meta: row.meta })].map(([name, value]): [string, Json] => [
        cells.has(name) ? `meta.references.${name}` : name,
        value,
      ]),
    ]);
  };
}

export async function* mapBatches<T, U>(
  batches: OutputBatches<T>,
  change: (item: T) => U,
): AsyncGenerator<U[]> {
  for await (const batch of batches) yield batch.map(change);
}

/** Gathers single items into batches. */
export async function* inBatches<T>(items: AsyncIterable<T>, size = 500): AsyncGenerator<T[]> {
  let batch: T[] = [];
  for await (const item of items) {
    if (batch.push(item) < size) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}
