import type { Column } from '../data/column.js';

/** Counts of what an engine holds and of the work that it has done. */
export interface Stats {
  /** Columns in the cache, and an estimate of their memory. */
  columns: number;
  columnBytes: number;
  /** Columns started since the engine opened. */
  columnsBuilt: number;
  /** Times that the space of deleted rows was reclaimed. */
  compactions: number;
  /** Objects read to build columns. */
  objectsIndexed: number;
  chunksRead: number;
  chunksSaved: number;
}

/** A column's place in a table. */
export interface Slot {
  column: Column;
  /** The table's slots, this one among them until it is evicted. */
  readonly home: Map<string, Slot>;
  /** Settles when the last query that is appending to the column has stopped. */
  filling: Promise<unknown> | undefined;
}

/** Callers choose paths, and even an empty column takes some memory. */
const MOST_COLUMNS = 1024;

/** Keeps the columns of all tables within one budget, by dropping the least recently used. */
export class ColumnCache {
  readonly stats: Stats = {
    columns: 0,
    columnBytes: 0,
    columnsBuilt: 0,
    compactions: 0,
    objectsIndexed: 0,
    chunksRead: 0,
    chunksSaved: 0,
  };
  /** The bytes charged for each slot, oldest first. */
  readonly #charged = new Map<Slot, number>();

  constructor(readonly budget: number) {}

  /** Records that a query has used these columns. A query that holds an evicted one keeps it. */
  used(slots: Iterable<Slot>): void {
    for (const slot of slots) {
      if (slot.home.get(slot.column.spec.key) !== slot) continue;
      this.#discharge(slot);
      const bytes = slot.column.bytes + slot.column.spec.key.length * 4;
      this.#charged.set(slot, bytes);
      this.stats.columns++;
      this.stats.columnBytes += bytes;
    }
    while (this.stats.columnBytes > this.budget || this.stats.columns > MOST_COLUMNS) {
      this.drop([this.#charged.keys().next().value!]);
    }
  }

  drop(slots: Iterable<Slot>): void {
    for (const slot of slots) {
      this.#discharge(slot);
      slot.home.delete(slot.column.spec.key);
    }
  }

  #discharge(slot: Slot): void {
    const bytes = this.#charged.get(slot);
    if (bytes === undefined) return;
    this.#charged.delete(slot);
    this.stats.columns--;
    this.stats.columnBytes -= bytes;
  }
}
