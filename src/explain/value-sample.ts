import type { PathCondition } from '../filter/tree.js';
import { valueTest } from '../filter/value-test.js';
import type { Reached } from '../value/values-at.js';
import type { Instant } from '../value/time.js';
import { SAMPLE_VALUES } from './probes.js';

/** Stands for every object, whose content no hint needs. */
const AN_OBJECT = {};

const PROBED_VALUES = 100;

/** Characters of text that one sample may hold before it takes no more. */
const MOST_CHARACTERS = 200_000;

/** The first distinct values that it is shown, or the first that pass a probe, and one of each type. */
export class ValueSample {
  readonly #values = new Set<Reached>();
  readonly #types = new Set<string>();
  readonly #holds: ((value: Reached) => boolean) | undefined;
  #characters = 0;

  constructor(probe: PathCondition | undefined, now: Instant) {
    this.#holds = probe && valueTest(probe, now).holds;
  }

  get full(): boolean {
    const most = this.#holds ? PROBED_VALUES : SAMPLE_VALUES;
    return this.#values.size >= most || this.#characters >= MOST_CHARACTERS;
  }

  /** Gives false, so that `someValueAt` goes on to the next value. */
  readonly add = (reached: Reached): false => {
    const value = typeof reached === 'object' ? AN_OBJECT : reached;
    if (this.full && this.#types.has(typeof value)) return false;
    if (this.#holds?.(value) === false || this.#values.has(value)) return false;
    this.#values.add(value);
    this.#types.add(typeof value);
    if (typeof value === 'string') this.#characters += value.length;
    return false;
  };

  values(): Reached[] {
    return [...this.#values];
  }
}
