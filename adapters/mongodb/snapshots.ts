// One state of the store, with every write acknowledged so far by any process.
//
// On a replica set a snapshot session is just that. A cluster needs two more steps:
// - A router takes its snapshot at the latest time that it has heard of, and it has not heard of a write
//   through another router until it talks to that shard. So each shard is asked for the time first.
// - A transaction across shards gets its time before each shard has finished it. A cursor's first batch
//   waits for that, but later batches do not, and a router runs a pipeline wholly in later batches. It
//   would see part of a transaction. So each transaction leaves a note of its keys until it is finished
//   everywhere, and a snapshot waits on the noted keys before it is used.
import { ObjectId, type Collection, type Document, type Timestamp } from 'mongodb';
import { throwIfAborted } from '../../src/errors.js';
import { collectionOf } from './collections.js';
import type { MongoConnection } from './connection.js';
import { inCommands } from './documents.js';
import { VERSION } from './fields.js';
import { Session } from './session.js';

interface Note {
  readonly _id: ObjectId;
  readonly at: Date;
  /** The JSON of the collection's name. */
  readonly name: string;
  readonly keys: string[];
}

/** A range of keys that holds none. A router cannot tell, so it asks each shard. */
const NO_KEY = { _id: { $lt: 0 } };
const ONE_BATCH = { batchSize: 1_000_000, projection: { _id: 1 } };
/** A writer that dies leaves its notes behind, long after MongoDB has finished its transaction. */
const NOTE_SECONDS = 3600;

const notesOf = ({ db }: MongoConnection): Collection<Note> => db.collection('trommel_commits');

export function prepareNotes(connection: MongoConnection): Promise<unknown> {
  return notesOf(connection).createIndex({ at: 1 }, { expireAfterSeconds: NOTE_SECONDS });
}

/** Notes, inside a transaction, the keys that it writes. Call the result once it is committed. */
export async function noteKeys(
  session: Session,
  keys: Iterable<[name: string, keys: string[]]>,
): Promise<() => void> {
  const { connection } = session;
  const notes = [...keys].flatMap(([name, all]) =>
    Array.from(
      inCommands(all, (key) => [key]),
      (some) => ({ _id: new ObjectId(), at: new Date(), name: JSON.stringify(name), keys: some }),
    ),
  );
  await session.run((own) => notesOf(connection).insertMany(notes, { session: own }));
  return () => {
    const done = { _id: { $in: notes.map(({ _id }) => _id) } };
    const removal = notesOf(connection).deleteMany(done, { writeConcern: { w: 1 } });
    void connection.track(connection.watch(removal));
  };
}

/** Waits until every transaction in a session's snapshot is finished on all its shards. */
async function settle(session: Session): Promise<void> {
  const notes = notesOf(session.connection);
  for (const id of await session.read((options) =>
    notes.find({}, { ...options, ...ONE_BATCH }).toArray(),
  )) {
    const { name, keys } = (await session.read((options) => notes.findOne(id, options)))!;
    // No record has version 0, so each is read and none is sent.
    const unmatched: Document = { _id: { $in: keys }, [VERSION]: 0 };
    const records = session.collection(JSON.parse(name) as string);
    await session.read((options) => records.find(unmatched, options).toArray());
  }
}

export class Snapshots {
  /** The latest time that is known to be settled. An idle cluster stays at one time. */
  #settled: Timestamp | undefined;

  constructor(readonly connection: MongoConnection) {}

  /** Opens a session on the latest state of some collections. */
  async open(names: readonly string[], signal?: AbortSignal): Promise<Session> {
    const { connection } = this;
    if (!connection.sharded || names.length === 0) return new Session(connection, true, signal);
    const time = await this.#timeOf(names, signal).finally(() => throwIfAborted(signal));
    const session = new Session(connection, time, signal);
    try {
      if (!this.#settled?.equals(time)) await settle(session);
    } catch (error) {
      session.close();
      throw error;
    }
    this.#settled = time;
    return session;
  }

  async #timeOf(names: readonly string[], signal: AbortSignal | undefined): Promise<Timestamp> {
    const { connection } = this;
    const ask = async (name: string): Promise<Timestamp> => {
      const find = collectionOf(connection, name).collectionName;
      const reply = await connection.db.command({
        find,
        filter: NO_KEY,
        readConcern: { level: 'local' },
      });
      return reply.$clusterTime.clusterTime;
    };
    const times = await connection.watch(Promise.all([...new Set(names)].map(ask)), signal);
    return times.reduce((latest, time) => (time.greaterThan(latest) ? time : latest));
  }
}
