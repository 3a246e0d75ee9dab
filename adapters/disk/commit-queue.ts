import { setImmediate as nextTurn } from 'node:timers/promises';
import { TrommelError } from '../../src/errors.js';
import type { Write } from '../../src/storage/store.js';
import { applyBatches } from './apply-batches.js';
import type { Tables } from './tables.js';

interface Waiting {
  readonly batch: readonly Write[];
  resolve(stored: boolean): void;
  reject(error: unknown): void;
}

/** Gathers the batches that arrive together into one transaction, and so one flush. */
export class CommitQueue {
  #waiting: Waiting[] = [];
  #running: Promise<void> | undefined;

  constructor(private readonly tables: Tables) {}

  add(batch: readonly Write[]): Promise<boolean> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ batch, resolve, reject });
      this.#running ??= this.#run();
    });
  }

  async drained(): Promise<void> {
    await this.#running;
  }

  async #run(): Promise<void> {
    do {
      await nextTurn();
      await this.#store(this.#waiting.splice(0));
    } while (this.#waiting.length > 0);
    this.#running = undefined;
  }

  async #store(group: Waiting[]): Promise<void> {
    try {
      const batches = group.map(({ batch }) => batch);
      const stored = await this.tables.write((writer) => applyBatches(writer, batches));
      group.forEach((waiting, index) => waiting.resolve(stored[index]!));
    } catch (error) {
      const lockedOut = error instanceof TrommelError && error.reason === 'STORE_BUSY';
      if (group.length === 1 || lockedOut) for (const waiting of group) waiting.reject(error);
      // One batch that does not fit on the disk must not fail the small ones beside it.
      else for (const waiting of group) await this.#store([waiting]);
    }
  }
}
