import { extractor } from '../aggregate/entries.js';
import {
  entryOf,
  type Dictionary,
  type Entry,
  type Input,
  type Vector,
} from '../aggregate/vector.js';
import { grown } from '../arrays/grow.js';
import type { Json, JsonObject } from '../value/json.js';

/** Something to read of each row. */
export interface ShredInput extends Omit<Input, 'expression'> {
  /**
   * Gives the codes, for a caller that needs them to last. Without it, an entry may repeat in `values`.
   * That array then only grows, until a later vector starts a new one to keep memory bounded.
   */
  readonly dictionary?: Dictionary | undefined;
}

/** A vector that has codes. Its arrays of codes and offsets are the caller's to keep or overwrite. */
export interface ShreddedVector extends Vector {
  readonly codes: Uint32Array;
  /** Present where every entry is a number: the least and the greatest. */
  readonly range?: readonly [number, number];
}

/** The vector whose entries are `numbers`, of which the first stands for none and is NaN. */
export function numberVector(numbers: Float64Array, codes: Uint32Array): ShreddedVector {
  // With a hole for none, the list holds its numbers unboxed.
  const values = new Array<Entry>(numbers.length);
  let least = Infinity;
  let most = -Infinity;
  for (let i = 1; i < numbers.length; i++) {
    const number = (values[i] = numbers[i]!);
    if (number < least) least = number;
    if (number > most) most = number;
  }
  return { values, numbers, codes, offsets: undefined, range: [least, most] };
}

/** Numbers the values found on one input's path, and holds the cells that the path rules give each. */
export class VectorBuilder {
  /** How many ids it has given. Id 0 is "none". */
  size = 1;
  #values: Entry[] = [undefined];
  #cells = new Uint32Array(64);
  #cellCount = 1;
  /** Each id's first cell, then the end. */
  #starts = new Uint32Array(64);
  /** By the number of keys that have been followed already. */
  readonly #extractors: ((value: JsonObject) => void)[] = [];

  constructor(readonly input: ShredInput) {
    this.#starts[1] = 1;
  }

  clear(): void {
    this.size = this.#cellCount = 1;
    this.#values = [undefined];
  }

  /** Gives the next id to a value that `depth` keys of the path lead to. */
  add(value: Json, depth: number): number {
    const { view, path, mask } = this.input;
    if (typeof value !== 'object') {
      if (depth === path.length) this.#addCell(view === 'reached' ? value : entryOf(value));
    } else {
      this.#extractors[depth] ??= extractor({ view, mask, path: path.slice(depth) }, (entry) =>
        this.#addCell(entry),
      );
      this.#extractors[depth](value as JsonObject);
    }
    if (this.#cellCount === this.#starts[this.size]) this.#addCell(undefined);
    if (++this.size === this.#starts.length) this.#starts = grown(this.#starts, 2 * this.size);
    this.#starts[this.size] = this.#cellCount;
    return this.size - 1;
  }

  /** The vector of rows that have these ids. It may overwrite them. */
  vectorOf(ids: Uint32Array): ShreddedVector {
    const values = this.input.dictionary?.values ?? this.#values;
    const cells = this.#cells;
    const starts = this.#starts;
    if (this.#cellCount === this.size) {
      for (let row = 0; row < ids.length; row++) ids[row] = cells[ids[row]!]!;
      return { values, codes: ids, offsets: undefined };
    }
    const offsets = new Uint32Array(ids.length + 1);
    for (let row = 0; row < ids.length; row++) {
      offsets[row + 1] = offsets[row]! + starts[ids[row]! + 1]! - starts[ids[row]!]!;
    }
    const codes = new Uint32Array(offsets[ids.length]!);
    for (let row = 0, at = 0; row < ids.length; row++) {
      for (let cell = starts[ids[row]!]!; at < offsets[row + 1]!;) codes[at++] = cells[cell++]!;
    }
    return { values, codes, offsets: codes.length === ids.length ? undefined : offsets };
  }

  #addCell(entry: Entry): void {
    const { dictionary } = this.input;
    const count = this.#cellCount++;
    if (count === this.#cells.length) this.#cells = grown(this.#cells, 2 * count);
    if (entry === undefined) this.#cells[count] = 0;
    else this.#cells[count] = dictionary ? dictionary.codeOf(entry) : this.#values.push(entry) - 1;
  }
}
