import type { Database } from './database.js';
import { Pace } from '../pace.js';
import type { Write } from '../storage/store.js';
import { objectOf, type TextRow } from '../storage/text-row.js';
import type { JsonObject } from '../value/json.js';
import type { KeyLocks } from './key-locks.js';

interface PendingRecord extends Write {
  /** Whether the transaction wrote it, or only read it. */
  readonly written: boolean;
  /** Whether it is part of a bulk delete, which may be committed before the other writes. */
  readonly bulk?: boolean;
}

/** A write whose object is held as text. */
class JsonRecord implements PendingRecord {
  readonly written = true;

  constructor(
    readonly collection: string,
    readonly key: string,
    readonly json: string,
  ) {}

  get value(): JsonObject {
    return JSON.parse(this.json) as JsonObject;
  }
}

/** The same, for a store that holds text in memory. */
class TextRecord implements PendingRecord {
  readonly written = true;

  constructor(
    readonly collection: string,
    readonly key: string,
    readonly text: TextRow,
  ) {}

  get value(): JsonObject {
    return objectOf(this.text);
  }
}

/** The most bulk deletes in one commit. */
const BULK_DELETE_SIZE = 20_000;

/** One attempt at a transaction: what it has read, and what it will write. */
export class WriteSet {
  /** Whether a part of a bulk delete has gone to the store ahead of the other writes. */
  split = false;
  readonly #database: Database;
  readonly #locks: KeyLocks;
  readonly #entries = new Map<string, Map<string, PendingRecord>>();
  #undo: (() => void)[] | undefined;
  #lock: ReturnType<KeyLocks['take']> | undefined;

  constructor(database: Database, locks: KeyLocks) {
    this.#database = database;
    this.#locks = locks;
  }

  #of(collection: string): Map<string, PendingRecord> {
    let entries = this.#entries.get(collection);
    if (!entries) this.#entries.set(collection, (entries = new Map()));
    return entries;
  }

  /** Reads a record. The commit fails if it has changed by then. Never change what this gives. */
  async get(collection: string, key: string): Promise<JsonObject | undefined> {
    const entries = this.#of(collection);
    if (!entries.has(key)) await this.watch(collection, key);
    return entries.get(key)!.value ?? undefined;
  }

  /** Makes the commit fail if others write the record from now on, even if this write set has too. */
  watch(collection: string, key: string): Promise<void> {
    return this.watchAll(collection, [key]);
  }

  /** `watch` for many records, in one read. */
  async watchAll(collection: string, all: readonly string[]): Promise<void> {
    const entries = this.#of(collection);
    const keys = all.filter((key) => entries.get(key)?.expect === undefined);
    if (keys.length === 0) return;
    // Only one lock is taken: a transaction that held one while waiting for another could deadlock.
    await (this.#lock ??= this.#locks.take(`${collection}/${keys[0]}`)).started;
    const records = await this.#database.get(collection, keys);
    for (const [at, key] of keys.entries()) {
      const read = { collection, key, value: records[at]?.value ?? null, written: false };
      entries.set(key, { ...(entries.get(key) ?? read), expect: records[at]?.version ?? 'absent' });
    }
  }

  /** Reads a record, without making the commit depend on it. */
  async peek(collection: string, key: string): Promise<JsonObject | undefined> {
    const entry = this.#of(collection).get(key);
    return (entry ?? (await this.#database.get(collection, [key]))[0])?.value ?? undefined;
  }

  /** Writes a record, or with `null` deletes it. The value is the store's from now on. */
  put(collection: string, key: string, value: JsonObject | null): void {
    const entries = this.#of(collection);
    const earlier = entries.get(key);
    this.#undo?.push(() => (earlier ? entries.set(key, earlier) : entries.delete(key)));
    entries.set(key, { collection, key, value, expect: earlier?.expect, written: true });
  }

  /** For a load into a store that keeps text: writes a record that this write set does not read. */
  putText(collection: string, key: string, text: string | TextRow): void {
    const record =
      typeof text === 'string'
        ? new JsonRecord(collection, key, text)
        : new TextRecord(collection, key, text);
    this.#of(collection).set(key, record);
  }

  /**
   * Undoes the writes of `work` if it fails, since the transaction may catch the error and
   * continue.
   */
  async allOrNone<T>(work: () => Promise<T>): Promise<T> {
    const undo: (() => void)[] = (this.#undo = []);
    try {
      return await work();
    } catch (error) {
      for (const step of undo.reverse()) step();
      throw error;
    } finally {
      this.#undo = undefined;
    }
  }

  /** Makes the commit fail if the record exists by then. */
  expectAbsent(collection: string, key: string): void {
    const entries = this.#of(collection);
    if (entries.has(key)) return;
    entries.set(key, { collection, key, value: null, expect: 'absent', written: false });
  }

  /**
   * Bulk-deletes the records that pass `stillMatches` and stay unchanged. If there are more than
   * `BULK_DELETE_SIZE` in all, they are committed in batches before the other writes.
   */
  async deleteMany(
    collection: string,
    keys: readonly string[],
    stillMatches: (value: JsonObject) => boolean,
  ): Promise<void> {
    const entries = this.#of(collection);
    const records = await this.#database.get(collection, keys);
    for (const [at, key] of keys.entries()) {
      const record = records[at];
      if (entries.has(key)) this.put(collection, key, null);
      else if (record && stillMatches(record.value)) {
        this.put(collection, key, null);
        entries.set(key, { ...entries.get(key)!, expect: record.version, bulk: true });
      }
    }
  }

  /** What this transaction has written to a collection so far. */
  written(collection: string): Map<string, JsonObject | null> {
    const entries = [...this.#of(collection).values()].filter((entry) => entry.written);
    return new Map(entries.map(({ key, value }) => [key, value]));
  }

  /** Whether everything that was read is unchanged, apart from the records of bulk deletes. */
  async isCurrent(): Promise<boolean> {
    for (const [collection, entries] of this.#entries) {
      const read = [...entries.values()].filter(
        ({ expect, bulk }) => expect !== undefined && !bulk,
      );
      if (read.length === 0) continue;
      const keys = read.map(({ key }) => key);
      const records = await this.#database.get(collection, keys);
      if (read.some(({ expect }, at) => expect !== (records[at]?.version ?? 'absent')))
        return false;
    }
    return true;
  }

  /** Stores the writes, unless something that was read has changed. */
  async commit(): Promise<boolean> {
    // A store checks conditions only on writes, so a record that was only read is written back.
    const writes: PendingRecord[] = [];
    for (const entries of this.#entries.values()) for (const e of entries.values()) writes.push(e);
    if (!writes.some(({ written }) => written)) return this.isCurrent();
    const bulk = writes.filter((entry) => entry.bulk);
    if (bulk.length <= BULK_DELETE_SIZE) return this.#database.commit(writes);
    if (!(await this.isCurrent())) return false;
    this.split = true;
    const pace = new Pace();
    for (let at = 0; at < bulk.length; at += BULK_DELETE_SIZE) {
      if (!(await this.#database.commit(bulk.slice(at, at + BULK_DELETE_SIZE)))) return false;
      await pace.rest();
    }
    return this.#database.commit(writes.filter((entry) => !entry.bulk));
  }

  /** Lets the next transaction that waits for the same record start. */
  end(): void {
    this.#lock?.end();
  }
}
