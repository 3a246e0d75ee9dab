const SAMPLE = 32 * 1024;
/** A byte is rare if it occurs at most once in this many. */
const RARE = 256;

/**
 * Searches for one literal. Searching for a single byte is many times quicker than for several, so if
 * the literal has one that is rare in the data, only the places of that byte are looked at.
 */
export class Needle {
  readonly #bytes: Buffer;
  /** The index of the rare byte, or -1. It is chosen by the first text that is searched. */
  #anchor: number | undefined;

  constructor(literal: string) {
    this.#bytes = Buffer.from(literal);
  }

  /** The first occurrence from `from` on, or -1. */
  find(text: Buffer, from: number): number {
    const needle = this.#bytes;
    const anchor = (this.#anchor ??= this.#rarest(text.subarray(0, SAMPLE)));
    if (anchor < 0) return text.indexOf(needle, from);
    let misses = 0;
    for (let at = from + anchor; (at = text.indexOf(needle[anchor]!, at)) >= 0; at++) {
      const start = at - anchor;
      if (start + needle.length > text.length) break;
      let i = needle.length;
      while (i > 0 && text[start + i - 1] === needle[i - 1]) i--;
      if (i === 0) return start;
      // The sample misled: from here on the byte is common.
      if (++misses > 64 + (2 * (at - from)) / RARE) {
        this.#anchor = -1;
        return text.indexOf(needle, start);
      }
    }
    return -1;
  }

  #rarest(sample: Buffer): number {
    let best = -1;
    let least = sample.length / RARE;
    for (const byte of new Set(this.#bytes)) {
      let count = 0;
      for (let at = 0; count < least && (at = sample.indexOf(byte, at) + 1) > 0;) count++;
      if (count < least) [best, least] = [this.#bytes.indexOf(byte), count];
    }
    return best;
  }
}
