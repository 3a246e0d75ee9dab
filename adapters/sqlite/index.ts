import { diskStore, type DiskStore } from '../disk/disk-store.js';
import { imported } from '../disk/driver.js';
import { resolveSettings, STORE_RULES, type StoreOptions } from '../disk/store-options.js';
import { openTables } from './open-tables.js';

export type { DiskStore, StoreOptions };

export interface SqliteOptions extends StoreOptions {
  /** Past this size of the write-ahead log, writes wait for it to be emptied. The default is 64 MiB. */
  readonly walBytes?: number | undefined;
  /** The imported `better-sqlite3`, for a bundler that must see the import. */
  readonly driver?: object | undefined;
}

const DRIVER = [
  (value: unknown): boolean => typeof imported(value ?? {}) === 'function',
  'the imported package better-sqlite3',
] as const;

const BYTES = [
  (value: unknown): boolean => Number.isSafeInteger(value) && (value as number) > 0,
  'a whole number above 0',
] as const;

/** A store in one SQLite file, which several processes may share. It needs `better-sqlite3`. */
export function sqlite(path: string | URL, options: SqliteOptions = {}): DiskStore {
  const settings = resolveSettings(path, options, {
    ...STORE_RULES,
    walBytes: BYTES,
    driver: DRIVER,
  });
  const { walBytes, driver } = options;
  return diskStore(settings, () => openTables(settings, walBytes, driver && imported(driver)));
}
