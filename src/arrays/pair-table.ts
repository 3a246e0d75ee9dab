import { grown } from './grow.js';

/** Numbers the distinct pairs of 32-bit integers from 0, in the order met. It allocates no objects. */
export class PairTable {
  size = 0;
  /** The two halves of each pair, side by side. */
  #pairs = new Int32Array(32);
  /** Open addressing, at most half full: a pair's number plus one, or 0. */
  #slots = new Int32Array(32);
  #shift = 27;

  first(id: number): number {
    return this.#pairs[2 * id]!;
  }

  second(id: number): number {
    return this.#pairs[2 * id + 1]!;
  }

  idOf(a: number, b: number): number {
    if (this.size * 2 >= this.#slots.length) this.#rehash();
    const slots = this.#slots;
    const pairs = this.#pairs;
    let at = this.#home(a, b);
    for (let id = slots[at]! - 1; id >= 0; id = slots[at]! - 1) {
      if (pairs[2 * id] === a && pairs[2 * id + 1] === b) return id;
      at = (at + 1) & (slots.length - 1);
    }
    const id = this.size;
    slots[at] = ++this.size;
    if (2 * id >= this.#pairs.length - 1) this.#pairs = grown(this.#pairs, 4 * id);
    this.#pairs[2 * id] = a;
    this.#pairs[2 * id + 1] = b;
    return id;
  }

  #home(a: number, b: number): number {
    return Math.imul((Math.imul(a, 0x2c1b3c6d) + b) | 0, 0x9e3779b1) >>> this.#shift;
  }

  #rehash(): void {
    this.#shift = Math.clz32(this.size) - 1;
    const slots = (this.#slots = new Int32Array(2 ** (32 - this.#shift)));
    for (let id = 0; id < this.size; id++) {
      let at = this.#home(this.first(id), this.second(id));
      while (slots[at] !== 0) at = (at + 1) & (slots.length - 1);
      slots[at] = id + 1;
    }
  }
}
