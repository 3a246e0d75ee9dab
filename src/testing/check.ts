import type { Records, Store, StoredRecord, Write } from '../storage/store.js';
import type { JsonObject } from '../value/json.js';

/** What a check of an optional part gives for a store without that part. */
export interface Skipped {
  readonly lacks: string;
}

/** Checks by name. Each is given a new, empty store. */
export type Checks = Record<string, (store: Store) => Promise<Skipped | void>>;

export const put = (key: string, value: JsonObject, more?: Partial<Write>): Write => ({
  collection: 'Thing',
  key,
  value,
  ...more,
});

export const remove = (key: string, more?: Partial<Write>): Write => ({
  collection: 'Thing',
  key,
  value: null,
  ...more,
});

export const numbered = (count: number): Write[] =>
  Array.from({ length: count }, (_, n) => put(`k${n}`, { n }));

export async function one(
  records: Records,
  key: string,
  collection = 'Thing',
): Promise<StoredRecord | undefined> {
  return (await records.get(collection, [key]))[0];
}

export async function all(records: Records, collection = 'Thing'): Promise<StoredRecord[]> {
  const batches: StoredRecord[][] = [];
  for await (const batch of records.scan(collection)) batches.push(batch);
  return batches.flat();
}

/** A collection's values by key, as `scan` gives them. */
export async function contents(records: Records, collection?: string): Promise<JsonObject> {
  return Object.fromEntries((await all(records, collection)).map(({ key, value }) => [key, value]));
}
