import { JsonText } from '../../../json/json-text.js';
import { LineWriter } from '../../../storage/line-writer.js';
import { objectOf, TextRow, type HeldObject } from '../../../storage/text-row.js';
import { READ_BYTES, type RowStore } from './table-snapshot.js';

/** Reads the rows of a table that holds its objects, or their text. */
export function heldRows(held: readonly HeldObject[], hasText: boolean): RowStore {
  /** The first of some rows, until their text passes `READ_BYTES`. */
  function first(rows: readonly number[]): HeldObject[] {
    const objects: HeldObject[] = [];
    for (let bytes = 0; objects.length < rows.length && bytes <= READ_BYTES;) {
      const object = held[rows[objects.length]!]!;
      if (object instanceof TextRow) bytes += object.end - object.start;
      objects.push(object);
    }
    return objects;
  }

  /** Rows that lie side by side are not copied, unless they are too few to be worth a block. */
  function lines(rows: readonly number[]): Uint8Array | undefined {
    const texts = first(rows).slice(0, runOf(rows, true)) as TextRow[];
    const [head] = texts;
    if (!head) return undefined;
    const apart = texts.findIndex(
      ({ block, line }, i) => block !== head.block || line !== head.line + i,
    );
    const run = apart < 0 ? texts.length : apart;
    if (run >= Math.min(texts.length, 64))
      return head.block.bytes.subarray(head.start, texts[run - 1]!.end);
    const writer = new LineWriter();
    for (const { block, start, end } of texts) writer.write(block.bytes, start, end).endLine();
    return writer.take();
  }

  /** How many rows come before the first that is, or is not, text. */
  function runOf(rows: readonly number[], isText: boolean): number {
    const other = rows.findIndex((row) => held[row] instanceof TextRow !== isText);
    return other < 0 ? rows.length : other;
  }

  return {
    parses: hasText,
    read: (rows) => first(rows).map(objectOf),
    readText: (rows) =>
      first(rows).map((each) => (each instanceof TextRow ? new JsonText(each.json) : each)),
    lines: hasText ? lines : undefined,
    shares: (rows) => runOf(rows, false),
  };
}
