import { aggregationOf, inputOf, type AnyGrouping } from '../../aggregate/aggregation.js';
import { Aggregator } from '../../aggregate/aggregator.js';
import type { Allowance } from '../../aggregate/allowance.js';
import { GroupIndex } from '../../aggregate/group-index.js';
import { inWindow, type TimeGrouping } from '../../aggregate/grouping.js';
import { needsDictionary, type Input } from '../../aggregate/vector.js';
import { atOnce, STEP } from '../../pace.js';
import { bucketsOf } from '../../value/buckets.js';
import type { JsonObject } from '../../value/json.js';
import { timeMs, type Instant } from '../../value/time.js';
import { valuesAt } from '../../value/values-at.js';
import { specOf } from '../columns/data/column-spec.js';
import { Column } from '../columns/data/column.js';

const ROWS = new Int32Array(STEP).map((_, row) => row);

/** Appends a row's distinct buckets to `key`. Gives false, and appends nothing, if it has none. */
function bucketAppender(grouping: TimeGrouping, key: Column): (row: JsonObject) => boolean {
  const buckets = bucketsOf(grouping);
  return (row) => {
    const indexes: number[] = [];
    for (const path of grouping.paths) {
      for (const value of valuesAt(row, path)) {
        if (inWindow(value, grouping)) indexes.push(buckets.indexOf(timeMs(value)));
      }
    }
    if (indexes.length === 0) return false;
    for (const index of indexes.length > 1 ? new Set(indexes) : indexes) key.add(index);
    key.endRow();
    return true;
  };
}

/** Turns rows into columns, a batch at a time, for the same aggregator as a table's columns feed. */
export class RowGrouper {
  readonly #aggregator: Aggregator;
  readonly #keys: Column[];
  readonly #inputs: Column[];
  readonly #appendBuckets: ((row: JsonObject) => boolean) | undefined;
  readonly #partitions = new Int32Array(STEP);
  #rows = 0;

  constructor(grouping: AnyGrouping, now: Instant, allowance: Allowance) {
    // A dictionary outlives the batch, so only the inputs that need one have one.
    const batchColumn = (input: Input): Column =>
      new Column(specOf(input, now), true, needsDictionary(input));
    const aggregation = aggregationOf(grouping);
    if (grouping.by === 'time') {
      this.#keys = [batchColumn({ view: 'distinct', path: [] })];
      this.#appendBuckets = bucketAppender(grouping, this.#keys[0]!);
    } else this.#keys = aggregation.keys.map(batchColumn);
    this.#inputs = aggregation.measures.map(inputOf).map(batchColumn);
    this.#aggregator = new Aggregator(
      aggregation,
      new GroupIndex(this.#keys),
      this.#inputs,
      allowance,
    );
  }

  add(row: JsonObject, partition: number): void {
    if (!this.#appendBuckets) for (const key of this.#keys) key.append(row);
    else if (!this.#appendBuckets(row)) return;
    for (const input of this.#inputs) input.append(row);
    this.#partitions[this.#rows++] = partition;
    // Long lists multiply, so they end a batch early.
    let cells = this.#rows;
    for (const key of this.#keys) cells += key.cells - key.rows;
    if (cells >= STEP) this.flush();
  }

  /** The aggregator, with every row so far. */
  flush(): Aggregator {
    const rows = ROWS.subarray(0, this.#rows);
    atOnce(this.#aggregator.addRows(this.#keys, this.#inputs, rows, this.#partitions));
    for (const column of [...this.#keys, ...this.#inputs]) column.clear();
    this.#rows = 0;
    return this.#aggregator;
  }
}
