import type { Work } from '../../../pace.js';
import { timeMs } from '../../../value/time.js';
import { BATCH } from '../data/bits.js';
import type { Column, Index } from '../data/column.js';
import { grown } from '../../../arrays/grow.js';

/** Each entry of a column as milliseconds, or NaN where it is not a time. */
export class Times implements Index {
  #ms: Float64Array;
  #entries = 0;

  constructor(readonly column: Column) {
    this.#ms = new Float64Array(column.values.length);
  }

  *update(): Work<Float64Array> {
    const { values } = this.column;
    while (this.#entries < values.length) {
      this.#ms = grown(this.#ms, values.length);
      this.#read(Math.min(values.length, this.#entries + BATCH));
      yield;
    }
    return this.#ms;
  }

  #read(end: number): void {
    for (let entry = this.#entries; entry < end; entry++) {
      const value = this.column.values[entry];
      this.#ms[entry] = typeof value === 'string' ? timeMs(value) : NaN;
    }
    this.#entries = end;
  }

  get bytes(): number {
    return this.#ms.byteLength;
  }
}
