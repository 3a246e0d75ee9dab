import { HEAD_RECORDS } from '../../files/formats/csv/dialect.js';
import { SAMPLE_ROWS } from '../../files/formats/csv/row-maker.js';
import { guarded, needsQuotes, SEPARATORS } from '../../files/formats/csv/spelling.js';
import type { Json } from '../../value/json.js';
import { headerCells } from './csv-header.js';
import type { OutputBatches, Cells } from './flatten.js';

const quoted = (text: string): string => `"${text.replaceAll('"', '""')}"`;
/** Semicolons and tabs separate cells in some locales, and a new cell could start a formula. */
const enclosed = (text: string): string => (SEPARATORS.test(text) ? quoted(text) : text);

function cellOf(value: Json): string {
  if (value === null) return '';
  if (typeof value !== 'string') return enclosed(JSON.stringify(value));
  const text = guarded(value);
  return needsQuotes(text) ? quoted(text) : text;
}

/** Gives a function that writes a row under a header. A name is quoted, so that no row passes for a header. */
function lineWriter(header: readonly string[]): (row: readonly string[]) => string {
  const names = new Set(header.filter((name) => !needsQuotes(name)));
  const spell = (cell = ''): string => (names.has(cell) ? quoted(cell) : cell);
  return (row) => `${header.map((_, i) => spell(row[i])).join(',')}\n`;
}

const headerLine = (header: readonly string[]): string => `${header.map(enclosed).join(',')}\n`;

/** Texts that wait to be read back. */
interface Waiting extends Iterable<string> {
  add(text: string): void;
}

/** The header names every column of every row, so the rows wait in `spool` until the last is seen. */
export async function* csvText(
  batches: OutputBatches<Cells>,
  spool: Waiting,
  known: readonly string[] = [],
  hasMark = false,
): AsyncGenerator<string> {
  const columns = new Map(known.map((name, index) => [name, index]));
  const head: string[][] = [];
  /** Which cells each of the first rows fills. */
  const sample: boolean[][] = [];
  const place = (cells: Cells): string[] => {
    const row = new Array<string>(columns.size).fill('');
    for (const [name, value] of cells) {
      if (!columns.has(name)) columns.set(name, columns.size);
      row[columns.get(name)!] = cellOf(value);
    }
    if (head.length < HEAD_RECORDS) head.push(row);
    if (sample.length < SAMPLE_ROWS) sample.push(row.map((cell) => !/^(?:"\s*")?$/.test(cell)));
    return row;
  };
  for await (const batch of batches) spool.add(JSON.stringify(batch.map(place)));
  if (columns.size === 0) return;
  const header = headerCells(
    [...columns.keys()],
    (a, b) => sample.some((row) => row[a] && row[b]),
    (cells) => headerLine(cells) + head.map(lineWriter(cells)).join(''),
  );
  yield (hasMark ? '\ufeff' : '') + headerLine(header);
  const lineOf = lineWriter(header);
  for (const text of spool) yield (JSON.parse(text) as string[][]).map(lineOf).join('');
}
