import { Byte } from '../json/bytes.js';

const FULL_BYTES = 1024 * 1024;

/** Gathers texts into a block of JSON Lines. */
export class LineWriter {
  length = 0;
  #bytes: Uint8Array;

  constructor(expectedBytes = 64 * 1024) {
    this.#bytes = new Uint8Array(expectedBytes);
  }

  /** Whether the block is as large as a shredder likes. */
  get full(): boolean {
    return this.length >= FULL_BYTES;
  }

  /** Adds a line: the bytes of `source` from `start` up to `end`. */
  add(source: Uint8Array, start: number, end: number): void {
    const length = this.length + end - start + 1;
    if (length > this.#bytes.length) {
      const written = this.take();
      (this.#bytes = new Uint8Array(2 * length)).set(written);
    }
    this.#bytes.set(
      new Uint8Array(source.buffer, source.byteOffset + start, end - start),
      this.length,
    );
    this.#bytes[length - 1] = Byte.NEWLINE;
    this.length = length;
  }

  take(): Uint8Array {
    return this.#bytes.subarray(0, this.length);
  }
}
