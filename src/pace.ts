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

/** Who to wake when a signal aborts. Many requests may share one, and Node warns of many listeners. */
function waitersOf(signal: AbortSignal): Set<() => void> {
  const known = waiting.get(signal);
  if (known) return known;
  const waiters = new Set<() => void>();
  waiting.set(signal, waiters);
  signal.addEventListener('abort', () => waiters.forEach((wake) => wake()), { once: true });
  return waiters;
}

/** Is told what a request uses. It may throw, which ends the request as an abort does. */
export interface Meter {
  /** The request has used up a slice of the thread's time. */
  slice(): void;
  /** The request has gathered about this many more bytes for its response, or let them go. */
  hold(bytes: number): void;
}

const METER = Symbol.for('trommel.meter');
type MeteredSignal = AbortSignal & { [METER]?: Meter | undefined };

/** Meters all the work that runs under a signal from now on, since the signal already reaches it all. */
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

function* merge<T>(left: T[], right: T[], compare: (a: T, b: T) => number): Work<T[]> {
  if (compare(left.at(-1)!, right[0]!) <= 0) return left.concat(right);
  const merged: T[] = [];
  let i = 0;
  let j = 0;
  while (i < left.length && j < right.length) {
    merged.push(compare(left[i]!, right[j]!) <= 0 ? left[i++]! : right[j++]!);
    if (merged.length % (8 * STEP) === 0) yield;
  }
  return merged.concat(left.slice(i), right.slice(j));
}

/** A stable sort that can be paused. It may reorder `items`; use what it returns. */
export function* sortInSteps<T>(items: T[], compare: (a: T, b: T) => number): Work<T[]> {
  if (items.length <= 2 * STEP) return items.sort(compare);
  const half = items.length >> 1;
  const left = yield* sortInSteps(items.slice(0, half), compare);
  yield;
  const right = yield* sortInSteps(items.slice(half), compare);
  yield;
  return yield* merge(left, right, compare);
}

/**
 * The first `count` items, in order. Candidates are sorted and cut whenever they have doubled, so that
 * most items cost one comparison.
 */
export function* firstInOrder<T>(
  items: T[],
  count: number,
  compare: (a: T, b: T) => number,
): Work<T[]> {
  let best: T[] = [];
  for (let i = 0, full = false; i < items.length; i++) {
    if (i % STEP === STEP - 1) yield;
    if (full && compare(items[i]!, best[count - 1]!) >= 0) continue;
    if (best.push(items[i]!) < 2 * count) continue;
    best = (yield* sortInSteps(best, compare)).slice(0, count);
    full = true;
  }
  return (yield* sortInSteps(best, compare)).slice(0, count);
}
