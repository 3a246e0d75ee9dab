import type { Work } from '../../../pace.js';
import type { Entry } from '../../../aggregate/vector.js';
import { BATCH } from '../data/bits.js';
import type { Column, Index } from '../data/column.js';
import { grown } from '../../../arrays/grow.js';

/** A double for each entry of a column. */
export abstract class Doubles implements Index {
  #doubles: Float64Array;
  #entries = 0;

  constructor(readonly column: Column) {
    this.#doubles = new Float64Array(column.values.length);
  }

  protected abstract doubleOf(entry: Entry): number;

  *update(): Work<Float64Array> {
    const { values } = this.column;
    while (this.#entries < values.length) {
      this.#doubles = grown(this.#doubles, values.length);
      this.#read(Math.min(values.length, this.#entries + BATCH));
      yield;
    }
    return this.#doubles;
  }

  #read(end: number): void {
    for (let entry = this.#entries; entry < end; entry++) {
      this.#doubles[entry] = this.doubleOf(this.column.values[entry]);
    }
    this.#entries = end;
  }

  get bytes(): number {
    return this.#doubles.byteLength;
  }
}

/** Each entry that is a number, and NaN for the others. The entries themselves lie all over the heap. */
export class Numbers extends Doubles {
  protected doubleOf(entry: Entry): number {
    return typeof entry === 'number' ? entry : NaN;
  }
}
