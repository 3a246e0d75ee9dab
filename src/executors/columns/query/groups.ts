import { aggregationOf, inputOf, type AnyGrouping } from '../../../aggregate/aggregation.js';
import { Aggregator } from '../../../aggregate/aggregator.js';
import type { Allowance } from '../../../aggregate/allowance.js';
import { DirectGroups } from '../../../aggregate/direct-groups.js';
import { GroupIndex } from '../../../aggregate/group-index.js';
import { GroupTable } from '../../../aggregate/group-table.js';
import { MEASURES } from '../../../aggregate/measures.js';
import { newDictionary, type Vector } from '../../../aggregate/vector.js';
import type { Work } from '../../../pace.js';
import { groupedAnswers, type GroupedAnswer } from '../../../plan/grouped-answer.js';
import type { Instant } from '../../../value/time.js';
import { BATCH, sizeOfBoth, type Bits } from '../data/bits.js';
import { specOf } from '../data/column-spec.js';
import type { Column } from '../data/column.js';
import { Numbers } from '../indexes/doubles.js';
import { ValueBits } from '../indexes/value-bits.js';
import type { TableSnapshot } from '../tables/table-snapshot.js';
import type { RowSet } from './row-set.js';
import { addByTime } from './time-groups.js';

/** Up to this many values, counting each one's bitset beats a pass over the rows. */
const MOST_BITSETS = 24;

function* countByBitsets(aggregator: Aggregator, key: Column, bits: Bits): Work<void> {
  for (let code = key.empty > 0 ? 0 : 1; code < key.values.length; code++) {
    const count = sizeOfBoth(bits, key.index(ValueBits).of(code));
    if (count > 0)
      aggregator.addCount(
        aggregator.index.groupOf(0, () => code),
        count,
      );
    yield;
  }
}

function* addByValue(
  aggregator: Aggregator,
  keys: readonly Column[],
  inputs: readonly Column[],
  selection: RowSet,
): Work<void> {
  const fewValues = keys.length === 1 && keys[0]!.values.length <= MOST_BITSETS;
  if (selection.bits && inputs.length === 0 && fewValues) {
    return yield* countByBitsets(aggregator, keys[0]!, selection.bits);
  }
  // While this pauses, other queries may append rows with several cells.
  const steady = keys.map(({ values, codes, offsets }) => ({ values, codes, offsets }));
  const vectors: Vector[] = [...inputs];
  for (const [i, column] of selection.bits ? inputs.entries() : []) {
    if (!MEASURES[aggregator.aggregation.measures[i]!.name].readsNumbers) continue;
    const numbers = yield* column.index(Numbers).update();
    vectors[i] = { values: column.values, codes: column.codes, offsets: column.offsets, numbers };
  }
  const partitions = new Int32Array(Math.min(BATCH, selection.size));
  for (const rows of selection.batches()) {
    yield* aggregator.addRows(steady, vectors, rows, partitions.fill(0));
  }
}

/** A way to make the groups of any rows of a table. */
export function grouper(
  table: TableSnapshot,
  grouping: AnyGrouping,
  now: Instant,
  allowance: Allowance,
): (selection: RowSet) => Work<GroupedAnswer> {
  const aggregation = aggregationOf(grouping);
  const keys = aggregation.keys.map((key) => table.column(specOf(key, now)));
  const inputs = aggregation.measures.map((measure) => table.column(specOf(inputOf(measure), now)));
  return function* (selection) {
    const index =
      grouping.by === 'time'
        ? new GroupIndex([newDictionary()])
        : (DirectGroups.of(keys, selection.size) ?? new GroupIndex(keys));
    const aggregator = new Aggregator(aggregation, index, inputs, allowance, selection.size);
    if (grouping.by === 'time') yield* addByTime(aggregator, grouping, keys, inputs, selection);
    else yield* addByValue(aggregator, keys, inputs, selection);
    const answerFor = yield* groupedAnswers(
      grouping,
      yield* GroupTable.of(aggregator),
      now,
      allowance,
    );
    return yield* answerFor(0);
  };
}
