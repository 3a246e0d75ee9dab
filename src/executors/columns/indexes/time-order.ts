import type { Work } from '../../../pace.js';
import { addAll, BATCH, flipAll, subtract, wordsFor, type Bits, type Rows } from '../data/bits.js';
import { byBucket } from '../../../arrays/by-bucket.js';
import type { Column, Index } from '../data/column.js';
import { firstWhere } from '../../../arrays/first-where.js';
import { copyOf } from '../../../arrays/scratch.js';
import { Times } from './times.js';

/** Each costs a bit a row, and shortens the way to a place. */
const MILESTONES = 8;
/** The most buckets in a pass of the sort: the ends of that many stay in the processor's cache. */
const RADIX = 4096;

const placeOf = (milestone: number, rows: Rows): number =>
  Math.floor((milestone * rows.length) / MILESTONES);

/** Those of a column's first `length` rows that hold a time, by millisecond. It never changes. */
export class Timeline {
  constructor(
    readonly length: number,
    /** The row at each place. */
    readonly rows: Rows,
    /** The rows before each of some evenly spaced places, from none to all. */
    readonly milestones: readonly Bits[],
  ) {}

  /** The rows that have a place. */
  get placed(): Bits {
    return this.milestones.at(-1)!;
  }

  /** The first place whose time is `ms` or later. */
  placeFrom(times: Float64Array, ms: number): number {
    return firstWhere(0, this.rows.length, (at) => times[this.rows[at]!]! >= ms);
  }

  /** The rows before a place, as scratch. */
  before(place: number): Bits {
    const nearest = Math.round((place * MILESTONES) / this.rows.length) || 0;
    const [bits, from] = [copyOf(this.milestones[nearest]!), placeOf(nearest, this.rows)];
    flipAll(bits, this.rows.subarray(Math.min(from, place), Math.max(from, place)));
    return bits;
  }

  /** Those of some rows that have no place, as scratch. */
  unplaced(bits: Bits): Bits {
    const rest = copyOf(bits);
    subtract(rest.subarray(0, this.placed.length), this.placed);
    return rest;
  }

  get bytes(): number {
    return this.rows.byteLength + this.milestones.length * this.placed.byteLength;
  }
}

function* milestonesOf(rows: Rows, length: number): Work<Bits[]> {
  const milestones = [new Int32Array(wordsFor(length))];
  for (let i = 0; i < MILESTONES; i++) {
    milestones.push(milestones[i]!.slice());
    yield addAll(milestones[i + 1]!, rows.subarray(placeOf(i, rows), placeOf(i + 1, rows)));
  }
  return milestones;
}

/** The rows before `end` that hold a time, and the least and greatest of those times. */
function* timedRows(
  times: Float64Array,
  end: number,
): Work<{ rows: Rows; least: number; most: number }> {
  const rows = new Int32Array(end);
  let count = 0;
  let least = Infinity;
  let most = -Infinity;
  for (let row = 0; row < end; row++) {
    if (row % (16 * BATCH) === 0) yield;
    const ms = times[row]!;
    if (Number.isNaN(ms)) continue;
    rows[count++] = row;
    if (ms < least) least = ms;
    if (ms > most) most = ms;
  }
  return { rows: rows.subarray(0, count), least, most };
}

/** Writes one digit of each row's time since `least`. Times pass 32 bits, so this divides. */
function digitsOf(times: Float64Array, rows: Rows, least: number, unit: number, into: Rows): void {
  for (let i = 0; i < rows.length; i++) into[i] = ((times[rows[i]!]! - least) / unit) & (RADIX - 1);
}

/** A radix sort, from the lowest digit up. */
function* sorted(times: Float64Array, end: number): Work<Timeline> {
  const timed = yield* timedRows(times, end);
  let { rows } = timed;
  let spare: Rows = new Int32Array(rows.length);
  const digits = new Int32Array(rows.length);
  for (let unit = 1; unit <= timed.most - timed.least; unit *= RADIX) {
    for (let at = 0; at < rows.length; at += BATCH) {
      yield digitsOf(times, rows.subarray(at, at + BATCH), timed.least, unit, digits.subarray(at));
    }
    [rows, spare] = [(yield* byBucket(rows, digits, RADIX, spare)).items, rows];
  }
  return new Timeline(end, rows, yield* milestonesOf(rows, end));
}

/** Whether a column is one time a row, for the most part each its own. */
export function suitsTimeOrder(column: Column): boolean {
  return !column.dictionary && !column.offsets;
}

/** Whether so many of a column's rows are chosen that a walk along its timeline beats reading them. */
export function isDense(chosen: number, column: Column): boolean {
  return chosen * 16 > column.rows;
}

/** Settles a time range, counts buckets and finds the newest rows, without reading most times. */
export class TimeOrder implements Index {
  #timeline = new Timeline(0, new Int32Array(0), [new Int32Array(0)]);

  constructor(readonly column: Column) {}

  /**
   * Places all but a few of the rows: sorting costs some passes, so recent ones wait for it. Call it
   * only while the column `suitsTimeOrder`.
   */
  *update(): Work<{ timeline: Timeline; times: Float64Array }> {
    const { column } = this;
    const { rows } = column;
    if (rows - this.#timeline.length > 64 + (rows >>> 6)) {
      const timeline = yield* sorted(yield* column.index(Times).update(), rows);
      if (timeline.length > this.#timeline.length) this.#timeline = timeline;
    }
    return { timeline: this.#timeline, times: yield* column.index(Times).update() };
  }

  get bytes(): number {
    return this.#timeline.bytes;
  }
}
