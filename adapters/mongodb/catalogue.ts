// The store's own collection, `trommel`: the format, and one entry for each collection of records.
import { createHash } from 'node:crypto';
import type { Collection } from 'mongodb';
import type { Connection } from './connection.js';
import type { StoredDocument } from './documents.js';
import type { Session } from './session.js';

const CATALOGUE = 'trommel';

interface Entry {
  _id: string;
  /** The JSON of a collection's name. */
  name?: string;
  version?: unknown;
}

export function catalogueOf({ db }: Connection): Collection<Entry> {
  return db.collection<Entry>(CATALOGUE);
}

/** MongoDB limits the length and the characters of a name, so unusual ones go by their hash. */
export function collectionOf({ db }: Connection, name: string): Collection<StoredDocument> {
  const hash = (): string => createHash('sha256').update(JSON.stringify(name)).digest('hex');
  return db.collection(`${CATALOGUE}.${/^[\w-]{1,63}$/.test(name) ? name : hash()}`);
}

/** A collection is registered once it is sharded and indexed, and before it gets any record. */
export async function register(session: Session, name: string): Promise<void> {
  const _id = session.collection(name).collectionName;
  const entry = { name: JSON.stringify(name) };
  const catalogue = catalogueOf(session.connection);
  await session.run((own) => catalogue.replaceOne({ _id }, entry, { session: own, upsert: true }));
}

export async function isRegistered(session: Session, name: string): Promise<boolean> {
  const _id = session.collection(name).collectionName;
  const catalogue = catalogueOf(session.connection);
  return (await session.read((options) => catalogue.findOne({ _id }, options))) !== null;
}

export async function registeredNames(session: Session): Promise<string[]> {
  const catalogue = catalogueOf(session.connection);
  const entries = await session.read((options) => catalogue.find({}, options).toArray());
  return entries.flatMap(({ name }) => (name === undefined ? [] : [JSON.parse(name) as string]));
}
