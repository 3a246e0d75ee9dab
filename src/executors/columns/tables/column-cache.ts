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
  /** Objects read to build the columns of queries. */
  objectsIndexed: number;
  /** Objects read to learn which scopes they are in. */
  objectsPlaced: number;
  /** How many of all those reads parsed a whole object. */
  objectsParsed: number;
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

/** A scope's list of rows, which the cache counts and evicts as it does columns. */
export interface Holding {
  readonly bytes: number;
  /** Lets go of the rows, and drops their columns. */
  drop(): void;
}

/** Callers choose paths, so each scope in use allows only this many columns. */
const MOST_COLUMNS = 1024;
/** About what an empty column or scope takes. */
const FIXED_BYTES = 2048;

/** Keeps the columns of all tables within one budget, by dropping the least recently used. */
export class ColumnCache {
  readonly stats: Stats = {
    columns: 0,
    columnBytes: 0,
    columnsBuilt: 0,
    compactions: 0,
    objectsIndexed: 0,
    objectsPlaced: 0,
    objectsParsed: 0,
    chunksRead: 0,
    chunksSaved: 0,
  };
  /** The bytes charged for each slot, oldest first. */
  readonly #charged = new Map<Slot | Holding, number>();

  constructor(readonly budget: number) {}

  /** Records that a query has used these columns. A query that holds an evicted one keeps it. */
  used(slots: Iterable<Slot>): void {
    for (const slot of slots) {
      if (slot.home.get(slot.column.spec.key) !== slot) continue;
      this.#charge(slot, slot.column.bytes + slot.column.spec.key.length * 4);
    }
    this.#evict();
  }

  /** Call it after `used`, so that a scope's rows outlast its columns. */
  usedScope(scope: Holding): void {
    this.#charge(scope, scope.bytes);
    this.#evict();
  }

  drop(entries: Iterable<Slot | Holding>): void {
    for (const entry of entries) {
      this.#discharge(entry);
      if ('column' in entry) entry.home.delete(entry.column.spec.key);
      else entry.drop();
    }
  }

  #evict(): void {
    const { stats } = this;
    const scopes = (): number => Math.max(1, this.#charged.size - stats.columns);
    while (stats.columnBytes > this.budget || stats.columns > MOST_COLUMNS * scopes()) {
      this.drop([this.#charged.keys().next().value!]);
    }
  }

  #charge(entry: Slot | Holding, bytes: number): void {
    this.#discharge(entry);
    this.#charged.set(entry, bytes + FIXED_BYTES);
    if ('column' in entry) this.stats.columns++;
    this.stats.columnBytes += bytes + FIXED_BYTES;
  }

  #discharge(entry: Slot | Holding): void {
    const bytes = this.#charged.get(entry);
    if (bytes === undefined) return;
    this.#charged.delete(entry);
    if ('column' in entry) this.stats.columns--;
    this.stats.columnBytes -= bytes;
  }
}
