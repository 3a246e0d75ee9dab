// A scan looks at the words of `bits` from `from` up to `to`, skips the empty ones, and leaves
// in each the rows that pass.
import { lowest, type Bits } from '../data/bits.js';
import type { Codes, Column } from '../data/column.js';

/** Rows in a word below which visiting them one by one beats a pass over all 32. */
const isSparse = (word: number): boolean => {
  for (let i = 0; i < 4; i++) word &= word - 1;
  return word === 0;
};

/** Any column: asks `holds` about each entry of each row that is still in. */
export function scanEntries(
  column: Column,
  holds: (entry: number) => boolean,
  bits: Bits,
  from: number,
  to: number,
): void {
  for (let i = from; i < to; i++) {
    let kept = 0;
    for (let word = bits[i]!; word !== 0; word &= word - 1) {
      const row = (i << 5) + lowest(word);
      const end = column.firstCell(row + 1);
      let cell = column.firstCell(row);
      while (cell < end && !holds(column.entryOf(cell))) cell++;
      if (cell < end) kept |= word & -word;
    }
    bits[i] = kept;
  }
}

/** One code a row: looks up each verdict with no branch, since matches fall at random. */
export function scanCodes(
  codes: Codes,
  verdicts: Uint8Array,
  bits: Bits,
  from: number,
  to: number,
): void {
  for (let i = from; i < to; i++) {
    const word = bits[i]!;
    const base = i << 5;
    let kept = 0;
    if (isSparse(word)) {
      for (let rest = word; rest !== 0; rest &= rest - 1) {
        kept |= verdicts[codes[base + lowest(rest)]!]! << lowest(rest);
      }
    } else {
      const end = 32 - Math.clz32(word);
      for (let bit = 0; bit < end; bit++) kept |= verdicts[codes[base + bit]!]! << bit;
    }
    bits[i] = word & kept;
  }
}

/** One cell a row. A row of `placed` passes by its side of a cut; `holds` decides the few others. */
export function scanSides(
  placed: Bits,
  earlier: Bits,
  later: boolean,
  holds: (row: number) => boolean,
  bits: Bits,
  from: number,
  to: number,
): void {
  const side = later ? -1 : 0;
  for (let i = from; i < to; i++) {
    const word = bits[i]!;
    let kept = word & placed[i]! & (earlier[i]! ^ side);
    for (let rest = word & ~placed[i]!; rest !== 0; rest &= rest - 1) {
      if (holds((i << 5) + lowest(rest))) kept |= rest & -rest;
    }
    bits[i] = kept;
  }
}
