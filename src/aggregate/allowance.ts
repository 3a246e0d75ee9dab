import { pastLimit, type Limits } from '../limits.js';

type Counted = 'responseItems' | 'groups';

/** What one response may still hold, over all its references. */
export class Allowance {
  readonly #limits: Limits;
  readonly #left: Record<Counted, number>;

  constructor(limits: Limits) {
    this.#limits = limits;
    this.#left = { responseItems: limits.responseItems, groups: limits.groups };
  }

  left(what: Counted): number {
    return this.#left[what];
  }

  /** Refuses the request if `count` more would not fit. Call it while gathering, to stop early. */
  check(what: Counted, count: number): void {
    if (count > this.#left[what]) throw pastLimit(this.#limits, what);
  }

  spend(what: Counted, count: number): void {
    this.check(what, count);
    this.#left[what] -= count;
  }
}
