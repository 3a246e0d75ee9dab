// Finds the cells of CSV text in its bytes, and decodes only those that are asked for. A library that
// makes a string of every cell is ten times slower where a request reads two columns of thirty.
import type { SheetRecord } from './record.js';

const enum Char {
  TAB = 0x09,
  LF = 0x0a,
  CR = 0x0d,
  SPACE = 0x20,
  QUOTE = 0x22,
}

const MORE = -1;
const QUOTES = 0x22222222;

export interface Syntax {
  /** One ASCII character. */
  readonly delimiter: string;
  /** Whether spaces round the separators are only for show, as in `uuid, meta.name`. */
  readonly padded: boolean;
  /** The header's number of cells, or 0 while that is not known. */
  readonly cells: number;
  /** The lines above this one are skipped unread. */
  readonly firstLine: number;
}

/**
 * The first byte from `at` on that is the one repeated in `wanted`, or is a line break or a lower
 * control character; else `end`. It tests four bytes at once: subtracting borrows from the top bit of
 * each byte that is too small.
 */
function nextMark(view: DataView, at: number, end: number, wanted: number): number {
  for (; at + 4 <= end; at += 4) {
    const word = view.getInt32(at, true);
    const found = (((word ^ wanted) - 0x01010101) | (word - 0x0e0e0e0e)) & ~word & 0x80808080;
    if (found !== 0) return at + ((31 - Math.clz32(found & -found)) >> 3);
  }
  while (at < end && view.getUint8(at) > Char.CR && view.getUint8(at) !== (wanted & 0xff)) at++;
  return at;
}

class CsvRecord implements SheetRecord {
  problem: string | undefined = undefined;
  startsFile = false;

  /** `bounds` has each cell's start and end from `first` on. A quoted cell's start is complemented. */
  constructor(
    readonly bytes: Buffer,
    readonly bounds: Int32Array,
    readonly first: number,
    readonly length: number,
    readonly line: number,
    readonly width: number,
  ) {}

  text(index: number): string {
    if (index >= this.length) return '';
    const start = this.bounds[this.first + 2 * index]!;
    const end = this.bounds[this.first + 2 * index + 1]!;
    if (start >= 0) return this.bytes.toString('utf8', start, end);
    return this.bytes.toString('utf8', ~start, end).replaceAll('""', '"');
  }

  initial(index: number): number {
    if (index >= this.length) return -1;
    const marked = this.bounds[this.first + 2 * index]!;
    const start = marked < 0 ? ~marked : marked;
    return start === this.bounds[this.first + 2 * index + 1] ? -1 : this.bytes[start]!;
  }

  isQuoted(index: number): boolean {
    return index < this.length && this.bounds[this.first + 2 * index]! < 0;
  }
}

/** Cuts CSV text into records. A quote inside a cell, or before more of it, is an ordinary character. */
export class Tokenizer {
  /** The line on which the next record starts. */
  line = 1;
  /** The first line of a record whose quotes join lines that could each be a row. */
  doubtfulLine: number | undefined;
  readonly #delimiter: number;
  #bytes!: Buffer;
  #view!: DataView;
  #isLast = false;
  #bounds = new Int32Array(0);
  #first = 0;
  #count = 0;
  /** The line breaks inside the quotes of the last record, and what is wrong with those quotes. */
  #breaks = 0;
  #problem: string | undefined;
  /** Quotes are ordinary characters above this line. */
  #literalUntil = 0;

  constructor(readonly syntax: Syntax) {
    this.#delimiter = syntax.delimiter.charCodeAt(0);
  }

