import { STEP, type Work } from '../../../pace.js';
import type { Scalar } from '../../../value/json.js';
import { ScalarSet } from '../../../value/scalar-map.js';
import { batchesOf, has, type Bits, type Rows } from '../data/bits.js';
import type { Column } from '../data/column.js';
import type { RowLists } from '../indexes/row-lists.js';

/** The scalars that some rows of a column hold. */
export function* keysIn(column: Column, bits: Bits): Work<Scalar[]> {
  const keys = new ScalarSet();
  const seen = new Uint8Array(column.values.length);
  for (const rows of batchesOf(bits)) {
    for (const row of rows) {
      const end = column.firstCell(row + 1);
      for (let cell = column.firstCell(row); cell < end; cell++) {
        const entry = column.entryIndex(cell);
        if (seen[entry]) continue;
        seen[entry] = 1;
        const value = column.values[entry];
        if (value !== undefined && typeof value !== 'object') keys.add(value);
      }
    }
    yield;
  }
  return keys.values;
}

/** Copies the ascending rows that are in `bits`, each once. Gives how many. */
function keepRows(rows: Rows, bits: Bits, into: Rows): number {
  const end = bits.length * 32;
  let count = 0;
  for (let i = 0, last = -1; i < rows.length && rows[i]! < end; last = rows[i++]!) {
    into[count] = rows[i]!;
    count += +has(bits, rows[i]!) & +(rows[i] !== last);
  }
  return count;
}

/** Finds the children of one parent after another. */
export class Children {
  #scratch = new Int32Array(0);

  /** `bits` are the rows that pass the reference's own scope and filter. */
  constructor(
    readonly lists: RowLists,
    readonly bits: Bits,
  ) {}

  /** The rows that hold a key. They are valid until the next call. */
  of(key: Scalar): Rows {
    const rows = this.lists.rowsOf(key);
    if (rows.length > this.#scratch.length) this.#scratch = new Int32Array(rows.length + STEP);
    return this.#scratch.subarray(0, keepRows(rows, this.bits, this.#scratch));
  }

  /** The rows that hold any of some keys. */
  *ofAny(keys: readonly Scalar[]): Work<Rows> {
    const rows = new Set<number>();
    for (const key of keys) {
      for (const row of this.of(key)) rows.add(row);
      yield;
    }
    return Int32Array.from(rows).sort();
  }
}
