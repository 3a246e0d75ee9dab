// The MongoDB collections of a store: `trommel`, which is its catalogue, and those that hold records.
import { createHash } from 'node:crypto';
import type { Collection } from 'mongodb';
import type { MongoConnection } from './connection.js';
import type { StoredDocument } from './documents.js';

const CATALOGUE = 'trommel';

interface CatalogueEntry {
  _id: string;
  /** The JSON of a collection's name. */
  name?: string;
  version?: number;
  /** Some documents may still be of an earlier format. */
  migrating?: boolean;
}

export function catalogueOf({ db }: MongoConnection): Collection<CatalogueEntry> {
  return db.collection<CatalogueEntry>(CATALOGUE);
}

/** MongoDB limits the length and the characters of a name, so unusual ones go by their hash. */
export function collectionOf({ db }: MongoConnection, name: string): Collection<StoredDocument> {
  const hash = (): string => createHash('sha256').update(JSON.stringify(name)).digest('hex');
  return db.collection(`${CATALOGUE}.${/^[\w-]{1,63}$/.test(name) ? name : hash()}`);
}
