import { pathsRead, selectorOf, type Selection } from '../../executors/stream/pass.js';
import type { HeldRow, ResultCollector } from '../../executors/stream/result-collector.js';
import { watcherOf } from '../../executors/stream/watch.js';
import { projector } from '../../mask/read-mask.js';
import { isObject, type Json, type JsonObject } from '../../value/json.js';
import type { Path } from '../../value/path.js';
import { shown } from '../../wording.js';
import { extentsOf, type ParsedRow, type SpanList } from '../formats/segment.js';
import { findRows, isEmptyPage, mayBeResponse, whyNoRows } from '../formats/envelope.js';
import { Byte, isSpace } from '../../json/bytes.js';
import { Brackets } from '../formats/brackets.js';
import { referencedRows, kindOfEnvelope, kindOfRow, type KindNames } from '../kind-names.js';
import { BlockShredder } from './block-shredder.js';
import type { Block, BlockOrigin } from './blocks.js';
import { emptyReport, FAULTS_SHOWN, type ScanReport } from './scan-report.js';
import { depthProblem, syntaxProblem } from './row-checks.js';
import { INNER_SIZES, MOST_LEVELS, Splitter } from '../formats/json-splitter.js';
import { NON_FINITE, parseLeniently } from '../formats/non-finite.js';

/** How to read rows, as data that can cross to a worker thread. */
export interface ScanSettings {
  readonly names: KindNames;
  /** The kind of rows that name none. */
  readonly usualKind: string | undefined;
  /** Whether a selection takes the rows of every kind. */
  readonly anyKind: boolean;
  readonly strict: boolean;
  readonly skipInvalid: boolean;
}

/**
 * Gets each selected row. `row` has the paths that the pass reads; `whole`, if given, makes the row to
 * show, or its JSON.
 */
export type RowCallback = (
  row: JsonObject,
  position: number,
  whole: (() => HeldRow) | undefined,
  kind: string | undefined,
) => void;

/** Gets where the JSON of an ordinary row is, in place of the row, and its head if it is regular. */
export type TextCallback = (
  bytes: Uint8Array,
  start: number,
  end: number,
  kind: string | undefined,
  head: JsonObject | undefined,
) => void;

/** A value this long is checked for being a response before it is parsed. */
const LONG = 16 * 1024;
const KINDLESS = 'Rows without a kind were left out. Name the file after their kind, or give one.';

/** Finds the rows of a selection in blocks, shredding the ordinary ones and parsing the rest. */
export class Scanner {
  /** The paths that it reads of each value in a file, or nothing if it needs them whole. */
  readonly paths: readonly Path[] | undefined;
  readonly #settings: ScanSettings;
  readonly #take: RowCallback;
  readonly #kind: string | undefined;
  readonly #selects: ((row: JsonObject) => boolean) | undefined;
  readonly #watch: ((row: JsonObject) => void) | undefined;
  readonly #shredder: BlockShredder | undefined;
  readonly #showsAll: boolean;
  /** Drops what a masked page does not need of a parsed row, since a sort may hold every match. */
  readonly #trim: ((row: JsonObject) => JsonObject) | undefined;
  #block!: BlockOrigin;
  #bytes!: Buffer;
  #report!: ScanReport;
  /** The first row of a file is always parsed, since it shows whether the file holds rows at all. */
  #isFirst = false;

