// The catalogue holds the store's format, and one entry for each collection of records.
import { catalogueOf } from './collections.js';
import { CURRENT } from './fields.js';
import type { Session } from './session.js';

/** A collection is registered once it is sharded and indexed, and before it gets any record. */
export async function register(session: Session, name: string): Promise<void> {
  const _id = session.collection(name).collectionName;
  const entry = { name: JSON.stringify(name), ...CURRENT };
  const catalogue = catalogueOf(session.connection);
  await session.run((own) => catalogue.replaceOne({ _id }, entry, { session: own, upsert: true }));
}

export async function registeredNames(session: Session): Promise<string[]> {
  const catalogue = catalogueOf(session.connection);
  const entries = await session.read((options) => catalogue.find({}, options).toArray());
  return entries.flatMap(({ name }) => (name === undefined ? [] : [JSON.parse(name) as string]));
}
