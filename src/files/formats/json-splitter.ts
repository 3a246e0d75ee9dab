import { member, type Json } from '../../value/json.js';
import { shown } from '../../wording.js';
import { Spans } from './segment.js';
import { envelopeOf, findRows, whyNoRows } from './envelope.js';
import { Byte, isSpace } from '../../json/bytes.js';
import { Brackets, BROKEN, MORE } from './brackets.js';
import { tryParseJson } from '../../json/try-parse.js';

const MiB = 1024 * 1024;

export interface SplitSizes {
  /** A response longer than this is split into its rows here, and never held whole. */
  readonly response: number;
  /** Any other value longer than this is refused. */
  readonly value: number;
  /** Brackets are matched for this many bytes of a file. After that, a line that looks whole is trusted. */
  readonly careful: number;
}

export const SPLIT_SIZES: SplitSizes = { response: 2 * MiB, value: 128 * MiB, careful: MiB };
/** For splitting one value that is already whole. */
export const INNER_SIZES: SplitSizes = { response: 0, value: Infinity, careful: Infinity };
/** How deep lists and responses may nest inside one another. */
export const MOST_LEVELS = 8;

/** The list whose elements are being read. */
interface OpenList {
  readonly line: number;
  /** For a response: its text up to the list's bracket, and how many objects are open there. */
  readonly head: string;
  readonly depth: number;
  wantsComma: boolean;
  empty: boolean;
}

/**
 * Finds the rows in JSON text that arrives in parts: values one after another, the elements of lists,
 * and the objects of responses. After a broken row it goes on at the next one that starts a line.
 */
export class Splitter {
  /** The index up to which the last `split` consumed its bytes. The rest must be passed again. */
  used = 0;
  #json!: Brackets<Buffer>;
  #end = 0;
  #last = false;
  #found: Spans[] = [];
  #spans = new Spans();
  #careful: number;
  #line: number;
  /** Spaces at the start of the line, and whether only those have been met on it. */
  #indent = 0;
  #inIndent = true;
  #list: OpenList | undefined;
  /** After a fault: skips the rest of the line, then lines indented deeper than this. */
  #skipsLine = false;
  #skipsDeeper = Infinity;

  constructor(
    readonly sizes: SplitSizes = SPLIT_SIZES,
    line = 1,
    /** A response that has this key is one value. */
    readonly documentKey?: string,
  ) {
    this.#careful = sizes.careful;
    this.#line = line;
  }

