import { aggregationOf, inputOf, type AnyGrouping } from '../../aggregate/aggregation.js';
import { Aggregator } from '../../aggregate/aggregator.js';
import type { Allowance } from '../../aggregate/allowance.js';
import { GroupIndex } from '../../aggregate/group-index.js';
import { inWindow, type TimeGrouping } from '../../aggregate/grouping.js';
import { needsDictionary, valuesInRow, type Entry, type Input } from '../../aggregate/vector.js';
import { countUp } from '../../arrays/count-up.js';
import { atOnce, STEP } from '../../pace.js';
import { bucketsOf } from '../../value/buckets.js';
import type { JsonObject } from '../../value/json.js';
import { timeMs, type Instant } from '../../value/time.js';
import { valuesAt } from '../../value/values-at.js';
import { columnSpec, specOf } from '../columns/data/column-spec.js';
import { Column } from '../columns/data/column.js';
import type { OpenVector, VectorReader } from './vector-reader.js';

const ROWS = countUp(STEP);

/** Appends the distinct buckets of a row's times to `key`. Gives false, and appends nothing, if it has none. */
function bucketAppender(grouping: TimeGrouping, key: Column): (times: Entry[]) => boolean {
  const buckets = bucketsOf(grouping);
  return (times) => {
    const indexes: number[] = [];
    for (const time of times)
      if (inWindow(time, grouping)) indexes.push(buckets.indexOf(timeMs(time)));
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
  readonly #appendBuckets: ((times: Entry[]) => boolean) | undefined;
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
    else {
      const { keys } = this.#aggregator.aggregation;
      if (!this.#appendBuckets(keys.flatMap(({ path }) => valuesAt(row, path)))) return;
    }
    for (const input of this.#inputs) input.append(row);
    this.#partitions[this.#rows++] = partition;
    // Long lists multiply, so they end a batch early.
    let cells = this.#rows;
    for (const key of this.#keys) cells += key.cells - key.rows;
    if (cells >= STEP) this.flush();
  }

  /** A way to add shredded rows to partition 0. Their codes come from this grouper's dictionaries. */
  vectorAdder(open: OpenVector): (rows: Int32Array) => void {
    const reader = (column: Column): VectorReader => open(column.spec, column.dictionary && column);
    const append = this.#appendBuckets;
    const keys = append
      ? this.#aggregator.aggregation.keys.map(({ view, path }) => open(columnSpec(view, path)))
      : this.#keys.map(reader);
    const inputs = this.#inputs.map(reader);
    return (rows) => {
      if (this.#rows > 0) this.flush();
      const vectors = keys.map((read) => read(rows));
      if (append)
        rows = rows.filter((_, row) =>
          append(vectors.flatMap((times) => valuesInRow(times, 'reached', row))),
        );
      const measured = inputs.map((read) => read(rows));
      const partitions = new Int32Array(rows.length);
      atOnce(
        this.#aggregator.addRows(
          append ? this.#keys : vectors,
          measured,
          countUp(rows.length),
          partitions,
        ),
      );
      if (append) this.#keys[0]!.clear();
    };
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
