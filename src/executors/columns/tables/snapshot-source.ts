import { JsonText } from '../../../json/json-text.js';
import { Pace } from '../../../pace.js';
import type { Awaitable, Snapshot, Store, StoredRecord, Write } from '../../../storage/store.js';
import { roughBytes } from '../../../value/json.js';
import { firstWhere } from '../../../arrays/first-where.js';
import { chunkFill } from './chunk-fill.js';
import type { ColumnCache } from './column-cache.js';
import { Collection } from './collection.js';
import { READ_BYTES, type RowStore, type TableSnapshot } from './table-snapshot.js';
import { Queue } from '../../../queue.js';
import {
  stateOf,
  type Needs,
  type TableNeeds,
  type TableSource,
  type QueryState,
} from './source.js';
import type { Table } from './table.js';

/** The row that has a version, or -1. Rows are in the order of their versions. */
function rowOf(versions: readonly number[], version: number): number {
  const row = firstWhere(0, versions.length, (at) => versions[at]! >= version);
  return versions[row] === version ? row : -1;
}

/** One collection as a table of versions, which follows the store from snapshot to snapshot. */
class Follower {
  readonly queue = new Queue();
  tables: Collection<number>;
  #at: Pick<Snapshot, 'id' | 'commit'> | undefined;

  constructor(
    readonly collection: string,
    cache: ColumnCache,
  ) {
    this.tables = new Collection(cache, false);
  }

  get table(): Table<number> {
    return this.tables.table;
  }

  async advance(snapshot: Snapshot): Promise<void> {
    const { id, commit } = snapshot;
    const since = this.#at?.id === id && this.#at.commit <= commit ? this.#at.commit : undefined;
    if (since === commit) return;
    const changes =
      since === undefined ? undefined : await snapshot.changes(this.collection, since);
    if (changes) {
      const rows = Array.from(changes.removed, (version) => rowOf(this.table.rows, version));
      const removed = rows.filter((row) => row >= 0);
      if (removed.length + changes.added.length > 0) this.table.change(changes.added, removed);
    } else {
      const versions = await snapshot.versions(this.collection);
      if (since === undefined) this.#restart(versions);
      else this.#compare(versions, since);
    }
    this.#at = { id, commit };
    // Later queries depend on this work, so no signal ends it.
    if (this.table.wasteful) await new Pace().run(this.tables.compact());
  }

  #restart(versions: ArrayLike<number>): void {
    this.tables.discard();
    this.tables = new Collection(this.table.cache, false);
    this.table.change(versions, []);
  }

  /** Works out the changes that the store no longer remembers. */
  #compare(versions: ArrayLike<number>, since: number): void {
    const removed: number[] = [];
    let next = 0;
    this.table.rows.forEach((version, row) => {
      if (versions[next] === version) next++;
      else removed.push(row);
    });
    this.table.change(
      Array.from(versions).filter((version) => version > since),
      removed,
    );
  }
}

/** Keys to get at a time. Nothing is known of their records' sizes until they are read. */
const LOOKUP_BATCH = 4;

/** The records of a lookup, unless they are too large to hold at once. */
async function lookUp(
  snapshot: Snapshot,
  { collection, keys }: NonNullable<Needs['lookup']>,
): Promise<QueryState['records']> {
  const records: (StoredRecord | undefined)[] = [];
  for (let at = 0, bytes = 0; at < keys.length; at += LOOKUP_BATCH) {
    for (const record of records.slice(-LOOKUP_BATCH)) bytes += roughBytes(record?.value);
    if (bytes > 4 * READ_BYTES) return undefined;
    records.push(...(await snapshot.get(collection, keys.slice(at, at + LOOKUP_BATCH))));
  }
  return records;
}

/** A snapshot and the number of queries that are reading it. */
interface Shared {
  readonly snapshot: Snapshot;
  readers: number;
}

/** For a store with snapshots: objects stay there, and each query first sees what has changed. */
export class SnapshotSource implements TableSource {
  readonly #followers = new Map<string, Follower>();
  /** Followers must meet snapshots in the order in which they were taken. */
  readonly #opening = new Queue();
  #latest: Shared | undefined;

  constructor(
    readonly store: Store & { snapshot(): Awaitable<Snapshot> },
    readonly cache: ColumnCache,
  ) {}

  async commit(writes: readonly Write[]): Promise<boolean> {
    return this.store.commit(writes);
  }

  async open({ tables, lookup }: Needs, pace: Pace): Promise<QueryState> {
    const { state } = await this.#opening.run(async () => {
      const shared = this.#share(await this.store.snapshot());
      const { snapshot } = shared;
      const done = (): void => {
        if (--shared.readers === 0) snapshot.release();
      };
      try {
        const records = lookup ? await lookUp(snapshot, lookup) : [];
        if (!records) return { state: stateOf(new Map(), records, done) };
        const coming = tables.map(
          (needs) => [needs, this.#tableSnapshot(needs, snapshot, pace)] as const,
        );
        return { state: stateOf(new Map(coming), records, done) };
      } catch (error) {
        done();
        throw error;
      }
    });
    return state;
  }

  /** Queries of one state read one snapshot, since a store has only so many to give. */
  #share(snapshot: Snapshot): Shared {
    const latest = this.#latest;
    if (
      !latest?.readers ||
      latest.snapshot.commit !== snapshot.commit ||
      latest.snapshot.id !== snapshot.id
    ) {
      return (this.#latest = { snapshot, readers: 1 });
    }
    snapshot.release();
    latest.readers++;
    return latest;
  }

  #tableSnapshot(needs: TableNeeds, snapshot: Snapshot, pace: Pace): Promise<TableSnapshot> {
    const { collection } = needs;
    const follower = this.#followers.get(collection) ?? new Follower(collection, this.cache);
    this.#followers.set(collection, follower);
    const { chunks } = this.store;
    const storeOf = (versions: readonly number[], scopeKey: string): RowStore => {
      const versionsOf = (rows: readonly number[]): number[] => rows.map((row) => versions[row]!);
      return {
        parses: true,
        read: (rows) =>
          rows.length === 0 ? [] : snapshot.read(collection, versionsOf(rows), READ_BYTES),
        readText:
          snapshot.readJson &&
          (async (rows) =>
            (await snapshot.readJson!(collection, versionsOf(rows), READ_BYTES)).map(
              (json) => new JsonText(json),
            )),
        lines: snapshot.lines && ((rows) => snapshot.lines!(collection, versionsOf(rows))),
        fill: chunks && chunkFill({ chunks, storeId: snapshot.id, collection, scopeKey, versions }),
      };
    };
    return follower.queue.run(async () => {
      await follower.advance(snapshot);
      return follower.tables.snapshot(needs, storeOf, pace);
    });
  }
}
