import { done, type Work } from '../../pace.js';
import type { Json } from '../../value/json.js';
import type { Accumulator, GroupedValues, Results } from '../accumulator.js';
import type { Entry } from '../vector.js';

/** Keeps all of each group's items. `read` gives a value's item, or nothing to pass over it. */
export class Collect<Item> implements Accumulator<Item[][]> {
  held = 0;
  readonly #lists: Item[][] = [];

  constructor(
    readonly read: (entry: Entry) => Item | undefined,
    readonly result: (items: readonly Item[]) => Json,
  ) {}

  resize(groupCount: number): void {
    while (this.#lists.length < groupCount) this.#lists.push([]);
  }

  add({ values, entries, groups }: GroupedValues): void {
    for (let i = 0; i < entries.length; i++) {
      const item = this.read(values[entries[i]!]);
      if (item === undefined) continue;
      this.#lists[groups[i]!]!.push(item);
      this.held++;
    }
  }

  state(): Item[][] {
    return this.#lists;
  }

  merge(state: Item[][], from: number, into: number): void {
    for (const item of state[from]!) this.#lists[into]!.push(item);
    this.held += state[from]!.length;
  }

  finish(): Work<Results> {
    return done((group) => this.result(this.#lists[group]!));
  }
}