  /** `last` says that no bytes follow `end`. */
  split(bytes: Buffer, start: number, end: number, last: boolean): Spans[] {
    this.#json = new Brackets(bytes);
    this.#end = end;
    this.#last = last;
    this.#found = [];
    this.#startSpans(this.#spans.envelope);
    for (let at = start; at !== MORE;) {
      this.used = this.#skipBlank(at);
      at = this.used < end ? this.#step(this.used) : MORE;
    }
    this.#careful -= this.used - start;
    if (last && this.#list) this.#cutOff(end, this.#list);
    return this.#found.filter(({ marks }) => marks.length > 0);
  }

  /** The line at `used`. */
  get line(): number {
    return this.#line;
  }

  /** The response that is open at `used`. */
  get envelope(): Spans['envelope'] {
    return this.#spans.envelope;
  }

  /** Goes on after the value at `used`, which the caller has read itself up to `line`. */
  resumeAfterValue(line: number): void {
    this.#line = line;
    this.#inIndent = false;
    if (this.#list) this.#list.wantsComma = true;
  }

  #startSpans(envelope: Spans['envelope']): void {
    this.#found.push((this.#spans = new Spans()));
    this.#spans.envelope = envelope;
  }

  #skipBlank(at: number): number {
    const { bytes } = this.#json;
    for (; at < this.#end; at++) {
      if (bytes[at] === Byte.NEWLINE) {
        this.#line++;
        this.#indent = 0;
        this.#inIndent = true;
        this.#skipsLine = false;
      } else if (!this.#skipsLine && !isSpace(bytes[at]!)) break;
      else if (this.#inIndent) this.#indent++;
    }
    return at;
  }

  /** Reads what starts at `at`, and gives the index past it. */
  #step(at: number): number {
    const byte = this.#json.bytes[at]!;
    const startsLine = this.#inIndent && this.#indent === 0;
    if (this.#skipsDeeper !== Infinity) {
      this.#skipsLine = this.#indent > this.#skipsDeeper;
      if (!this.#skipsLine) this.#skipsDeeper = Infinity;
      if (this.#skipsLine) return at;
      if (this.#list) this.#list.wantsComma = byte === Byte.CLOSE_OBJECT;
      if (byte === Byte.CLOSE_OBJECT) return at + 1;
    }
    const next = this.#list
      ? this.#inList(at, byte, this.#list, startsLine)
      : this.#atTop(at, byte);
    if (next > at) this.#inIndent = false;
    return next;
  }

  #atTop(at: number, byte: number): number {
    const { bytes } = this.#json;
    if (byte === Byte.OPEN_OBJECT) return this.#wholeLines(at) || this.#object(at);
    if (byte === Byte.OPEN_LIST) return this.#open(at + 1, '', 0);
    // Concatenating files can leave these between values: a comma, a record separator, a byte-order mark.
    if (byte === Byte.COMMA || byte === 0x1e) return at + 1;
    if (at + 3 > this.#end && !this.#last) return MORE;
    if (bytes.toString('hex', at, at + 3) === 'efbbbf') return at + 3;
    const [text] = bytes.toString('utf8', at, Math.min(at + 40, this.#end)).split(/[\r\n]/);
    return this.#broken(at, `Expected a JSON object, but found ${shown(text)}.`);
  }

  /**
   * In valid JSON, `}` and `{` with only a line break between them are always two values at the top,
   * so the lines of JSON Lines need no closer look. Gives the start of the first other line, or 0
   * if it is this one.
   */
  #wholeLines(first: number): number {
    if (first < this.#careful) return 0;
    const { bytes } = this.#json;
    for (let at = first; ; this.#line++) {
      const found = bytes.indexOf(Byte.NEWLINE, at);
      const newline = found < 0 ? this.#end : found;
      const end = bytes[newline - 1] === 0x0d ? newline - 1 : newline;
      const isFollowed = newline + 1 < this.#end && bytes[newline + 1] === Byte.OPEN_OBJECT;
      if (!isFollowed || bytes[end - 1] !== Byte.CLOSE_OBJECT) {
        // One search is enough where a long line holds many values.
        this.#careful = newline;
        if (at === first) return 0;
        this.#indent = 0;
        return at;
      }
      this.#spans.add(at, end, this.#line);
      at = newline + 1;
    }
  }

  #object(at: number): number {
    const json = this.#json;
    const reach = Math.min(this.#end, at + this.sizes.response);
    const end = json.endOfValue(at, reach);
    if (end >= 0) return this.#take(at, end);
    if (end === MORE && reach === this.#end && !this.#last) return MORE;
    const rows = findRows(json, at, this.#end);
    if (!rows) return this.#value(at);
    const head = json.bytes.toString('utf8', at, rows.at);
    const frame = tryParseJson(`${head}]${'}'.repeat(rows.depth)}`);
    if (frame === undefined || this.#isDocument(frame)) return this.#value(at);
    this.#startSpans(envelopeOf(frame));
    this.#line += head.split('\n').length - 1;
    return this.#open(rows.at, head, rows.depth);
  }

  #isDocument(frame: Json): boolean {
    return this.documentKey !== undefined && member(frame, this.documentKey) !== undefined;
  }

  #value(at: number): number {
    const end = this.#json.endOfValue(at, this.#end);
    if (end >= 0) return this.#take(at, end);
    if (end === BROKEN) return this.#broken(at, 'The row is cut off, or lacks a quote or bracket.');
    if (this.#end - at > this.sizes.value) {
      const most = `${this.sizes.value / MiB} MiB`;
      return this.#broken(
        at,
        `The value is over ${most}, and is neither a list nor a response. --row-path reads the rows inside it.`,
      );
    }
    if (!this.#last) return MORE;
    this.#list = undefined;
    return this.#broken(at, 'The row is cut off: the text ends before it is closed.');
  }

  #take(at: number, end: number): number {
    this.#spans.add(at, end, this.#line);
    this.#line += this.#json.newlines;
    if (this.#list) this.#list.wantsComma = true;
    return end;
  }

  #open(at: number, head: string, depth: number): number {
    this.#list = { line: this.#line, head, depth, wantsComma: false, empty: true };
    return at;
  }

  #inList(at: number, byte: number, list: OpenList, startsLine: boolean): number {
    if (byte === Byte.CLOSE_LIST) return this.#close(at, list);
    if (!list.wantsComma) {
      list.empty = false;
      if (byte !== Byte.COMMA) return this.#value(at);
      this.#spans.fault(at, this.#line, 'Expected a row, but found a comma.');
      return at + 1;
    }
    list.wantsComma = false;
    if (byte === Byte.COMMA) return at + 1;
    if (startsLine) this.#cutOff(at, list);
    else this.#spans.fault(at, this.#line, 'Expected a comma or "]" after the row before this.');
    return at;
  }

  #close(at: number, { head, depth, empty, line }: OpenList): number {
    const json = this.#json;
    const end = depth === 0 ? at + 1 : json.close(at + 1, this.#end, depth);
    if (end === MORE && !this.#last && this.#end - at <= this.sizes.value) return MORE;
    this.#list = undefined;
    if (depth === 0) return end;
    const frame = end < 0 ? undefined : tryParseJson(head + json.bytes.toString('utf8', at, end));
    if (frame === undefined) {
      this.#startSpans(undefined);
      return this.#broken(at, 'The response is cut off or broken after its rows.');
    }
    const problem = this.#isDocument(frame)
      ? `${shown(this.documentKey)} comes after a long list.objects, whose objects were taken for the documents. Put it first.`
      : empty && whyNoRows(frame);
    if (problem) this.#spans.fault(at, line, problem);
    this.#spans.envelope = envelopeOf(frame);
    this.#startSpans(undefined);
    this.#line += json.newlines;
    return end;
  }

  #cutOff(at: number, list: OpenList): void {
    const problem = `The list that opens on line ${list.line} is cut off, or lacks a comma or "]".`;
    this.#spans.fault(at, this.#line, problem);
    this.#list = undefined;
    this.#startSpans(undefined);
  }

  #broken(at: number, problem: string): number {
    const { bytes } = this.#json;
    const next = bytes[at + 1];
    const isPretty = bytes[at] === Byte.OPEN_OBJECT && (next === Byte.NEWLINE || next === 0x0d);
    const inLine = this.#list?.line === this.#line && !isPretty;
    this.#spans.fault(
      at,
      this.#line,
      inLine ? `${problem} The rows after it on this line cannot be found.` : problem,
    );
    if (inLine || !this.#list) {
      this.#list = undefined;
      this.#startSpans(undefined);
    }
    this.#skipsLine = true;
    this.#inIndent = false;
    if (isPretty) this.#skipsDeeper = this.#indent;
    return at;
  }
}
