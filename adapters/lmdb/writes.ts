import { Queue } from '../../src/queue.js';
import { TableAccess, type LmdbDatabase } from './table-access.js';
import { Table, type LmdbKey } from './keys.js';

/** lmdb's flags for a transaction that can be undone and commits at once, and for skipping its flush. */
const WHOLE = 0b11;
const NO_FLUSH = 0x10000;

const NEVER_STORED: LmdbKey = [Table.HEAD, 'none'];

/**
 * The write transactions of one environment, one at a time.
 *
 * They are synchronous. lmdb's other kind holds the lock on a thread that waits for this one, so a
 * `process.exit()` meanwhile would hang for ever, and lock every other process out.
 */
export class Writes {
  readonly #queue = new Queue();

  constructor(private readonly database: LmdbDatabase) {}

  run<T>(work: (writer: TableAccess) => T, flush: boolean): Promise<T> {
    const { database } = this;
    return this.#queue.run(async () => {
      // Removing nothing makes lmdb's thread do the waiting, if another process has the lock.
      await database.remove(NEVER_STORED);
      // A killed reader keeps its slot, and no page freed since then is reused until that is cleared.
      database.readerCheck();
      const flags = flush ? WHOLE : WHOLE | NO_FLUSH;
      return database.transactionSync(() => work(new TableAccess(database)), flags);
    });
  }
}
