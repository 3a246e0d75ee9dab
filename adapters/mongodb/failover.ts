// Going on after an election. The driver repeats one command once; longer work is repeated here.
import { setTimeout as sleep } from 'node:timers/promises';
import { isFailure } from './failures.js';

const PAUSE_MS = 100;

/** The time that some work has left to find a primary, counted from when it first lost one. */
export class Failover {
  #end: number | undefined;

  constructor(readonly ms: number) {}

  /** Returns when the work that failed may be tried again, and otherwise throws its error. */
  async waitAfter(error: unknown): Promise<void> {
    if (!isFailure(error, 'unreachable')) throw error;
    this.#end ??= performance.now() + this.ms;
    if (performance.now() >= this.#end) throw error;
    await sleep(PAUSE_MS);
  }

  /** Notes progress, so that the next election gets the whole time again. */
  reset(): void {
    this.#end = undefined;
  }

  /** Runs work that is safe to repeat. */
  async retry<T>(work: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await work();
      } catch (error) {
        await this.waitAfter(error);
      }
    }
  }
}
