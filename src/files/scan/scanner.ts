import { pathsRead, selectorOf, type Selection } from '../../executors/stream/pass.js';
import { isObject, type Json, type JsonObject } from '../../value/json.js';
import { parseJson } from '../../value/parse-json.js';
import { printPath, type Path } from '../../value/path.js';
import { memberAt } from '../../value/values-at.js';
import { shown } from '../../wording.js';
import type { ParsedRow, SpanList } from '../formats/segment.js';
import {
  findRows,
  isEmptyPage,
  mayBeResponse,
  opensLikeError,
  RESPONSE_PATHS,
  whyNoRows,
} from '../formats/envelope.js';
import type { BrokenRow } from '../failures.js';
import { Brackets, Byte } from '../../json/bytes.js';
import { referencedRows, kindOfEnvelope, kindOfRow, type KindNames } from '../kind-names.js';
import type { Block } from './blocks.js';
import { Prefilter } from './prefilter.js';
import { pathPicker, Projection } from './projection.js';
import { depthProblem, syntaxProblem, wrappingAdvice } from './row-checks.js';
import { Splitter } from '../formats/json-splitter.js';

/** How to read rows, as data that can cross to a worker thread. */
export interface ScanSettings {
  readonly names: KindNames;
  /** The kind of rows that name none. */
  readonly usualKind: string | undefined;
  /** Whether a selection takes the rows of every kind. */
  readonly anyKind: boolean;
  readonly rowPath: Path;
  readonly strict: boolean;
  readonly skipInvalid: boolean;
}

/** The statistics and problems of scanning one block. */
export interface ScanReport {
  /** The bytes of the values that the pre-filter ruled out. */
  ruledOut: number;
  broken: number;
  /** The first few of them. */
  readonly faults: BrokenRow[];
  warning: string | undefined;
  /** Whether it has a row of the selection's kind, and the kind of some other row. */
  hasKind: boolean;
  otherKind: string | undefined;
}

/** Gets each selected row. `row` has the paths that the pass reads; `whole`, if given, makes the row to show. */
export type RowCallback = (
  row: JsonObject,
  position: number,
  whole: (() => JsonObject) | undefined,
  kind: string | undefined,
) => void;

export const FAULTS_SHOWN = 10;
/** A value this long is checked for being a response before it is parsed. */
const LONG = 16 * 1024;
/** How deep lists and responses may nest inside one another. */
const MOST_LEVELS = 8;
const KINDLESS = 'Rows without a kind were left out. Name the file after their kind, or give one.';
const INNER_SIZES = { response: 0, value: Infinity, careful: Infinity };

/** Finds the rows of a selection in blocks, parsing as little as it can of the other rows. */
export class Scanner {
  /** The paths that it reads of each value in a file, or nothing if it needs them whole. */
  readonly paths: readonly Path[] | undefined;
  readonly #settings: ScanSettings;
  readonly #take: RowCallback;
  readonly #kind: string | undefined;
  readonly #selects: ((row: JsonObject) => boolean) | undefined;
  readonly #prefilter: Prefilter | undefined;
  readonly #projection: Projection | undefined;
  readonly #showsAll: boolean;
  /** Drops what a masked page does not need of a parsed row, since a sort may hold every match. */
  readonly #trim: ((row: JsonObject) => JsonObject) | undefined;
  #block!: Block;
  #bytes!: Buffer;
  #report!: ScanReport;
  /** The first row of a file is always parsed, since it shows whether the file holds rows at all. */
  #isFirst = false;

