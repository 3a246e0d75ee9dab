import { Pace, STEP, type Work } from '../../../pace.js';
import type { Store, StoredRecord, Write } from '../../../storage/store.js';
import type { JsonObject } from '../../../value/json.js';
import { batchesOf } from '../data/bits.js';
import type { ColumnSpec } from '../data/column-spec.js';
import type { ColumnCache } from './column-cache.js';
import { TableSnapshot } from './table-snapshot.js';
import { Queue } from '../../../queue.js';
import { stateOf, type Needs, type TableSource, type QueryState } from './source.js';
import { Table } from './table.js';

/** Writes that may wait for the next query; more would keep replaced objects alive. */
const MOST_PENDING = 8192;

/** A table snapshot over a table that holds its objects. */
export function residentSnapshot(
  table: Table<JsonObject>,
  specs: Iterable<ColumnSpec>,
  pace: Pace,
): TableSnapshot {
  return new TableSnapshot(table, specs, (rows) => rows.map((row) => table.rows[row]!), pace);
}

/** One collection's objects, and the writes that its table has yet to see. */
class Mirror {
  table: Table<JsonObject>;
  pending = new Map<string, JsonObject | null>();
  /** Present until the first scan is over. */
  loading: Promise<void> | undefined;
  readonly #queue = new Queue();
  readonly #rowOf = new Map<string, number>();
  /** The keys of scanned rows. Only a write needs them in `#rowOf`, so the first one puts them there. */
  #scanned: string[] = [];

  constructor(cache: ColumnCache) {
    this.table = new Table(cache, true);
  }

  /** Takes the pending writes at once, and calls `then` when the table has exactly those. */
  advance<T>(then: (table: Table<JsonObject>) => T): Promise<T> {
    const writes = this.pending.size > 0 ? this.pending : undefined;
    if (writes) this.pending = new Map();
    return this.#queue.run(async () => {
      // Later queries depend on this work, so no signal ends it.
      if (writes) await new Pace().run(this.#apply(writes));
      return then(this.table);
    });
  }

  /** Takes in a batch of the first scan. */
  take(records: readonly StoredRecord[]): void {
    for (const { key } of records) this.#scanned.push(key);
    this.table.change(
      records.map(({ value }) => value),
      [],
    );
  }

  *#apply(writes: ReadonlyMap<string, JsonObject | null>): Work<void> {
    const added: JsonObject[] = [];
    const removed: number[] = [];
    for (const [row, key] of this.#scanned.entries()) {
      // A record that was written during the scan may have come twice.
      const earlier = this.#rowOf.get(key);
      if (earlier !== undefined) removed.push(earlier);
      this.#rowOf.set(key, row);
      if (row % STEP === 0) yield;
    }
    this.#scanned = [];
    let count = 0;
    for (const [key, value] of writes) {
      const row = this.#rowOf.get(key);
      if (row !== undefined) removed.push(row);
      if (value) this.#rowOf.set(key, this.table.rows.length + added.push(value) - 1);
      else this.#rowOf.delete(key);
      if (++count % STEP === 0) yield;
    }
    this.table.change(added, removed);
    if (this.table.wasteful) yield* this.#compact();
  }

  *#compact(): Work<void> {
    const moved = new Int32Array(this.table.rows.length);
    let next = 0;
    for (const rows of batchesOf(this.table.live)) for (const row of rows) moved[row] = next++;
    this.table = yield* this.table.compact();
    for (const [key, row] of this.#rowOf) {
      this.#rowOf.set(key, moved[row]!);
      if (next-- % STEP === 0) yield;
    }
  }
}

/** For a store without snapshots: only this process writes to it, so tables mirror its objects. */
export class ResidentSource implements TableSource {
  readonly #mirrors = new Map<string, Mirror>();
  /** One commit at a time, so that mirrors see them in the store's order. */
  readonly #commits = new Queue();

  constructor(
    readonly store: Store,
    readonly cache: ColumnCache,
  ) {}

  async commit(writes: readonly Write[]): Promise<boolean> {
    const stored = await this.#commits.run(() => this.#commit(writes));
    for (const mirror of this.#mirrors.values()) {
      if (mirror.pending.size >= MOST_PENDING && !mirror.loading) await mirror.advance(() => {});
    }
    return stored;
  }

  async open({ columns, lookup }: Needs, pace: Pace): Promise<QueryState> {
    const begin = (records: (StoredRecord | undefined)[]): { state?: Promise<QueryState> } => {
      const mirrors = [...columns.keys()].map((name) => this.#mirror(name));
      if (mirrors.some((mirror) => mirror.loading)) return {};
      const tables = [...columns].map(([name, specs], i) => {
        const tableSnapshot = mirrors[i]!.advance((table) =>
          residentSnapshot(table, specs.values(), pace),
        );
        return [name, tableSnapshot] as const;
      });
      return { state: stateOf(new Map(tables), records) };
    };
    for (;;) {
      const { state } = lookup
        ? await this.#commits.run(async () =>
            begin(await this.store.get(lookup.collection, lookup.keys)),
          )
        : begin([]);
      if (state) return state;
      await pace.wait(Promise.all([...columns.keys()].map((name) => this.#mirror(name).loading)));
    }
  }

  async #commit(writes: readonly Write[]): Promise<boolean> {
    try {
      if (!(await this.store.commit(writes))) return false;
    } catch (error) {
      // The batch may have been stored all the same.
      for (const { collection } of writes) this.#forget(collection);
      throw error;
    }
    for (const { collection, key, value } of writes) {
      this.#mirrors.get(collection)?.pending.set(key, value);
    }
    return true;
  }

  #forget(collection: string): void {
    this.#mirrors.get(collection)?.table.discard();
    this.#mirrors.delete(collection);
  }

  #mirror(collection: string): Mirror {
    let mirror = this.#mirrors.get(collection);
    if (!mirror) {
      this.#mirrors.set(collection, (mirror = new Mirror(this.cache)));
      mirror.loading = this.#load(collection, mirror);
      // The queries that wait report a failure; all of them may have been aborted by then.
      mirror.loading.catch(() => this.#forget(collection));
    }
    return mirror;
  }

  async #load(collection: string, mirror: Mirror): Promise<void> {
    const pace = new Pace();
    for await (const records of this.store.scan(collection)) {
      mirror.take(records);
      await pace.rest();
    }
    // The scan may have seen part of a commit that is not pending yet.
    await this.#commits.run(() => (mirror.loading = undefined));
  }
}
