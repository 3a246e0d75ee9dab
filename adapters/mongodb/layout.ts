// What a store needs of the database: a deployment with transactions, its format, shards and indexes.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Document, IndexDescription } from 'mongodb';
import { Code, TrommelError } from '../../src/errors.js';
import type { Path } from '../../src/value/path.js';
import { checkFormat, storeNotFound } from '../../src/storage/store-errors.js';
import { register } from './catalogue.js';
import { catalogueOf } from './collections.js';
import type { MongoConnection } from './connection.js';
import { isFailure } from './failures.js';
import { fieldOf, INDEXED_NAMESPACE, type Part } from './fields.js';
import { Session, within } from './session.js';
import { prepareNotes } from './snapshots.js';

/** The version of the layout that this release writes, and the newest that it reads. */
const FORMAT = 1;
/** MongoDB 8.0 */
const OLDEST_WIRE_VERSION = 25;
const SET_UP_ATTEMPTS = 20;

const unfit = (reason: string, message: string): TrommelError =>
  new TrommelError(Code.FAILED_PRECONDITION, reason, message);

/** Refuses a deployment that cannot keep the store's promises, and notes whether it is sharded. */
export async function checkDeployment(connection: MongoConnection): Promise<void> {
  const { place } = connection.settings;
  const hello = await connection.watch(connection.db.command({ hello: 1 }));
  connection.sharded = hello.msg === 'isdbgrid';
  if (!connection.sharded && !hello.setName) {
    const message =
      `${place} is not a replica set or a sharded cluster, so it has no transactions. ` +
      'A replica set of one will do: start mongod with --replSet, and run rs.initiate().';
    throw unfit('UNSUPPORTED_DEPLOYMENT', message);
  }
  if ((hello.maxWireVersion as number) < OLDEST_WIRE_VERSION) {
    throw unfit('UNSUPPORTED_DEPLOYMENT', `${place} is older than MongoDB 8.0.`);
  }
}

/** Checks the store's format, and makes the store first if it is missing and that is allowed. */
export async function openFormat(connection: MongoConnection): Promise<void> {
  const { place, create } = connection.settings;
  const catalogue = catalogueOf(connection);
  const id = { _id: 'format' };
  let found = await connection.watch(catalogue.findOne(id));
  if (!found) {
    if (!create) throw storeNotFound(place);
    const fresh = { $setOnInsert: { version: FORMAT } };
    const options = { upsert: true, returnDocument: 'after' } as const;
    found = await connection.watch(catalogue.findOneAndUpdate(id, fresh, options));
  }
  checkFormat(place, found?.version, FORMAT);
}

/** With `_id` last, equal values come in uuid order, and a shard can tell its own from the index. */
function indexOn(field: string): IndexDescription {
  const key = new Map([field, '_id'].map((name) => [name, 1]));
  return { key, partialFilterExpression: { [field]: { $exists: true } } };
}

function indexesOn(paths: readonly Path[], parts: readonly Part[]): IndexDescription[] {
  const fields = paths.flatMap((path) => parts.map((part) => fieldOf(path, part)));
  return [...new Set(fields)].filter((field) => field !== '_id').map(indexOn);
}

export type JoinKeysOf = (collection: string) => readonly Path[];

/** Makes each collection ready before its first write. */
export class Layout {
  readonly #ready = new Map<string, Promise<void>>();

  constructor(
    readonly connection: MongoConnection,
    readonly joinKeysOf: JoinKeysOf,
  ) {}

  prepare(name: string): Promise<void> {
    let ready = this.#ready.get(name);
    if (!ready) {
      ready = within(new Session(this.connection), (session) => this.#setUp(session, name));
      ready.catch(() => this.#ready.delete(name));
      this.#ready.set(name, ready);
    }
    return ready;
  }

  async #setUp(session: Session, name: string): Promise<void> {
    const { db, client, sharded, settings } = this.connection;
    const collection = session.collection(name);
    const index = async (indexes: IndexDescription[]): Promise<void> => {
      if (indexes.length > 0) await this.#retryWhileBusy(() => collection.createIndexes(indexes));
    };
    // Private collections are small and read by key, and shards and indexes would only slow them.
    const isPrivate = name.startsWith('_');
    const joinIndexes = isPrivate ? [] : indexesOn(this.joinKeysOf(name), ['scalars']);
    if (sharded) await this.#retryWhileBusy(() => prepareNotes(this.connection));
    // A collection may be older than one of its join keys. Making an index that exists does nothing.
    if (await session.isRegistered(name)) await index(joinIndexes);
    else {
      if (isPrivate)
        await this.#retryWhileBusy(() => db.createCollection(collection.collectionName));
      else {
        const shard: Document = { shardCollection: collection.namespace, key: { _id: 'hashed' } };
        if (sharded) await this.#retryWhileBusy(() => client.db('admin').command(shard));
        await index([indexOn(INDEXED_NAMESPACE), ...joinIndexes]);
      }
      await register(session, name);
    }
    await index(indexesOn(settings.indexes.get(name) ?? [], ['scalars', 'times', 'integers']));
  }

  /** Each step may be repeated, and several servers may start on a new store at once. */
  async #retryWhileBusy(step: () => Promise<unknown>): Promise<unknown> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.connection.watch(step());
      } catch (error) {
        if (!isFailure(error, 'busy') || attempt === SET_UP_ATTEMPTS) throw error;
        await sleep(100 * attempt);
      }
    }
  }
}
