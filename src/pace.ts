import { throwIfAborted } from './errors.js';

/** Long work, written as a generator that yields wherever it may be paused. */
export type Work<T> = Generator<void, T, void>;

/** Items that work handles between yields, where each costs a microsecond or so. */
export const STEP = 1024;

/** How long work may hold the thread before others get a turn. */
export const SLICE_MS = 5;

const nextTurn = (): Promise<void> =>
  new Promise((resolve) => {
    if (typeof setImmediate === 'function') setImmediate(resolve);
    else setTimeout(resolve);
  });

const waiting = new WeakMap<AbortSignal, Set<() => void>>();

/** The callbacks for a signal's abort. They share one listener, since Node warns of many. */
function waitersOf(signal: AbortSignal): Set<() => void> {
  const known = waiting.get(signal);
  if (known) return known;
  const waiters = new Set<() => void>();
  waiting.set(signal, waiters);
  signal.addEventListener('abort', () => waiters.forEach((wake) => wake()), { once: true });
  return waiters;
}

/** Receives a request's use of time and memory. Throwing from it ends the request, as an abort does. */
export interface Meter {
  /** The request has used up a slice of the thread's time. */
  slice(): void;
  /** The request has gathered about this many more bytes for its response, or let them go. */
  hold(bytes: number): void;
}

const METER = Symbol.for('trommel.meter');
type MeteredSignal = AbortSignal & { [METER]?: Meter | undefined };

/** Attaches a meter to a signal, which is already passed to all the work of a request. */
export function setMeter(signal: MeteredSignal, meter: Meter | undefined): void {
  signal[METER] = meter;
}

/** Shares the thread between one request and the rest of the program, and ends it when aborted. */
export class Pace {
  #until = performance.now() + SLICE_MS;
  readonly meter: Meter | undefined;

  constructor(readonly signal?: AbortSignal) {
    throwIfAborted(signal);
    this.meter = (signal as MeteredSignal | undefined)?.[METER];
  }

  /** Whether the slice is used up. Test it before `rest` to save an `await` in a tight loop. */
  get due(): boolean {
    return performance.now() >= this.#until;
  }

  /** Lets timers and other requests run if the slice is used up. Throws once aborted. */
  async rest(): Promise<void> {
    if (this.due) {
      this.meter?.slice();
      await nextTurn();
      this.#until = performance.now() + SLICE_MS;
    }
    throwIfAborted(this.signal);
  }

  /** Waits for work that is not this request's own, but only until the request is aborted. */
  async wait<T>(promise: Promise<T>): Promise<T> {
    const { signal } = this;
    if (!signal) return promise;
    const waiters = waitersOf(signal);
    let stop = (): void => {};
    const aborted = new Promise<void>((resolve) => waiters.add((stop = resolve)));
    try {
      await Promise.race([promise, signal.aborted || aborted]);
    } finally {
      waiters.delete(stop);
    }
    throwIfAborted(signal);
    return promise;
  }

  /** Runs `work` to its end, resting between slices. */
  async run<T>(work: Work<T>): Promise<T> {
    for (;;) {
      const step = work.next();
      if (step.done) return step.value;
      if (this.due) await this.rest();
    }
  }
}

/** Work that has nothing left to do. */
export function* done<T>(result: T): Work<T> {
  yield;
  return result;
}

/** Runs work to its end, where there is no way to pause. */
export function atOnce<T>(work: Work<T>): T {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}
