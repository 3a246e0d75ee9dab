// The storage contract. A store keeps named collections of keyed JSON objects, and knows nothing of
// kinds, filters or callers. Arguments are checked above this seam.
import type { Executor } from '../plan/executor.js';
import type { JsonObject } from '../value/json.js';
import type { Path } from '../value/path.js';
import type { TextRow } from './text-row.js';

export type Awaitable<T> = T | Promise<T>;

/** Keys and collection names are any non-empty strings, NUL and lone surrogates included. */
export interface StoredRecord {
  readonly key: string;
  /** A positive integer that changes with every write of the key, even after a delete. */
  readonly version: number;
  /** Neither side changes an object once it has crossed the seam, so it may be shared. */
  readonly value: JsonObject;
}

export interface Write {
  readonly collection: string;
  readonly key: string;
  /** The new object; `null` deletes, which is no error if there is nothing to delete. */
  readonly value: JsonObject | null;
  /** Only for a store that `takesJson`, in a load or a copy: the object's text. `value` may then cost a parse. */
  readonly json?: string;
  /** The same, for the memory store alone. */
  readonly text?: TextRow;
  /** The condition, if any: the key is absent, or is still at this version. */
  readonly expect?: 'absent' | number;
}

/** The reads that a store and its snapshots share. An unknown collection is empty. */
export interface Records {
  /** The record under each key, at the same index. */
  get(collection: string, keys: readonly string[]): Awaitable<(StoredRecord | undefined)[]>;
  /**
   * A collection in batches, in any order. Commits may happen between batches; a record that none of
   * them touches comes exactly once.
   */
  scan(collection: string): AsyncIterable<StoredRecord[]> | Iterable<StoredRecord[]>;
  /** The names of the collections that hold records. Only copying a whole store needs it. */
  collections?(): Awaitable<string[]>;
}

/**
 * `get`, `scan` and `commit` alone give the whole engine, in one process; the engine then keeps the
 * objects of the kinds that it queries in memory.
 */
export interface Store extends Records {
  /**
   * Stores every write or none, and resolves once they are durable. If a condition fails it stores
   * nothing and gives `false`. No key comes twice in one batch.
   */
  commit(writes: readonly Write[]): Awaitable<boolean>;
  /** Called before anything else, and again to reopen after `close`. */
  open?(): Awaitable<void>;
  /** Finishes pending commits and frees what `open` took. */
  close?(): Awaitable<void>;

  /** Says that `commit` uses a write's `json` where it has one, which saves copying the object. */
  readonly takesJson?: boolean;
  /** Leaves objects on disk, and lets several processes share the store. */
  snapshot?(): Awaitable<Snapshot>;
  /** Beside `snapshot`: keeps built columns, so that a new process starts fast. */
  readonly chunks?: Chunks;
  /** Runs whole plans, in place of the engine's columns. A plan's kind is its collection. */
  readonly executor?: Executor;
  /** For a store with an `executor` and no `snapshot`: reads of one state, for a whole copy. */
  consistent?<T>(read: (records: Records) => Promise<T>): Promise<T>;
  /**
   * For a store that keeps indexes of its own: says which paths of each collection are join keys, at
   * most four. It is called before the first commit, whether or not the store is open. No answer may depend on it.
   */
  setJoinKeys?(joinKeysOf: (collection: string) => readonly Path[]): void;
}

/**
 * One state of the store, with every commit acknowledged so far by any process. In a store that has
 * snapshots, every write takes a version greater than all before it, so a version names one object
 * for good.
 */
export interface Snapshot extends Records {
  /** Tells this store from any other, such as one made anew at the same path. */
  readonly id: string;
  /** The last version given out. Deletes take one too, so equal numbers mean equal states. */
  readonly commit: number;
  /** The versions of a collection's records, ascending. */
  versions(collection: string): Awaitable<ArrayLike<number>>;
  /**
   * The objects that have these versions, at the same index. Each is in this snapshot. It may stop
   * early, after the object that brings their JSON past about `bytes`.
   */
  read(collection: string, versions: ArrayLike<number>, bytes?: number): Awaitable<JsonObject[]>;
  /** Like `read`, but gives the objects' JSON, each on one line, for pages and exports to pass on. */
  readJson?(collection: string, versions: ArrayLike<number>, bytes?: number): Awaitable<string[]>;
  /** Beside `readJson`, for an export: the keys of the records that have these versions. */
  keys?(collection: string, versions: ArrayLike<number>): Awaitable<string[]>;
  /**
   * The objects that have some ascending versions, as JSON Lines in UTF-8, from which columns are built
   * without parsing. It may stop after any line to keep the block small, or give nothing, to have
   * them all `read`.
   */
  lines?(collection: string, versions: ArrayLike<number>): Awaitable<Uint8Array | undefined>;
  /** What happened after commit `since`, or nothing if the store no longer remembers. */
  changes(collection: string, since: number): Awaitable<Changes | undefined>;
  release(): void;
}

export interface Changes {
  /** The versions in the snapshot that are greater than `since`, ascending. */
  readonly added: ArrayLike<number>;
  /** The versions replaced or deleted after `since`, in any order. */
  readonly removed: ArrayLike<number>;
}

/**
 * A cache of opaque bytes, by collection, column and number. The engine checks what it reads back, so
 * a chunk may be lost or damaged, and saving one need not be durable. No failure here fails a query.
 */
export interface Chunks {
  get(collection: string, column: string, index: number): Awaitable<Uint8Array | undefined>;
  /** Saves chunks of one column, by number; `null` removes one. */
  put(
    collection: string,
    column: string,
    chunks: ReadonlyMap<number, Uint8Array | null>,
  ): Awaitable<void>;
}
