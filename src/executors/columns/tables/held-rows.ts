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
    const head = held[rows[0]!];
    if (!(head instanceof TextRow)) return undefined;
    const { block, line, start } = head;
    let run = 1;
    for (; run < rows.length && block.starts[line + run]! - start <= READ_BYTES; run++) {
      const next = held[rows[run]!];
      if (!(next instanceof TextRow && next.block === block && next.line === line + run)) break;
    }
    if (run >= Math.min(rows.length, 64))
      return block.bytes.subarray(start, block.starts[line + run]! - 1);
    const texts = first(rows).slice(0, runOf(rows, true)) as TextRow[];
    const writer = new LineWriter();
    for (const { block, start, end } of texts) writer.write(block.bytes, start, end).endLine();
    return writer.take();
  }

  /** How many rows come before the first that is, or is not, text. */
  function runOf(rows: readonly number[], isText: boolean): number {
    const other = rows.findIndex((row) => held[row] instanceof TextRow !== isText);
    return other < 0 ? rows.length : other;
  }

  function namespaceRun(rows: readonly number[]): { namespace: string; count: number } | undefined {
    const namespaceOf = (row: number): string | undefined => {
      const object = held[row];
      return object instanceof TextRow ? object.block.namespace : undefined;
    };
    const namespace = namespaceOf(rows[0]!);
    if (namespace === undefined) return undefined;
    const other = rows.findIndex((row) => namespaceOf(row) !== namespace);
    return { namespace, count: other < 0 ? rows.length : other };
  }

  return {
    namespaceRun,
    parses: hasText,
    read: (rows) => first(rows).map(objectOf),
    readText: (rows) =>
      first(rows).map((each) => (each instanceof TextRow ? new JsonText(each.json) : each)),
    lines: hasText ? lines : undefined,
    shares: (rows) => runOf(rows, false),
  };
}
