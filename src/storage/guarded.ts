import { storeFailed, TrommelError } from '../errors.js';
import type { Awaitable, Records, Snapshot, Store } from './store.js';

function rethrow(cause: unknown): never {
  throw cause instanceof TrommelError ? cause : storeFailed(cause);
}

/** Makes a call to a store, whose failure of any kind becomes a `TrommelError`. */
export function attempt<T>(call: () => Awaitable<T>): Awaitable<T> {
  try {
    const result = call();
    return result instanceof Promise ? result.catch(rethrow) : result;
  } catch (error) {
    return rethrow(error);
  }
}

function guardedRecords(records: Records): Records {
  return {
    get: (collection, keys) => attempt(() => records.get(collection, keys)),
    async *scan(collection) {
      try {
        yield* records.scan(collection);
      } catch (error) {
        rethrow(error);
      }
    },
  };
}

function guardedSnapshot(snapshot: Snapshot): Snapshot {
  const { get, scan } = guardedRecords(snapshot);
  return {
    get,
    scan,
    id: snapshot.id,
    commit: snapshot.commit,
    versions: (collection) => attempt(() => snapshot.versions(collection)),
    read: (collection, versions, bytes) =>
      attempt(() => snapshot.read(collection, versions, bytes)),
    readJson: snapshot.readJson && ((...given) => attempt(() => snapshot.readJson!(...given))),
    lines:
      snapshot.lines &&
      ((collection, versions) => attempt(() => snapshot.lines!(collection, versions))),
    changes: (collection, since) => attempt(() => snapshot.changes(collection, since)),
    release: () => attempt(() => snapshot.release()),
  };
}

/** The reads and writes of a store, failing only with `TrommelError`. */
export function guarded(store: Store): Store {
  return {
    ...guardedRecords(store),
    commit: (writes) => attempt(() => store.commit(writes)),
    snapshot:
      store.snapshot && (() => attempt(async () => guardedSnapshot(await store.snapshot!()))),
    chunks: store.chunks,
  };
}
