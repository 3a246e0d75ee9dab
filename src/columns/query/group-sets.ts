import type { Allowance } from '../../aggregate/allowance.js';
import type { Rows } from '../data/bits.js';
import { byBucket } from '../data/by-bucket.js';
import type { Column, Index } from '../data/column.js';
import { grown } from '../data/grow.js';

/** Pairs that may pile up, beyond twice the distinct ones, before repeats are dropped. */
const SLACK = 1 << 20;

/** For each code, the last group that met it. Stamps are never reused, so nothing need be cleared. */
class Stamps implements Index {
  stamps = new Float64Array(0);
  #used = 0;

  constructor(readonly column: Column) {}

  /** The first of `count` new stamps. */
  reserve(count: number): number {
    this.stamps = grown(this.stamps, this.column.values.length);
    return (this.#used += count) - count + 1;
  }

  get bytes(): number {
    return this.stamps.byteLength;
  }
}

/**
 * The distinct codes that each group has met in one column. Pairs are only appended; sorting them by
 * group then finds the repeats in two straight passes, where a hash set would miss the cache.
 */
export class GroupSets {
  /** The pairs, side by side. After `settle` they are distinct, and in the order of their groups. */
  groups: Int32Array;
  codes: Int32Array;
  length = 0;
  #distinct = 0;

  constructor(
    readonly column: Column,
    readonly allowance: Allowance,
    expected: number,
  ) {
    this.groups = new Int32Array(Math.min(expected, SLACK));
    this.codes = new Int32Array(this.groups.length);
  }

  add(rows: Rows, groups: Int32Array, groupCount: number): void {
    const { column } = this;
    const codes = column.codes!;
    for (let i = 0; i < rows.length; i++) {
      const end = column.firstCell(rows[i]! + 1);
      for (let cell = column.firstCell(rows[i]!); cell < end; cell++) {
        if (this.length === this.codes.length) this.#makeRoom(groupCount);
        this.groups[this.length] = groups[i]!;
        this.codes[this.length++] = codes[cell]!;
      }
    }
  }

  /** Drops repeats, and the code of no value. Gives how many codes each group has. */
  settle(groupCount: number): Int32Array {
    const { groups, codes } = this;
    const { items, starts } = byBucket(codes.subarray(0, this.length), groups, groupCount);
    const counts = new Int32Array(groupCount);
    const lastMetIn = this.column.index(Stamps);
    const first = lastMetIn.reserve(groupCount);
    const { stamps } = lastMetIn;
    let kept = 0;
    for (let group = 0; group < groupCount; group++) {
      const before = kept;
      const stamp = (stamps[0] = first + group);
      for (let i = starts[group]!; i < starts[group + 1]!; i++) {
        const code = items[i]!;
        if (stamps[code] === stamp) continue;
        stamps[code] = stamp;
        groups[kept] = group;
        codes[kept++] = code;
      }
      counts[group] = kept - before;
    }
    this.length = this.#distinct = kept;
    this.allowance.checkHeld(kept - this.column.cells);
    return counts;
  }

  #makeRoom(groupCount: number): void {
    if (this.length >= 2 * this.#distinct + SLACK) this.settle(groupCount);
    if (this.length * 2 < this.codes.length) return;
    for (const name of ['groups', 'codes'] as const) {
      const longer = new Int32Array(this.length * 2 + 16);
      longer.set(this[name].subarray(0, this.length));
      this[name] = longer;
    }
  }
}
