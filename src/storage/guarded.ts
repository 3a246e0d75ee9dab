import { Code, TrommelError } from '../errors.js';
import type { Awaitable, Records, Snapshot, Store } from './store.js';

function storeFailed(cause: unknown): never {
  if (cause instanceof TrommelError) throw cause;
  const message = `The store failed: ${cause instanceof Error ? cause.message : String(cause)}`;
  throw new TrommelError(Code.UNAVAILABLE, 'STORE_FAILED', message, { cause });
}

/** Makes a call to a store, whose failure of any kind becomes a `TrommelError`. */
export function attempt<T>(call: () => Awaitable<T>): Awaitable<T> {
  try {
    const result = call();
    return result instanceof Promise ? result.catch(storeFailed) : result;
  } catch (error) {
    return storeFailed(error);
  }
}

function guardedRecords(records: Records): Records {
  return {
    get: (collection, keys) => attempt(() => records.get(collection, keys)),
    async *scan(collection) {
      try {
        yield* records.scan(collection);
      } catch (error) {
        storeFailed(error);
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
    read: (collection, versions) => attempt(() => snapshot.read(collection, versions)),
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
