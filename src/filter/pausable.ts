// Predicates are plain functions, so a long regex search cannot yield from inside one. Instead it
// throws out of the predicate, runs in steps, and the predicate is run again with the answer known.
import { SLICE_MS, type Work } from '../pace.js';

/** One use of a compiled pattern, as far as pausing is concerned. */
export interface Searcher<Found = unknown> {
  /** The most steps that one character can cost. */
  readonly stepsPerCharacter: number;
  search(text: string): Found;
  searchInSteps(text: string): Work<Found>;
}

/** A search that could take more steps than this, about a tenth of a second, is made in steps. */
const LONG_SEARCH = 6_000_000;
/** Short searches look at the clock each time that they may have taken this many steps. */
const CLOCK_STEPS = 500_000;

/** Thrown to leave a predicate. One instance serves, since a stack trace is slow to make. */
const PAUSE = new Error('A search was paused.');

class Attempt {
  mayPause = true;
  #steps = 0;
  #until: number | undefined;
  /** Answers are kept only once there has been a pause. */
  #known: Map<Searcher, Map<string, unknown>> | undefined;
  #pending: [Searcher, string] | undefined;

  search<Found>(searcher: Searcher<Found>, text: string): Found {
    const known = this.#known?.get(searcher)?.get(text);
    if (known !== undefined) return known as Found;
    if (!this.mayPause) return searcher.search(text);
    const steps = searcher.stepsPerCharacter * text.length;
    if (steps <= LONG_SEARCH && ((this.#steps += steps) < CLOCK_STEPS || !this.#isDue())) {
      return this.#remember(searcher, text, searcher.search(text));
    }
    this.#pending = [searcher, text];
    throw PAUSE;
  }

  /** Makes the search that was paused, so that the next try gets further. */
  *resume(): Work<void> {
    const [searcher, text] = this.#pending!;
    this.#known ??= new Map();
    yield;
    const long = searcher.stepsPerCharacter * text.length > LONG_SEARCH;
    this.#remember(
      searcher,
      text,
      long ? yield* searcher.searchInSteps(text) : searcher.search(text),
    );
    yield;
    this.#until = undefined;
  }

  #isDue(): boolean {
    this.#steps = 0;
    const now = performance.now();
    return now > (this.#until ??= now + SLICE_MS);
  }

  #remember<Found>(searcher: Searcher, text: string, found: Found): Found {
    this.#known?.set(
      searcher,
      (this.#known.get(searcher) ?? new Map<string, unknown>()).set(text, found),
    );
    return found;
  }
}

let current: Attempt | undefined;

/** Searches a text: at once, unless this is within `pausable`. */
export const searchWith = <Found>(searcher: Searcher<Found>, text: string): Found =>
  current ? current.search(searcher, text) : searcher.search(text);

/** Runs `decide`, pausing in its regex searches. It must be safe to interrupt and to run again. */
export function* pausable<T>(decide: () => T): Work<T> {
  for (const attempt = new Attempt(); ; yield* attempt.resume()) {
    current = attempt;
    try {
      return decide();
    } catch (error) {
      if (error !== PAUSE) throw error;
    } finally {
      current = undefined;
    }
  }
}

/** Runs `act` without a pause. `rehearse` makes the same searches first, so their answers are known. */
export const rehearsed = (rehearse: () => void, act: () => void): Work<void> =>
  pausable(() => {
    rehearse();
    current!.mayPause = false;
    act();
  });

/** The indexes from `from` up to `to` that pass a test. It yields after each `step` of them. */
export function* indexesPassing(
  from: number,
  to: number,
  step: number,
  passes: (index: number) => boolean,
): Work<number[]> {
  const passing: number[] = [];
  for (let at = from; at < to; yield) {
    const end = Math.min(to, at + step);
    yield* pausable(() => {
      for (; at < end; at++) if (passes(at)) passing.push(at);
    });
  }
  return passing;
}
