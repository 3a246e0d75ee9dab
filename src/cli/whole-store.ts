// Reading a store below the engine: every collection, as it was at one moment.
import { Code, TrommelError } from '../errors.js';
import { attempt } from '../storage/guarded.js';
import type { Records, Store } from '../storage/store.js';
import { storeAt, type OpenOptions } from './open-store.js';

export async function withStore<T>(
  url: string,
  options: OpenOptions,
  work: (store: Store) => Promise<T>,
): Promise<T> {
  const store = await storeAt(url, options);
  await attempt(() => store.open?.());
  try {
    return await work(store);
  } finally {
    await attempt(() => store.close?.());
  }
}

/** Runs `read` on one state of the store, whatever other processes commit meanwhile. */
export async function inOneState<T>(
  store: Store,
  read: (records: Records) => Promise<T>,
): Promise<T> {
  if (!store.snapshot) return store.consistent!(read);
  const snapshot = await store.snapshot();
  try {
    return await read(snapshot);
  } finally {
    snapshot.release();
  }
}

/** The collections that hold records, by name. Every store that a URL can name lists them. */
export async function collectionsOf(records: Records): Promise<string[]> {
  return (await records.collections!()).sort();
}

export async function requireEmpty(store: Store, subject: string): Promise<void> {
  if ((await collectionsOf(store)).length === 0) return;
  const message = `${subject} already holds data. Name a new or empty store.`;
  throw new TrommelError(Code.FAILED_PRECONDITION, 'STORE_NOT_EMPTY', message);
}
