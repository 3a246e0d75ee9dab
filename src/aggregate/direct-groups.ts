import { gather } from '../arrays/gather.js';
import { returnScratch, takeScratch, zeroed } from '../arrays/scratch.js';
import type { GroupCodes, Groups } from './group-index.js';
import type { Dictionary, Vector } from './vector.js';

const MOST_COMBINATIONS = 2 ** 24;
/** The most groups to make room for in advance, since correlated keys have far fewer than they could. */
const MOST_EXPECTED = 2 ** 17;

const possibleWith = (widths: readonly number[]): number =>
  widths.reduce((product, width) => product * width, 1);

/** Turns combinations into groups. Gives how many groups there are then. */
function lookUp(
  known: Int32Array,
  combinations: Int32Array,
  size: number,
  groups: Int32Array,
  length: number,
): number {
  for (let i = 0; i < length; i++) {
    const combination = groups[i]!;
    let group = known[combination]!;
    if (group === 0) {
      combinations[size] = combination;
      known[combination] = group = ++size;
    }
    groups[i] = group - 1;
  }
  return size;
}

/**
 * Finds groups without hashing: a row's codes are the digits of one number, and a table has a place for
 * every such combination. All rows are in partition 0, have one cell for each key, and bring no new code.
 */
export class DirectGroups implements Groups {
  size = 0;
  readonly expected: number;
  /** For each combination, its group plus one. */
  readonly #known: Int32Array;
  /** For each group, its combination. */
  readonly #combinations: Int32Array;

  /** Nothing, unless the keys suit it and have not many more combinations than there are rows. */
  static of(keys: readonly (Dictionary & Vector)[], rows: number): DirectGroups | undefined {
    const widths = keys.map(({ values }) => values.length);
    const fits = possibleWith(widths) <= Math.min(4 * rows, MOST_COMBINATIONS);
    if (!fits || keys.some(({ offsets }) => offsets)) return undefined;
    return new DirectGroups(keys, widths, rows);
  }

  private constructor(
    readonly dictionaries: readonly Dictionary[],
    readonly widths: readonly number[],
    rows: number,
  ) {
    const possible = possibleWith(widths);
    this.#known = zeroed(possible);
    this.#combinations = takeScratch(Math.min(possible, rows));
    this.expected = Math.min(possible, rows, MOST_EXPECTED);
  }

  groupOf(_partition: number, codeOf: (key: number) => number): number {
    const one = Int32Array.of(
      this.widths.reduce((sum, width, key) => sum * width + codeOf(key), 0),
    );
    this.size = lookUp(this.#known, this.#combinations, this.size, one, 1);
    return one[0]!;
  }

  assign(keys: readonly Vector[], rows: Int32Array, groups: Int32Array): void {
    for (const [key, { codes }] of keys.entries()) gather(codes!, rows, groups, this.widths[key]);
    this.size = lookUp(this.#known, this.#combinations, this.size, groups, rows.length);
  }

  codes(): GroupCodes {
    const rest = this.#combinations.slice(0, this.size);
    const codes = this.widths.map(() => rest);
    for (let key = codes.length - 1; key > 0; key--) {
      const [own, width] = [(codes[key] = new Int32Array(rest.length)), this.widths[key]!];
      for (let group = 0; group < rest.length; group++) {
        own[group] = rest[group]! % width;
        rest[group]! /= width;
      }
    }
    returnScratch(this.#known, this.#combinations);
    return { partitions: new Int32Array(this.size), codes };
  }
}
