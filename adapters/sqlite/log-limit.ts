import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SqliteConnection } from './connection.js';

const FIRST_WAIT_MS = 2000;
const LONGEST_WAIT_MS = 16_000;
const POLL_MS = 5;

/**
 * Bounds the write-ahead log. SQLite restarts it only when no reader needs it, which never happens
 * while queries overlap and writes go on. So past the limit, writes wait for the readers of earlier
 * states to finish.
 *
 * A reader may outlast the wait, or be the very caller that is writing. Writes then go on until the
 * log has doubled, and next wait twice as long.
 */
export class LogLimit {
  #allowed: number;
  #waitMs = FIRST_WAIT_MS;
  #emptying: Promise<void> | undefined;

  constructor(
    private readonly path: string,
    private readonly limit: number,
  ) {
    this.#allowed = limit;
  }

  /** Resolves when a write may go ahead. */
  async makeRoom(writer: SqliteConnection): Promise<void> {
    if (this.#isFull()) {
      await (this.#emptying ??= this.#empty(writer).finally(() => (this.#emptying = undefined)));
    }
  }

  #size(): number {
    return statSync(`${this.path}-wal`, { throwIfNoEntry: false })?.size ?? 0;
  }

  #isFull(): boolean {
    const size = this.#size();
    if (size <= this.limit) [this.#allowed, this.#waitMs] = [this.limit, FIRST_WAIT_MS];
    return size > this.#allowed;
  }

  async #empty(writer: SqliteConnection): Promise<void> {
    const deadline = performance.now() + this.#waitMs;
    do {
      // It copies what it can into the file, and reports a reader in its result, not as an error.
      writer.one('PRAGMA wal_checkpoint(TRUNCATE)');
      if (!this.#isFull()) return;
      await sleep(POLL_MS);
    } while (performance.now() < deadline);
    // Doubling from the limit makes the writers of several processes wait at the same sizes.
    for (const size = this.#size(); this.#allowed < size;) this.#allowed *= 2;
    this.#waitMs = Math.min(this.#waitMs * 2, LONGEST_WAIT_MS);
  }
}
