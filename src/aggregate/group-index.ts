import { countUp } from '../arrays/count-up.js';
import { PairTable } from '../arrays/pair-table.js';
import type { Codes, Dictionary, Vector } from './vector.js';

/** Splits each row's group by one more key: a group is its parent group and a code. */
function refine(codes: Codes, level: PairTable, rows: Int32Array, groups: Int32Array): void {
  for (let i = 0; i < rows.length; i++) groups[i] = level.idOf(groups[i]!, codes[rows[i]!]!);
}

/** By group: its partition, and its code for each key. */
export interface GroupCodes {
  readonly partitions: Int32Array;
  readonly codes: readonly Int32Array[];
}

/**
 * Numbers groups from 0, in the order met. A group is a partition and one code for each key. A list has
 * the one partition 0; a reference may have one for each parent.
 */
export interface Groups {
  readonly dictionaries: readonly Dictionary[];
  readonly size: number;
  /** How many groups to make room for at once. */
  readonly expected: number;
  groupOf(partition: number, codeOf: (key: number) => number): number;
  /** For keys with one cell a row: replaces each row's partition in `groups` by its group. */
  assign(keys: readonly Vector[], rows: Int32Array, groups: Int32Array): void;
  /** To be called once, when no more groups can come: it may give up the index's memory. */
  codes(): GroupCodes;
}

/** Finds groups by hashing, so it serves any keys and partitions. */
export class GroupIndex implements Groups {
  readonly expected = 0;
  /** For each key, the pairs of a code and a group of the level before. */
  readonly levels: readonly PairTable[];

  constructor(readonly dictionaries: readonly Dictionary[]) {
    // Without keys, one level numbers the partitions, with the code 0.
    this.levels = Array.from({ length: dictionaries.length || 1 }, () => new PairTable());
  }

  get size(): number {
    return this.levels.at(-1)!.size;
  }

  groupOf(partition: number, codeOf: (key: number) => number): number {
    if (this.dictionaries.length === 0) return this.levels[0]!.idOf(partition, 0);
    return this.levels.reduce((parent, level, key) => level.idOf(parent, codeOf(key)), partition);
  }

  assign(keys: readonly Vector[], rows: Int32Array, groups: Int32Array): void {
    if (keys.length === 0) {
      for (let i = 0; i < rows.length; i++) groups[i] = this.levels[0]!.idOf(groups[i]!, 0);
    }
    for (const [key, { codes }] of keys.entries()) refine(codes!, this.levels[key]!, rows, groups);
  }

  codes(): GroupCodes {
    const parents = countUp(this.size);
    const codes: Int32Array[] = [];
    for (const level of this.levels.toReversed()) {
      const own = new Int32Array(parents.length);
      for (let group = 0; group < parents.length; group++) {
        own[group] = level.second(parents[group]!);
        parents[group] = level.first(parents[group]!);
      }
      codes.unshift(own);
    }
    return { partitions: parents, codes };
  }
}
