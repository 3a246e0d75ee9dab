import type { Store, StoredRecord, Write } from '../../src/storage/store.js';

const BATCH = 8192;

/** A store that keeps parsed objects in this process's memory. */
export function memory(): Store {
  const collections = new Map<string, Map<string, StoredRecord>>();
  let version = 0;

  const allowed = ({ collection, key, expect }: Write): boolean =>
    expect === undefined || expect === (collections.get(collection)?.get(key)?.version ?? 'absent');

  return {
    get: (collection, keys) => keys.map((key) => collections.get(collection)?.get(key)),

    *scan(collection) {
      const records = [...(collections.get(collection)?.values() ?? [])];
      for (let at = 0; at < records.length; at += BATCH) yield records.slice(at, at + BATCH);
    },

    collections: () => [...collections.keys()],

    commit(writes) {
      if (!writes.every(allowed)) return false;
      for (const { collection, key, value } of writes) {
        const records = collections.get(collection) ?? new Map<string, StoredRecord>();
        if (value) records.set(key, { key, version: ++version, value });
        else records.delete(key);
        if (records.size > 0) collections.set(collection, records);
        else collections.delete(collection);
      }
      return true;
    },
  };
}
