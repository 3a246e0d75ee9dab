import type { JsonObject } from '../value/json.js';
import { LineWriter } from './line-writer.js';

const decoder = new TextDecoder();

/** JSON Lines outside the heap. `starts` has where each line starts, then the end. */
export interface TextBlock {
  bytes: Uint8Array;
  starts: Uint32Array;
  /** Present where all its rows are known to be in one namespace. */
  namespace: string | undefined;
}

/** An object that is held as a line of a block. Its store may move it to another block. */
export class TextRow {
  constructor(
    public block: TextBlock,
    public line: number,
  ) {}

  get start(): number {
    return this.block.starts[this.line]!;
  }

  /** Where its newline is. */
  get end(): number {
    return this.block.starts[this.line + 1]! - 1;
  }

  get json(): string {
    return decoder.decode(this.block.bytes.subarray(this.start, this.end));
  }
}

/** An object as a store in memory holds it. */
export type HeldObject = JsonObject | TextRow;

export const objectOf = (held: HeldObject): JsonObject =>
  held instanceof TextRow ? (JSON.parse(held.json) as JsonObject) : held;

const emptyBlock = (): TextBlock => ({
  bytes: new Uint8Array(0),
  starts: new Uint32Array(0),
  namespace: undefined,
});

/** Makes blocks, one after another. */
export class BlockWriter extends LineWriter {
  #block = emptyBlock();
  #starts = [0];

  /** Ends the line. Its row can be read once the block is sealed. */
  endRow(): TextRow {
    this.endLine();
    return new TextRow(this.#block, this.#starts.push(this.length) - 2);
  }

  seal(namespace: string | undefined): void {
    this.#block.namespace = namespace;
    this.#block.bytes = this.take().slice();
    this.#block.starts = new Uint32Array(this.#starts);
    this.#block = emptyBlock();
    this.#starts = [0];
  }
}
