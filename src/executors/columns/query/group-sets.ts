import type { Allowance } from '../../../aggregate/allowance.js';
import { atOnce, type Work } from '../../../pace.js';
import type { Rows } from '../data/bits.js';
import { byBucket } from '../data/by-bucket.js';
import type { Codes, Column, Index } from '../data/column.js';
import { grown } from '../data/grow.js';
import { returnScratch, takeScratch } from '../data/scratch.js';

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

function gather(codes: Codes, rows: Rows, into: Int32Array, at: number): void {
  for (let i = 0; i < rows.length; i++) into[at + i] = codes[rows[i]!]!;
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
    this.groups = takeScratch(Math.min(expected, SLACK));
    this.codes = takeScratch(Math.min(expected, SLACK));
  }

  add(rows: Rows, groups: Int32Array, groupCount: number): void {
    const { column } = this;
    const codes = column.codes!;
    if (!column.offsets) {
      this.#makeRoom(rows.length, groupCount);
      this.groups.set(groups.subarray(0, rows.length), this.length);
      gather(codes, rows, this.codes, this.length);
      this.length += rows.length;
      return;
    }
    for (let i = 0; i < rows.length; i++) {
      const end = column.firstCell(rows[i]! + 1);
      let cell = column.firstCell(rows[i]!);
      this.#makeRoom(end - cell, groupCount);
      for (; cell < end; cell++) {
        this.groups[this.length] = groups[i]!;
        this.codes[this.length++] = codes[cell]!;
      }
    }
  }

  /** Ends their use. */
  release(): void {
    returnScratch(this.groups);
    returnScratch(this.codes);
  }

  /** Drops repeats, and the code of no value. Gives how many codes each group has. */
  *settle(groupCount: number): Work<Int32Array> {
    const { groups, codes } = this;
    const sorted = takeScratch(this.length);
    const { items, starts } = yield* byBucket(
      codes.subarray(0, this.length),
      groups,
      groupCount,
      sorted,
    );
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
    returnScratch(sorted);
    this.length = this.#distinct = kept;
    this.allowance.checkHeld(kept - this.column.cells);
    return counts;
  }

  #makeRoom(more: number, groupCount: number): void {
    if (this.length + more <= Math.min(this.codes.length, this.groups.length)) return;
    if (this.length >= 2 * this.#distinct + SLACK) atOnce(this.settle(groupCount));
    for (const name of ['groups', 'codes'] as const) {
      if (this.length * 2 + more <= this[name].length) continue;
      const longer = takeScratch(this.length * 2 + more);
      longer.set(this[name].subarray(0, this.length));
      this[name] = longer;
    }
  }
}
