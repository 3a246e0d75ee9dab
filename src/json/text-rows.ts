import { parseJson } from '../value/parse-json.js';
import type { JsonObject } from '../value/json.js';
import type { Path } from '../value/path.js';

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** What a load reads of a row whose text it stores. */
export const HEAD_PATHS: readonly Path[] = [['uuid'], ['tenant_meta']];

/** For each row whose text is sound and regular, an object with at least its `HEAD_PATHS`. */
export type Heads = (JsonObject | undefined)[];

/** Rows on their way to a load, as JSON in UTF-8. The bytes are valid until more rows are asked for. */
export class TextRows {
  /** The start and end of each row, side by side. */
  readonly extents: number[] = [];

  /** `heads` come from a reader that has shredded the rows anyway. */
  constructor(
    readonly bytes: Uint8Array,
    readonly heads?: Heads,
  ) {}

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
