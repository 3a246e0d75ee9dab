import { firstWhere } from '../../src/arrays/first-where.js';

/**
 * A map that takes a run of ascending keys without hashing them, which in a large `Map` costs more than
 * all else that a load does with a row. New uuids ascend, and so do those of an export.
 */
export class KeyMap<Value> {
  #runKeys: string[] = [];
  /** Nothing stands for a key that has been deleted. */
  #runValues: (Value | undefined)[] = [];
  #deleted = 0;
  readonly #others = new Map<string, Value>();
  /** No key in the map is greater. */
  #greatest = '';

  get size(): number {
    return this.#runKeys.length - this.#deleted + this.#others.size;
  }

  get(key: string): Value | undefined {
    if (key > this.#greatest) return undefined;
    return this.#others.get(key) ?? this.#runValues[this.#placeOf(key)];
  }

  /** Only `inBulk` may a key join the run, where it takes longer to find. */
  set(key: string, value: Value, inBulk: boolean): void {
    if (key > this.#greatest) {
      this.#greatest = key;
      if (inBulk) {
        this.#runValues[this.#runKeys.push(key) - 1] = value;
        return;
      }
    } else if (!this.#others.has(key)) this.#leaveRun(key);
    this.#others.set(key, value);
  }

  delete(key: string): void {
    if (!this.#others.delete(key)) this.#leaveRun(key);
  }

  /** The keys, and the value of each at the same index. */
  entries(): [keys: string[], values: Value[]] {
    this.#compact();
    return [
      this.#runKeys.concat([...this.#others.keys()]),
      (this.#runValues as Value[]).concat([...this.#others.values()]),
    ];
  }

  /** Past the run's end for a key that it lacks. */
  #placeOf(key: string): number {
    const keys = this.#runKeys;
    const place = firstWhere(0, keys.length, (at) => keys[at]! >= key);
    return keys[place] === key ? place : keys.length;
  }

  #leaveRun(key: string): void {
    const place = this.#placeOf(key);
    if (this.#runValues[place] === undefined) return;
    this.#runValues[place] = undefined;
    if (2 * ++this.#deleted > this.#runKeys.length) this.#compact();
  }

  #compact(): void {
    if (this.#deleted === 0) return;
    this.#runKeys = this.#runKeys.filter((_, at) => this.#runValues[at] !== undefined);
    this.#runValues = this.#runValues.filter((value) => value !== undefined);
    this.#deleted = 0;
  }
}
