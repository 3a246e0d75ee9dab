import { diskStore, type DiskStore } from '../disk/disk-store.js';
import { imported } from '../disk/driver.js';
import { resolveSettings, STORE_RULES, type StoreOptions } from '../disk/store-options.js';
import { openTables } from './open-tables.js';

export type { DiskStore, StoreOptions };

export interface LmdbOptions extends StoreOptions {
  /** The imported `lmdb`, for a bundler that must see the import. */
  readonly driver?: object | undefined;
}

const DRIVER = [
  (value: unknown): boolean => typeof imported<{ open?: unknown }>(value ?? {}).open === 'function',
  'the imported package lmdb',
] as const;

/** A store in a folder of LMDB files, which several processes may share. It needs `lmdb`. */
export function lmdb(directory: string | URL, options: LmdbOptions = {}): DiskStore {
  const settings = resolveSettings(directory, options, { ...STORE_RULES, driver: DRIVER });
  const { driver } = options;
  return diskStore(settings, () => openTables(settings, driver && imported(driver)));
}
