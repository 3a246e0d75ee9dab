import type { Json } from '../../value/json.js';
import type { OutputBatches, Cells } from './flatten.js';
import { Spool } from './spool.js';
import { write } from './streams.js';

/**
 * Text that a spreadsheet would run as a formula, or whose leading apostrophes look like the
 * escape.
 */
const FORMULA = /^'*[=+\-@\t\r]/;
/** Semicolons and tabs separate cells in some locales, and a new cell could start a formula. */
const NEEDS_QUOTES = /[",;\t\r\n]|^\s|\s$|^$/;

function cellOf(value: Json): string {
  if (value === null) return '';
  let text = typeof value === 'string' ? value : JSON.stringify(value);
  if (typeof value === 'string' && FORMULA.test(text)) text = `'${text}`;
  return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** The header names every column of every row, so the rows wait in a spool until the last is seen. */
export async function printCsv(
  batches: OutputBatches<Cells>,
  header: readonly string[] = [],
): Promise<void> {
  const columns = new Map(header.map((name, index) => [name, index]));
  const place = (cells: Cells): string[] => {
    const row = new Array<string>(columns.size).fill('');
    for (const [name, value] of cells) {
      if (!columns.has(name)) columns.set(name, columns.size);
      row[columns.get(name)!] = cellOf(value);
    }
    return row;
  };
  const spool = new Spool();
  try {
    for await (const batch of batches) {
      spool.add(JSON.stringify(batch.map(place).map((row) => [row.length || 1, row.join(',')])));
    }
    if (columns.size === 0) return;
    await write(`${[...columns.keys()].map(cellOf).join(',')}\n`);
    for (const text of spool) {
      const rows = JSON.parse(text) as [width: number, line: string][];
      await write(
        rows.map(([width, line]) => `${line}${','.repeat(columns.size - width)}\n`).join(''),
      );
    }
  } finally {
    spool.close();
  }
}
