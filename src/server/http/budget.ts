import { Code, throwIfAborted, TrommelError } from '../../errors.js';
import { timerMs } from './server-limits.js';

export const SERVER_BUSY = 'SERVER_BUSY';

export const busy = (): TrommelError =>
  new TrommelError(Code.UNAVAILABLE, SERVER_BUSY, 'The server is busy. Try again shortly.');

/** A part of a budget that one request holds. */
export interface Share {
  /** Gives back all but `size`. With 0, the share ends. */
  shrink(size: number): void;
}

interface Waiter {
  readonly size: number;
  admit(): void;
}

/** A weighted semaphore with a bounded queue, in which callers take turns. */
export class Budget {
  /** By caller, in the order of their turns. */
  readonly #waiting = new Map<string, Set<Waiter>>();
  #queued = 0;
  #used = 0;

  /** Sizes are whole numbers, so that their sum stays exact. */
  constructor(
    readonly capacity: number,
    readonly queueLength: number,
    readonly queueSeconds: number,
  ) {}

  /** A share, if it is free now and nobody waits. */
  tryTake(size: number): Share | undefined {
    return this.#queued === 0 && this.#fits(size) ? this.#share(size) : undefined;
  }

  /** Waits for a share. Throws if the queue is full, the wait is too long, or the signal aborts. */
  async take(size: number, caller: string, signal: AbortSignal): Promise<Share> {
    throwIfAborted(signal);
    const share = this.tryTake(size) ?? (await this.#wait(size, caller, signal));
    if (share) return share;
    throwIfAborted(signal);
    throw busy();
  }

  /** What is larger than the whole budget runs alone. */
  #fits(size: number): boolean {
    return this.#used === 0 || this.#used + size <= this.capacity;
  }

  #wait(size: number, caller: string, signal: AbortSignal): Promise<Share | undefined> | undefined {
    const waiters = this.#waiting.get(caller) ?? new Set();
    // One caller who fills the queue must not shut the others out.
    if (this.#queued >= this.queueLength * (waiters.size === 0 ? 2 : 1)) return undefined;
    return new Promise((resolve) => {
      const leave = (share?: Share): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', giveUp);
        waiters.delete(waiter);
        if (waiters.size === 0) this.#waiting.delete(caller);
        this.#queued--;
        resolve(share);
      };
      const giveUp = (): void => {
        leave();
        this.#admitNext();
      };
      const waiter = { size, admit: () => leave(this.#share(size)) };
      const timer = setTimeout(giveUp, timerMs(this.queueSeconds));
      signal.addEventListener('abort', giveUp);
      this.#waiting.set(caller, waiters.add(waiter));
      this.#queued++;
    });
  }

  #share(held: number): Share {
    this.#used += held;
    return {
      shrink: (size) => {
        if (size >= held) return;
        this.#used -= held - size;
        held = size;
        this.#admitNext();
      },
    };
  }

  #admitNext(): void {
    for (const [caller, waiters] of this.#waiting) {
      const next = waiters.values().next().value!;
      if (!this.#fits(next.size)) return;
      next.admit();
      if (this.#waiting.delete(caller)) this.#waiting.set(caller, waiters);
    }
  }
}
