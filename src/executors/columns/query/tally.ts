import type { Allowance } from '../../../aggregate/allowance.js';
import type { Grouping } from '../../../aggregate/grouping.js';
import type { Totals } from '../../../aggregate/totals.js';
import { addValue, emptyTotal, type ValueTotal } from '../../../aggregate/value-total.js';
import { STEP, type Work } from '../../../pace.js';
import { numberOf } from '../../../value/number.js';
import type { Rows } from '../data/bits.js';
import { jsonOf } from '../data/column-spec.js';
import type { Column } from '../data/column.js';
import { grown } from '../data/grow.js';
import type { TableSnapshot } from '../tables/table-snapshot.js';
import { GroupSets } from './group-sets.js';
import { groupingSpecs } from './steps.js';

function addCounts(counts: Float64Array, groups: Int32Array, length: number): void {
  for (let i = 0; i < length; i++) counts[groups[i]!]!++;
}

function addValues(column: Column, totals: ValueTotal[], rows: Rows, groups: Int32Array): void {
  for (let i = 0; i < rows.length; i++) {
    const total = (totals[groups[i]!] ??= emptyTotal());
    const end = column.firstCell(rows[i]! + 1);
    for (let cell = column.firstCell(rows[i]!); cell < end; cell++) {
      addValue(total, numberOf(column.valueAt(cell)));
    }
  }
}

/** What each group reports, gathered by group number. */
export class Tally {
  /** The columns whose values make the groups. */
  readonly keys: Column[];
  #counts = new Float64Array(0);
  #members = 0;
  #listed = 0;
  readonly #uuids: { column: Column; lists: string[][] } | undefined;
  readonly #uniques: GroupSets[];
  readonly #values: { column: Column; totals: ValueTotal[] } | undefined;

  constructor(
    table: TableSnapshot,
    readonly grouping: Grouping,
    readonly allowance: Allowance,
    rows: number,
  ) {
    const { keys, uuids, uniques, value } = groupingSpecs(grouping);
    this.keys = keys.map((spec) => table.column(spec));
    this.#uuids = uuids && { column: table.column(uuids), lists: [] };
    this.#uniques = uniques.map((spec) => new GroupSets(table.column(spec), allowance, rows));
    this.#values = value && { column: table.column(value), totals: [] };
  }

  /** Counts each row in the group at the same index. There are `groupCount` groups so far. */
  add(rows: Rows, groups: Int32Array, groupCount: number): void {
    this.allowance.check('groups', groupCount);
    this.#counts = grown(this.#counts, groupCount);
    addCounts(this.#counts, groups, rows.length);
    for (const sets of this.#uniques) sets.add(rows, groups, groupCount);
    if (this.#values) addValues(this.#values.column, this.#values.totals, rows, groups);
    if (!this.#uuids) return;
    const { column, lists } = this.#uuids;
    const allShown = this.grouping.by === 'time' || this.grouping.limit === undefined;
    this.#members += rows.length;
    if (allShown) this.allowance.check('responseItems', this.#members);
    else this.allowance.checkHeld(this.#members - column.rows);
    rows.forEach((row, i) => (lists[groups[i]!] ??= []).push(column.valueAt(row) as string));
  }

  /** Counts rows without naming them, which serves only where `countsOnly`. */
  addCount(group: number, count: number): void {
    this.allowance.check('groups', group + 1);
    this.#counts = grown(this.#counts, group + 1);
    this.#counts[group]! += count;
  }

  get countsOnly(): boolean {
    return !this.#uuids && !this.#values && this.#uniques.length === 0;
  }

  countOf(group: number): number {
    return this.#counts[group]!;
  }

  /** Ends the gathering. Gives a way to get the totals of any of `groups`. */
  *finish(groups: Iterable<number>): Work<<Key>(group: number, key: Key) => Totals<Key>> {
    const uniques: (Int32Array | string[][])[] = [];
    for (const [i, sets] of this.#uniques.entries()) {
      const counts = yield* sets.settle(this.#counts.length);
      uniques.push(
        this.grouping.uniques[i]!.values ? yield* this.#listsOf(sets, counts, groups) : counts,
      );
      yield sets.release();
    }
    return (group, key) => ({
      key,
      count: this.#counts[group]!,
      uuids: this.#uuids?.lists[group],
      uniques: uniques.map((found) => found[group]!),
      value: this.#values?.totals[group],
    });
  }

  /** The JSON of the distinct values of some groups, by group number. */
  *#listsOf(sets: GroupSets, counts: Int32Array, groups: Iterable<number>): Work<string[][]> {
    const lists: string[][] = [];
    for (const group of groups) {
      this.allowance.check('responseItems', (this.#listed += counts[group]!));
      lists[group] = [];
    }
    for (let i = 0; i < sets.length; i++) {
      lists[sets.groups[i]!]?.push(jsonOf(sets.column.values[sets.codes[i]!]!));
      if (i % STEP === 0) yield;
    }
    return lists;
  }
}

/** Collects members one at a time, for rows that may fall in several groups. */
export class Members {
  #length = 0;
  readonly #rows = new Int32Array(256);
  readonly #groups = new Int32Array(256);

  /** `groups` numbers the groups. */
  constructor(
    readonly tally: Tally,
    readonly groups: { readonly size: number },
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
    this.tally.add(this.#rows.subarray(0, this.#length), this.#groups, this.groups.size);
    this.#length = 0;
  }
}
