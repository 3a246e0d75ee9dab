import type { AbstractCursor, ClientSession, Collection, Document, Timestamp } from 'mongodb';
import { throwIfAborted } from '../../src/errors.js';
import { closed } from '../../src/storage/store-errors.js';
import { catalogueOf, collectionOf } from './collections.js';
import type { MongoConnection } from './connection.js';
import type { StoredDocument } from './documents.js';
import { isFailure } from './failures.js';

/**
 * Large enough that a page needs one round trip, and small enough to parse without blocking for
 * long.
 */
const BATCH = 1024;

interface DriverOptions {
  readonly session: ClientSession;
  readonly signal: AbortSignal;
}

interface DriverReadOptions extends DriverOptions {
  readonly readConcern?: 'snapshot' | 'majority';
}

/**
 * The operations of one request. If one is aborted, closing the session kills it in the database
 * too.
 */
export class Session {
  readonly #session: ClientSession;
  readonly #abandon = new AbortController();
  #running = 0;
  #mustKill = false;

  /** With a `snapshot`, every read sees the state at that time, or the one that the first read saw. */
  constructor(
    readonly connection: MongoConnection,
    readonly snapshot: Timestamp | boolean = false,
    readonly signal?: AbortSignal,
  ) {
    this.#session = connection.client.startSession({
      snapshot: Boolean(snapshot),
      causalConsistency: false,
    });
    // The driver has no option for the time, and keeps here the one that its first read was given.
    if (typeof snapshot === 'object') Object.assign(this.#session, { snapshotTime: snapshot });
  }

  /** The time of the snapshot, once it has one. */
  get time(): Timestamp | undefined {
    return (this.#session as { snapshotTime?: Timestamp }).snapshotTime;
  }

  async run<T>(
    operation: (session: ClientSession) => Promise<T>,
    cursor?: AbstractCursor,
  ): Promise<T> {
    throwIfAborted(this.signal);
    if (this.connection.closed) throw closed();
    this.#running++;
    const running = operation(this.#session).finally(() => this.#running--);
    try {
      return await this.connection.watch(running, this.signal, cursor);
    } catch (error) {
      this.#mustKill ||= isFailure(error, 'unreachable');
      throwIfAborted(this.signal);
      throw error;
    }
  }

  /**
   * Sends one write until a primary answers. The driver alone would try twice, or only once if its monitor
   * is first to notice a lost server. A write that is given up is not sent when a server returns.
   */
  write<T>(operation: (options: DriverOptions) => Promise<T>): Promise<T> {
    const { serverSession } = this.#session;
    const { txnNumber } = serverSession;
    return this.connection.failover().retry(() => {
      // Every attempt gets the same number, by which MongoDB knows a write that it has applied.
      serverSession.txnNumber = txnNumber;
      return this.run((session) => operation({ session, signal: this.#abandon.signal }));
    });
  }

  read<T>(operation: (options: DriverReadOptions) => Promise<T>): Promise<T> {
    return this.run(() => operation(this.#readOptions()));
  }

  #readOptions(): DriverReadOptions {
    const options = { session: this.#session, signal: this.#abandon.signal };
    if (this.#session.inTransaction()) return options;
    return { ...options, readConcern: this.snapshot ? 'snapshot' : 'majority' };
  }

  collection(name: string): Collection<StoredDocument> {
    return collectionOf(this.connection, name);
  }

  /** Whether the catalogue lists a collection, in the state that this session reads. */
  async isRegistered(name: string): Promise<boolean> {
    const _id = this.collection(name).collectionName;
    const catalogue = catalogueOf(this.connection);
    return (await this.read((options) => catalogue.findOne({ _id }, options))) !== null;
  }

  /** The results of a pipeline, in batches that are not empty. */
  async *batches(name: string, pipeline: Document[]): AsyncGenerator<Document[]> {
    const options = { ...this.#readOptions(), allowDiskUse: true, batchSize: BATCH };
    const cursor = this.collection(name).aggregate(pipeline, options);
    try {
      while (await this.run(() => cursor.hasNext(), cursor)) yield cursor.readBufferedDocuments();
    } catch (error) {
      const unplaced = isFailure(error, 'noShardHistory') || isFailure(error, 'midSharding');
      const younger = unplaced && !(await this.isRegistered(name));
      // A collection whose set-up ended after the snapshot is empty in it.
      if (!younger) throw error;
    } finally {
      // In a snapshot session `close` leaves the server's cursor open; ending the session does not.
      if (cursor.id?.isZero() === false) this.#mustKill = true;
      if (this.#running === 0)
        await this.run(() => cursor.close(), cursor).catch(() => (this.#mustKill = true));
    }
  }

  async all(name: string, pipeline: Document[]): Promise<Document[]> {
    const documents: Document[] = [];
    for await (const batch of this.batches(name, pipeline)) documents.push(...batch);
    return documents;
  }

  /** Returns at once, so that a caller who gave up does not wait for the database. */
  close(): void {
    void this.connection.track(this.#end()).catch(() => undefined);
  }

  async #end(): Promise<void> {
    try {
      if (this.#running === 0 && !this.#mustKill) return;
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
