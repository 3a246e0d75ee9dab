import { Members, type Aggregator } from '../../../aggregate/aggregator.js';
import type { TimeGrouping } from '../../../aggregate/grouping.js';
import { returnScratch } from '../../../arrays/scratch.js';
import { STEP, type Work } from '../../../pace.js';
import { BATCH, sizeAmong } from '../data/bits.js';
import type { Column } from '../data/column.js';
import { isDense, suitsTimeOrder, TimeOrder } from '../indexes/time-order.js';
import { Times } from '../indexes/times.js';
import { Bucketer } from './bucketer.js';
import { rowSetOfBits, type RowSet } from './row-set.js';

/** Finding where a bucket ends on a timeline costs about as much as placing this many rows. */
const ROWS_A_RUN = 64;

function* addByRow(
  aggregator: Aggregator,
  inputs: readonly Column[],
  bucketer: Bucketer,
  selection: RowSet,
): Work<void> {
  const members = new Int32Array(Math.min(BATCH, selection.size));
  const groups = new Int32Array(members.length);
  for (const rows of selection.batches()) {
    const count = bucketer.place(rows, members, groups);
    yield aggregator.addToGroups(inputs, members.subarray(0, count), groups);
  }
}

/** Counts alone: a bucket is a run of the timeline, so only the times at its ends are read. */
function* countRuns(aggregator: Aggregator, bucketer: Bucketer, selection: RowSet): Work<void> {
  const { buckets, column, grouping } = bucketer;
  const { bits, size } = selection;
  if (!bits || !suitsTimeOrder(column) || !isDense(size, column)) {
    return yield* addByRow(aggregator, [], bucketer, selection);
  }
  const { timeline, times } = yield* column.index(TimeOrder).update();
  const { rows } = timeline;
  const [start, end] = [grouping.start.ms, grouping.end.ms];
  const [first, last] = [timeline.placeFrom(times, start), timeline.placeFrom(times, end + 1)];
  const bucketAt = (place: number): number => buckets.indexOf(times[rows[place]!]!);
  if (first < last && (bucketAt(last - 1) - bucketAt(first)) * ROWS_A_RUN > size) {
    return yield* addByRow(aggregator, [], bucketer, selection);
  }
  for (let place = first, next; place < last; place = next) {
    const ms = times[rows[place]!]!;
    // In the window's first and last millisecond, each row is a run of its own.
    if (ms === start || ms === end) next = place + 1;
    else next = timeline.placeFrom(times, Math.min(end, buckets.startOf(bucketAt(place) + 1)));
    next = Math.min(next, place + 128 * STEP);
    const count = sizeAmong(bits, rows.subarray(place, next));
    const group = count > 0 ? bucketer.groupOf(rows[place]!, times) : -1;
    if (group >= 0) aggregator.addCount(group, count);
    yield;
  }
  const unplaced = timeline.unplaced(bits);
  yield* addByRow(aggregator, [], bucketer, rowSetOfBits(unplaced));
  returnScratch(unplaced);
}

/** Counts a row once in each bucket into which any of its times falls. */
function* addPooled(
  aggregator: Aggregator,
  inputs: readonly Column[],
  bucketers: Bucketer[],
  selection: RowSet,
): Work<void> {
  const members = new Members(aggregator, inputs);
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

/** Adds rows to the buckets of the times that `sources` hold. */
export function* addByTime(
  aggregator: Aggregator,
  grouping: TimeGrouping,
  sources: readonly Column[],
  inputs: readonly Column[],
  selection: RowSet,
): Work<void> {
  const bucketers: Bucketer[] = [];
  for (const column of sources) {
    const times = yield* column.index(Times).update();
    bucketers.push(new Bucketer(column, times, grouping, aggregator.index, selection.size));
  }
  const [only] = bucketers as [Bucketer];
  if (bucketers.length > 1 || only.column.offsets) {
    yield* addPooled(aggregator, inputs, bucketers, selection);
  } else if (inputs.length > 0) yield* addByRow(aggregator, inputs, only, selection);
  else yield* countRuns(aggregator, only, selection);
}
