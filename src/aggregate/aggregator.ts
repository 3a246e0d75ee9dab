import { grown } from '../arrays/grow.js';
import type { Work } from '../pace.js';
import type { Accumulator, Results } from './accumulator.js';
import { addCells, firstCell } from './add-cells.js';
import type { Aggregation } from './aggregation.js';
import type { Allowance } from './allowance.js';
import type { GroupCodes, GroupIndex, Groups } from './group-index.js';
import { MEASURES } from './measures.js';
import type { Dictionary, Entry, Vector } from './vector.js';

/** An aggregator's groups and what they have met, as data that can cross from a worker thread. */
export interface AggregatorState extends GroupCodes {
  /** Each key's entries, by code. */
  readonly entries: readonly (readonly Entry[])[];
  readonly counts: Float64Array;
  readonly measures: readonly unknown[];
  readonly stored: readonly number[];
}

function addCounts(counts: Float64Array, groups: Int32Array, length: number): void {
  for (let i = 0; i < length; i++) counts[groups[i]!]!++;
}

/** The grouping operator of every executor: counts the rows of each group, and feeds the measures. */
export class Aggregator {
  counts: Float64Array;
  readonly accumulators: readonly Accumulator[];
  /** For each measure: how many stored values it has met, each once however many groups it is in. */
  readonly #stored: number[];
  #lastRow = -1;

  /** `inputs` has a dictionary for each measure. `expectedRows` only sizes buffers. */
  constructor(
    readonly aggregation: Aggregation,
    readonly index: Groups,
    inputs: readonly Dictionary[],
    readonly allowance: Allowance,
    expectedRows = 0,
  ) {
    const expectedGroups = index.expected + 1;
    this.counts = new Float64Array(expectedGroups);
    this.accumulators = aggregation.measures.map((measure, i) =>
      MEASURES[measure.name].start({
        measure,
        dictionary: inputs[i]!,
        expectedRows,
        expectedGroups,
      }),
    );
    this.#stored = inputs.map(() => 0);
    this.#resize();
  }

  /** Groups rows by their keys. `partitions` has one for each row, and is overwritten. */
  *addRows(
    keys: readonly Vector[],
    inputs: readonly Vector[],
    rows: Int32Array,
    partitions: Int32Array,
  ): Work<void> {
    if (keys.some(({ offsets }) => offsets)) {
      return yield* this.#addCombinations(keys, inputs, rows, partitions);
    }
    this.index.assign(keys, rows, partitions);
    yield this.addToGroups(inputs, rows, partitions);
  }

  /** Adds each row to the group at the same index. If rows `repeat`, each comes once for each of its groups. */
  addToGroups(
    inputs: readonly Vector[],
    rows: Int32Array,
    groups: Int32Array,
    repeat = false,
  ): void {
    this.#resize();
    addCounts(this.counts, groups, rows.length);
    for (const [i, accumulator] of this.accumulators.entries()) {
      addCells(accumulator, inputs[i]!, rows, groups);
      if (accumulator.held === undefined) continue;
      if (repeat || inputs[i]!.offsets) this.#countStored(i, inputs[i]!, rows);
      else this.#stored[i]! += rows.length;
      this.#checkHeld(i);
    }
    this.#lastRow = repeat ? (rows.at(-1) ?? this.#lastRow) : -1;
  }

  /** Counts rows without naming them, for an executor that needs no measure or feeds them itself. */
  addCount(group: number, count: number): void {
    this.#resize();
    this.counts[group]! += count;
  }

  /** Ends one measure. */
  *finish(i: number): Work<Results> {
    const results = yield* this.accumulators[i]!.finish();
    this.#checkHeld(i);
    return results;
  }

  state(): AggregatorState {
    return {
      ...this.index.codes(),
      entries: this.index.dictionaries.map(({ values }) => values),
      counts: this.counts,
      measures: this.accumulators.map((accumulator) => accumulator.state()),
      stored: this.#stored,
    };
  }

  merge({ partitions, codes, entries, counts, measures, stored }: AggregatorState): void {
    stored.forEach((count, i) => (this.#stored[i]! += count));
    const { index } = this;
    const ownCodes = index.dictionaries.map((dictionary, key) =>
      entries[key]!.map((entry) => dictionary.codeOf(entry)),
    );
    const groups = partitions.map((partition, from) =>
      index.groupOf(partition, (key) => ownCodes[key]![codes[key]![from]!]!),
    );
    this.#resize();
    groups.forEach((into, from) => {
      this.counts[into]! += counts[from]!;
      this.accumulators.forEach((accumulator, i) => accumulator.merge(measures[i], from, into));
    });
  }

  #resize(): void {
    const { size } = this.index;
    this.allowance.check('groups', size);
    // A spare group stays empty. A summary of no rows shows its results.
    if (size >= this.counts.length) this.counts = grown(this.counts, 2 * size + 1);
    for (const accumulator of this.accumulators) accumulator.resize(size + 1);
  }

  #countStored(i: number, { offsets }: Vector, rows: Int32Array): void {
    let stored = 0;
    for (let at = 0, last = this.#lastRow; at < rows.length; last = rows[at++]!) {
      if (rows[at] !== last)
        stored += firstCell(offsets, rows[at]! + 1) - firstCell(offsets, rows[at]!);
    }
    this.#stored[i]! += stored;
  }

  /** Stops a measure that keeps more values than a response could show, or than memory should hold. */
  #checkHeld(i: number): void {
    const { held = 0 } = this.accumulators[i]!;
    const { showsAll, measures } = this.aggregation;
    if (showsAll && MEASURES[measures[i]!.name].sort) this.allowance.check('responseItems', held);
    this.allowance.checkHeld(held - this.#stored[i]!);
  }

  /** Adds each row once for each combination of its keys' cells, turning them like an odometer. */
  *#addCombinations(
    keys: readonly Vector[],
    inputs: readonly Vector[],
    rows: Int32Array,
    partitions: Int32Array,
  ): Work<void> {
    // Only this kind of index is given keys with several cells.
    const { levels } = this.index as GroupIndex;
    const members = new Members(this, inputs);
    const cells = keys.map(() => 0);
    const parents = [0];
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i]!;
      parents[0] = partitions[i]!;
      cells[0] = firstCell(keys[0]!.offsets, row);
      for (let key = 0; key >= 0;) {
        const { codes, offsets } = keys[key]!;
        if (cells[key] === firstCell(offsets, row + 1)) {
          key--;
          continue;
        }
        const group = levels[key]!.idOf(parents[key]!, codes![cells[key]!++]!);
        if (key + 1 < keys.length) {
          parents[++key] = group;
          cells[key] = firstCell(keys[key]!.offsets, row);
        } else if (members.add(row, group)) yield;
      }
    }
    members.flush();
  }
}

/** Collects the members of groups one at a time, for rows that may fall in several. */
export class Members {
  #length = 0;
  readonly #rows = new Int32Array(256);
  readonly #groups = new Int32Array(256);

  constructor(
    readonly aggregator: Aggregator,
    readonly inputs: readonly Vector[],
  ) {}

  /** Gives true when it has passed a batch on, which is a good moment to yield. */
  add(row: number, group: number): boolean {
    this.#rows[this.#length] = row;
    this.#groups[this.#length++] = group;
    if (this.#length < this.#rows.length) return false;
    this.flush();
    return true;
  }

  flush(): void {
    this.aggregator.addToGroups(
      this.inputs,
      this.#rows.subarray(0, this.#length),
      this.#groups,
      true,
    );
    this.#length = 0;
  }
}
