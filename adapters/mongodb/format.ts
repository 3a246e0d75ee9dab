// The store's format, and the migration from an earlier one.
//
// A document's JSON text is the truth, and its form is derived from it. So a migration derives each
// form again, one atomic replacement a document, and no step of it can lose anything.
import type { Collection, Document } from 'mongodb';
import { Code, TrommelError } from '../../src/errors.js';
import type { StoredRecord } from '../../src/storage/store.js';
import { checkFormat, storeNotFound } from '../../src/storage/store-errors.js';
import { shown } from '../../src/wording.js';
import { registeredNames } from './catalogue.js';
import { catalogueOf } from './collections.js';
import type { MongoConnection } from './connection.js';
import { documentOf, RECORD, recordOf, type StoredDocument } from './documents.js';
import { failureOf, isFailure } from './failures.js';
import { CURRENT, FORMAT, VERSION } from './fields.js';
import { Session, within } from './session.js';
import { setUp } from './set-up.js';

const ENTRY = { _id: 'format' };
const OUTDATED = { $nor: [CURRENT] };
/** No form grows eightfold, so only a document above this size can outgrow MongoDB's limit. */
const LARGE = { $expr: { $gt: [{ $bsonSize: '$$ROOT' }, 2_000_000] } };

function cannotMigrate({ settings }: MongoConnection, why: string, cause: unknown): TrommelError {
  const message = `${settings.place} must be migrated to store format ${FORMAT}. ${why}`;
  return new TrommelError(Code.FAILED_PRECONDITION, 'STORE_NOT_MIGRATED', message, { cause });
}

/**
 * Makes MongoDB refuse documents of any other format. A process reads the format only when it opens
 * the store, so this is what stops an earlier release that is still running.
 */
async function addValidator(
  connection: MongoConnection,
  { collectionName }: Pick<Collection, 'collectionName'>,
): Promise<void> {
  const command = { collMod: collectionName, validator: CURRENT, writeConcern: connection.durable };
  await setUp(connection, () => connection.db.command(command));
}

/** Makes a collection that takes only documents of this format. */
export async function createValidated(session: Session, name: string): Promise<void> {
  const { connection } = session;
  const collection = session.collection(name);
  try {
    await setUp(connection, () =>
      connection.db.createCollection(collection.collectionName, { validator: CURRENT }),
    );
  } catch (error) {
    // An earlier release began to set it up.
    if (!isFailure(error, 'collectionExists')) throw error;
    await addValidator(connection, collection);
  }
}

/** The documents that match a query, as this format writes them. Each keeps its version. */
async function* rewritten(
  session: Session,
  name: string,
  $match: Document,
): AsyncGenerator<StoredDocument[]> {
  const rewrite = ({ key, version, value }: StoredRecord): StoredDocument => {
    try {
      return documentOf(key, version, value);
    } catch (cause) {
      const why = `${(cause as Error).message} Shrink or delete it in ${shown(name)} with the release that wrote it.`;
      throw cannotMigrate(session.connection, why, cause);
    }
  };
  for await (const batch of session.batches(name, [{ $match }, { $project: RECORD }])) {
    yield batch.map(recordOf).map(rewrite);
  }
}

/** Shuts out earlier releases. What could stop the migration is met first, while they still work. */
async function begin(session: Session): Promise<void> {
  const { connection } = session;
  const catalogue = catalogueOf(connection);
  for (const name of await registeredNames(session)) {
    for await (const fitting of rewritten(session, name, LARGE)) void fitting;
  }
  try {
    // From here on an earlier release registers no collection, so the list that follows is whole.
    await addValidator(connection, catalogue);
    for (const name of await registeredNames(session)) {
      await addValidator(connection, session.collection(name));
    }
  } catch (error) {
    if (!isFailure(error, 'refused')) throw error;
    const why =
      'Open it once for writing as a user who also has the action collMod, which is in the role dbAdmin.';
    throw cannotMigrate(connection, why, error);
  }
  const begun = { $set: { ...CURRENT, version: FORMAT, migrating: true } };
  await session.run((own) =>
    catalogue.updateOne({ ...ENTRY, version: { $lt: FORMAT } }, begun, { session: own }),
  );
}

/** Gives whether it found any. A document that was written or deleted meanwhile is left as it is. */
async function rewriteOutdated(session: Session, name: string): Promise<boolean> {
  let found = false;
  for await (const documents of rewritten(session, name, OUTDATED)) {
    found = true;
    const operations = documents.map((replacement) => {
      const filter = { _id: replacement._id, [VERSION]: replacement[VERSION], ...OUTDATED };
      return { replaceOne: { filter, replacement } };
    });
    await session.run((own) =>
      session.collection(name).bulkWrite(operations, { session: own, ordered: false }),
    );
  }
  return found;
}

/** Each step may be repeated, by this process or by several at once. */
async function migrate(session: Session, version: number): Promise<void> {
  if (version < FORMAT) await begin(session);
  for (const name of await registeredNames(session)) while (await rewriteOutdated(session, name));
  const catalogue = catalogueOf(session.connection);
  await session.run((own) =>
    catalogue.updateOne(ENTRY, { $unset: { migrating: true } }, { session: own }),
  );
}

/** Checks the store's format. Where that is allowed, it makes a missing store and migrates an old one. */
export async function openFormat(connection: MongoConnection): Promise<void> {
  const { place, create, readOnly } = connection.settings;
  const catalogue = catalogueOf(connection);
  let found = await connection.watch(catalogue.findOne(ENTRY));
  if (!found) {
    if (!create) throw storeNotFound(place);
    const fresh = { $setOnInsert: { version: FORMAT } };
    const options = { upsert: true, returnDocument: 'after' } as const;
    found = await connection.watch(catalogue.findOneAndUpdate(ENTRY, fresh, options));
  }
  const version = checkFormat(place, found?.version, FORMAT);
  if (version === FORMAT && !found?.migrating) return;
  if (readOnly) connection.outdated = true;
  else {
    await within(new Session(connection), (session) => migrate(session, version)).catch(
      (error: unknown) => Promise.reject(failureOf(error)),
    );
  }
}
