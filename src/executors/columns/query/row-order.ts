import { collationOf } from '../../../filter/expression/functions.js';
import { STEP, type Work } from '../../../pace.js';
import type { SortTerm } from '../../../plan/plan.js';
import { compareKeys, type Collation, type SortKey } from '../../../value/order.js';
import { compareText } from '../../../value/text.js';
import { timeMs, type Instant } from '../../../value/time.js';
import { add, has, type Bits } from '../data/bits.js';
import { specOf, UUID } from '../data/column-spec.js';
import type { Column } from '../data/column.js';
import { keyOf, Ranks } from '../indexes/ranks.js';
import { isDense, suitsTimeOrder, TimeOrder } from '../indexes/time-order.js';
import { Times } from '../indexes/times.js';
import { UuidOrder, type UuidIndex } from '../indexes/uuid-order.js';
import type { TableSnapshot } from '../tables/table-snapshot.js';
import type { RowSet } from './row-set.js';

/** Orders rows by one sort path. */
class TermOrder {
  readonly #sign: number;
  readonly #collation: Collation;
  /** For rows with several values: the entry that each sorts by, plus one, once it is known. */
  readonly #chosen: Uint32Array | undefined;

  constructor(
    readonly column: Column,
    readonly term: SortTerm,
    /** A number for each entry. Where two differ, the entries are in that order. */
    readonly rough: Float64Array | undefined,
  ) {
    this.#sign = term.descending ? -1 : 1;
    this.#collation = collationOf(term);
    this.#chosen = column.offsets && new Uint32Array(column.rows);
  }

  compare(a: number, b: number): number {
    return this.#compareEntries(this.#entryOf(a), this.#entryOf(b));
  }

  compareTo(row: number, key: SortKey): number {
    return (
      compareKeys(keyOf(this.column.values[this.#entryOf(row)], this.#collation), key) * this.#sign
    );
  }

  #compareEntries(a: number, b: number): number {
    if (a === b) return 0;
    const apart = this.rough ? this.rough[a]! - this.rough[b]! : 0;
    if (apart) return apart * this.#sign;
    const { values } = this.column;
    const collation = this.#collation;
    return compareKeys(keyOf(values[a], collation), keyOf(values[b], collation)) * this.#sign;
  }

  #entryOf(row: number): number {
    if (!this.#chosen) return this.column.entryIndex(row);
    return (this.#chosen[row] ||= this.#firstScalar(row) + 1) - 1;
  }

  /** The row's scalar that comes first in this direction; failing that, an entry that sorts as none. */
  #firstScalar(row: number): number {
    const { column } = this;
    const isMap = (entry: number): boolean => typeof column.values[entry] === 'object';
    const end = column.firstCell(row + 1);
    let best = column.entryIndex(column.firstCell(row));
    for (let cell = column.firstCell(row) + 1; cell < end; cell++) {
      const entry = column.entryIndex(cell);
      if (!isMap(entry) && (isMap(best) || this.#compareEntries(entry, best) < 0)) best = entry;
    }
    return best;
  }
}

/** Numbers that spare most comparisons of the values, where they are cheap for `count` rows. */
function* roughKeys(column: Column, term: SortTerm, count: number): Work<Float64Array | undefined> {
  if (column.dictionary && column.values.length * 16 <= count) {
    return yield* column.index(Ranks).update(collationOf(term));
  }
  const sample = column.values.find((value) => value !== undefined);
  const holdsTimes = typeof sample === 'string' && !Number.isNaN(timeMs(sample));
  return holdsTimes && collationOf(term).length === 0
    ? yield* column.index(Times).update()
    : undefined;
}

/** The order of a page: by each sort path, then by uuid. */
export class RowOrder {
  private constructor(
    readonly terms: readonly TermOrder[],
    readonly placing: UuidIndex,
  ) {}

  /** `count` is about how many rows will be put in order. */
  static *of(
    table: TableSnapshot,
    sort: readonly SortTerm[],
    now: Instant,
    count: number,
  ): Work<RowOrder> {
    const terms: TermOrder[] = [];
    for (const term of sort) {
      const column = table.column(specOf({ ...term, view: 'reached' }, now));
      terms.push(new TermOrder(column, term, yield* roughKeys(column, term, count)));
    }
    return new RowOrder(terms, yield* table.column(UUID).index(UuidOrder).update());
  }

  /** As scratch, fewer rows than a selection that still hold its first `count`, if times can tell. */
  *shortlist({ bits, size }: RowSet, count: number): Work<Bits | undefined> {
    const [first] = this.terms;
    if (!first?.rough || !suitsTimeOrder(first.column)) return undefined;
    if (!bits || size <= count || !isDense(size, first.column)) return undefined;
    const { timeline, times } = yield* first.column.index(TimeOrder).update();
    const { rows } = timeline;
    // Keeps the first `count` rows in time order and their ties, and every row that is not on the timeline.
    const kept = timeline.unplaced(bits);
    for (let i = 0, found = 0, last = NaN; i < rows.length; i++) {
      const row = rows[first.term.descending ? rows.length - 1 - i : i]!;
      if (i % (16 * STEP) === 0) yield;
      if (!has(bits, row)) continue;
      if (found++ >= count && times[row] !== last) break;
      add(kept, row);
      last = times[row]!;
    }
    return kept;
  }

  compare(a: number, b: number): number {
    for (let i = 0; i < this.terms.length; i++) {
      const order = this.terms[i]!.compare(a, b);
      if (order !== 0) return order;
    }
    return this.placing.compare(a, b);
  }

  /** Orders a row against the keys and the uuid that another once had. */
  compareTo(row: number, keys: readonly SortKey[], uuid: string): number {
    for (let i = 0; i < this.terms.length; i++) {
      const order = this.terms[i]!.compareTo(row, keys[i]!);
      if (order !== 0) return order;
    }
    return compareText(this.placing.uuidOf(row), uuid);
  }
}
