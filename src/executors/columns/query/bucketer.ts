import type { Groups } from '../../../aggregate/group-index.js';
import { inWindow, type TimeGrouping } from '../../../aggregate/grouping.js';
import { bucketsOf, type Buckets } from '../../../value/buckets.js';
import { FIRST_MS } from '../../../value/time.js';
import type { Rows } from '../data/bits.js';
import type { Codes } from '../../../aggregate/vector.js';
import type { Column } from '../data/column.js';

/** Some buckets in a row, and the times that lie in them and strictly inside the window. */
interface Span {
  readonly first: number;
  readonly after: number;
  readonly before: number;
}

/** How many of the window's last buckets have their group numbers in a table, to spare the hashing. */
const SPAN = 4096;

/** Writes each row's bucket, counted from the span's first, or -1 for a row outside the span. */
function offsetsOf(
  codes: Codes | undefined,
  times: Float64Array,
  rows: Rows,
  buckets: Buckets,
  span: Span,
  into: Int32Array,
): void {
  // Plain local numbers keep the loop in registers, which makes it twice as fast.
  const after = +span.after;
  const before = +span.before;
  const start = +buckets.startOf(span.first);
  const length = +(buckets.length ?? 0);
  for (let i = 0; i < rows.length; i++) {
    const ms = times[codes ? codes[rows[i]!]! : rows[i]!]!;
    if (!(ms > after && ms < before)) into[i] = -1;
    else if (length > 0) into[i] = ((ms - start) / length) | 0;
    else into[i] = buckets.indexOf(ms) - span.first;
  }
}

/** Puts the times of one column into numbered groups. */
export class Bucketer {
  readonly buckets: Buckets;
  readonly #span: Span;
  /** For each bucket of the span, its group's number plus one, once it has one. */
  readonly #known: Int32Array;

  constructor(
    readonly column: Column,
    readonly times: Float64Array,
    readonly grouping: TimeGrouping,
    readonly groups: Groups,
    rows: number,
  ) {
    this.buckets = bucketsOf(grouping);
    const { start, end } = grouping;
    this.#known = new Int32Array(Math.min(rows, SPAN) + 1);
    // The bucket of the first possible time may be cut short, so it stays out of the span.
    const earliest = this.buckets.indexOf(FIRST_MS) + 1;
    const first = Math.max(earliest, this.buckets.indexOf(end.ms) - this.#known.length + 1);
    const after = Math.max(start.ms, this.buckets.startOf(first));
    this.#span = { first, after, before: end.ms };
  }

  /**
   * The group of a cell, or -1 if it is no time in the window. A cell that may be newer than the query
   * needs `times` that are as new.
   */
  groupOf(cell: number, times = this.times): number {
    const entry = this.column.entryIndex(cell);
    const ms = times[entry]!;
    const { start, end } = this.grouping;
    if (!(ms >= start.ms && ms <= end.ms)) return -1;
    const onEdge = ms === start.ms || ms === end.ms;
    if (onEdge && !inWindow(this.column.values[entry], this.grouping)) return -1;
    const code = this.groups.dictionaries[0]!.codeOf(this.buckets.indexOf(ms));
    return this.groups.groupOf(0, () => code);
  }

  /** For one cell a row: writes the rows that have a group, and their groups. Gives how many. */
  place(rows: Rows, members: Rows, groups: Int32Array): number {
    const known = this.#known;
    offsetsOf(this.column.codes, this.times, rows, this.buckets, this.#span, groups);
    let count = 0;
    for (let i = 0; i < rows.length; i++) {
      const at = groups[i]!;
      let group = at < 0 ? -1 : known[at]! - 1;
      if (group < 0) {
        group = this.groupOf(rows[i]!);
        if (at >= 0) known[at] = group + 1;
        if (group < 0) continue;
      }
      members[count] = rows[i]!;
      groups[count++] = group;
    }
    return count;
  }
}
