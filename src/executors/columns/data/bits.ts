import { returnScratch, takeScratch } from '../../../arrays/scratch.js';

/** A set of rows: bit `row & 31` of word `row >> 5`. */
export type Bits = Int32Array;

/** Row numbers, ascending unless something says otherwise. */
export type Rows = Int32Array;

export const wordsFor = (rows: number): number => (rows + 31) >>> 5;

export const has = (bits: Bits, row: number): boolean => (bits[row >>> 5]! & (1 << row)) !== 0;

export function add(bits: Bits, row: number): void {
  bits[row >>> 5]! |= 1 << row;
}

export function addAll(bits: Bits, rows: Rows): void {
  for (let i = 0; i < rows.length; i++) add(bits, rows[i]!);
}

/** Adds those of some rows that the set lacks, and removes the others. */
export function flipAll(bits: Bits, rows: Rows): void {
  for (let i = 0; i < rows.length; i++) bits[rows[i]! >>> 5]! ^= 1 << rows[i]!;
}

/** Adds the rows from `from` up to `to`. */
export function addRange(bits: Bits, from: number, to: number): void {
  while (from < to && from & 31) add(bits, from++);
  while (from < to && to & 31) add(bits, --to);
  bits.fill(-1, from >>> 5, to >>> 5);
}

export function remove(bits: Bits, row: number): void {
  bits[row >>> 5]! &= ~(1 << row);
}

/** The place of a word's lowest set bit. */
export const lowest = (word: number): number => 31 - Math.clz32(word & -word);

// In these three, `other` may be the longer: an index can be ahead of the state that a query sees.

export function intersect(bits: Bits, other: Bits): void {
  for (let i = 0; i < bits.length; i++) bits[i]! &= other[i]!;
}

export function unite(bits: Bits, other: Bits): void {
  for (let i = 0; i < bits.length; i++) bits[i]! |= other[i]!;
}

export function subtract(bits: Bits, other: Bits): void {
  for (let i = 0; i < bits.length; i++) bits[i]! &= ~other[i]!;
}

/** Sums bits in pairs, then nibbles, then bytes, with no branch. */
function ones(word: number): number {
  word = (word - ((word >>> 1) & 0x55555555)) | 0;
  word = (word & 0x33333333) + ((word >>> 2) & 0x33333333);
  return Math.imul((word + (word >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** How many rows of the set lie before `end`. */
export function size(bits: Bits, end = bits.length * 32): number {
  const whole = end >>> 5;
  let count = end & 31 ? ones(bits[whole]! & ~(-1 << end)) : 0;
  for (let i = 0; i < whole; i++) count += ones(bits[i]!);
  return count;
}

export function sizeOfBoth(bits: Bits, other: Bits): number {
  let count = 0;
  for (let i = 0; i < bits.length; i++) count += ones(bits[i]! & other[i]!);
  return count;
}

/** How many of some rows, in any order, the set has. */
export function sizeAmong(bits: Bits, rows: Rows): number {
  let count = 0;
  for (let i = 0; i < rows.length; i++) count += (bits[rows[i]! >>> 5]! >>> rows[i]!) & 1;
  return count;
}

/** Writes the set's rows from `start` on into `rows`, until it is full. Gives how many. */
export function listInto(bits: Bits, start: number, rows: Rows): number {
  let count = 0;
  for (let i = start >>> 5, mask = -1 << start; i < bits.length; i++, mask = -1) {
    let word = bits[i]! & mask;
    if (word === -1 && count + 32 <= rows.length) {
      for (let bit = 0; bit < 32; bit++) rows[count++] = (i << 5) + bit;
      continue;
    }
    for (; word !== 0; word &= word - 1) {
      if (count === rows.length) return count;
      rows[count++] = (i << 5) + lowest(word);
    }
  }
  return count;
}

/** The row that has `skipped` rows of the set before it, or the end if there are too few. */
export function nth(bits: Bits, skipped: number): number {
  for (let i = 0; i < bits.length; i++) {
    let word = bits[i]!;
    const count = ones(word);
    if (skipped < count) {
      for (; skipped > 0; skipped--) word &= word - 1;
      return (i << 5) + lowest(word);
    }
    skipped -= count;
  }
  return bits.length * 32;
}

/** Rows in a batch: enough to outweigh a yield, few enough to stay in the processor's cache. */
export const BATCH = 4096;

/** A set's rows in batches. They share their memory, so each is valid only until the loop goes on. */
export function* batchesOf(bits: Bits): Generator<Rows> {
  const rows = takeScratch(Math.min(BATCH, bits.length * 32));
  for (let count = listInto(bits, 0, rows); count > 0;) {
    const next = rows[count - 1]! + 1;
    yield rows.subarray(0, count);
    count = count < rows.length ? 0 : listInto(bits, next, rows);
  }
  returnScratch(rows);
}
