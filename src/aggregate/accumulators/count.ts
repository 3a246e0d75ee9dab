import { grown } from '../../arrays/grow.js';
import { done, type Work } from '../../pace.js';
import type { Accumulator, GroupedValues, Results } from '../accumulator.js';

/** Counts each group's values. */
export class Count implements Accumulator<Float64Array> {
  #counts = new Float64Array(0);

  resize(groupCount: number): void {
    this.#counts = grown(this.#counts, groupCount);
  }

  add({ values, entries, groups }: GroupedValues): void {
    for (let i = 0; i < entries.length; i++) {
      if (values[entries[i]!] !== undefined) this.#counts[groups[i]!]!++;
    }
  }

  state(): Float64Array {
    return this.#counts;
  }

  merge(counts: Float64Array, from: number, into: number): void {
    this.#counts[into]! += counts[from]!;
  }

  finish(): Work<Results> {
    return done((group) => this.#counts[group]!);
  }
}
