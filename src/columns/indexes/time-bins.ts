import type { Work } from '../../pace.js';
import { BATCH, wordsFor, type Bits } from '../data/bits.js';
import type { Column, Index } from '../data/column.js';
import { grown } from '../data/grow.js';
import { Times } from './times.js';

const BINS = 16;
const SAMPLE = 512;

/** Rows by their time, in bins of about equal size. */
export interface Bins {
  /** Where each bin ends, ascending. The last is `Infinity`. */
  readonly ends: readonly number[];
  /** For each bin, the rows whose time is before its end. A row with no time is in none. */
  readonly before: Bits[];
}

function endsFor(times: Float64Array, rows: number): number[] {
  const sample = Float64Array.from(
    { length: SAMPLE },
    (_, i) => times[Math.floor((i * rows) / SAMPLE)]!,
  )
    .filter((ms) => !Number.isNaN(ms))
    .sort();
  return Array.from(
    { length: BINS },
    (_, bin) => sample[Math.floor(((bin + 1) * sample.length) / BINS)] ?? Infinity,
  );
}

/** Marks each row in its own bin, then carries each word up through the later bins. */
function mark(times: Float64Array, { ends, before }: Bins, from: number, to: number): void {
  for (let row = from; row < to; row++) {
    const ms = times[row]!;
    let bin = 0;
    for (let step = BINS >> 1; step > 0; step >>= 1) if (ms >= ends[bin + step - 1]!) bin += step;
    if (!Number.isNaN(ms)) before[bin]![row >>> 5]! |= 1 << row;
  }
  for (let bin = 1; bin < BINS; bin++) {
    for (let word = from >>> 5; word < wordsFor(to); word++) {
      before[bin]![word]! |= before[bin - 1]![word]!;
    }
  }
}

/** Whether a column is one time a row, for the most part each its own. */
export function suitsBins(column: Column): boolean {
  return !column.dictionary && !column.offsets;
}

/** Settles a time range, or finds the newest rows, for all but the rows of one bin. */
export class TimeBins implements Index {
  #bins: Bins = { ends: [], before: [] };
  #rows = 0;
  /** New rows tend to be late ones, so the bins are cut again once these have grown by half. */
  #rowsWhenCut = 0;

  constructor(readonly column: Column) {}

  /** Covers the rows that the column has now. Call it only while the column `suitsBins`. */
  *update(): Work<Bins> {
    const { rows } = this.column;
    const times = yield* this.column.index(Times).update();
    if (rows > this.#rowsWhenCut * 1.5) {
      const before = Array.from({ length: BINS }, () => new Int32Array(wordsFor(rows)));
      this.#bins = { ends: endsFor(times, rows), before };
      this.#rows = 0;
      this.#rowsWhenCut = rows;
    }
    while (this.#rows < rows) {
      const { before } = this.#bins;
      before.forEach((bits, bin) => (before[bin] = grown(bits, wordsFor(rows))));
      const end = Math.min(rows, this.#rows + BATCH);
      mark(times, this.#bins, this.#rows, end);
      this.#rows = end;
      yield;
    }
    return this.#bins;
  }

  get bytes(): number {
    return this.#bins.before.reduce((bytes, bits) => bytes + bits.byteLength, 0);
  }
}
