import { sortInSteps } from '../../../arrays/sort.js';
import type { Work } from '../../../pace.js';
import { compareText } from '../../../value/text.js';
import { BATCH } from '../data/bits.js';
import type { Column, Index } from '../data/column.js';
import { firstWhere } from '../../../arrays/first-where.js';

/** The first `length` rows of a table, placed in uuid order. It never changes. */
export class UuidIndex {
  constructor(
    readonly column: Column,
    readonly length: number,
    /** The row at each place, and each row's place. Absent where rows arrived in order. */
    readonly rows?: Int32Array,
    readonly places?: Int32Array,
  ) {}

  uuidOf(row: number): string {
    return (this.column.valueAt(row) ?? '') as string;
  }

  rowAt(place: number): number {
    return this.rows ? this.rows[place]! : place;
  }

  /** Orders any two rows by uuid, without reading the uuids where both are placed. */
  compare(a: number, b: number): number {
    if (a >= this.length || b >= this.length) return compareText(this.uuidOf(a), this.uuidOf(b));
    return this.places ? this.places[a]! - this.places[b]! : a - b;
  }

  /** The first place, from `low` on, whose uuid is greater than `uuid`. */
  placeAfter(uuid: string, low = 0): number {
    return firstWhere(low, this.length, (at) => compareText(this.uuidOf(this.rowAt(at)), uuid) > 0);
  }
}

/** Where the run of rows that go on in order from `placing` ends, looking as far as `end`. */
function orderedEnd(placing: UuidIndex, end: number): number {
  let row = Math.max(1, placing.length);
  while (row < end && compareText(placing.uuidOf(row - 1), placing.uuidOf(row)) <= 0) row++;
  return Math.min(row, end);
}

/** A placing of the rows before `end`: the unplaced ones are sorted, then merged in. */
function* merged(old: UuidIndex, end: number): Work<UuidIndex> {
  const unplaced: number[] = [];
  for (let row = old.length; row < end; row++) unplaced.push(row);
  const rows = new Int32Array(end);
  const places = new Int32Array(end);
  let from = 0;
  let next = 0;
  const put = (row: number): void => {
    places[row] = next;
    rows[next++] = row;
  };
  for (const [i, row] of (yield* sortInSteps(unplaced, (a, b) => old.compare(a, b))).entries()) {
    for (const place = old.placeAfter(old.uuidOf(row), from); from < place;) put(old.rowAt(from++));
    put(row);
    if (i % 256 === 0) yield;
  }
  while (from < old.length) put(old.rowAt(from++));
  return new UuidIndex(old.column, end, rows, places);
}

/** For the uuid column: the default order, whatever the order in which rows arrived. */
export class UuidOrder implements Index {
  #placing: UuidIndex;

  constructor(readonly column: Column) {
    this.#placing = new UuidIndex(column, 0);
  }

  /** Places all but a few of the rows. Merging costs a pass, so a few recent ones wait for it. */
  *update(): Work<UuidIndex> {
    const { column } = this;
    while (!this.#placing.rows) {
      const end = orderedEnd(this.#placing, Math.min(column.rows, this.#placing.length + BATCH));
      if (end === this.#placing.length) break;
      this.#placing = new UuidIndex(column, end);
      yield;
    }
    if (column.rows - this.#placing.length > 64 + (column.rows >>> 9)) {
      const placing = yield* merged(this.#placing, column.rows);
      if (placing.length > this.#placing.length) this.#placing = placing;
    }
    return this.#placing;
  }

  get bytes(): number {
    return 2 * (this.#placing.rows?.byteLength ?? 0);
  }
}
