import { grown } from '../arrays/grow.js';
import { Byte } from '../json/bytes.js';

const FULL_BYTES = 1024 * 1024;

const encoder = new TextEncoder();

/** Gathers texts into a block of JSON Lines. */
export class LineWriter {
  length = 0;
  #bytes: Uint8Array;

  constructor(expectedBytes = 0) {
    this.#bytes = new Uint8Array(Math.min(expectedBytes, FULL_BYTES));
  }

  /** Whether the block is large enough to shred. */
  get full(): boolean {
    return this.length >= FULL_BYTES;
  }

  /** Adds the bytes of `source` from `start` up to `end` to the line. */
  write(source: Uint8Array, start: number, end: number): this {
    return this.writeBytes(new Uint8Array(source.buffer, source.byteOffset + start, end - start));
  }

  writeBytes(part: Uint8Array): this {
    this.#reserve(part.length).set(part, this.length);
    this.length += part.length;
    return this;
  }

  writeText(text: string): this {
    const rest = this.#reserve(3 * text.length).subarray(this.length);
    this.length += encoder.encodeInto(text, rest).written;
    return this;
  }

  endLine(): void {
    this.#reserve(1)[this.length++] = Byte.NEWLINE;
  }

  /** Gives the lines, and starts again. They are valid until the next write. */
  take(): Uint8Array {
    const lines = this.#bytes.subarray(0, this.length);
    this.length = 0;
    return lines;
  }

  #reserve(more: number): Uint8Array {
    const needed = this.length + more;
    if (needed > this.#bytes.length)
      this.#bytes = grown(this.#bytes, Math.max(needed, 2 * this.length));
    return this.#bytes;
  }
}
