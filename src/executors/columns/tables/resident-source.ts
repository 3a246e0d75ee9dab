import { Pace, STEP, type Work } from '../../../pace.js';
import type { HeldBatch, HeldScan } from '../../../storage/held.js';
import type { Store, StoredRecord, Write } from '../../../storage/store.js';
import { TextRow, type HeldObject } from '../../../storage/text-row.js';
import { Collection } from './collection.js';
import type { ColumnCache } from './column-cache.js';
import { heldRows } from './held-rows.js';
import type { TableSnapshot } from './table-snapshot.js';
import { Queue } from '../../../queue.js';
import {
  stateOf,
  type Needs,
  type TableNeeds,
  type TableSource,
  type QueryState,
} from './source.js';
import type { Table } from './table.js';

/** Writes that may wait for the next query; more would keep replaced objects alive. */
const MOST_PENDING = 8192;

/** One collection's objects, and the writes that its table has yet to see. */
class Mirror {
  readonly tables: Collection<HeldObject>;
  pending = new Map<string, HeldObject | null>();
  /** Present until the first scan is over. */
  loading: Promise<void> | undefined;
  readonly #queue = new Queue();
  readonly #rowOf = new Map<string, number>();
  /** The keys of scanned rows. Only a write needs them in `#rowOf`, so the first one puts them there. */
  #scanned: (readonly string[])[] = [];

  constructor(cache: ColumnCache) {
    this.tables = new Collection(cache, true);
  }

  get table(): Table<HeldObject> {
    return this.tables.table;
  }

  /** Takes the pending writes at once, and calls `then` when the table has exactly those. */
  advance<T>(then: () => T | Promise<T>): Promise<T> {
    const writes = this.pending.size > 0 ? this.pending : undefined;
    if (writes) this.pending = new Map();
    return this.#queue.run(async () => {
      // Later queries depend on this work, so no signal ends it.
      if (writes) await new Pace().run(this.#apply(writes));
      return then();
    });
  }

  /** Takes in a batch of the first scan. */
  take({ keys, objects }: HeldBatch): void {
    this.#scanned.push(keys);
    this.#change(objects, []);
  }

  snapshot(needs: TableNeeds, pace: Pace): Promise<TableSnapshot> {
    return this.advance(() =>
      this.tables.snapshot(needs, (rows) => heldRows(rows, !this.table.sharesText), pace),
    );
  }

  #change(added: readonly HeldObject[], removed: readonly number[]): void {
    this.table.sharesText &&= !added.some((object) => object instanceof TextRow);
    this.table.change(added, removed);
  }

  *#apply(writes: ReadonlyMap<string, HeldObject | null>): Work<void> {
    const added: HeldObject[] = [];
    const removed: number[] = [];
    let scanned = 0;
    for (const keys of this.#scanned) {
      for (const key of keys) {
        // A record that was written during the scan may have come twice.
        const earlier = this.#rowOf.get(key);
        if (earlier !== undefined) removed.push(earlier);
        this.#rowOf.set(key, scanned);
        if (scanned++ % STEP === 0) yield;
      }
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
    this.#change(added, removed);
    if (this.table.wasteful) yield* this.#compact();
  }

  *#compact(): Work<void> {
    const moved = yield* this.tables.compact();
    let count = 0;
    for (const [key, row] of this.#rowOf) {
      this.#rowOf.set(key, moved[row]!);
      if (++count % STEP === 0) yield;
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
    readonly scanHeld: HeldScan | undefined,
  ) {}

  async commit(writes: readonly Write[]): Promise<boolean> {
    const stored = await this.#commits.run(() => this.#commit(writes));
    for (const mirror of this.#mirrors.values()) {
      if (mirror.pending.size >= MOST_PENDING && !mirror.loading) await mirror.advance(() => {});
    }
    return stored;
  }

  async open({ tables, lookup }: Needs, pace: Pace): Promise<QueryState> {
    const begin = (records: (StoredRecord | undefined)[]): { state?: Promise<QueryState> } => {
      const mirrors = tables.map(({ collection }) => this.#mirror(collection));
      if (mirrors.some((mirror) => mirror.loading)) return {};
      const coming = tables.map((needs, i) => [needs, mirrors[i]!.snapshot(needs, pace)] as const);
      return { state: stateOf(new Map(coming), records) };
    };
    for (;;) {
      const { state } = lookup
        ? await this.#commits.run(async () =>
            begin(await this.store.get(lookup.collection, lookup.keys)),
          )
        : begin([]);
      if (state) return state;
      await pace.wait(
        Promise.all(tables.map(({ collection }) => this.#mirror(collection).loading)),
      );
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
    for (const write of writes) {
      this.#mirrors.get(write.collection)?.pending.set(write.key, write.text ?? write.value);
    }
    return true;
  }

  #forget(collection: string): void {
    this.#mirrors.get(collection)?.tables.discard();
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
    for await (const batch of this.scanHeld?.(collection) ?? this.store.scan(collection)) {
      mirror.take(
        Array.isArray(batch)
          ? { keys: batch.map(({ key }) => key), objects: batch.map(({ value }) => value) }
          : batch,
      );
      await pace.rest();
    }
    // The scan may have seen part of a commit that is not pending yet.
    await this.#commits.run(() => (mirror.loading = undefined));
  }
}
