import { pathsRead, selectorOf, type Selection } from '../../executors/stream/pass.js';
import { isObject, type Json, type JsonObject } from '../../value/json.js';
import { parseJson } from '../../value/parse-json.js';
import { printPath, type Path } from '../../value/path.js';
import { memberAt } from '../../value/values-at.js';
import { shown } from '../../wording.js';
import type { Block, SpanList } from '../formats/segment.js';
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
import { Prefilter } from './prefilter.js';
import { Projection } from './projection.js';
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

/** How the scan of one block went. */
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

/** Gets each selected row. Where `whole` is given, `row` has only the paths that the pass reads. */
export type Take = (
  row: JsonObject,
  position: number,
  whole: (() => JsonObject) | undefined,
  kind: string | undefined,
) => void;

export const FAULTS_SHOWN = 10;
/** A value this long is looked at for rows before it is parsed. */
const LONG = 16 * 1024;
/** Lists and responses inside one another. */
const MOST_LEVELS = 8;
const KINDLESS = 'Rows without a kind were left out. Name the file after their kind, or give one.';
const INNER_SIZES = { response: 0, value: Infinity, careful: Infinity };

/** Turns blocks into the rows that a selection asks for, with the least work for each of the others. */
export class Scanner {
  readonly #settings: ScanSettings;
  readonly #take: Take;
  readonly #kind: string | undefined;
  readonly #selects: ((row: JsonObject) => boolean) | undefined;
  readonly #prefilter: Prefilter | undefined;
  readonly #projection: Projection | undefined;
  readonly #showsAll: boolean;
  #block!: Block;
  #bytes!: Buffer;
  #report!: ScanReport;
  /** The first row of a file is always parsed, since it shows whether the file holds rows at all. */
  #isFirst = false;

  /** Without a selection it gives every row, whole. */
  constructor(settings: ScanSettings, selection: Selection | undefined, take: Take) {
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
    this.#projection = new Projection([...paths, ['meta', 'kind']].map(inRow), [
      ...RESPONSE_PATHS,
      inRow(['meta', 'references']),
    ]);
  }

  scan(block: Block): ScanReport {
    this.#block = block;
    this.#bytes = Buffer.from(block.bytes.buffer, block.bytes.byteOffset, block.bytes.length);
    this.#report = {
      ruledOut: 0,
      broken: 0,
      faults: [],
      warning: undefined,
      hasKind: false,
      otherKind: undefined,
    };
    this.#isFirst = block.opens;
    this.#prefilter?.start(this.#bytes);
    this.#projection?.start(this.#bytes);
    this.#scanSpans(block.spans, block.kind, 0);
    return this.#report;
  }

  #scanSpans(lists: readonly SpanList[], outerKind: string | undefined, level: number): void {
    const { names, skipInvalid } = this.#settings;
    for (const { marks, faults, envelope } of lists) {
      const kind = (envelope && kindOfEnvelope(names, envelope)) ?? outerKind;
      for (let i = 0; i < marks.length && (skipInvalid || this.#report.broken === 0); i += 3) {
        const start = marks[i]!;
        const end = marks[i + 1]!;
        if (end < 0) this.#fault(start, marks[i + 2]!, faults[~end]!);
        else if (!this.#quickly(start, end, kind))
          this.#parse(start, end, marks[i + 2]!, kind, level);
      }
    }
  }

  /** Deals with an ordinary row without parsing all of it, or says that it could not. */
  #quickly(start: number, end: number, kind: string | undefined): boolean {
    if (this.#isFirst || this.#bytes[start] !== Byte.OPEN_OBJECT) return false;
    // An error among saved pages holds no literal of the filter, and stands for rows that are missing.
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
    if (this.#isFirst && isObject(value) && this.#settings.rowPath.length === 0) {
      const advice = wrappingAdvice(value);
      if (advice) this.#report.warning = `${this.#block.file}: ${advice}`;
    }
    this.#isFirst = false;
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

  /** Rows that share a value take positions from its start on; each has a byte at least. */
  #unwrap(value: Json, start: number, line: number, outerKind: string | undefined): void {
    const { rowPath, names, usualKind } = this.#settings;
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
      if (!children) this.#offer(row, at++, kind, undefined);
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
