import type { Work } from '../../../pace.js';
import type { Scalar } from '../../../value/json.js';
import { BATCH, type Rows } from '../data/bits.js';
import { byBucket } from '../../../arrays/by-bucket.js';
import type { Entry } from '../../../aggregate/vector.js';
import type { Column, Index } from '../data/column.js';

const NO_ROWS: Rows = new Int32Array(0);

/** FNV-1a over the value's text. */
function hashOf(value: Entry): number {
  const text = typeof value === 'object' ? '' : String(value);
  let hash = 0x811c9dc5 | 0;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return hash ^ (hash >>> 15);
}

/**
 * Every list, end to end, for the first rows of a column; those of later rows are in `recent`. With a
 * dictionary a list holds rows. Without, values share a list, so it holds cells, which can be checked.
 */
class Lists {
  starts = NO_ROWS;
  items = NO_ROWS;
  /** Column rows that `items` covers, and that `recent` covers too. */
  built = 0;
  covered = 0;
  readonly recent = new Map<number, number[]>();

  /** `mask` turns a hash into a list's number, where there is no dictionary to number them. */
  constructor(readonly mask: number) {}

  listOfCell(column: Column, cell: number): number {
    return column.codes ? column.codes[cell]! : hashOf(column.values[cell]) & this.mask;
  }
}

/** Sorts the cells by list. */
function* build(column: Column): Work<Lists> {
  const { rows, cells } = column;
  const count = column.codes ? column.values.length : 1 << (31 - Math.clz32(cells | 1));
  const lists = new Lists(count - 1);
  const [items, listOf] = [new Int32Array(cells), new Int32Array(cells)];
  const read = (from: number, to: number): void => {
    for (let row = from, cell = column.firstCell(from); row < to; row++) {
      for (const end = column.firstCell(row + 1); cell < end; cell++) {
        items[cell] = column.codes ? row : cell;
        listOf[cell] = lists.listOfCell(column, cell);
      }
    }
  };
  for (let at = 0; at < rows; at += BATCH) yield read(at, Math.min(rows, at + BATCH));
  ({ items: lists.items, starts: lists.starts } = yield* byBucket(items, listOf, count));
  lists.built = lists.covered = rows;
  return lists;
}

/** For a look-up or join key: the rows that hold each value. */
export class RowLists implements Index {
  #lists: Lists | undefined;

  constructor(readonly column: Column) {}

  /** Covers the column's rows. Call it before `rowsOf`. */
  *update(): Work<void> {
    const { column } = this;
    const built = this.#lists?.built ?? 0;
    if (!this.#lists || column.rows - built > 64 + (built >>> 4)) {
      const fresh = yield* build(column);
      if (fresh.built >= (this.#lists?.built ?? 0)) this.#lists = fresh;
    }
    const lists = this.#lists!;
    for (; lists.covered < column.rows; lists.covered++) {
      const end = column.firstCell(lists.covered + 1);
      for (let cell = column.firstCell(lists.covered); cell < end; cell++) {
        const list = lists.listOfCell(column, cell);
        const items = lists.recent.get(list) ?? [];
        if (items.push(column.codes ? lists.covered : cell) === 1) lists.recent.set(list, items);
      }
    }
  }

  /** Ascending. A row comes once for each time that it holds the value. */
  rowsOf(value: Scalar): Rows {
    const { column } = this;
    const { starts, items, recent, mask } = this.#lists!;
    const list = column.dictionary ? column.dictionary.get(value) : hashOf(value) & mask;
    if (list === undefined) return NO_ROWS;
    let found = list + 1 < starts.length ? items.subarray(starts[list], starts[list + 1]) : NO_ROWS;
    const later = recent.get(list);
    if (later) {
      const both = new Int32Array(found.length + later.length);
      both.set(found);
      both.set(later, found.length);
      found = both;
    }
    if (column.dictionary) return found;
    const cells = found.filter((cell) => column.values[cell] === value);
    return column.offsets ? cells.map((cell) => column.rowOf(cell)) : cells;
  }

  get bytes(): number {
    const lists = this.#lists;
    if (!lists) return 0;
    return lists.starts.byteLength + lists.items.byteLength + (lists.covered - lists.built) * 64;
  }
}
