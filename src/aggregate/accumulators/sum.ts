import { grown } from '../../arrays/grow.js';
import { done, type Work } from '../../pace.js';
import type { Json } from '../../value/json.js';
import { numberOf } from '../../value/number.js';
import type { Accumulator, GroupedValues, Results } from '../accumulator.js';
import { addSum, addTerm, HUGE, roundedSum, roundingError, type ExactSum } from '../exact-sum.js';

/** By group: how many numbers it has met, their sum in doubles, and whatever that has rounded off. */
export interface SumState {
  readonly counts: ArrayLike<number>;
  readonly sums: ArrayLike<number>;
  readonly remainders: readonly (ExactSum | undefined)[];
}

/** Adds up each group's numbers exactly, and skips other values. */
export class Sum implements Accumulator<SumState> {
  #counts = new Float64Array(0);
  #sums = new Float64Array(0);
  readonly #remainders: (ExactSum | undefined)[] = [];

  constructor(readonly result: (sum: number, count: number) => Json) {}

  resize(groupCount: number): void {
    this.#counts = grown(this.#counts, groupCount);
    this.#sums = grown(this.#sums, groupCount);
    while (this.#remainders.length < groupCount) this.#remainders.push(undefined);
  }

  add({ values, numbers, entries, groups }: GroupedValues): void {
    for (let i = 0; i < entries.length; i++) {
      let number = numbers ? numbers[entries[i]!]! : NaN;
      if (Number.isNaN(number)) number = numberOf(values[entries[i]!]);
      if (Number.isNaN(number)) continue;
      this.#counts[groups[i]!]!++;
      this.#addTerm(groups[i]!, number);
    }
  }

  state(): SumState {
    return { counts: this.#counts, sums: this.#sums, remainders: this.#remainders };
  }

  merge({ counts, sums, remainders }: SumState, from: number, into: number): void {
    this.#counts[into]! += counts[from]!;
    this.#addTerm(into, sums[from]!);
    if (remainders[from]) addSum(this.#remainderOf(into), remainders[from]);
  }

  finish(): Work<Results> {
    return done((group) => {
      const [sum, remainder] = [this.#sums[group]!, this.#remainders[group]];
      return this.result(remainder ? roundedSum(remainder, sum) : sum, this.#counts[group]!);
    });
  }

  #addTerm(group: number, term: number): void {
    let lost = term;
    if (Math.abs(term) < HUGE) {
      const before = this.#sums[group]!;
      lost = roundingError(before, term, (this.#sums[group] = before + term));
    }
    if (lost !== 0) addTerm(this.#remainderOf(group), lost);
  }

  #remainderOf(group: number): ExactSum {
    return (this.#remainders[group] ??= { parts: [] });
  }
}
