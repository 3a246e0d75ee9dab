// What a store needs of the database: a deployment with transactions, shards and indexes.
import type { Document, IndexDescription } from 'mongodb';
import { Code, TrommelError } from '../../src/errors.js';
import type { Path } from '../../src/value/path.js';
import { register } from './catalogue.js';
import type { MongoConnection } from './connection.js';
import { fieldOf, INDEXED_NAMESPACE, type Part } from './fields.js';
import { createValidated } from './format.js';
import { Session, within } from './session.js';
import { setUp } from './set-up.js';
import { prepareNotes } from './snapshots.js';

/** MongoDB 8.0 */
const OLDEST_WIRE_VERSION = 25;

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
      const { connection } = this;
      ready = connection
        .failover()
        .retry(() => within(new Session(connection), (session) => this.#setUp(session, name)));
      ready.catch(() => this.#ready.delete(name));
      this.#ready.set(name, ready);
    }
    return ready;
  }

  async #setUp(session: Session, name: string): Promise<void> {
    const { connection } = this;
    const { client, sharded, settings } = connection;
    const collection = session.collection(name);
    const index = async (indexes: IndexDescription[]): Promise<void> => {
      if (indexes.length === 0) return;
      // By default a build waits for every member, also for one that is down.
      await setUp(connection, () =>
        collection.createIndexes(indexes, { commitQuorum: 'majority' }),
      );
    };
    // Private collections are small and read by key, and shards and indexes would only slow them.
    const isPrivate = name.startsWith('_');
    const joinIndexes = isPrivate ? [] : indexesOn(this.joinKeysOf(name), ['scalars']);
    if (sharded) await setUp(connection, () => prepareNotes(connection));
    // A collection may be older than one of its join keys. Making an index that exists does nothing.
    if (await session.isRegistered(name)) await index(joinIndexes);
    else {
      await createValidated(session, name);
      if (!isPrivate) {
        const shard: Document = { shardCollection: collection.namespace, key: { _id: 'hashed' } };
        if (sharded) await setUp(connection, () => client.db('admin').command(shard));
        await index([indexOn(INDEXED_NAMESPACE), ...joinIndexes]);
      }
      await register(session, name);
    }
    await index(indexesOn(settings.indexes.get(name) ?? [], ['scalars', 'times', 'numbers']));
  }
}
