import { grown } from '../../arrays/grow.js';
import { done, type Work } from '../../pace.js';
import type { Scalar } from '../../value/json.js';
import { compareRanked, ranked, type Collation, type Ranked } from '../../value/order.js';
import type { Accumulator, GroupedValues, Results } from '../accumulator.js';
import type { Entry } from '../vector.js';

/** By group: its least number times the sign, or infinity; and the first of its other scalars. */
interface ExtremeState {
  readonly numbers: Float64Array;
  readonly others: readonly (Ranked | undefined)[];
}

/** Takes the entries that are numbers. Gives whether all were. */
function keepLeast(
  least: Float64Array,
  numbers: Float64Array,
  sign: number,
  entries: Int32Array,
  groups: Int32Array,
): boolean {
  let all = true;
  for (let i = 0; i < entries.length; i++) {
    const number = numbers[entries[i]!]! * sign;
    if (number < least[groups[i]!]!) least[groups[i]!] = number;
    else if (number !== number) all = false;
  }
  return all;
}

/** Keeps each group's first scalar in sort order, or with a `sign` of -1 its last. */
export class Extreme implements Accumulator<ExtremeState> {
  #numbers: Float64Array;
  readonly #others: (Ranked | undefined)[] = [];

  /** `read` may replace a value that is no number, or give nothing to pass over it. */
  constructor(
    readonly sign: 1 | -1,
    readonly collation: Collation,
    expectedGroups: number,
    readonly read?: (entry: Entry) => Entry,
  ) {
    this.#numbers = new Float64Array(expectedGroups).fill(Infinity);
  }

  resize(groupCount: number): void {
    const { length } = this.#numbers;
    if (groupCount > length)
      this.#numbers = grown(this.#numbers, 2 * groupCount).fill(Infinity, length);
  }

  add({ values, numbers, entries, groups }: GroupedValues): void {
    const { read, sign } = this;
    const least = this.#numbers;
    if (numbers && keepLeast(least, numbers, sign, entries, groups)) return;
    for (let i = 0; i < entries.length; i++) {
      if (numbers && !Number.isNaN(numbers[entries[i]!])) continue;
      const group = groups[i]!;
      const value = read ? read(values[entries[i]!]) : values[entries[i]!];
      if (typeof value === 'number') least[group] = Math.min(least[group]!, value * sign);
      else if (value !== undefined && typeof value !== 'object') this.#addOther(group, value);
    }
  }

  state(): ExtremeState {
    return { numbers: this.#numbers, others: this.#others };
  }

  merge({ numbers, others }: ExtremeState, from: number, into: number): void {
    this.#numbers[into] = Math.min(this.#numbers[into]!, numbers[from]!);
    if (others[from]) this.#offer(into, others[from]);
  }

  finish(): Work<Results> {
    const results: Results = (group) => {
      // Adding 0 turns -0 into 0.
      const number = this.#numbers[group]! * this.sign + 0;
      const other = group < this.#others.length ? this.#others[group] : undefined;
      if (!Number.isFinite(number)) return other?.value ?? null;
      return other ? this.#first(other, ranked(number, this.collation))!.value : number;
    };
    const [least, { sign }] = [this.#numbers, this];
    const numbers: Results['numbers'] = (groups, into) => {
      for (let i = 0; i < groups.length; i++) {
        into[i] = Number.isFinite(least[groups[i]!]) ? least[groups[i]!]! * sign : NaN;
      }
    };
    return done(this.#others.length > 0 ? results : Object.assign(results, { numbers }));
  }

  #addOther(group: number, value: Scalar): void {
    if (value !== this.#others[group]?.value) this.#offer(group, ranked(value, this.collation));
  }

  #offer(group: number, other: Ranked): void {
    // Filling the gap keeps the array dense. It stays empty while there are only numbers.
    while (this.#others.length < group) this.#others.push(undefined);
    this.#others[group] = this.#first(this.#others[group], other);
  }

  #first(a: Ranked | undefined, b: Ranked | undefined): Ranked | undefined {
    return !a || (b && compareRanked(b, a) * this.sign < 0) ? b : a;
  }
}
