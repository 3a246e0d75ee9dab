import { parseJson } from '../value/parse-json.js';
import type { JsonObject } from '../value/json.js';

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** Rows on their way to a load, as JSON in UTF-8. The bytes are valid until more rows are asked for. */
export class TextRows {
  /** The start and end of each row, side by side. */
  readonly extents: number[] = [];

  constructor(readonly bytes: Uint8Array) {}

  get length(): number {
    return this.extents.length / 2;
  }

  textOf(row: number): string {
    return decoder.decode(this.bytes.subarray(this.extents[2 * row], this.extents[2 * row + 1]));
  }

  objects(): JsonObject[] {
    return Array.from(
      { length: this.length },
      (_, row) => parseJson(this.textOf(row)) as JsonObject,
    );
  }
}

/** An iterable of rows may have this method, which gives the same rows in lists and as text. */
export const IN_BATCHES = Symbol('rows in batches');

export interface BatchedRows {
  [IN_BATCHES](): AsyncIterable<readonly JsonObject[] | TextRows>;
}