  /** Without a selection it gives every row, whole. A collector may take rows as vectors instead. */
  constructor(
    settings: ScanSettings,
    selection: Selection | undefined,
    take: RowCallback,
    collector?: ResultCollector,
    readonly takeText?: TextCallback,
  ) {
    this.#settings = settings;
    this.#take = take;
    this.#kind = settings.anyKind ? undefined : selection?.kind;
    this.#selects = selection && selectorOf(selection);
    this.#watch = selection?.watch && watcherOf(selection.watch, selection.now);
    this.#showsAll = !selection?.shown;
    if (!selection || settings.strict) return;
    const paths = [...pathsRead(selection), ...(selection.shown ?? [])];
    if (this.#showsAll && paths.length === 0 && !takeText) return;
    this.#shredder = new BlockShredder(selection, this.#kind !== undefined, collector, !!takeText);
    if (this.#showsAll) return;
    const wanted = [...paths, ['meta', 'kind']];
    // A collector of every row has no use for kinds, and each column that a reader skips is time saved.
    const needsKind = !collector || (this.#kind ?? settings.usualKind) !== undefined;
    this.paths = needsKind ? [...wanted, ['meta', 'references']] : paths;
    this.#trim = projector(wanted);
  }

  /** A scanner that fills a collector. */
  static into(collector: ResultCollector, settings: ScanSettings): Scanner {
    const take: RowCallback = (row, position, whole) => collector.add(row, position, whole);
    return new Scanner(settings, collector.pass, take, collector);
  }

  /** Whether it can scan lines that have not been split. */
  get shreds(): boolean {
    return this.#shredder !== undefined;
  }

  scan(block: Block): ScanReport {
    this.#start(block);
    if ('rows' in block) this.#scanRows(block.rows, block.kind);
    else {
      this.#bytes = Buffer.from(block.bytes.buffer, block.bytes.byteOffset, block.bytes.length);
      this.#scanSpans(block.spans, block.kind, 0);
    }
    return this.#report;
  }

  /** Takes each line for a value. The lines of faults are not known. */
  scanLines(bytes: Buffer, origin: BlockOrigin): ScanReport {
    this.#start(origin);
    this.#bytes = bytes;
    this.#shred(0, bytes.length, undefined, origin.kind, (start, end) => {
      while (start < end && isSpace(bytes[start]!)) start++;
      if (start < end) this.#parse(start, end, NaN, origin.kind, 0);
    });
    return this.#report;
  }

  #start(block: BlockOrigin): void {
    this.#block = block;
    this.#report = emptyReport();
    this.#isFirst ||= block.isFirst;
  }

