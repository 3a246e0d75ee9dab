import { isObject, own, put, type Json, type JsonObject } from '../../../value/json.js';
import { printPath } from '../../../value/path.js';
import { shown } from '../../../wording.js';
import { isWanted, type ReadContext } from '../format.js';
import { CellProblem, CellReader, typesAt } from './cells.js';
import { columnsOf, type CsvColumn } from './header.js';
import { isFilled, type SheetRecord } from './record.js';

/** How many rows decide the types of the columns. */
export const SAMPLE_ROWS = 10_000;

export type SheetWarning = (line: number, topic: string, message: string) => void;

/** A header with the first rows under it. */
export interface Page {
  readonly header: readonly string[];
  readonly line: number;
  readonly sample: readonly SheetRecord[];
  /** Whether the writer quotes ordinary words. */
  readonly quotesWords: boolean;
  readonly delimiter: string;
}

function isAllQuoted(record: SheetRecord): boolean {
  for (let i = 0; i < record.length; i++) {
    if (!record.isQuoted(i) && isFilled(record, i)) return false;
  }
  return true;
}

function* textsAt(records: readonly SheetRecord[], index: number): Generator<string> {
  for (const record of records) if (record.initial(index) >= 0) yield record.text(index);
}

/** Sets a column's value in a row. Columns such as `a` and `a.b` may both be there, but not both set. */
function setCell(row: JsonObject, { name, path }: CsvColumn, value: Json): void {
  let parent = row;
  for (let depth = 0; depth < path.length; depth++) {
    const isLast = depth === path.length - 1;
    let held = own(parent, path[depth]!);
    if (held === undefined) put(parent, path[depth]!, (held = isLast ? value : {}));
    else if (isLast || !isObject(held))
      throw new CellProblem(`The column ${shown(name)} sets a field that another column has set.`);
    parent = held as JsonObject;
  }
}

/** Makes rows of the records under one header, from only the columns that the pass reads. */
export class RowMaker {
  readonly #columns: CsvColumn[];
  /** The indexes of the columns that are read, and of those without a name. */
  readonly #wanted: number[] = [];
  readonly #unnamed: number[] = [];
  /** How many cells a row has if it lacks none that has a name. */
  readonly #needed: number;
  readonly #kindAt: number;
  readonly #quotesAll: boolean;
  /** By the text of `meta.kind`, since a row's own kind chooses its schema. */
  readonly #readers = new Map<string | undefined, CellReader[]>();

  constructor(
    readonly page: Page,
    readonly context: ReadContext,
    readonly warn: SheetWarning,
  ) {
    const { header, sample } = page;
    this.#columns = columnsOf(header, (a, b) =>
      sample.some((record) => isFilled(record, a) && isFilled(record, b)),
    );
    this.#columns.forEach(({ name, path, repeats }, index) => {
      if (name === '') this.#unnamed.push(index);
      else if (isWanted(path, context.paths)) this.#wanted.push(index);
      for (const key of [name, printPath(path)]) context.warnings.saw('columnTypes', key);
      if (repeats === undefined) return;
      warn(
        page.line,
        name,
        `The header repeats ${shown(repeats)}, which is read as ${shown(name)}.`,
      );
    });
    this.#needed = this.#columns.findLastIndex(({ name }) => name !== '') + 1;
    this.#kindAt = this.#columns.findIndex(({ name }) => name === 'meta.kind');
    this.#quotesAll = page.quotesWords && sample.every(isAllQuoted);
  }

  /** Throws a `CellProblem` for a broken row. */
  rowOf(record: SheetRecord): JsonObject {
    if (record.problem) throw new CellProblem(record.problem);
    if (record.length !== this.#columns.length) this.#checkLength(record);
    for (const index of this.#unnamed) {
      if (isFilled(record, index))
        this.warn(record.line, 'unnamed', `Column ${index + 1} has no name, and is left out.`);
    }
    const kind = this.#kindAt < 0 ? undefined : record.text(this.#kindAt);
    const readers = this.#readersFor(kind || this.context.kind);
    const row: JsonObject = {};
    for (let i = 0; i < readers.length; i++) {
      const index = this.#wanted[i]!;
      const value = readers[i]!.read(record, index);
      if (value !== undefined) setCell(row, this.#columns[index]!, value);
    }
    return row;
  }

  #checkLength(record: SheetRecord): void {
    const uneven = `The header has ${this.#columns.length} cells, and the row ${record.length}.`;
    for (let index = this.#columns.length; index < record.length; index++) {
      if (isFilled(record, index)) throw new CellProblem(`${uneven} Is a quote missing?`);
    }
    if (record.length < this.#needed)
      this.warn(record.line, 'short', `${uneven} The missing cells are taken as empty.`);
  }

  #readersFor(name: string | undefined): CellReader[] {
    const { kinds, columnTypes } = this.context;
    const known = this.#readers.get(name);
    if (known) return known;
    const kind = name === undefined ? undefined : kinds.find(name)?.kind;
    const schema = kind === undefined ? undefined : kinds.schemaOf(kind);
    const reader = (index: number): CellReader => {
      const { name, path } = this.#columns[index]!;
      const key = [name, printPath(path)].find((key) => Object.hasOwn(columnTypes, key));
      const facts = {
        name,
        given: key === undefined ? undefined : columnTypes[key],
        types: typesAt(schema, path),
        delimiter: this.page.delimiter,
        quotesAll: this.#quotesAll,
        warn: (line: number, message: string) => this.warn(line, `cell ${name}`, message),
      };
      return new CellReader(facts, textsAt(this.page.sample, index));
    };
    const readers = this.#readers.get(kind) ?? this.#wanted.map(reader);
    this.#readers.set(kind, readers);
    if (this.#readers.size < 1000) this.#readers.set(name, readers);
    return readers;
  }
}
