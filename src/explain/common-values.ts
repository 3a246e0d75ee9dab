import type { Scalar } from '../value/json.js';
import { compareText } from '../value/text.js';

export interface ValueCount {
  value: Scalar;
  count: number;
}

interface ValueCounter {
  count: number;
  /** How often the value may have come before, and been forgotten. */
  readonly missed: number;
}

/** Counts values in bounded memory. Rare ones are forgotten first, so common ones stay (Space-Saving). */
export class CommonValues {
  readonly #entries = new Map<Scalar, ValueCounter>();
  #missed = 0;

  /** Whether nothing has been forgotten, so that every count is the whole count. */
  get exact(): boolean {
    return this.#missed === 0;
  }

  get size(): number {
    return this.#entries.size;
  }

  add(value: Scalar, capacity: number): void {
    const entry = this.#entries.get(value);
    if (entry) entry.count++;
    else {
      this.shrinkTo(capacity - 1);
      this.#entries.set(value, { count: 1, missed: this.#missed });
    }
  }

  /** Forgets half or more at a time, which keeps the cost per value constant. */
  shrinkTo(capacity: number): void {
    if (this.#entries.size <= capacity) return;
    const most = Float64Array.from(this.#entries.values(), ({ count, missed }) => count + missed);
    this.#missed = most.sort()[most.length - 1 - (capacity >> 1)]!;
    for (const [value, { count, missed }] of this.#entries) {
      if (count + missed <= this.#missed) this.#entries.delete(value);
    }
  }

  top(count: number): ValueCount[] {
    return Array.from(this.#entries, ([value, entry]) => ({ value, count: entry.count }))
      .sort((a, b) => b.count - a.count || compareText(String(a.value), String(b.value)))
      .slice(0, count);
  }
}
