import { shown } from '../../../wording.js';
import { brokenFile } from '../../failures.js';
import type { ReadContext } from '../format.js';
import { SegmentBuilder } from '../segment-builder.js';
import { CellProblem } from './cells.js';
import { ColumnSums } from './column-sums.js';
import { looksLikeValue, unitIn } from './header.js';
import { isFilled, textsOf, type SheetRecord } from './record.js';
import { RowMaker, SAMPLE_ROWS } from './row-maker.js';
import { DASHES, needsQuotes, NOTHING, TOTAL } from './spelling.js';

/** The sample ends early if its rows are very long. */
const SAMPLE_WIDTH = 256 * 1024 * 1024;
const ONLY_TOTAL = new RegExp(`${TOTAL.source}:?\\s*$`, 'i');

/** Turns the records of one CSV file or sheet into rows, passing over those that are not data. */
export class Sheet {
  readonly segments = new SegmentBuilder();
  readonly #warned = new Set<string>();
  #header: string[] | undefined;
  #line = 0;
  #uuidAt = -1;
  /** Marks the first characters with which a record may be something other than data. */
  #suspect = new Uint8Array(0);
  /** Whether the writer quotes ordinary words, so that quotes do not mark a cell as plain text. */
  #quotesWords = false;
  #sample: SheetRecord[] = [];
  #sampleWidth = 0;
  #maker: RowMaker | undefined;
  #sums!: ColumnSums;
  /** A row that starts with "Total", until it is known whether it is the last. */
  #total: SheetRecord | undefined;

  constructor(
    readonly context: ReadContext,
    readonly headerLine: number,
    readonly delimiter: string,
  ) {
    context.warnings.saw('headerLine', '');
  }

