import { Parser, type CsvError } from 'csv-parse';
import type { JsonObject } from '../../value/json.js';
import { shown } from '../../wording.js';
import { peek, type ByteStream } from '../inputs/byte-stream.js';
import {
  CellProblem,
  cellReader,
  columnOf,
  looksLikeValue,
  setCell,
  typesAt,
  type CellReader,
  type CsvColumn,
} from './csv-cells.js';
import { sniffDialect, LENIENT, type CsvDialect } from './csv-dialect.js';
import { brokenFile } from '../failures.js';
import { SAMPLE_BYTES, type ReadContext } from './format.js';
import { SegmentBuilder } from './segment-builder.js';
import type { Segment } from './segment.js';

/** Past this, a record is taken for a quote that never closes. */
const LONGEST_RECORD = 32 * 1024 * 1024;
const SLICE = 128 * 1024;
const LINE_BREAK = /\r\n?|\n/g;
/** A cell with nothing in it, the Ctrl-Z with which DOS tools end a file, or a Markdown fence. */
const NOTHING = /^(?:\s*|\cZ|```\w*)$/;
const TOTAL = /^(?:grand |sub)?(?:totals?|sum):?$/i;

/** Which cells of a record are quoted. A blank cell is text if it is quoted, and absent if not. */
function quotedCells(raw: string, delimiter: string): boolean[] {
  const marked = raw.replace(/"[^"]*(?:""[^"]*)*"/g, '"');
  return marked.split(delimiter).map((cell) => cell.trim() === '"');
}

/** Turns the records of one file into rows. */
class CsvRows {
  readonly segments = new SegmentBuilder();
  /** The line on which the next record starts. */
  line = 1;
  #records = 0;
  #header: readonly string[] = [];
  #columns: CsvColumn[] = [];
  #kindAt = -1;
  #uuidAt = -1;
  /** Whether the writer quotes every cell, in which case `""` is an absent value, not empty text. */
  #quotesAll = false;
  readonly #readers = new Map<string | undefined, CellReader[]>();
  readonly #warned = new Set<string>();

  constructor(
    readonly context: ReadContext,
    readonly dialect: CsvDialect,
  ) {}

  add(record: string[], raw: string): void {
    const { line } = this;
    const breaks = record.reduce((sum, cell) => sum + (cell.match(LINE_BREAK)?.length ?? 0), 0);
    this.line += 1 + breaks;
    const index = this.#records++;
    if (record.every((cell) => NOTHING.test(cell))) return;
    if (index === this.dialect.header) return this.#start(record, raw, line);
    if (index < this.dialect.header) {
      if (!/^sep=/i.test(record[0]!))
        this.#warn(line, 'title', 'Text above the header was passed over.');
      return;
    }
    // Concatenated pages repeat the header, perhaps after a byte-order mark that hides its quote.
    if (record[0]![0] === '\ufeff') record[0] = record[0]!.slice(1).replace(/^"(.*)"$/, '$1');
    if (this.#header.every((name, i) => record[i]?.trim() === name) && !record[this.#header.length])
      return;
    if (this.#isOtherHeader(record)) {
      this.#warn(line, 'columns', 'This is another header, and holds for the rows below it.');
      return this.#start(record, raw, line);
    }
    const uuid = record[this.#uuidAt]?.trim();
    const isRule = uuid !== undefined && record.every((cell) => /^[-–—=\s]*$/.test(cell));
    if (isRule || TOTAL.test(uuid ?? ''))
      return this.#warn(line, 'total', 'A row of totals or dashes was passed over.');
    if (uuid === '') this.#warn(line, 'uuid', 'The row has no uuid, and still counts as a row.');
    try {
      this.segments.add(this.#rowOf(record, raw, line, breaks > 0), line);
    } catch (error) {
      if (!(error instanceof CellProblem)) throw error;
      this.segments.fault(line, error.message);
    }
  }

  /** Whether a record is the header of a page with other columns, or the same in another order. */
  #isOtherHeader(record: readonly string[]): boolean {
    const header = this.#header;
    const uuidAt = this.#uuidAt;
    if (uuidAt >= 0 && record[uuidAt] === header[uuidAt]) return true;
    if (!record.slice(0, 2).some((cell) => cell !== '' && header.includes(cell))) return false;
    const cells = new Set(record);
    const shared = header.filter((name) => name !== '' && cells.has(name)).length;
    return shared > 1 && 2 * shared > Math.min(header.length, record.length);
  }

  #start(record: string[], raw: string, line: number): void {
    this.#readers.clear();
    this.#header = record.map((cell) => cell.trim());
    this.#columns = record.map(columnOf);
    const names = this.#columns.map(({ name }) => name);
    this.#kindAt = names.indexOf('meta.kind');
    this.#uuidAt = names.indexOf('uuid');
    const quoted = quotedCells(raw, this.dialect.delimiter);
    this.#quotesAll = this.#header.some((name, i) => quoted[i] && /^[\w. ]+$/.test(name));
    const value = this.#header.find(looksLikeValue);
    if (value !== undefined) {
      const advice = 'If the file has no header, add a line of column names.';
      this.#warn(line, 'header', `${shown(value)} was taken for a column's name. ${advice}`);
    }
    const seen = new Set<string>();
    const twice = names.find((name) => name !== '' && seen.size === seen.add(name).size);
    if (twice) throw brokenFile(this.context.file, `The header has ${shown(twice)} twice.`);
  }

  #rowOf(record: string[], raw: string, line: number, isSplit: boolean): JsonObject {
    const columns = this.#columns;
    const uneven = `The header has ${columns.length} cells, and the row ${record.length}.`;
    const isShort = columns.slice(record.length).some(({ name }) => name !== '');
    if (record.slice(columns.length).some((cell) => cell.trim() !== '') || (isShort && isSplit)) {
      throw new CellProblem(`${uneven} Is a quote missing?`);
    }
    if (isShort) this.#warn(line, 'short', `${uneven} The missing cells are taken as empty.`);
    const readers = this.#readersFor(record[this.#kindAt] || this.context.kind);
    const hasEmptyText = !this.#quotesAll && raw.includes('""');
    let quoted: boolean[] | undefined;
    const isQuoted = (i: number) => (quoted ??= quotedCells(raw, this.dialect.delimiter))[i];
    const row: JsonObject = {};
    columns.forEach((column, i) => {
      const cell = record[i] ?? '';
      if (cell.trim() === '' && !((cell !== '' || hasEmptyText) && isQuoted(i))) return;
      if (column.name === '')
        return this.#warn(line, 'unnamed', `Column ${i + 1} has no name, and is left out.`);
      const value = readers[i]!.read(cell);
      const warning = readers[i]!.warning(cell, value);
      if (warning)
        this.#warn(
          line,
          `cell ${i}`,
          `${shown(cell)} in the column ${shown(column.name)} ${warning}`,
        );
      setCell(row, column, value);
    });
    return row;
  }

  #readersFor(name: string | undefined): CellReader[] {
    const { kinds } = this.context;
    const kind = name === undefined ? undefined : kinds.find(name)?.kind;
    if (!this.#readers.has(kind)) {
      const schema = kind === undefined ? undefined : kinds.schemaOf(kind);
      const reader = (column: CsvColumn) =>
        cellReader(column, typesAt(schema, column.path), this.dialect.delimiter);
      this.#readers.set(kind, this.#columns.map(reader));
    }
    return this.#readers.get(kind)!;
  }

  /** Warns once for each topic, at its first line. */
  #warn(line: number, topic: string, message: string): void {
    if (!this.#warned.has(topic)) this.context.warn(`${this.context.file}:${line}: ${message}`);
    this.#warned.add(topic);
  }
}

