/** V8 hashes a longer string by its length alone, which makes a `Map` of such keys quadratic. */
export const LONGEST_HASHED = 16_383;
/** Past this size a `Map` of strings misses the cache several times for each key. */
const MOST_IN_MAP = 4096;

/** Random, so that nobody can prepare texts that collide. */
const SEED = (Math.random() * 2 ** 32) | 0;

function hashOf(text: string): number {
  let hash = SEED;
  for (let i = 0; i < text.length; i++) {
    hash = Math.imul(hash ^ text.charCodeAt(i), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash;
}

/**
 * Finds values in a list that only grows and holds none twice. A value's code is its index, and index 0
 * is not used. It is a `Map` until it meets many texts or a long one, and then hashes texts itself.
 */
export class CodeMap<Value> {
  size = 0;
  readonly #map = new Map<Value, number>();
  /** Open addressing, at most half full: a text's hash, then its code or 0. */
  #slots: Int32Array | undefined;
  /** The hash of the text that `get` last missed, which is usually added next. */
  #missed: Value | undefined;
  #missedHash = 0;

  /** `valueAt` reads the list. */
  constructor(readonly valueAt: (code: number) => Value) {}

  get(value: Value): number | undefined {
    const slots = this.#slots;
    if (!slots || typeof value !== 'string') return this.#map.get(value);
    const hash = hashOf(value);
    const mask = slots.length - 1;
    for (let at = (hash << 1) & mask; slots[at + 1] !== 0; at = (at + 2) & mask) {
      if (slots[at] === hash && this.valueAt(slots[at + 1]!) === value) return slots[at + 1];
    }
    this.#missed = value;
    this.#missedHash = hash;
    return undefined;
  }

  /** For a value that has just been added to the list. */
  set(value: Value, code: number): void {
    this.size++;
    if (typeof value !== 'string') return void this.#map.set(value, code);
    if (!this.#slots) {
      this.#map.set(value, code);
      if (this.size > MOST_IN_MAP || value.length > LONGEST_HASHED) this.#takeTexts();
      return;
    }
    if (4 * this.size > this.#slots.length) this.#resize();
    this.#place(value === this.#missed ? this.#missedHash : hashOf(value), code);
  }

  #takeTexts(): void {
    this.#resize();
    for (const [value, code] of this.#map) {
      if (typeof value !== 'string') continue;
      this.#place(hashOf(value), code);
      this.#map.delete(value);
    }
  }

  #resize(): void {
    const old = this.#slots ?? [];
    this.#slots = new Int32Array(2 ** Math.ceil(Math.log2(4 * this.size + 1)));
    for (let at = 0; at < old.length; at += 2) if (old[at + 1]) this.#place(old[at]!, old[at + 1]!);
  }

  #place(hash: number, code: number): void {
    const slots = this.#slots!;
    let at = (hash << 1) & (slots.length - 1);
    while (slots[at + 1] !== 0) at = (at + 2) & (slots.length - 1);
    slots[at] = hash;
    slots[at + 1] = code;
  }
}
