import { add, wordsFor, type Bits } from '../data/bits.js';
import type { Column, Index } from '../data/column.js';
import { grown } from '../../../arrays/grow.js';

/** At this many values, a bitset for each costs 8 bytes a row. */
const MOST_VALUES = 64;

export function isFewValued(column: Column): boolean {
  return column.dictionary !== undefined && column.dictionary.size <= MOST_VALUES;
}

function mark({ codes, offsets, rows }: Column, code: number, from: number, bits: Bits): void {
  if (!offsets) {
    // Matches fall at random, so this has no branch: only a difference of 0, less 1, is negative.
    for (let row = from; row < rows; row++)
      bits[row >>> 5]! |= (((codes![row]! ^ code) - 1) >>> 31) << row;
    return;
  }
  for (let row = from, cell = offsets[from]!; row < rows; row++) {
    for (; cell < offsets[row + 1]!; cell++) if (codes![cell] === code) add(bits, row);
  }
}

/** For a few-valued column: the rows that hold a value, for each value that a query has named. */
export class ValueBits implements Index {
  readonly #sets: { bits: Bits; rows: number }[] = [];

  constructor(readonly column: Column) {}

  of(code: number): Bits {
    const { column } = this;
    const set = (this.#sets[code] ??= { bits: new Int32Array(wordsFor(column.rows)), rows: 0 });
    if (set.rows < column.rows) {
      set.bits = grown(set.bits, wordsFor(column.rows));
      mark(column, code, set.rows, set.bits);
      set.rows = column.rows;
    }
    return set.bits;
  }

  get bytes(): number {
    return this.#sets.reduce((bytes, set) => bytes + set.bits.byteLength, 0);
  }
}
