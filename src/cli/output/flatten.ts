import { isEmptyObject, isObject, type Json, type JsonObject } from '../../value/json.js';
import { printPath } from '../../value/path.js';

/** One row of a table or CSV file: its values by column name. */
export type Cells = Map<string, Json>;

export type OutputBatches<T> = AsyncIterable<readonly T[]> | Iterable<readonly T[]>;

/** Names the paths below one object, each once however many rows have it. */
interface ColumnNames {
  readonly name: string;
  readonly below: Map<string, ColumnNames>;
}

function addCells(cells: Cells, object: JsonObject, parent: ColumnNames): Cells {
  for (const key of Object.keys(object)) {
    let names = parent.below.get(key);
    if (!names) {
      const name = (parent.name && `${parent.name}.`) + printPath([key]);
      parent.below.set(key, (names = { name, below: new Map() }));
    }
    const value = object[key]!;
    if (isObject(value) && !isEmptyObject(value)) addCells(cells, value, names);
    else cells.set(names.name, value);
  }
  return cells;
}

/** Gives a function that spreads an object over columns named by dotted paths. Lists stay whole. */
export function flattener(): (object: JsonObject) => Cells {
  const root: ColumnNames = { name: '', below: new Map() };
  return (object) => addCells(new Map(), object, root);
}

/** The named columns of a flat row, in that order. */
export const cellsAt = (row: JsonObject, names: readonly string[]): Cells =>
  new Map(names.map((name) => [name, Object.hasOwn(row, name) ? row[name]! : null]));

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
