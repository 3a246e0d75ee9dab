// A scan leaves in `bits` the rows that pass. Most look at its words from `from` up to `to`.
import { lowest, remove, type Bits, type Rows } from '../data/bits.js';
import type { Codes } from '../../../aggregate/vector.js';
import type { Column } from '../data/column.js';

/** Characters that a regex searches in one step, and what a value costs besides its characters. */
const TEXT_A_STEP = 8192;
const TEXT_A_VALUE = 16;

/** Rows in a word below which visiting them one by one beats a pass over all 32. */
const isSparse = (word: number): boolean => {
  for (let i = 0; i < 4; i++) word &= word - 1;
  return word === 0;
};

function someEntry(column: Column, row: number, holds: (entry: number) => boolean): boolean {
  const end = column.firstCell(row + 1);
  let cell = column.firstCell(row);
  while (cell < end && !holds(column.entryIndex(cell))) cell++;
  return cell < end;
}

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
      if (someEntry(column, (i << 5) + lowest(word), holds)) kept |= word & -word;
    }
    bits[i] = kept;
  }
}

/**
 * Any column: asks about a step's worth of `rows`, from `from` on, and gives where it stopped. Texts lie
 * all over the heap. Measuring them first fetches many at once, where a search would wait for each.
 */
export function scanTexts(
  column: Column,
  holds: (entry: number) => boolean,
  bits: Bits,
  rows: Rows,
  from: number,
): number {
  let to = from;
  for (let text = 0; to < rows.length && text < TEXT_A_STEP; to++) {
    const end = column.firstCell(rows[to]! + 1);
    for (let cell = column.firstCell(rows[to]!); cell < end; cell++) {
      const value = column.valueAt(cell);
      text += TEXT_A_VALUE + (typeof value === 'string' ? value.length : 0);
    }
  }
  for (let i = from; i < to; i++) if (!someEntry(column, rows[i]!, holds)) remove(bits, rows[i]!);
  return to;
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
      // Down from the word's last row, and four at a time, which saves a third.
      let at = base + 31 - Math.clz32(word);
      for (; (at & 3) !== 3; at--) kept = (kept << 1) | verdicts[codes[at]!]!;
      for (; at > base; at -= 4) {
        const high = (verdicts[codes[at]!]! << 3) | (verdicts[codes[at - 1]!]! << 2);
        kept = (kept << 4) | high | (verdicts[codes[at - 2]!]! << 1) | verdicts[codes[at - 3]!]!;
      }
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
