import { diskStore, type DiskStore } from '../disk/disk-store.js';
import { resolveSettings, type StoreOptions } from '../disk/store-options.js';
import { openTables } from './open-tables.js';

export type { DiskStore, StoreOptions };

/** A store in one SQLite file, which several processes may share. It needs `better-sqlite3`. */
export function sqlite(path: string | URL, options: StoreOptions = {}): DiskStore {
  return diskStore(resolveSettings(path, options), openTables);
}
