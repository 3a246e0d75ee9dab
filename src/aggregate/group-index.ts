import { countUp } from '../arrays/count-up.js';
import { PairTable } from '../arrays/pair-table.js';
import type { Codes, Dictionary, Vector } from './vector.js';

/** Splits each row's group by one more key: a group is its parent group and a code. */
function refine(codes: Codes, level: PairTable, rows: Int32Array, groups: Int32Array): void {
  for (let i = 0; i < rows.length; i++) groups[i] = level.idOf(groups[i]!, codes[rows[i]!]!);
}

/** Adds one more key's code to each row's combination of codes, as a digit in base `width`. */
function combine(codes: Codes, width: number, rows: Int32Array, combinations: Int32Array): void {
  for (let i = 0; i < rows.length; i++) {
    combinations[i] = Math.imul(combinations[i]!, width) + codes[rows[i]!]!;
  }
}

/** Turns combinations into groups, through a table that has a place for every possible one. */
function lookUp(
  known: Int32Array,
  rows: Int32Array,
  groups: Int32Array,
  groupOf: (row: number) => number,
): void {
  for (let i = 0; i < rows.length; i++) {
    const combination = groups[i]!;
    if (known[combination] === 0) known[combination] = groupOf(rows[i]!) + 1;
    groups[i] = known[combination]! - 1;
  }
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
export class GroupIndex {
  /** For each key, the pairs of a code and a group of the level before. */
  readonly levels: readonly PairTable[];
  /** The number of codes of each key when `#known` was made. */
  readonly #widths: readonly number[];
  /** For each combination of codes, its group plus one, where there are not many more of them than rows. */
  readonly #known: Int32Array | undefined;
  #knownGroups = 0;

  /** `expectedRows` is 0 unless all rows are in partition 0, and their codes are in the dictionaries. */
  constructor(
    readonly dictionaries: readonly Dictionary[],
    expectedRows = 0,
  ) {
    // Without keys, one level numbers the partitions, with the code 0.
    this.levels = Array.from({ length: dictionaries.length || 1 }, () => new PairTable());
    this.#widths = dictionaries.map(({ values }) => values.length);
    const possible = this.#widths.reduce((product, width) => product * width, 1);
    this.#known =
      possible <= Math.min(4 * expectedRows, 2 ** 24) ? new Int32Array(possible) : undefined;
  }

  get size(): number {
    return this.levels.at(-1)!.size;
  }

  groupOf(partition: number, codeOf: (key: number) => number): number {
    if (this.dictionaries.length === 0) return this.levels[0]!.idOf(partition, 0);
    return this.levels.reduce((parent, level, key) => level.idOf(parent, codeOf(key)), partition);
  }

  /** For keys with one cell a row: replaces each row's partition in `groups` by its group. */
  assign(keys: readonly Vector[], rows: Int32Array, groups: Int32Array): void {
    const known = this.#known;
    if (keys.length === 0 && !known) {
      for (let i = 0; i < rows.length; i++) groups[i] = this.levels[0]!.idOf(groups[i]!, 0);
    }
    for (const [key, { codes }] of keys.entries()) {
      if (known) combine(codes!, this.#widths[key]!, rows, groups);
      else refine(codes!, this.levels[key]!, rows, groups);
    }
    if (known) lookUp(known, rows, groups, (row) => this.#newGroup(keys, row));
  }

  /** The group of a row whose combination is not in `#known`. */
  #newGroup(keys: readonly Vector[], row: number): number {
    const last = this.levels.length - 1;
    let parent = 0;
    for (let key = 0; key < last; key++)
      parent = this.levels[key]!.idOf(parent, keys[key]!.codes![row]!);
    const code = keys.length > 0 ? keys[last]!.codes![row]! : 0;
    const level = this.levels[last]!;
    // While every group has come from here, this one must be new.
    return this.#knownGroups++ === level.size ? level.add(parent, code) : level.idOf(parent, code);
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
