// A `Set` and a `Map` for values that rows bring, among which may be many long texts of one length.
import { CodeMap } from './code-map.js';
import type { Scalar } from './json.js';

export class ScalarSet {
  /** In the order in which they were added. */
  readonly values: Scalar[] = [];
  readonly #codes = new CodeMap<Scalar>((code) => this.values[code - 1]!);

  constructor(values: Iterable<Scalar> = []) {
    for (const value of values) this.add(value);
  }

  /** -1 for a value that it lacks. */
  indexOf(value: Scalar): number {
    return (this.#codes.get(value) ?? 0) - 1;
  }

  /** Gives the value's index, new or not. */
  add(value: Scalar): number {
    let code = this.#codes.get(value);
    if (code === undefined) this.#codes.set(value, (code = this.values.push(value)));
    return code - 1;
  }
}

export class ScalarMap<Value> {
  /** Each key's value, at the key's index. */
  readonly values: Value[];
  readonly #keys: ScalarSet;

  /** It can be made again from its two lists, which can cross to a worker thread. */
  constructor({ keys, values }: KeysAndValues<Value> = { keys: [], values: [] }) {
    this.#keys = new ScalarSet(keys);
    this.values = [...values];
  }

  get keys(): readonly Scalar[] {
    return this.#keys.values;
  }

  get(key: Scalar): Value | undefined {
    const index = this.#keys.indexOf(key);
    return index < 0 ? undefined : this.values[index];
  }

  set(key: Scalar, value: Value): void {
    this.values[this.#keys.add(key)] = value;
  }
}

export interface KeysAndValues<Value> {
  readonly keys: readonly Scalar[];
  readonly values: readonly Value[];
}
