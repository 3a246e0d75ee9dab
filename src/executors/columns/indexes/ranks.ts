import { sortInSteps } from '../../../arrays/sort.js';
import { STEP, type Work } from '../../../pace.js';
import { compareKeys, sortKey, type Collation, type SortKey } from '../../../value/order.js';
import type { Entry } from '../../../aggregate/vector.js';
import type { Column, Index } from '../data/column.js';

/** The sort key of an entry. A map is no scalar, and sorts as none. */
export function keyOf(entry: Entry, collation: Collation): SortKey {
  return sortKey(typeof entry === 'object' ? undefined : entry, collation);
}

/** For a column with a dictionary: each entry's place in sort order. Equal keys share a place. */
export class Ranks implements Index {
  #ranks = new Float64Array(0);
  #collation = '';

  constructor(readonly column: Column) {}

  *update(collation: Collation): Work<Float64Array> {
    const { values } = this.column;
    const order = JSON.stringify(collation);
    if (this.#ranks.length === values.length && this.#collation === order) return this.#ranks;
    const entries: { entry: number; key: SortKey }[] = [];
    for (let entry = 0; entry < values.length; entry++) {
      if (entries.push({ entry, key: keyOf(values[entry], collation) }) % STEP === 0) yield;
    }
    const sorted = yield* sortInSteps(entries, (a, b) => compareKeys(a.key, b.key));
    const ranks = new Float64Array(sorted.length);
    for (let i = 1, rank = 0; i < sorted.length; i++) {
      if (compareKeys(sorted[i - 1]!.key, sorted[i]!.key) !== 0) rank++;
      ranks[sorted[i]!.entry] = rank;
    }
    this.#collation = order;
    return (this.#ranks = ranks);
  }

  get bytes(): number {
    return this.#ranks.byteLength;
  }
}
