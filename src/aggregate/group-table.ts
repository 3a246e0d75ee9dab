import { byBucket } from '../arrays/by-bucket.js';
import { countUp } from '../arrays/count-up.js';
import type { Work } from '../pace.js';
import type { Json } from '../value/json.js';
import type { Results } from './accumulator.js';
import type { Aggregator } from './aggregator.js';
import type { Allowance } from './allowance.js';
import type { GroupCodes } from './group-index.js';
import { MEASURES } from './measures.js';
import type { Entry } from './vector.js';

/** An aggregator's groups, once no more can come, as responses read them. */
export class GroupTable {
  /** Each measure's results. `finish` fills those that the executor has not. */
  readonly results: Results[] = [];

  private constructor(
    readonly aggregator: Aggregator,
    readonly codes: GroupCodes['codes'],
    /** The groups by partition, and where each partition starts. */
    private readonly groups: Int32Array,
    private readonly starts: Int32Array,
  ) {}

  static *of(aggregator: Aggregator): Work<GroupTable> {
    const { partitions, codes } = aggregator.index.codes();
    let count = 1;
    for (let i = 0; i < partitions.length; i++) count = Math.max(count, partitions[i]! + 1);
    const all = countUp(partitions.length);
    if (count === 1) return new GroupTable(aggregator, codes, all, Int32Array.of(0, all.length));
    const { items, starts } = yield* byBucket(all, partitions, count);
    return new GroupTable(aggregator, codes, items, starts);
  }

  get partitions(): number {
    return this.starts.length - 1;
  }

  /** The spare group past the last, which has no rows. */
  get emptyGroup(): number {
    return this.groups.length;
  }

  groupsIn(partition: number): Int32Array {
    if (partition >= this.partitions) return new Int32Array(0);
    return this.groups.subarray(this.starts[partition], this.starts[partition + 1]);
  }

  /** A group's entry for one key. */
  keyOf(group: number, key: number): Entry {
    return this.aggregator.index.dictionaries[key]!.values[this.codes[key]![group]!];
  }

  /** Ends the measures. */
  *finish(): Work<void> {
    for (const i of this.aggregator.accumulators.keys()) {
      this.results[i] ??= yield* this.aggregator.finish(i);
    }
  }

  /** A result that is a list, in order. Its items are spent of the allowance. */
  listOf(group: number, index: number, allowance: Allowance): Work<Json[]> {
    const measure = this.aggregator.aggregation.measures[index]!;
    const items = this.results[index]!(group) as Json[];
    allowance.spend('responseItems', items.length);
    return MEASURES[measure.name].sort!(items, measure);
  }
}