  /** Without a selection it gives every row, whole. */
  constructor(settings: ScanSettings, selection: Selection | undefined, take: RowCallback) {
    this.#settings = settings;
    this.#take = take;
    this.#kind = settings.anyKind ? undefined : selection?.kind;
    this.#selects = selection && selectorOf(selection);
    this.#showsAll = !selection?.shown;
    if (!selection || settings.strict) return;
    this.#prefilter = Prefilter.of(selection);
    const paths = [...pathsRead(selection), ...(selection.shown ?? [])];
    if (this.#showsAll && paths.length === 0) return;
    const inRow = (path: Path): Path => [...settings.rowPath, ...path];
    const wanted = [...paths, ['meta', 'kind']];
    const stops = [...RESPONSE_PATHS, inRow(['meta', 'references'])];
    this.#projection = new Projection(wanted.map(inRow), stops);
    if (this.#showsAll) return;
    this.paths = [...wanted.map(inRow), ...stops];
    this.#trim = pathPicker(wanted);
  }

  scan(block: Block): ScanReport {
    this.#block = block;
    this.#report = {
      ruledOut: 0,
      broken: 0,
      faults: [],
      warning: undefined,
      hasKind: false,
      otherKind: undefined,
    };
    this.#isFirst ||= block.isFirst;
    if ('rows' in block) {
      this.#scanRows(block.rows, block.kind);
      return this.#report;
    }
    this.#bytes = Buffer.from(block.bytes.buffer, block.bytes.byteOffset, block.bytes.length);
    this.#prefilter?.start(this.#bytes);
    this.#projection?.start(this.#bytes);
    this.#scanSpans(block.spans, block.kind, 0);
    return this.#report;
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
      for (let i = 0; i < marks.length && this.#goesOn; i += 3) {
        const start = marks[i]!;
        const end = marks[i + 1]!;
        if (end < 0) this.#fault(start, marks[i + 2]!, faults[~end]!);
        else if (!this.#scanUnparsed(start, end, kind))
          this.#parse(start, end, marks[i + 2]!, kind, level);
      }
    }
  }

  /** The fast path: pre-filters and projects an ordinary row. False if it must be parsed whole. */
  #scanUnparsed(start: number, end: number, kind: string | undefined): boolean {
    if (this.#isFirst || this.#bytes[start] !== Byte.OPEN_OBJECT) return false;
    // A saved error response means that rows are missing, so it must be reported under any filter.
    if (this.#prefilter?.admits(start, end) === false && !opensLikeError(this.#bytes, start)) {
      this.#report.ruledOut += end - start;
      return true;
    }
    const { rowPath } = this.#settings;
    const part = this.#projection?.read(start, end);
    const row = part && memberAt(part, rowPath);
    if (!isObject(row)) return false;
    let parsed: JsonObject | undefined;
    const whole = (): JsonObject => {
      parsed ??= parseJson(this.#bytes.toString('utf8', start, end)) as JsonObject;
      return memberAt(parsed, rowPath) as JsonObject;
    };
    this.#offer(row, start, kindOfRow(row) ?? kind, this.#showsAll ? whole : undefined);
    return true;
  }

  #parse(start: number, end: number, line: number, kind: string | undefined, level: number): void {
    const bytes = this.#bytes;
    const split = (): boolean => level < MOST_LEVELS && this.#split(start, end, line, kind, level);
    const holdsRows = (): boolean => findRows(new Brackets(bytes), start, end) !== undefined;
    if ((bytes[start] === Byte.OPEN_LIST || (end - start > LONG && holdsRows())) && split()) return;
    const text = bytes.toString('utf8', start, end);
    let value: Json;
    try {
      value = parseJson(text);
    } catch (error) {
      if (bytes[start] === Byte.OPEN_OBJECT && split()) return;
      const { problem, below } = syntaxProblem(text, error as Error);
      return this.#fault(start, line + below, problem);
    }
    if (isObject(value) && mayBeResponse(value)) {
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

  /** Offers the rows in a parsed value. They take consecutive positions from `start` on. */
  #unwrap(
    value: Json,
    start: number,
    line: number,
    outerKind: string | undefined,
    trim?: (row: JsonObject) => JsonObject,
  ): void {
    const { rowPath, names, usualKind } = this.#settings;
    if (this.#isFirst && isObject(value) && rowPath.length === 0) {
      const advice = wrappingAdvice(value);
      if (advice) this.#report.warning = `${this.#block.file}: ${advice}`;
    }
    this.#isFirst = false;
    const held = isObject(value) ? memberAt(value, rowPath) : value;
    if (held === undefined) {
      return this.#fault(start, line, `There is no row at the path ${printPath(rowPath)}.`);
    }
    const wanted = this.#kind ?? usualKind;
    let at = start;
    for (const row of rowPath.length > 0 && Array.isArray(held) ? held : [held]) {
      if (!isObject(row)) {
        this.#fault(at++, line, `A row must be an object, not ${shown(row)}.`);
        continue;
      }
      const kind = kindOfRow(row) ?? outerKind;
      const children =
        wanted !== undefined && kind !== wanted && referencedRows(row, wanted, names);
      if (!children) this.#offer(row, at++, kind, trim && (() => trim(row)));
      else for (const child of children) this.#offer(child, at++, wanted, undefined);
    }
  }

  #offer(
    row: JsonObject,
    at: number,
    named: string | undefined,
    whole: (() => JsonObject) | undefined,
  ): void {
    const kind = named ?? this.#settings.usualKind;
    if (this.#kind === undefined || kind === this.#kind) {
      this.#report.hasKind = true;
      if (this.#selects?.(row) ?? true) this.#take(row, this.#block.offset + at, whole, kind);
    } else if (kind !== undefined) this.#report.otherKind = kind;
    else this.#report.warning ??= `${this.#block.file}: ${KINDLESS}`;
  }

  #fault(at: number, line: number, problem: string): void {
    const { file, offset } = this.#block;
    if (this.#report.broken++ < FAULTS_SHOWN) {
      this.#report.faults.push({ file, line, position: offset + at, problem });
    }
  }
}
