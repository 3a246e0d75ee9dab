import { grown } from '../../arrays/grow.js';
import { done, type Work } from '../../pace.js';
import { numberOf } from '../../value/number.js';
import type { Accumulator, GroupedValues, Results } from '../accumulator.js';

/** Keeps each group's least number, or with a `sign` of -1 its greatest, and passes over other values. */
export class ExtremeNumber implements Accumulator<Float64Array> {
  /** By group: the least of its numbers times `sign`, or infinity. */
  #least = new Float64Array(0);

  constructor(readonly sign: 1 | -1) {}

  resize(groupCount: number): void {
    const { length } = this.#least;
    this.#least = grown(this.#least, groupCount).fill(Infinity, length);
  }

  add({ values, entries, groups }: GroupedValues): void {
    const least = this.#least;
    for (let i = 0; i < entries.length; i++) {
      const number = numberOf(values[entries[i]!]) * this.sign;
      if (number < least[groups[i]!]!) least[groups[i]!] = number;
    }
  }

  state(): Float64Array {
    return this.#least;
  }

  merge(state: Float64Array, from: number, into: number): void {
    this.#least[into] = Math.min(this.#least[into]!, state[from]!);
  }

  finish(): Work<Results> {
    const least = this.#least;
    // Adding 0 turns -0 into 0.
    return done((group) => (least[group] === Infinity ? null : least[group]! * this.sign + 0));
  }
}
