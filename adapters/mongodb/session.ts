import type { AggregateOptions, ClientSession, Collection, Document } from 'mongodb';
import { throwIfAborted } from '../../src/errors.js';
import { collectionOf, isRegistered } from './catalogue.js';
import type { Connection } from './connection.js';
import type { StoredDocument } from './documents.js';
import { isFailure } from './failures.js';

/** Large enough that a page needs one round trip, and small enough to parse in one turn. */
const BATCH = 1024;

/** A range of keys that holds none. A router cannot tell, so it asks each shard. */
const NO_KEY = { _id: { $lt: 0 } } as Document;

/** The operations of one request. If one is given up, closing ends it in the database too. */
export class Session {
  readonly #session: ClientSession;
  readonly #abandon = new AbortController();
  #running = 0;
  #failed = false;

  /** With `snapshot`, every read sees the state that the first one saw. */
  constructor(
    readonly connection: Connection,
    readonly snapshot = false,
    readonly signal?: AbortSignal,
  ) {
    this.#session = connection.client.startSession({ snapshot, causalConsistency: false });
  }

  /** Opens a session on one state of some collections, with every write acknowledged so far. */
  static async ofLatest(
    connection: Connection,
    names: Iterable<string>,
    signal?: AbortSignal,
  ): Promise<Session> {
    // A router takes a snapshot at the latest time that it has heard of, and it has not heard of a
    // write through another router until it talks to that shard.
    if (connection.sharded) {
      const hear = (name: string): Promise<unknown> =>
        collectionOf(connection, name).find(NO_KEY).toArray();
      await connection
        .watch(Promise.all([...new Set(names)].map(hear)), signal)
        .finally(() => throwIfAborted(signal));
    }
    return new Session(connection, true, signal);
  }

  async run<T>(operation: (session: ClientSession) => Promise<T>): Promise<T> {
    throwIfAborted(this.signal);
    this.#running++;
    const running = operation(this.#session).finally(() => this.#running--);
    try {
      return await this.connection.watch(running, this.signal);
    } catch (error) {
      this.#failed ||= isFailure(error, 'unreachable');
      throwIfAborted(this.signal);
      throw error;
    }
  }

  collection(name: string): Collection<StoredDocument> {
    return collectionOf(this.connection, name);
  }

  /** The results of a pipeline, in batches that are not empty. */
  async *batches(
    name: string,
    pipeline: Document[],
    options: AggregateOptions = {},
  ): AsyncGenerator<Document[]> {
    const own = this.snapshot || this.#session.inTransaction();
    const cursor = this.collection(name).aggregate(pipeline, {
      session: this.#session,
      signal: this.#abandon.signal,
      allowDiskUse: true,
      batchSize: BATCH,
      ...(!own && { readConcern: 'majority' }),
      ...options,
    });
    try {
      while (await this.run(() => cursor.hasNext())) yield cursor.readBufferedDocuments();
    } catch (error) {
      const younger = isFailure(error, 'noShardHistory') && !(await isRegistered(this, name));
      // A collection that was made after the snapshot is empty in it.
      if (!younger) throw error;
    } finally {
      if (this.#running === 0)
        await this.run(() => cursor.close()).catch(() => (this.#failed = true));
    }
  }

  async all(name: string, pipeline: Document[], options?: AggregateOptions): Promise<Document[]> {
    const documents: Document[] = [];
    for await (const batch of this.batches(name, pipeline, options)) documents.push(...batch);
    return documents;
  }

  /** Returns at once, so that a caller who gave up does not wait for the database. */
  close(): void {
    void this.connection.track(this.#end()).catch(() => undefined);
  }

  async #end(): Promise<void> {
    try {
      if (this.#running === 0 && !this.#failed) return;
      // Dropping the socket stops an operation that the kill overtakes.
      this.#abandon.abort();
      // Keeps the driver from lending the session to another request, which a late kill would end.
      this.#session.serverSession.isDirty = true;
      await this.connection.kill(this.#session);
    } finally {
      void this.#session.endSession().catch(() => undefined);
    }
  }
}

/** Runs `work` in a session, and closes it. */
export async function within<T>(
  session: Session,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  try {
    return await work(session);
  } finally {
    session.close();
  }
}
