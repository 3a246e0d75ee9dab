import { gather } from '../arrays/gather.js';
import { STEP } from '../pace.js';
import type { Accumulator, GroupedValues } from './accumulator.js';
import type { Vector } from './vector.js';

/** The most values that a measure is given at once. The buffers are shared, since adding never pauses. */
const BATCH = 4 * STEP;
const batchEntries = new Int32Array(BATCH);
const batchGroups = new Int32Array(BATCH);

/** Gives an accumulator every cell of each row, in the group at the row's index. */
export function addCells(
  accumulator: Accumulator,
  { values, numbers, codes, offsets }: Vector,
  rows: Int32Array,
  groups: Int32Array,
): void {
  if (!offsets && rows.length <= BATCH) {
    if (codes) gather(codes, rows, batchEntries);
    const entries = codes ? batchEntries.subarray(0, rows.length) : rows;
    return accumulator.add({ values, numbers, entries, groups: groups.subarray(0, rows.length) });
  }
  const batch = (length: number): GroupedValues => ({
    values,
    numbers,
    entries: batchEntries.subarray(0, length),
    groups: batchGroups.subarray(0, length),
  });
  let length = 0;
  for (let i = 0; i < rows.length; i++) {
    const end = firstCell(offsets, rows[i]! + 1);
    for (let cell = firstCell(offsets, rows[i]!); cell < end; cell++) {
      batchEntries[length] = codes ? codes[cell]! : cell;
      batchGroups[length++] = groups[i]!;
      if (length < BATCH) continue;
      accumulator.add(batch(length));
      length = 0;
    }
  }
  accumulator.add(batch(length));
}

export const firstCell = (offsets: Vector['offsets'], row: number): number =>
  offsets ? offsets[row]! : row;
