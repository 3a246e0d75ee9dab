import type { Changes, Snapshot, StoredRecord } from '../../src/storage/store.js';
import type { JsonObject } from '../../src/value/json.js';
import { liveVersions } from './live-versions.js';
import { damaged, withStoreErrors, released } from '../../src/storage/store-errors.js';
import { escaped, REGISTRY, unescaped, type Head, type Tables, type TableView } from './tables.js';

const BATCH = 512;

interface SharedView extends Head {
  view: TableView;
  users: number;
}

const lost = (version: number): Error => damaged(`it lacks the record of version ${version}`);

/** Hands out snapshots. Those of one state share a view, as each view takes a connection or a reader slot. */
export class SnapshotPool {
  readonly #states = new Map<number, SharedView>();
  /** A collection keeps its number for good. */
  readonly numbers = new Map<string, number>();

  constructor(readonly tables: Tables) {}

  take(): DiskSnapshot {
    const view = this.tables.view();
    let head: Head;
    try {
      head = view.head();
    } catch (error) {
      view.release();
      throw error;
    }
    const state = this.#states.get(head.commit) ?? { ...head, view, users: 0 };
    this.#states.set(head.commit, state);
    // The newest view of a state takes over. One that overlapping queries kept open for ever would
    // pin SQLite's log, or the pages that LMDB frees as columns are saved.
    const earlier = state.view;
    state.view = view;
    if (earlier !== view) earlier.release();
    state.users++;
    return new DiskSnapshot(this, state);
  }

  leave(state: SharedView): void {
    if (state.users === 0 || --state.users > 0) return;
    this.#states.delete(state.commit);
    state.view.release();
  }

  releaseAll(): void {
    for (const state of this.#states.values()) {
      state.users = 1;
      this.leave(state);
    }
  }
}

export class DiskSnapshot implements Snapshot {
  readonly id: string;
  readonly commit: number;
  readonly #owner: SnapshotPool;
  #state: SharedView | undefined;

  constructor(owner: SnapshotPool, state: SharedView) {
    this.id = owner.tables.id;
    this.commit = state.commit;
    this.#owner = owner;
    this.#state = state;
  }

  get(collection: string, keys: readonly string[]): (StoredRecord | undefined)[] {
    return withStoreErrors(() => {
      const number = this.#number(collection);
      return keys.map((key) => {
        const version = number && this.#view.find(number, escaped(key));
        return version ? this.#record(version) : undefined;
      });
    });
  }

  *scan(collection: string): Generator<StoredRecord[]> {
    const versions = this.versions(collection);
    for (let at = 0; at < versions.length; at += BATCH) {
      const batch = versions.slice(at, at + BATCH);
      yield withStoreErrors(() => batch.map((version) => this.#record(version)));
    }
  }

  collections(): string[] {
    return withStoreErrors(() =>
      liveVersions(this.#view, REGISTRY, 0)
        .filter((number) => this.#view.blocks(number, 0).length > 0)
        .map((number) => this.#record(number).key),
    );
  }

  versions(collection: string): number[] {
    return withStoreErrors(() => {
      const number = this.#number(collection);
      return number ? liveVersions(this.#view, number, 0) : [];
    });
  }

  read(collection: string, versions: ArrayLike<number>, bytes = Infinity): JsonObject[] {
    return withStoreErrors(() =>
      this.readJson(collection, versions, bytes).map((json) => JSON.parse(json) as JsonObject),
    );
  }

  readJson(_collection: string, versions: ArrayLike<number>, bytes = Infinity): string[] {
    return withStoreErrors(() =>
      this.#view.texts(versions, bytes).map((json, index) => {
        if (json === undefined) throw lost(versions[index]!);
        // What is passed on is not parsed, so text that is cut short is caught here.
        if (!json.startsWith('{') || !json.endsWith('}')) JSON.parse(json);
        return json;
      }),
    );
  }

  keys(_collection: string, versions: ArrayLike<number>): string[] {
    return withStoreErrors(() => Array.from(versions, (version) => this.#stored(version)[0]));
  }

  lines(_collection: string, versions: ArrayLike<number>): Uint8Array | undefined {
    return withStoreErrors(() => this.#view.lines(versions));
  }

  changes(collection: string, since: number): Changes | undefined {
    return withStoreErrors(() => {
      const view = this.#view;
      if (since < this.#state!.forgotten || since > this.commit) return undefined;
      const number = this.#number(collection);
      if (!number) return { added: [], removed: [] };
      return { added: liveVersions(view, number, since), removed: view.removals(number, since) };
    });
  }

  release(): void {
    const state = this.#state;
    this.#state = undefined;
    if (state) this.#owner.leave(state);
  }

  /** A released view may already show another state, or in LMDB point at freed memory. */
  get #view(): TableView {
    if (!this.#state?.users) throw released();
    return this.#state.view;
  }

  #number(collection: string): number | undefined {
    const { numbers } = this.#owner;
    const number = numbers.get(collection) ?? this.#view.find(REGISTRY, escaped(collection));
    if (number) numbers.set(collection, number);
    return number;
  }

  #stored(version: number): [key: string, json: string] {
    const record = this.#view.record(version);
    if (!record) throw lost(version);
    return [unescaped(record[0]), record[1]];
  }

  #record(version: number): StoredRecord {
    const [key, json] = this.#stored(version);
    return { key, version, value: JSON.parse(json) as JsonObject };
  }
}
