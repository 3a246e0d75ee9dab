import {
  isJsonEntry,
  needsDictionary,
  valuesInRow,
  type Codes,
  type Dictionary,
  type Entry,
  type Vector,
} from '../../../aggregate/vector.js';
import { extractor } from '../../../aggregate/entries.js';
import { CodeMap } from '../../../value/code-map.js';
import type { JsonObject } from '../../../value/json.js';
import type { Reached } from '../../../value/values-at.js';
import type { ColumnSpec } from './column-spec.js';
import { firstWhere } from '../../../arrays/first-where.js';
import { grown } from '../../../arrays/grow.js';

/** Something derived from a column when a query first needs it. It keeps up with the column itself. */
export interface Index {
  readonly bytes: number;
}

/** The codes of every column that holds no value yet, so that a mistyped path costs no memory. */
let zeros = new Uint8Array(0);

const MAP_ENTRY_BYTES = 40;
const STRING_BYTES = 20;

/**
 * What one path holds in each row of a table. It only grows, so a query that knows its own number of
 * rows reads a steady state while others append.
 *
 * A row is one or more cells; a cell names an entry of `values`. With a dictionary, `codes` gives each
 * cell's entry, and entry 0 is "none". Without one, cell and entry are the same number.
 */
export class Column implements Vector, Dictionary {
  rows = 0;
  cells = 0;
  /** Rows that hold no value. */
  empty = 0;
  values: Entry[];
  readonly dictionary: CodeMap<Entry> | undefined;
  codes: Codes | undefined;
  /** Each row's first cell, then the end. Absent while every row is one cell. */
  offsets: Uint32Array | undefined;

  readonly #indexes = new Map<unknown, Index>();
  readonly #extract: (object: JsonObject) => void;
  #rowStart = 0;
  #textBytes = 0;
  #nextReview = 8192;

  /** `sharesText` says that the objects stay in memory, so that their strings cost nothing here. */
  constructor(
    readonly spec: ColumnSpec,
    readonly sharesText: boolean,
    withDictionary = true,
  ) {
    this.values = withDictionary ? [undefined] : [];
    this.dictionary = withDictionary ? new CodeMap((code) => this.values[code]) : undefined;
    this.codes = withDictionary ? zeros : undefined;
    this.#extract = extractor(spec, (entry) => this.add(entry));
  }

  firstCell(row: number): number {
    return this.offsets ? this.offsets[row]! : row;
  }

  rowOf(cell: number): number {
    return firstWhere(1, this.rows, (row) => this.firstCell(row) > cell) - 1;
  }

  entryIndex(cell: number): number {
    return this.codes ? this.codes[cell]! : cell;
  }

  valueAt(cell: number): Entry {
    return this.values[this.entryIndex(cell)];
  }

  /** Adds a cell to the row that `endRow` will finish. */
  add(value: Entry): void {
    if (!this.dictionary) this.#keep(value);
    else this.#write(this.codeOf(value));
    this.cells++;
  }

