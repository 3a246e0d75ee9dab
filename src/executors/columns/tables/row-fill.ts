import { countUp } from '../../../arrays/count-up.js';
import { FEWEST_SHREDDED, Shredder, type ShreddedVector } from '../../../json/shredder.js';
import { STEP, type Pace } from '../../../pace.js';
import type { Awaitable } from '../../../storage/store.js';
import type { JsonObject } from '../../../value/json.js';
import { NAMESPACE } from '../data/column-spec.js';
import type { Column } from '../data/column.js';
import type { ColumnCache, Slot } from './column-cache.js';

const STEP_MS = 4;
/** Stores bound a block of text by its bytes, and on a busy machine smaller steps would only add calls. */
const LEAST_TEXT_STEP = 128;

/** Reads a table's stored rows. Those that it is asked for are live. */
export interface RowReader {
  read(rows: readonly number[]): Awaitable<JsonObject[]>;
  /** The first of some ascending rows, or more, as JSON Lines; or nothing, to have them all `read`. */
  readonly lines?: ((rows: readonly number[]) => Awaitable<Uint8Array | undefined>) | undefined;
  /** How many of the first rows are known, without reading them, to be in one namespace. */
  readonly namespaceRun?:
    ((rows: readonly number[]) => { namespace: string; count: number } | undefined) | undefined;
  /** How many of the first rows are objects in memory. */
  readonly shares?: ((rows: readonly number[]) => number) | undefined;
}

/** What a pass needs of one state of a table. */
interface TableRows {
  readonly store: RowReader;
  readonly cache: ColumnCache;
  readonly counter: 'objectsIndexed' | 'objectsPlaced';
  liveRows(from: number, to: number): number[];
}

/** One pass that fills columns from the stored rows: from their text if the store gives it. */
export class RowFill {
  /** Objects may be tiny or huge, so the step follows how long the last one took. */
  #step = FEWEST_SHREDDED;
  #shredding: { shredder: Shredder; columns: Column[] } | undefined;

  constructor(
    readonly table: TableRows,
    readonly slots: readonly Slot[],
    readonly pace: Pace,
  ) {}

  /** Fills the columns up to row `end`. What an abort interrupts is kept. */
  async upTo(end: number): Promise<void> {
    const { table, slots } = this;
    let from = slots.reduce((least, slot) => Math.min(least, slot.column.rows), end);
    while (from < end) {
      const began = performance.now();
      const to = Math.min(end, from + this.#step);
      const rows = table.liveRows(from, to);
      const count = rows.length === 0 ? 0 : await this.#append(rows, end - from);
      from = rows[count] ?? to;
      for (const slot of slots) {
        while (slot.column.rows < from) slot.column.appendUnused();
        slot.column = slot.column.reviewed();
      }
      table.cache.stats[table.counter] += count;
      const quick = performance.now() - began < STEP_MS;
      const least = this.#shredding ? LEAST_TEXT_STEP : 1;
      this.#step = Math.max(least, quick ? Math.min(this.#step * 2, STEP) : this.#step >> 1);
      await this.pace.rest();
    }
  }

  /** Appends the first of some rows, or more. Gives how many. */
  async #append(rows: readonly number[], remaining: number): Promise<number> {
    const { store, cache } = this.table;
    const onlyPlaces = this.slots.every(({ column }) => column.spec.key === NAMESPACE.key);
    const namespaceRun = onlyPlaces && store.namespaceRun?.(rows);
    if (namespaceRun) {
      const values = [namespaceRun.namespace];
      this.#appendVectors(rows.slice(0, namespaceRun.count), (_, { length }) => {
        return { values, codes: new Uint32Array(length), offsets: undefined };
      });
      return namespaceRun.count;
    }
    const worthShredding = this.#shredding || remaining >= FEWEST_SHREDDED;
    const lines = worthShredding ? await store.lines?.(rows) : undefined;
    if (lines) {
      const shredder = this.#shredder();
      shredder.shred(lines);
      const count = shredder.rowCount;
      // Damaged text is read again below, so that the store reports it.
      if (count > 0 && count <= rows.length && shredder.refused().length === 0) {
        cache.stats.objectsParsed += shredder.unsure.length;
        this.#appendVectors(rows.slice(0, count), (index, some) => shredder.vector(index, some));
        return count;
      }
    }
    const shared = store.shares?.(rows) ?? 0;
    const objects = await store.read(shared > 0 ? rows.slice(0, shared) : rows);
    this.#appendObjects(rows, objects);
    if (shared === 0) cache.stats.objectsParsed += objects.length;
    return objects.length;
  }

  /** It writes to the columns' dictionaries, so a column that is replaced needs a new one. */
  #shredder(): Shredder {
    const columns = this.slots.map(({ column }) => column);
    if (!this.#shredding?.columns.every((column, i) => column === columns[i])) {
      const inputs = columns.map((column) => ({
        ...column.spec,
        dictionary: column.dictionary && column,
      }));
      this.#shredding = { shredder: new Shredder(inputs), columns };
    }
    return this.#shredding!.shredder;
  }

  /** `vectorOf` gives a slot's values at some places in `rows`. */
  #appendVectors(
    rows: readonly number[],
    vectorOf: (index: number, places: Int32Array) => ShreddedVector,
  ): void {
    const places = countUp(rows.length);
    for (const [index, { column }] of this.slots.entries()) {
      const first = rows.findIndex((row) => row >= column.rows);
      if (first < 0) continue;
      const vector = vectorOf(index, places.subarray(first));
      for (let from = first, to = first; from < rows.length; from = to) {
        while (column.rows < rows[from]!) column.appendUnused();
        while (rows[to] === rows[from]! + to - from) to++;
        column.appendVector(vector, from - first, to - first);
      }
    }
  }

  /** Row by row, so that an object is fetched into the processor's cache once for all the columns. */
  #appendObjects(rows: readonly number[], objects: readonly JsonObject[]): void {
    for (let i = 0; i < objects.length; i++) {
      for (const { column } of this.slots) {
        while (column.rows < rows[i]!) column.appendUnused();
        if (column.rows === rows[i]) column.append(objects[i]!);
      }
    }
  }
}
