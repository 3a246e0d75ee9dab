import { pastLimit, type Limits } from '../limits.js';
import type { Meter } from '../pace.js';
import { LONGEST_HASHED } from '../value/code-map.js';
import { roughBytes } from '../value/json.js';

type Counted = 'responseItems' | 'groups' | 'referenceResults';

/** What one response may still hold, over all its references. */
export class Allowance {
  readonly #left: Record<Counted, number>;
  readonly #meter: Meter | undefined;
  #bytes = 0;
  #longKeys: Map<number, number> | undefined;

  /** Bytes are counted only for a request that has a meter, which sets their limit. */
  constructor(
    readonly limits: Limits,
    meter?: Meter,
  ) {
    this.#meter = meter;
    const { responseItems, groups, referenceResults } = limits;
    this.#left = { responseItems, groups, referenceResults };
  }

  left(what: Counted): number {
    return this.#left[what];
  }

  /** Refuses the request if `count` more would not fit. Call it while gathering, to stop early. */
  check(what: Counted, count: number): void {
    if (count > this.#left[what]) throw pastLimit(this.limits, what);
  }

  /**
   * Bounds what is gathered and may never be shown: values that are only counted, and the uuids of
   * groups that `limit` will drop. `excess` is how many there are beyond one for each stored value.
   */
  checkHeld(excess: number): void {
    if (excess > 16 * this.limits.responseItems) throw pastLimit(this.limits, 'responseItems');
  }

  spend(what: Counted, count: number): void {
    this.check(what, count);
    this.#left[what] -= count;
  }

  /** Counts a key of `group_response`. As names of properties, long ones of one length all collide. */
  holdKey(key: string): string {
    if (key.length > LONGEST_HASHED) {
      const count = ((this.#longKeys ??= new Map()).get(key.length) ?? 0) + 1;
      if (count > this.limits.longKeys) throw pastLimit(this.limits, 'longKeys');
      this.#longKeys.set(key.length, count);
    }
    return this.hold(key);
  }

  /** Counts a value that was made for the response, and gives it back. */
  hold<T>(value: T): T {
    if (this.#meter) this.#holdBytes(roughBytes(value));
    return value;
  }

  #holdBytes(bytes: number): void {
    this.#bytes += bytes;
    this.#meter?.hold(bytes);
  }

  /** Refuses the request if `bytes` more would not fit. */
  checkBytes(bytes: number): void {
    this.#holdBytes(bytes);
    this.#holdBytes(-bytes);
  }

  /** Calling the result gives back what has been spent since, on things that will not be shown. */
  provisional(): () => void {
    const before = { ...this.#left };
    const bytes = this.#bytes;
    return () => {
      Object.assign(this.#left, before);
      this.#holdBytes(bytes - this.#bytes);
    };
  }

  /** Starts measuring. Calling the result ends that, and gives a way to spend as much again. */
  meter(): () => () => void {
    const { responseItems, groups } = this.#left;
    const bytes = this.#bytes;
    return () => {
      const heldBytes = this.#bytes - bytes;
      const spentItems = responseItems - this.#left.responseItems || 0;
      const spentGroups = groups - this.#left.groups || 0;
      return () => {
        this.spend('responseItems', spentItems);
        this.spend('groups', spentGroups);
        this.#holdBytes(heldBytes);
      };
    };
  }
}