  endRow(): void {
    if (this.cells === this.#rowStart) this.add(undefined);
    if (this.valueAt(this.#rowStart) === undefined) this.empty++;
    if (this.cells !== this.rows + 1) this.#offsetsFor(1)[this.rows + 1] = this.cells;
    this.rows++;
    this.#rowStart = this.cells;
  }

  append(object: JsonObject): void {
    this.#extract(object);
    this.endRow();
  }

  appendRowOf(source: Column, row: number): void {
    const end = source.firstCell(row + 1);
    for (let cell = source.firstCell(row); cell < end; cell++) this.add(source.valueAt(cell));
    this.endRow();
  }

  /**
   * Appends many rows. `cells` name `entries`, and are overwritten; `ends` says where each row's cells
   * end, unless each has one. The dictionary is asked once for each entry, not once for each cell.
   */
  appendRows(entries: readonly Entry[], cells: Uint32Array, ends?: Uint32Array): void {
    const rows = (ends ?? cells).length;
    const endOf = (i: number): number => (ends ? ends[i]! : i + 1);
    for (let i = 0; i < rows; i++) if (entries[cells[endOf(i) - 1]!] === undefined) this.empty++;
    if (this.dictionary) this.#writeAll(entries, cells);
    else for (const cell of cells) this.#keep(entries[cell]);
    const total = this.cells + cells.length;
    if (total !== this.rows + rows) {
      const offsets = this.#offsetsFor(rows);
      for (let i = 0; i < rows; i++) offsets[this.rows + i + 1] = this.cells + endOf(i);
    }
    this.rows += rows;
    this.cells = this.#rowStart = total;
  }

  /** Appends a vector's rows from `from` up to `to`. It may overwrite their codes. */
  appendVector(
    { values, codes, offsets }: Vector & { codes: Uint32Array },
    from: number,
    to: number,
  ): void {
    if (!offsets) return this.appendRows(values, codes.subarray(from, to));
    const ends = offsets.subarray(from + 1, to + 1).map((end) => end - offsets[from]!);
    this.appendRows(values, codes.subarray(offsets[from], offsets[to]), ends);
  }

  /** The values of a row, as an expression or a comparison reads them. */
  valuesOf(row: number): Reached[] {
    return valuesInRow(this, this.spec.view, row);
  }

  /** Fills the place of a deleted row. Repeating a neighbour keeps an ordered column in order. */
  appendUnused(): void {
    if (this.rows > 0) this.add(this.valueAt(this.cells - 1));
    this.endRow();
  }

  /** This column, or a copy without the dictionary once its values prove mostly distinct. */
  reviewed(): Column {
    if (this.cells < this.#nextReview || !this.dictionary || needsDictionary(this.spec))
      return this;
    const share = this.cells < 65_536 ? 0.9 : 0.5;
    this.#nextReview = this.cells * 2;
    if (this.values.length < share * this.cells) return this;
    const copy = new Column(this.spec, this.sharesText, false);
    for (let row = 0; row < this.rows; row++) copy.appendRowOf(this, row);
    return copy;
  }

  /** Drops the rows, for a column that holds one batch at a time. A dictionary stays. */
  clear(): void {
    this.rows = this.cells = this.empty = this.#rowStart = 0;
    this.offsets = undefined;
    if (!this.dictionary) this.values = [];
  }

  /** Gives back the room that was kept for growing, once many rows have come in at once. */
  trim(): void {
    this.values = this.values.slice();
    this.offsets &&= this.offsets.slice(0, this.rows + 1);
    if (this.dictionary?.size) this.codes = this.codes!.slice(0, this.cells);
  }

  /** The column's one index of a class. */
  index<T extends Index>(Kind: new (column: Column) => T): T {
    let index = this.#indexes.get(Kind);
    if (!index) this.#indexes.set(Kind, (index = new Kind(this)));
    return index as T;
  }

  /** An estimate of the memory that dropping the column would free. */
  get bytes(): number {
    let bytes = this.#textBytes + this.values.length * 8 + (this.offsets?.byteLength ?? 0);
    if (this.dictionary?.size) {
      bytes += this.dictionary.size * MAP_ENTRY_BYTES + this.codes!.byteLength;
    }
    for (const index of this.#indexes.values()) bytes += index.bytes;
    return bytes;
  }

  /** `offsets`, with room for some more rows. */
  #offsetsFor(more: number): Uint32Array {
    this.offsets ??= new Uint32Array(this.rows + 1).map((_, row) => row);
    return (this.offsets = grown(this.offsets, this.rows + more + 1));
  }

  #keep(value: Entry): number {
    const made = this.spec.view !== 'reached' && isJsonEntry(value);
    if (typeof value === 'string' && (made || !this.sharesText || this.spec.derived)) {
      this.#textBytes += STRING_BYTES + value.length;
    }
    return this.values.push(value) - 1;
  }

  /** For a column with a dictionary. */
  codeOf(value: Entry): number {
    return value === undefined ? 0 : (this.dictionary!.get(value) ?? this.#newCode(value));
  }

  #newCode(value: Reached): number {
    const code = this.#keep(value);
    this.dictionary!.set(value, code);
    if (code === 1) this.codes = new Uint8Array(this.cells);
    else if (code === 0x100) this.codes = new Uint16Array(this.codes!);
    else if (code === 0x10000) this.codes = new Uint32Array(this.codes!);
    return code;
  }

  #writeAll(entries: readonly Entry[], cells: Uint32Array): void {
    if (entries !== this.values) {
      const known = new Int32Array(entries.length).fill(-1);
      for (let i = 0; i < cells.length; i++) {
        const entry = cells[i]!;
        if (known[entry] === -1) known[entry] = this.codeOf(entries[entry]);
        cells[i] = known[entry]!;
      }
    }
    this.#codesFor(cells.length).set(cells, this.cells);
  }

  #write(code: number): void {
    (this.cells < this.codes!.length ? this.codes! : this.#codesFor(1))[this.cells] = code;
  }

  /** `codes`, with room for some more cells. */
  #codesFor(more: number): Codes {
    const length = this.cells + more;
    if (this.values.length === 1) return (this.codes = zeros = grown(zeros, length));
    return (this.codes = grown(this.codes!, length));
  }
}
