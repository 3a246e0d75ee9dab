import { Parser, type CsvError } from 'csv-parse';
import type { Catalogue } from '../../kinds/kind.js';
import type { JsonObject } from '../../value/json.js';
import { shown } from '../../wording.js';
import { PieceBuilder, type JsonSegment } from './segment.js';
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
import { SAMPLE_BYTES } from './table.js';

export interface CsvFile {
  readonly file: string;
  /** The kind of rows that have no `meta.kind` cell. */
  readonly kind: string | undefined;
  readonly kinds: Catalogue;
  readonly warn: (message: string) => void;
}

/** Past this, a record is taken for a quote that never closes. */
const LONGEST_RECORD = 32 * 1024 * 1024;
const SLICE = 128 * 1024;
const LINE_BREAK = /\r\n?|\n/g;
/** A cell with nothing in it, the Ctrl-Z with which DOS tools end a file, or a Markdown fence. */
const NOTHING = /^(?:\s*|\cZ|```\w*)$/;
const TOTAL = /^(?:grand |sub)?(?:totals?|sum):?$/i;

/** Which cells of a record's text are in quotes. A blank one is text there, and nothing elsewhere. */
function quotedCells(raw: string, delimiter: string): boolean[] {
  const marked = raw.replace(/"[^"]*(?:""[^"]*)*"/g, '"');
  return marked.split(delimiter).map((cell) => cell.trim() === '"');
}

/** Turns the records of one file into rows. */
class CsvRows {
  piece = new PieceBuilder();
  /** The line on which the next record starts. */
  line = 1;
  #records = 0;
  #header: readonly string[] = [];
  #columns: CsvColumn[] = [];
  #kindAt = -1;
  #uuidAt = -1;
  /** A writer that quotes every cell says nothing by quoting an empty one. */
  #quotesAll = false;
  readonly #readers = new Map<string | undefined, CellReader[]>();
  readonly #warned = new Set<string>();

  constructor(
    readonly source: CsvFile,
    readonly layout: CsvDialect,
  ) {}

  add(record: string[], raw: string): void {
    const { line } = this;
    const breaks = record.reduce((sum, cell) => sum + (cell.match(LINE_BREAK)?.length ?? 0), 0);
    this.line += 1 + breaks;
    const index = this.#records++;
    if (record.every((cell) => NOTHING.test(cell))) return;
    if (index === this.layout.header) return this.#start(record, raw, line);
    if (index < this.layout.header) {
      if (!/^sep=/i.test(record[0]!))
        this.#warn(line, 'title', 'Text above the header was passed over.');
      return;
    }
    // Pages that were joined each bring their header, and perhaps a byte-order mark before its quote.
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
      this.piece.add(this.#rowOf(record, raw, line, breaks > 0), line);
    } catch (error) {
      if (!(error instanceof CellProblem)) throw error;
      this.piece.fault(line, error.message);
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
    const quoted = quotedCells(raw, this.layout.delimiter);
    this.#quotesAll = this.#header.some((name, i) => quoted[i] && /^[\w. ]+$/.test(name));
    const value = this.#header.find(looksLikeValue);
    if (value !== undefined) {
      const advice = 'If the file has no header, add a line of column names.';
      this.#warn(line, 'header', `${shown(value)} was taken for a column's name. ${advice}`);
    }
    const seen = new Set<string>();
    const twice = names.find((name) => name !== '' && seen.size === seen.add(name).size);
    if (twice) throw brokenFile(this.source.file, `The header has ${shown(twice)} twice.`);
  }

  #rowOf(record: string[], raw: string, line: number, isSplit: boolean): JsonObject {
    const columns = this.#columns;
    const uneven = `The header has ${columns.length} cells, and the row ${record.length}.`;
    const isShort = columns.slice(record.length).some(({ name }) => name !== '');
    if (record.slice(columns.length).some((cell) => cell.trim() !== '') || (isShort && isSplit)) {
      throw new CellProblem(`${uneven} Is a quote missing?`);
    }
    if (isShort) this.#warn(line, 'short', `${uneven} The missing cells are taken as empty.`);
    const readers = this.#readersFor(record[this.#kindAt] || this.source.kind);
    const hasEmptyText = !this.#quotesAll && raw.includes('""');
    let quoted: boolean[] | undefined;
    const isQuoted = (i: number) => (quoted ??= quotedCells(raw, this.layout.delimiter))[i];
    const row: JsonObject = {};
    columns.forEach((column, i) => {
      const cell = record[i] ?? '';
      if (cell.trim() === '' && !((cell !== '' || hasEmptyText) && isQuoted(i))) return;
      if (column.name === '')
        return this.#warn(line, 'unnamed', `Column ${i + 1} has no name, and is left out.`);
      const value = readers[i]!.read(cell);
      const doubt = readers[i]!.doubt(cell, value);
      if (doubt)
        this.#warn(
          line,
          `cell ${i}`,
          `${shown(cell)} in the column ${shown(column.name)} ${doubt}`,
        );
      setCell(row, column, value);
    });
    return row;
  }

  #readersFor(name: string | undefined): CellReader[] {
    const { kinds } = this.source;
    const kind = name === undefined ? undefined : kinds.find(name)?.kind;
    if (!this.#readers.has(kind)) {
      const schema = kind === undefined ? undefined : kinds.schemaOf(kind);
      const reader = (column: CsvColumn) =>
        cellReader(column, typesAt(schema, column.path), this.layout.delimiter);
      this.#readers.set(kind, this.#columns.map(reader));
    }
    return this.#readers.get(kind)!;
  }

  /** Warns of the first line with each oddity. */
  #warn(line: number, topic: string, message: string): void {
    if (!this.#warned.has(topic)) this.source.warn(`${this.source.file}:${line}: ${message}`);
    this.#warned.add(topic);
  }
}

/** The rows of CSV text with any usual separator. */
export async function* csvPieces(chunks: ByteStream, source: CsvFile): AsyncGenerator<JsonSegment> {
  const { head, all } = await peek(chunks, ({ length }) => length >= SAMPLE_BYTES);
  const layout = sniffDialect(head.toString('utf8', 0, SAMPLE_BYTES));
  const sheet = new CsvRows(source, layout);
  const parser = new Parser({
    ...LENIENT,
    delimiter: layout.delimiter,
    trim: layout.padded,
    max_record_size: LONGEST_RECORD,
    raw: true,
  });
  const records: { record: string[]; raw: string }[] = [];
  // Taking records as they are pushed keeps those that came before a failure.
  parser.push = (record: (typeof records)[number] | null) => !record || records.push(record) > 0;
  parser.on('error', () => {});
  const pieceOf = async (
    write: (done: (error?: Error | null) => void) => void,
  ): Promise<JsonSegment> => {
    const error = await new Promise<Error | null | undefined>(write);
    for (const { record, raw } of records.splice(0)) sheet.add(record, raw);
    if ((error as CsvError | undefined)?.code === 'CSV_QUOTE_NOT_CLOSED') {
      sheet.piece.fault(
        sheet.line,
        'A quote opens here and never closes, so no row after it is read.',
      );
    } else if (error) throw brokenFile(`${source.file}:${sheet.line}`, error.message, error);
    const piece = sheet.piece.build();
    sheet.piece = new PieceBuilder();
    return piece;
  };
  for await (const chunk of all) {
    for (let at = 0; at < chunk.length; at += SLICE) {
      yield await pieceOf((done) =>
        parser.write(Buffer.from(chunk.subarray(at, at + SLICE)), done),
      );
    }
  }
  yield await pieceOf((done) => parser.end(done));
}