  /** Whether to read on, which after a broken row only `skipInvalid` allows. */
  get #goesOn(): boolean {
    return this.#settings.skipInvalid || this.#report.broken === 0;
  }

  #scanRows(rows: readonly ParsedRow[], kind: string | undefined): void {
    for (const { row, at, line } of rows) {
      if (this.#goesOn) this.#unwrap(row, at, line, kind, this.#trim);
    }
  }

  #scanSpans(lists: readonly SpanList[], outerKind: string | undefined, level: number): void {
    const { names } = this.#settings;
    for (const { marks, faults, envelope } of lists) {
      const kind = (envelope && kindOfEnvelope(names, envelope)) ?? outerKind;
      const parse = (i: number): void => {
        const [start, end, line] = [marks[3 * i]!, marks[3 * i + 1]!, marks[3 * i + 2]!];
        if (end < 0) this.#fault(start, line, faults[~end]!);
        else this.#parse(start, end, line, kind, level);
      };
      const count = marks.length / 3;
      // A file's first value is parsed anyway, and in a folder it is often the only one.
      if (!this.#shredder || (this.#isFirst && count === 1))
        for (let i = 0; i < count && this.#goesOn; i++) parse(i);
      else if (count > 0 && this.#goesOn) {
        const { from, to, extents } = extentsOf(marks);
        this.#shred(from, to, extents, kind, (_start, _end, i) => parse(i));
      }
    }
  }

  /** Scans the values between two indexes in file order. `parse` gets those that are not ordinary rows. */
  #shred(
    from: number,
    to: number,
    given: Uint32Array | undefined,
    kind: string | undefined,
    parse: (start: number, end: number, index: number) => void,
  ): void {
    const bytes = this.#bytes.subarray(from, to);
    const usual = kind ?? this.#settings.usualKind;
    const isWanted = (named: string | undefined): boolean => this.#isWanted(named ?? usual);
    const shredded = this.#shredder!.shred(bytes, given, this.#isFirst, isWanted);
    const { extents, unsure, irregular, selected, parts } = shredded;
    let next = 0;
    const parseUpTo = (row: number): void => {
      for (; next < unsure.length && unsure[next]! < row && this.#goesOn; next++) {
        const i = unsure[next]!;
        parse(from + extents[2 * i]!, from + extents[2 * i + 1]!, i);
      }
    };
    for (let i = 0; i < parts.length; i++) {
      const part = parts[i]!;
      const row = selected[i]!;
      parseUpTo(row);
      if (!this.#goesOn) return;
      const start = extents[2 * row]!;
      if (this.takeText) {
        const head = irregular.size > 0 && irregular.has(row) ? undefined : part;
        this.takeText(bytes, start, extents[2 * row + 1]!, kindOfRow(part) ?? usual, head);
        continue;
      }
      const text = (): string => bytes.toString('utf8', start, extents[2 * row + 1]);
      const position = this.#block.offset + from + start;
      this.#take(part, position, this.#showsAll ? text : undefined, kindOfRow(part) ?? usual);
    }
    parseUpTo(Infinity);
  }

  #parse(start: number, end: number, line: number, kind: string | undefined, level: number): void {
    const bytes = this.#bytes;
    const split = (): boolean => level < MOST_LEVELS && this.#split(start, end, line, kind, level);
    const isPlain = 'isPlain' in this.#block;
    const holdsRows = (): boolean =>
      !isPlain && findRows(new Brackets(bytes), start, end) !== undefined;
    if ((bytes[start] === Byte.OPEN_LIST || (end - start > LONG && holdsRows())) && split()) return;
    const text = bytes.toString('utf8', start, end);
    const value = parseLeniently(
      text,
      () => (this.#report.warning ??= `${this.#block.file}: ${NON_FINITE}`),
    );
    if (value === undefined) {
      if (bytes[start] === Byte.OPEN_OBJECT && split()) return;
      const { problem, below } = syntaxProblem(text);
      return this.#fault(start, line + below, problem);
    }
    if (!isPlain && isObject(value) && mayBeResponse(value)) {
      if (holdsRows() && split()) return;
      const problem = whyNoRows(value);
      if (problem) return this.#fault(start, line, problem);
      if (isEmptyPage(value)) return;
    }
    const tooDeep = depthProblem(value, end - start);
    if (tooDeep) return this.#fault(start, line, tooDeep);
    this.#unwrap(value, start, line, kind);
  }

  /** Reads the rows inside a value, if it is more than one row. */
  #split(
    start: number,
    end: number,
    line: number,
    kind: string | undefined,
    level: number,
  ): boolean {
    const lists = new Splitter(INNER_SIZES, line).split(this.#bytes, start, end, true);
    const [first, past] = lists[0]?.marks ?? [];
    if (first === start && past === end) return false;
    this.#scanSpans(lists, kind, level + 1);
    return true;
  }

  /** Offers a parsed row, or its children of the wanted kind. They take consecutive positions from `start` on. */
  #unwrap(
    row: Json,
    start: number,
    line: number,
    outerKind: string | undefined,
    trim?: (row: JsonObject) => JsonObject,
  ): void {
    const { names, usualKind } = this.#settings;
    this.#isFirst = false;
    if (!isObject(row))
      return this.#fault(start, line, `A row must be an object, not ${shown(row)}.`);
    const wanted = this.#kind ?? usualKind;
    const kind = kindOfRow(row) ?? outerKind;
    const children = wanted !== undefined && kind !== wanted && referencedRows(row, wanted, names);
    if (!children) this.#offer(row, start, kind, trim && (() => trim(row)));
    else children.forEach((child, i) => this.#offer(child, start + i, wanted, undefined));
  }

  #offer(
    row: JsonObject,
    at: number,
    named: string | undefined,
    whole: (() => JsonObject) | undefined,
  ): void {
    const kind = named ?? this.#settings.usualKind;
    if (!this.#isWanted(kind)) return;
    this.#watch?.(row);
    if (this.#selects?.(row) ?? true) {
      this.#take(row, this.#block.offset + at, whole, kind);
    }
  }

  #isWanted(kind: string | undefined): boolean {
    if (this.#kind === undefined || kind === this.#kind) return (this.#report.hasKind = true);
    if (kind !== undefined) this.#report.otherKind = kind;
    else this.#report.warning ??= `${this.#block.file}: ${KINDLESS}`;
    return false;
  }

  #fault(at: number, line: number, problem: string): void {
    const { file, offset } = this.#block;
    if (this.#report.broken++ < FAULTS_SHOWN) {
      this.#report.faults.push({ file, line, position: offset + at, problem });
    }
  }
}