  add(record: SheetRecord): void {
    if (this.#header && (this.#isPlainlyData(record) || this.#isDataByText(record)))
      return this.#addData(record);
    const { line } = record;
    const cells = textsOf(record);
    // Quotes that a writer adds only where needed say that a cell is just the text that it spells.
    const isBare = (index: number): boolean =>
      !record.isQuoted(index) || this.#quotesWords || !this.#header || record.startsFile === true;
    const areAll = (form: RegExp): boolean =>
      cells.every((cell, i) => form.test(cell) && isBare(i));
    if (areAll(NOTHING)) return;
    if (line < this.headerLine) {
      const advice = `If it is not on line ${this.headerLine}, give --header-line.`;
      return this.warn(line, 'title', `Text above the header was skipped. ${advice}`);
    }
    if (!this.#header) return this.#start(record);
    const names = cells.map((cell, i) => (isBare(i) ? cell.trim() : undefined));
    if (this.#isSameHeader(names)) return;
    if (this.#isOtherHeader(names)) {
      this.warn(line, 'columns', 'This is another header, and holds for the rows below it.');
      this.end();
      return this.#start(record);
    }
    if (cells.length > 1 && this.#isSameHeader(cells))
      this.warn(line, 'quoted', 'This row repeats the header in quotes, and counts as a row.');
    const uuid = this.#uuidAt < 0 ? undefined : names[this.#uuidAt];
    if (uuid !== undefined && (areAll(DASHES) || ONLY_TOTAL.test(uuid)))
      return this.warn(
        line,
        'total',
        'A row of dashes, or with "Total" for its uuid, was skipped.',
      );
    if (uuid === '') this.warn(line, 'uuid', 'The row has no uuid, and still counts as a row.');
    const first = names.find((name) => name !== '');
    if (first === undefined || !TOTAL.test(first)) return this.#addData(record);
    this.#keepTotal();
    this.#total = record;
  }

  /** Ends the rows under the present header. */
  end(): void {
    const total = this.#total;
    this.#total = undefined;
    if (total) {
      const label = shown(textsOf(total).find((cell) => cell.trim() !== ''));
      const isSums = this.#sums.areIn(total);
      const fate = isSums
        ? 'holds the sums of its columns, and was skipped'
        : 'does not hold the sums of its columns, and counts as a row';
      this.warn(total.line, `last ${isSums}`, `The last row, ${label}, ${fate}.`);
      if (!isSums) this.#take(total);
    }
    if (this.#header) this.#endSample();
    else if (this.context.headerLine) throw this.#noHeader();
  }

  /** Warns once for each topic, at its first line. */
  readonly warn = (line: number, topic: string, message: string): void => {
    if (!this.#warned.has(topic)) this.context.warn(`${this.context.file}:${line}: ${message}`);
    this.#warned.add(topic);
  };

  #noHeader(): Error {
    return brokenFile(this.context.file, `There is no header on line ${this.headerLine}.`);
  }

  /** A test of three bytes, which spares most records from having every cell decoded. */
  #isPlainlyData(record: SheetRecord): boolean {
    const suspect = this.#suspect;
    const second = record.initial(1);
    return (
      suspect[record.initial(0)] === 0 &&
      (this.#uuidAt <= 0 || suspect[record.initial(this.#uuidAt)] === 0) &&
      (second < 0 || suspect[second] === 0)
    );
  }

  /** The same by the text of those cells. */
  #isDataByText(record: SheetRecord): boolean {
    let lead = 0;
    while (lead < record.length && !isFilled(record, lead)) lead++;
    const isOdd = (index: number): boolean => {
      const text = record.text(index).trim();
      return (
        DASHES.test(text) || NOTHING.test(text) || TOTAL.test(text) || this.#header!.includes(text)
      );
    };
    const second = record.text(1).trim();
    if (second !== '' && this.#header!.includes(second)) return false;
    return !isOdd(lead) && (this.#uuidAt < 0 || !isOdd(this.#uuidAt));
  }

  #isSameHeader(names: readonly (string | undefined)[]): boolean {
    const header = this.#header!;
    return (
      header.every((name, i) => names[i] === name) &&
      !names.slice(header.length).some((name) => name !== '')
    );
  }

  /** Whether a record is the header of a page with other columns, or the same in another order. */
  #isOtherHeader(names: readonly (string | undefined)[]): boolean {
    const header = this.#header!;
    if (this.#uuidAt >= 0 && names[this.#uuidAt] === header[this.#uuidAt]) return true;
    if (!names.slice(0, 2).some((name) => name && header.includes(name))) return false;
    const cells = new Set(names);
    const shared = new Set(header.filter((name) => name !== '' && cells.has(name))).size;
    return shared > 1 && 2 * shared > Math.min(header.length, names.length);
  }

  #start(record: SheetRecord): void {
    if (!this.#header && this.context.headerLine && record.line !== this.headerLine)
      throw this.#noHeader();
    const header = textsOf(record).map((cell) => cell.trim());
    this.#quotesWords = this.#hasQuotedWord(record, []);
    this.#header = header;
    this.#line = record.line;
    this.#uuidAt = header.findIndex((name) => name.toLowerCase() === 'uuid');
    this.#suspect = new Uint8Array(0x80).fill(1, 0, 0x21);
    for (const text of [...header, ...'-=`gGsStT']) this.#suspect[text.charCodeAt(0)] = 1;
    this.#sample = [];
    this.#sampleWidth = 0;
    this.#maker = undefined;
    this.#sums = new ColumnSums(header.length, this.delimiter);
    const value = header.find(looksLikeValue);
    if (value === undefined || this.context.headerLine) return;
    const advice = 'If the file has no header, add a line of column names.';
    this.warn(record.line, 'header', `${shown(value)} was taken for a column's name. ${advice}`);
  }

  #hasQuotedWord(record: SheetRecord, header: readonly string[]): boolean {
    for (let index = 0; index < record.length; index++) {
      const text = record.isQuoted(index) && record.text(index);
      if (text !== false && !needsQuotes(text) && !header.includes(text)) return true;
    }
    return false;
  }

  #addData(record: SheetRecord): void {
    this.#keepTotal();
    this.#take(record);
  }

  /** Another record follows, if only a footer, so a waiting row of totals is not the last. */
  #keepTotal(): void {
    const total = this.#total;
    if (!total) return;
    this.#total = undefined;
    if (this.#sums.areIn(total)) {
      const fate = 'holds the sums of the rows above, but is not the last, and counts as a row';
      this.warn(total.line, 'inner total', `This row ${fate}.`);
    }
    this.#take(total);
  }

  #take(record: SheetRecord): void {
    this.#sums.add(record);
    if (this.#maker) return this.#addRow(this.#maker, record);
    const count = this.#sample.push(record);
    if (count <= 100) this.#quotesWords ||= this.#hasQuotedWord(record, this.#header!);
    if (count === SAMPLE_ROWS || (this.#sampleWidth += record.width) > SAMPLE_WIDTH)
      this.#endSample();
  }

  #endSample(): void {
    if (this.#maker) return;
    const cells = this.#header!.length;
    const isWhole = (record: SheetRecord): boolean => !record.problem && !isFilled(record, cells);
    const page = {
      ...{ header: this.#header!, line: this.#line, delimiter: this.delimiter },
      ...{ sample: this.#sample.filter(isWhole), quotesWords: this.#quotesWords },
    };
    const unit = unitIn(page.sample);
    if (unit !== undefined) {
      const doubt =
        'stands above numbers, in a row that has none. It counts as a row; if it holds units, delete it.';
      this.warn(page.sample[0]!.line, 'units', `${shown(unit)} ${doubt}`);
    }
    this.#maker = new RowMaker(page, this.context, this.warn);
    for (const record of this.#sample) this.#addRow(this.#maker, record);
  }

  #addRow(maker: RowMaker, record: SheetRecord): void {
    try {
      this.segments.addRow(maker.rowOf(record), record.line, record.width);
    } catch (error) {
      if (!(error instanceof CellProblem)) throw error;
      this.segments.fault(record.line, error.message, record.width);
    }
  }
}
