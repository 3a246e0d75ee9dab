// Which versions each collection holds, as bitmaps: listing 200,000 takes 49 reads, not 200,000.
import type { TableReader, TableWriter } from './tables.js';

/** Versions in a bitmap. It is part of the format. */
const BLOCK = 4096;

const blockOf = (version: number): number => Math.floor(version / BLOCK);

/** A separate function, so that a new process has optimised it after a few blocks. */
function collect(bitmap: Uint8Array, base: number, after: number, versions: number[]): void {
  for (let byte = Math.max(0, after + 1 - base) >> 3; byte < bitmap.length; byte++) {
    for (let bits = bitmap[byte]!, version = base + byte * 8; bits !== 0; bits >>= 1, version++) {
      if (bits & 1 && version > after) versions.push(version);
    }
  }
}

/** The versions in a collection that are greater than `after`, ascending. */
export function liveVersions(reader: TableReader, collection: number, after: number): number[] {
  const versions: number[] = [];
  for (const block of reader.blocks(collection, blockOf(after + 1))) {
    collect(reader.bitmap(collection, block)!, block * BLOCK, after, versions);
  }
  return versions;
}

/** How many versions a collection has from `start` up to `end`, which are bounds of bitmaps. */
export function countLive(
  reader: TableReader,
  collection: number,
  start: number,
  end: number,
): number {
  const versions: number[] = [];
  for (let block = blockOf(start); block < blockOf(end); block++) {
    const bitmap = reader.bitmap(collection, block);
    if (bitmap) collect(bitmap, block * BLOCK, 0, versions);
  }
  return versions.length;
}

/** One transaction's changes to the bitmaps of a collection. Each bitmap is written once. */
export class BitmapEdits {
  readonly #bitmaps = new Map<number, Uint8Array>();

  constructor(
    private readonly writer: TableWriter,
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