/** The rows of CSV text with any usual separator. */
export async function* readCsv(chunks: ByteStream, context: ReadContext): AsyncGenerator<Segment> {
  const { head, all } = await peek(chunks, ({ length }) => length >= SAMPLE_BYTES);
  const dialect = sniffDialect(head.toString('utf8', 0, SAMPLE_BYTES));
  const rows = new CsvRows(context, dialect);
  const parser = new Parser({
    ...LENIENT,
    delimiter: dialect.delimiter,
    trim: dialect.padded,
    max_record_size: LONGEST_RECORD,
    raw: true,
  });
  const records: { record: string[]; raw: string }[] = [];
  // Taking records as they are pushed keeps those that came before a failure.
  parser.push = (record: (typeof records)[number] | null) => !record || records.push(record) > 0;
  parser.on('error', () => {});
  const parse = async (
    write: (done: (error?: Error | null) => void) => void,
  ): Promise<Segment[]> => {
    const error = await new Promise<Error | null | undefined>(write);
    for (const { record, raw } of records.splice(0)) rows.add(record, raw);
    if ((error as CsvError | undefined)?.code === 'CSV_QUOTE_NOT_CLOSED') {
      rows.segments.fault(
        rows.line,
        'A quote opens here and never closes, so no row after it is read.',
      );
    } else if (error) throw brokenFile(`${context.file}:${rows.line}`, error.message, error);
    return rows.segments.take();
  };
  for await (const chunk of all) {
    for (let at = 0; at < chunk.length; at += SLICE) {
      yield* await parse((done) => parser.write(Buffer.from(chunk.subarray(at, at + SLICE)), done));
    }
  }
  yield* await parse((done) => parser.end(done));
}
