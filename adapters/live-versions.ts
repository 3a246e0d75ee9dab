// Which versions each collection holds, as bitmaps: listing 200,000 takes 49 reads, not 200,000.
import type { Reader, Writer } from './tables.js';

/** Versions in a bitmap. It is part of the format. */
const BLOCK = 4096;

const blockOf = (version: number): number => Math.floor(version / BLOCK);

/** The versions in a collection that are greater than `after`, ascending. */
export function liveVersions(reader: Reader, collection: number, after: number): Float64Array {
  let versions = new Float64Array(8);
  let count = 0;
  for (const block of reader.blocks(collection, blockOf(after + 1))) {
    const bitmap = reader.bitmap(collection, block)!;
    const base = block * BLOCK;
    for (let bit = Math.max(0, after + 1 - base); bit < BLOCK; bit++) {
      const rest = bitmap[bit >> 3]! >> (bit & 7);
      if (rest === 0) bit |= 7;
      if ((rest & 1) === 0) continue;
      if (count === versions.length) {
        const larger = new Float64Array(count * 4);
        larger.set(versions);
        versions = larger;
      }
      versions[count++] = base + bit;
    }
  }
  return versions.subarray(0, count);
}

/** One transaction's changes to the bitmaps of a collection. Each bitmap is written once. */
export class BitmapEdits {
  readonly #bitmaps = new Map<number, Uint8Array>();

  constructor(
    private readonly writer: Writer,
    readonly collection: number,
  ) {}

  mark(version: number, live: boolean): void {
    const block = blockOf(version);
    let bitmap = this.#bitmaps.get(block);
    if (!bitmap) {
      bitmap = this.writer.bitmap(this.collection, block) ?? new Uint8Array(BLOCK / 8);
      this.#bitmaps.set(block, bitmap);
    }
    const bit = version % BLOCK;
    if (live) bitmap[bit >> 3]! |= 1 << (bit & 7);
    else bitmap[bit >> 3]! &= ~(1 << (bit & 7));
  }

  save(): void {
    for (const [block, bitmap] of this.#bitmaps) {
      this.writer.setBitmap(this.collection, block, bitmap.some(Boolean) ? bitmap : null);
    }
  }
}
