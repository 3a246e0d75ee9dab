import { BATCH, batchesOf, size, type Bits, type Rows } from '../data/bits.js';

/** The rows that a list has matched: a bitset for a whole table, a short list for one parent. */
export interface RowSet {
  readonly size: number;
  readonly bits?: Bits;
  /** The rows, ascending, in batches that may reuse their memory. */
  batches(): Iterable<Rows>;
}

export function rowSetOfBits(bits: Bits): RowSet {
  return { size: size(bits), bits, batches: () => batchesOf(bits) };
}

export function rowSetOfRows(rows: Rows): RowSet {
  return {
    size: rows.length,
    *batches() {
      for (let at = 0; at < rows.length; at += BATCH) yield rows.subarray(at, at + BATCH);
    },
  };
}
