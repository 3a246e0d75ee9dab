import { STEP, type Work } from '../../../pace.js';
import { addRange, batchesOf, has, remove, wordsFor, type Bits } from '../data/bits.js';
import type { ColumnSpec } from '../data/column-spec.js';
import { Column } from '../data/column.js';
import type { ColumnCache, Slot } from './column-cache.js';

/**
 * The rows of one collection or scope, and their columns. A write never changes a row: it adds one, and takes
 * the one that it replaces out of `live`. So a state is just `live` and the number of rows, and a
 * query that holds those two is safe from writes.
 */
export class Table<Row> {
  readonly rows: Row[] = [];
  /** Replaced by every change, never altered. */
  live: Bits = new Int32Array(0);
  /** The dead rows, in the order of their removal. */
  readonly removals: number[] = [];
  readonly #slots = new Map<string, Slot>();

  constructor(
    readonly cache: ColumnCache,
    public sharesText: boolean,
  ) {}

  /** Appends `added`, then deletes the rows numbered in `removed`. Columns catch up when next used. */
  change(added: ArrayLike<Row>, removed: Iterable<number>): void {
    const live = new Int32Array(wordsFor(this.rows.length + added.length));
    live.set(this.live);
    const { rows } = this;
    const first = rows.length;
    rows.length += added.length;
    for (let i = 0; i < added.length; i++) rows[first + i] = added[i]!;
    addRange(live, first, rows.length);
    for (const row of removed) {
      if (has(live, row)) this.removals.push(row);
      remove(live, row);
    }
    this.live = live;
  }

  slot(spec: ColumnSpec): Slot {
    const slot = this.#slots.get(spec.key);
    if (slot) return slot;
    this.cache.stats.columnsBuilt++;
    return this.#adopt(new Column(spec, this.sharesText));
  }

  /** Keeps some columns from being evicted, as if a query had used them. */
  keep(specs: readonly ColumnSpec[]): void {
    this.cache.used(specs.flatMap(({ key }) => this.#slots.get(key) ?? []));
  }

  /** For each row, and for the end: how many live rows lie before it, which is its number once compacted. */
  moves(): Int32Array {
    const moved = new Int32Array(this.rows.length + 1);
    for (let row = 0; row < this.rows.length; row++) {
      moved[row + 1] = moved[row]! + Number(has(this.live, row));
    }
    return moved;
  }

  /** A third of the rows are dead, so copying the rest costs each write two rows at most. */
  get wasteful(): boolean {
    return this.removals.length > 256 && this.removals.length * 3 > this.rows.length;
  }

  /** This table's successor, without its dead rows and the dictionary entries that only they used. */
  *compact(): Work<Table<Row>> {
    const kept: number[] = [];
    for (const rows of batchesOf(this.live)) yield void kept.push(...rows);
    const next = new Table<Row>(this.cache, this.sharesText);
    next.change(
      kept.map((row) => this.rows[row]!),
      [],
    );
    for (const { column } of [...this.#slots.values()]) {
      let copy = new Column(column.spec, this.sharesText);
      for (let i = 0; i < kept.length && kept[i]! < column.rows; i++) {
        copy.appendRowOf(column, kept[i]!);
        if (i % STEP !== 0) continue;
        copy = copy.reviewed();
        yield;
      }
      next.#adopt(copy);
    }
    this.discard();
    this.cache.used(next.#slots.values());
    return next;
  }

  discard(): void {
    this.cache.drop(this.#slots.values());
  }

  #adopt(column: Column): Slot {
    const slot = { column, home: this.#slots, filling: undefined };
    if (!column.spec.transient) this.#slots.set(column.spec.key, slot);
    return slot;
  }
}