  /** Gives each whole record, and returns the index past the last. Records keep hold of the bytes. */
  read(bytes: Buffer, isLast: boolean, take: (record: SheetRecord) => void): number {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#isLast = isLast;
    let at = 0;
    while (at < bytes.length) {
      const { line } = this;
      const isAbove = line < this.syntax.firstLine;
      const hasMark = bytes[at] === 0xef && bytes[at + 1] === 0xbb && bytes[at + 2] === 0xbf;
      const start = hasMark ? at + 3 : at;
      let end = this.#cells(start, !isAbove && line >= this.#literalUntil);
      const isUneven = this.#delimiter === Char.TAB && this.#count < this.syntax.cells;
      if (end !== MORE && (this.#breaks > 0 || this.#problem || isUneven))
        end = this.#reconsider(start, end);
      if (end === MORE) break;
      const record = new CsvRecord(bytes, this.#bounds, this.#first, this.#count, line, end - at);
      record.problem = this.#problem;
      record.startsFile = hasMark;
      this.#first += 2 * this.#count;
      this.line += 1 + this.#breaks;
      at = end;
      if (!isAbove) take(record);
    }
    return at;
  }

  /** Decides whether the quotes of a record are stray ones, and reads it again. */
  #reconsider(start: number, end: number): number {
    const problem = this.#problem;
    const lines = problem ? 1 : this.#breaks + 1;
    let even = 0;
    for (let at = start; even < lines && at < end; even++) {
      at = this.#cells(at, false);
      if (this.#count !== this.syntax.cells || this.#count < 2) break;
    }
    const isStray = even === lines && this.#delimiter === Char.TAB;
    if (isStray) this.#literalUntil = this.line + lines;
    else if (even === lines && !problem) this.doubtfulLine ??= this.line;
    // A broken record costs its first line, and no row after it.
    end = this.#cells(start, !isStray && !problem);
    if (!isStray) this.#problem = problem;
    return end;
  }

  /** Finds the cells of the record at `at`, and returns the index past its line break. */
  #cells(at: number, hasQuotes: boolean): number {
    const bytes = this.#bytes;
    const view = this.#view;
    const end = bytes.length;
    const delimiter = this.#delimiter;
    const delimiters = delimiter * 0x01010101;
    const { padded } = this.syntax;
    let next = this.#first;
    this.#breaks = 0;
    this.#problem = undefined;
    for (; ; at++) {
      if (padded) while (bytes[at] === Char.SPACE) at++;
      const start = at;
      const breaks = this.#breaks;
      let close = -1;
      if (hasQuotes && at < end && bytes[at] === Char.QUOTE) {
        close = this.#closingQuote(at + 1);
        if (close === end) this.#problem = 'A quote opens here and never closes.';
        at = Math.min(close + 1, end);
        if (padded) while (bytes[at] === Char.SPACE) at++;
      }
      const afterQuote = at;
      let byte = -1;
      while ((at = nextMark(view, at, end, delimiters)) < end) {
        byte = bytes[at]!;
        if (byte === delimiter || byte === Char.LF || byte === Char.CR) break;
        at++;
      }
      if (next + 2 > this.#bounds.length) next = this.#makeRoom(next);
      const isQuoted = close >= 0 && at === afterQuote;
      let last = isQuoted ? close : at;
      if (padded && !isQuoted) while (last > start && bytes[last - 1] === Char.SPACE) last--;
      if (!isQuoted && this.#breaks > breaks)
        this.#problem ??= 'A quote opens here, and the next one is inside a cell. Is one missing?';
      this.#bounds[next++] = isQuoted ? ~(start + 1) : start;
      this.#bounds[next++] = last;
      if (at < end && byte === delimiter) continue;
      this.#count = (next - this.#first) >> 1;
      if (at === end || (byte === Char.CR && at + 1 === end)) return this.#isLast ? end : MORE;
      return byte === Char.CR && bytes[at + 1] === Char.LF ? at + 2 : at + 1;
    }
  }

  /** The index of the first quote from `at` on that is not doubled, else the end. */
  #closingQuote(at: number): number {
    const bytes = this.#bytes;
    const end = bytes.length;
    for (; (at = nextMark(this.#view, at, end, QUOTES)) < end; at++) {
      const byte = bytes[at];
      if (byte === Char.QUOTE) {
        if (at + 1 === end || bytes[at + 1] !== Char.QUOTE) return at;
        at++;
      } else if (byte === Char.LF || (byte === Char.CR && bytes[at + 1] !== Char.LF))
        this.#breaks++;
    }
    return end;
  }

  /** Moves the unfinished record to new bounds, since earlier records keep the old ones. */
  #makeRoom(next: number): number {
    const used = this.#bounds.subarray(this.#first, next);
    this.#bounds = new Int32Array(
      Math.max(2 * used.length, Math.min(this.#bytes.length, 1 << 16), 2),
    );
    this.#bounds.set(used);
    this.#first = 0;
    return used.length;
  }
}
