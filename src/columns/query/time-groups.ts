import type { Allowance } from '../../aggregate/allowance.js';
import { bucketsOf, inWindow, type Buckets } from '../../aggregate/buckets.js';
import type { TimeGrouping } from '../../aggregate/grouping.js';
import { bucketResponse, type Group } from '../../aggregate/totals.js';
import type { Work } from '../../pace.js';
import { BATCH, type Rows } from '../data/bits.js';
import type { Column } from '../data/column.js';
import { PairTable } from '../data/pair-table.js';
import { Times } from '../indexes/times.js';
import type { Frame } from '../tables/frame.js';
import type { Selection } from './selection.js';
import { Members, Tally } from './tally.js';

/** Seconds outnumber 32 bits, so a bucket's index is kept as a pair: its high and low words. */
const WORD = 2 ** 32;

/** Buckets whose group numbers are remembered by their index's low bits, to spare the hashing. */
const RECENT = 1024;

/** Puts the times of one column into numbered groups. */
class Bucketer {
  readonly #buckets: Buckets;
  readonly #recent: Float64Array;

  constructor(
    readonly column: Column,
    readonly times: Float64Array,
    readonly grouping: TimeGrouping,
    readonly groups: PairTable,
    rows: number,
  ) {
    this.#buckets = bucketsOf(grouping);
    this.#recent = new Float64Array(rows > RECENT ? 2 * RECENT : 2).fill(NaN);
  }

  /** The group of a cell, or -1 if it is no time in the window. */
  groupOf(cell: number): number {
    const entry = this.column.entryOf(cell);
    const ms = this.times[entry]!;
    const { start, end } = this.grouping;
    if (!(ms >= start.ms && ms <= end.ms)) return -1;
    const onEdge = ms === start.ms || ms === end.ms;
    if (onEdge && !inWindow(this.column.values[entry], this.grouping)) return -1;
    const index = this.#buckets.indexOf(ms);
    return this.groups.idOf(Math.floor(index / WORD), index | 0);
  }

  /** For one cell a row: writes the rows that have a group, and their groups. Gives how many. */
  place(rows: Rows, members: Rows, groups: Int32Array): number {
    const { times } = this;
    const { codes } = this.column;
    const buckets = this.#buckets;
    const recent = this.#recent;
    const mask = recent.length - 1;
    const start = +this.grouping.start.ms;
    const end = +this.grouping.end.ms;
    let count = 0;
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i]!;
      const ms = times[codes ? codes[row]! : row]!;
      let group: number;
      if (ms > start && ms < end) {
        const index = buckets.indexOf(ms);
        const at = (index << 1) & mask;
        if (recent[at] !== index) {
          recent[at] = index;
          recent[at + 1] = this.groupOf(row);
        }
        group = recent[at + 1]! | 0;
      } else if ((group = this.groupOf(row)) < 0) continue;
      members[count] = row;
      groups[count++] = group;
    }
    return count;
  }
}

function* tallyRows(tally: Tally, bucketer: Bucketer, selection: Selection): Work<void> {
  const members = new Int32Array(Math.min(BATCH, selection.size));
  const groups = new Int32Array(members.length);
  for (const rows of selection.batches()) {
    const count = bucketer.place(rows, members, groups);
    yield tally.add(members.subarray(0, count), groups, bucketer.groups.size);
  }
}

/** Counts a row once in each bucket into which any of its times falls. */
function* tallyPooled(tally: Tally, bucketers: Bucketer[], selection: Selection): Work<void> {
  const members = new Members(tally, bucketers[0]!.groups);
  const lastRowOf: number[] = [];
  for (const rows of selection.batches()) {
    for (const row of rows) {
      for (const bucketer of bucketers) {
        const end = bucketer.column.firstCell(row + 1);
        for (let cell = bucketer.column.firstCell(row); cell < end; cell++) {
          const group = bucketer.groupOf(cell);
          if (group < 0 || lastRowOf[group] === row) continue;
          lastRowOf[group] = row;
          members.add(row, group);
        }
      }
    }
    yield;
  }
  members.flush();
}

export function* timeGroups(
  frame: Frame,
  grouping: TimeGrouping,
  selection: Selection,
  allowance: Allowance,
): Work<Record<string, Group>> {
  const tally = new Tally(frame, grouping, allowance, selection.size);
  const groups = new PairTable();
  const bucketers: Bucketer[] = [];
  for (const column of tally.keys) {
    const times = yield* column.index(Times).update();
    bucketers.push(new Bucketer(column, times, grouping, groups, selection.size));
  }
  if (bucketers.length > 1 || tally.keys[0]!.offsets)
    yield* tallyPooled(tally, bucketers, selection);
  else yield* tallyRows(tally, bucketers[0]!, selection);
  const all = Array.from({ length: groups.size }, (_, group) => group);
  const totalsOf = yield* tally.finish(all);
  const totals = all.map((group) =>
    totalsOf(group, groups.first(group) * WORD + (groups.second(group) >>> 0)),
  );
  return yield* bucketResponse(grouping, totals, allowance);
}
