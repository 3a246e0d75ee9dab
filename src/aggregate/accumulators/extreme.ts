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

/** Keeps each group's first scalar in sort order, or with a `sign` of -1 its last. */
export class Extreme implements Accumulator<ExtremeState> {
  #numbers = new Float64Array(0);
  readonly #others: (Ranked | undefined)[] = [];

  /** `read` may replace a value, or give nothing to pass over it. */
  constructor(
    readonly sign: 1 | -1,
    readonly collation: Collation,
    readonly read?: (entry: Entry) => Entry,
  ) {}

  resize(groupCount: number): void {
    const { length } = this.#numbers;
    this.#numbers = grown(this.#numbers, groupCount).fill(Infinity, length);
    while (this.#others.length < groupCount) this.#others.push(undefined);
  }

  add({ values, entries, groups }: GroupedValues): void {
    const { read, sign } = this;
    const numbers = this.#numbers;
    for (let i = 0; i < entries.length; i++) {
      const value = read ? read(values[entries[i]!]) : values[entries[i]!];
      const group = groups[i]!;
      if (typeof value === 'number') numbers[group] = Math.min(numbers[group]!, value * sign);
      else if (value !== undefined && typeof value !== 'object') this.#addOther(group, value);
    }
  }

  state(): ExtremeState {
    return { numbers: this.#numbers, others: this.#others };
  }

  merge({ numbers, others }: ExtremeState, from: number, into: number): void {
    this.#numbers[into] = Math.min(this.#numbers[into]!, numbers[from]!);
    this.#others[into] = this.#first(this.#others[into], others[from]);
  }

  finish(): Work<Results> {
    return done((group) => {
      // Adding 0 turns -0 into 0.
      const [number, other] = [this.#numbers[group]! * this.sign + 0, this.#others[group]];
      if (!Number.isFinite(number)) return other?.value ?? null;
      return other ? this.#first(other, ranked(number, this.collation))!.value : number;
    });
  }

  #addOther(group: number, value: Scalar): void {
    const other = this.#others[group];
    if (value !== other?.value)
      this.#others[group] = this.#first(other, ranked(value, this.collation));
  }

  #first(a: Ranked | undefined, b: Ranked | undefined): Ranked | undefined {
    return !a || (b && compareRanked(b, a) * this.sign < 0) ? b : a;
  }
}
