// A chunk is one column's cells for the objects whose versions lie in one range. A version names one
// object for good, so a chunk cannot go stale: it can only hold rows that are gone, or lack new ones.
//
//   4 bytes   checksum of the rest, seeded with what the chunk is for
//   4 bytes   length of the entries
//   entries   a JSON list of the distinct values
//   rows      for each: its version's place in the range, its number of cells, each cell's entry;
//             all as base-128 numbers, low digits first
import { CHUNK_VERSIONS } from '../../../storage/chunk-ranges.js';
import type { Scalar } from '../../../value/json.js';
import { ScalarSet } from '../../../value/scalar-map.js';
import type { Reached } from '../../../value/values-at.js';
import { has, type Bits } from '../data/bits.js';
import type { Entry } from '../../../aggregate/vector.js';
import { SOME_MAP } from '../../../aggregate/entries.js';
import type { Column } from '../data/column.js';

/** Raise it with any change to the layout or to what a column holds: older chunks are then rebuilt. */
const FORMAT = 1;
const HEAD = 8;
const MOST_BYTES = 16 << 20;

/** Each step can be undone, so no change to a single word goes unnoticed. */
function checksum(bytes: Uint8Array, seed: number): number {
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let hash = seed ^ bytes.length;
  for (let at = 0; at < bytes.length;) {
    const whole = at + 4 <= bytes.length;
    hash = Math.imul(hash ^ (whole ? words.getInt32(at, true) : bytes[at]!), 0x9e3779b1);
    hash ^= hash >>> 15;
    at += whole ? 4 : 1;
  }
  return hash;
}

function sealOf(chunk: Uint8Array, purpose: string): number {
  return checksum(chunk.subarray(4), checksum(new TextEncoder().encode(purpose), FORMAT));
}

/**
 * The chunk of some rows of a column, unless it would be huge. `purpose` names the store, the column
 * and the range.
 */
export function encodeChunk(
  column: Column,
  rows: readonly number[],
  versions: readonly number[],
  purpose: string,
): Uint8Array | undefined {
  let text = 0;
  const entries = new ScalarSet();
  const body: number[] = [];
  const write = (number: number): void => {
    for (; number > 0x7f; number >>>= 7) body.push((number & 0x7f) | 0x80);
    body.push(number);
  };
  for (const row of rows) {
    const first = column.firstCell(row);
    const end = column.valueAt(first) === undefined ? first : column.firstCell(row + 1);
    write(versions[row]! % CHUNK_VERSIONS);
    write(end - first);
    for (let cell = first; cell < end; cell++) {
      const value = column.valueAt(cell)!;
      const count = entries.values.length;
      // The only value that is no scalar is `SOME_MAP`, which is known by its identity.
      const entry = entries.add(value as Scalar);
      if (entry === count) text += typeof value === 'string' ? value.length : 8;
      write(entry);
    }
    if (text + body.length > MOST_BYTES) return undefined;
  }
  const json = new TextEncoder().encode(JSON.stringify(entries.values));
  const chunk = new Uint8Array(HEAD + json.length + body.length);
  const head = new DataView(chunk.buffer);
  head.setUint32(4, json.length, true);
  chunk.set(json, HEAD);
  chunk.set(body, HEAD + json.length);
  head.setInt32(0, sealOf(chunk, purpose), true);
  return chunk;
}

/** Reads a chunk's rows, in the order of their versions. */
export class ChunkReader {
  /** Rows skipped because they are gone. */
  skipped = 0;
  readonly #entries: Entry[];
  readonly #bytes: Uint8Array;
  #at: number;
  #cells: Uint32Array | undefined;
  #ends: Uint32Array | undefined;

  private constructor(chunk: Uint8Array, jsonLength: number) {
    const json = new TextDecoder().decode(chunk.subarray(HEAD, HEAD + jsonLength));
    const entries = JSON.parse(json) as Reached[];
    this.#entries = entries.map((entry) => (typeof entry === 'object' ? SOME_MAP : entry));
    // The last entry is for rows with no cells.
    this.#entries.push(undefined);
    this.#bytes = chunk;
    this.#at = HEAD + jsonLength;
  }

  /** Nothing if the bytes are damaged, or were saved for another purpose. */
  static open(chunk: Uint8Array, purpose: string): ChunkReader | undefined {
    if (chunk.length < HEAD) return undefined;
    const head = new DataView(chunk.buffer, chunk.byteOffset, HEAD);
    const sound = head.getInt32(0, true) === sealOf(chunk, purpose);
    return sound ? new ChunkReader(chunk, head.getUint32(4, true)) : undefined;
  }

  /** Appends a column's next rows, up to `end`, for as long as they are live and the chunk has them. */
  appendTo(column: Column, versions: readonly number[], live: Bits, end: number): void {
    const cells = (this.#cells ??= new Uint32Array(this.#bytes.length - this.#at));
    const ends = (this.#ends ??= new Uint32Array(CHUNK_VERSIONS));
    const first = column.rows;
    const base = versions[first]! - (versions[first]! % CHUNK_VERSIONS);
    const none = this.#entries.length - 1;
    let count = 0;
    let row = first;
    while (row < end && has(live, row) && this.#at < this.#bytes.length) {
      const start = this.#at;
      const ahead = base + this.#number() - versions[row]!;
      if (ahead > 0) {
        this.#at = start;
        break;
      }
      const size = this.#number();
      for (let i = 0; i < size; i++) cells[count + i] = this.#number();
      if (ahead < 0) this.skipped++;
      else {
        if (size === 0) cells[count++] = none;
        ends[row++ - first] = count += size;
      }
    }
    column.appendRows(this.#entries, cells.subarray(0, count), ends.subarray(0, row - first));
  }

  #number(): number {
    let number = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.#bytes[this.#at++]!;
      number |= (byte & 0x7f) << shift;
      if (!(byte & 0x80)) return number;
    }
  }
}
