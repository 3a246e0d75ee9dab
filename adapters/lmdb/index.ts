import { diskStore, type DiskStore } from '../disk/disk-store.js';
import { resolveSettings, STORE_RULES, type StoreOptions } from '../disk/store-options.js';
import { openTables } from './open-tables.js';

export type { DiskStore, StoreOptions };

/** A store in a folder of LMDB files, which several processes may share. It needs `lmdb`. */
export function lmdb(directory: string | URL, options: StoreOptions = {}): DiskStore {
  return diskStore(resolveSettings(directory, options, STORE_RULES), openTables);
}
