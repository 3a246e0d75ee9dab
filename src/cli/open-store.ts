import type { Store } from '../storage/store.js';
import { usage } from './failure.js';

export interface OpenOptions {
  /** `false` refuses a store that does not exist yet. */
  readonly create?: boolean;
  readonly readOnly?: boolean;
}

export interface StoreAddress {
  readonly type: 'sqlite' | 'lmdb' | 'mongodb';
  /** A path, or MongoDB's whole URL. */
  readonly location: string;
}

const FORMS = 'A store is sqlite:PATH, lmdb:PATH, mongodb://… or the path of a SQLite file.';

export function parseStoreUrl(url: string): StoreAddress {
  if (/^mongodb(\+srv)?:\/\//.test(url)) return { type: 'mongodb', location: url };
  // One letter before a colon is a Windows drive.
  const [, type = 'sqlite', location = url] = /^([a-z][a-z\d+]+):(?:\/\/)?(.*)$/is.exec(url) ?? [];
  // The rest of the URL is not shown, since it may hold a password.
  if (type !== 'sqlite' && type !== 'lmdb') throw usage(`"${type}:" is not a store. ${FORMS}`);
  if (location === '') throw usage(`The store has no path. ${FORMS}`);
  return { type, location };
}

/** A store's URL as it may be shown to others. MongoDB's options can hold secrets too. */
export const withoutCredentials = (url: string): string =>
  url.replace(/^(mongodb(?:\+srv)?:\/\/)(?:.*@)?([^?]*).*/s, '$1$2');

/** The store at a URL, not yet open. A command that only reads passes `create: false`. */
export async function storeAt(url: string, options: OpenOptions = {}): Promise<Store> {
  const { type, location } = parseStoreUrl(url);
  switch (type) {
    case 'sqlite':
      return (await import('../../adapters/sqlite/index.js')).sqlite(location, options);
    case 'lmdb':
      return (await import('../../adapters/lmdb/index.js')).lmdb(location, options);
    case 'mongodb':
      return (await import('../../adapters/mongodb/index.js')).mongodb(location, options);
  }
}
