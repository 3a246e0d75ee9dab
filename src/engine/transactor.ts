import type { Database } from './database.js';
import { Code, TrommelError } from '../errors.js';
import { WriteSet } from './write-set.js';
import { KeyLocks } from './key-locks.js';

/** Runs some work on a write set, whose writes are stored when the transaction ends. */
export type RunTransaction = <T>(work: (writeSet: WriteSet) => Promise<T>) => Promise<T>;

/** A transaction gives up only after both this many attempts and this long. */
const MIN_ATTEMPTS = 10;
const RETRY_FOR_MS = 20_000;
const LONGEST_PAUSE_MS = 50;

/** A random pause, so that conflicting transactions do not retry at the same moment. */
function backOff(attempt: number): Promise<void> {
  const ms = Math.random() * Math.min(2 ** attempt, LONGEST_PAUSE_MS);
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** A failed transaction normally stores nothing, so the error says that this one may have. */
function partlyDeleted(error: TrommelError): TrommelError {
  const message = `${error.message} The forced delete was interrupted: some of the namespace's objects may be gone. It is safe to repeat the delete, which finishes it.`;
  return new TrommelError(error.code, error.reason, message, error);
}

/** Runs optimistic transactions: each is tried until its conditions hold when it commits. */
export class Transactor {
  readonly #database: Database;
  readonly #locks = new KeyLocks();
  readonly #running = new Set<Promise<unknown>>();

  constructor(database: Database) {
    this.#database = database;
  }

  readonly run: RunTransaction = async (work) => {
    let latest: WriteSet | undefined;
    let split = false;
    const result = this.#retry((writeSet) => {
      split ||= latest?.split ?? false;
      return work((latest = writeSet));
    });
    this.#running.add(result);
    try {
      return await result;
    } catch (error) {
      throw (split || latest?.split) && error instanceof TrommelError
        ? partlyDeleted(error)
        : error;
    } finally {
      this.#running.delete(result);
    }
  };

  /** Waits for the transactions that have begun. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.#running);
  }

  async #retry<T>(work: (writeSet: WriteSet) => Promise<T>): Promise<T> {
    let giveUpAt: number | undefined;
    for (let attempt = 1; ; attempt++) {
      const outcome = await this.#attempt(work);
      if (outcome) return outcome.result;
      giveUpAt ??= performance.now() + RETRY_FOR_MS;
      if (attempt >= MIN_ATTEMPTS && performance.now() > giveUpAt) {
        const message = `Other writes changed what this one read, ${attempt} times running. Try again.`;
        throw new TrommelError(Code.ABORTED, 'WRITE_CONFLICT', message);
      }
      if (attempt > 1) await backOff(attempt);
    }
  }

  async #attempt<T>(work: (writeSet: WriteSet) => Promise<T>): Promise<{ result: T } | undefined> {
    const writeSet = new WriteSet(this.#database, this.#locks);
    try {
      let result: T;
      try {
        result = await work(writeSet);
      } catch (error) {
        // Inconsistent reads can cause an error that a retry would not, so only a current attempt
        // fails.
        if (await writeSet.isCurrent().catch(() => true)) throw error;
        return undefined;
      }
      return (await writeSet.commit()) ? { result } : undefined;
    } finally {
      writeSet.end();
    }
  }
}
