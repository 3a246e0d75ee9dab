import { countUp } from '../arrays/count-up.js';
import { isObject, type Json, type JsonObject } from '../value/json.js';
import { parseJson } from '../value/parse-json.js';
import type { Path } from '../value/path.js';
import { Byte } from './bytes.js';
import { Area, Kernel, Role } from './kernel.js';
import { tryParseJson } from './try-parse.js';
import {
  numberVector,
  VectorBuilder,
  type ShreddedVector,
  type ShredInput,
} from './vector-builder.js';

export type { ShreddedVector, ShredInput };

/** It is unsure of rows that nest deeper than this. */
export const DEEPEST_SHREDDED = 64;
/** Fewer rows than this are parsed sooner than a shredder starts. */
export const FEWEST_SHREDDED = 16;

const MiB = 1024 * 1024;
/** The kernel follows this many keys of a path. The value there is decoded whole. */
const LONGEST_PATH = 32;
/** A block that needs more of the kernel's memory than this is parsed instead. */
const MOST_BLOCK_BYTES = 512 * MiB;
/** How many values, and bytes of their text, an input remembers before it starts again. */
const REMEMBERED = { values: 16_384, bytes: 2 * MiB };
/** An input that has had this many values, and hardly one of them twice, is not remembered. */
const TRIAL_VALUES = 1024;
/** `REMEMBERED` for an input whose dictionary holds the values anyway. */
const REMEMBERED_WITH_DICTIONARY = { values: 4 * MiB, bytes: 64 * MiB };
/** What invalid UTF-8 decodes to, and what has no UTF-8: such keys cannot be compared as bytes. */
const NOT_IN_BYTES = /[\ufffd\p{Cs}]/u;

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const encoder = new TextEncoder();

/** Work done by all the shredders of this thread. */
export const shredderStats = { rowsShredded: 0, rowsParsed: 0, valuesDecoded: 0 };

interface InputState {
  readonly builder: VectorBuilder;
  /** Its table in the kernel. */
  readonly table: number;
  /** Rows read since it last started again. */
  rows: number;
  /** False once its values have proved mostly distinct, so that looking them up would be wasted. */
  remembers: boolean;
}

function linesOf(bytes: Uint8Array): Uint32Array {
  const extents: number[] = [];
  for (let at = 0; at < bytes.length; at++) {
    const newline = bytes.indexOf(Byte.NEWLINE, at);
    extents.push(at, (at = newline < 0 ? bytes.length : newline));
  }
  return Uint32Array.from(extents);
}

/** NaN and then the values that the kernel has found, if each is a number at the path's end. */
function onlyNumbers(
  integers: Float64Array,
  texts: readonly Json[],
  depths: Uint8Array,
  depth: number,
): Float64Array | undefined {
  const numbers = new Float64Array(depths.length + 1);
  numbers[0] = NaN;
  for (let i = 0, text = 0; i < depths.length; i++) {
    const value = Number.isNaN(integers[i]) ? texts[text++] : integers[i];
    if (typeof value !== 'number' || depths[i] !== depth) return undefined;
    numbers[i + 1] = value;
  }
  return numbers;
}

/**
 * Turns blocks of JSON rows into vectors, without building the rows. `shred` checks a block and finds
 * the wanted values; `vector` then decodes those of some rows, each distinct text once. The result is
 * always what `parseJson` and the path rules give, and they do the work where the kernel cannot.
 *
 * Everything but a vector describes the last block, whose bytes must not change while it is in use.
 */
export class Shredder {
  /** The start and end of each row's text, side by side. */
  extents: Uint32Array = new Uint32Array(0);
  /**
   * The rows that must be parsed, in order: those that are broken, nest very deeply, have a stop path or
   * a number that may overflow, or have an escaped or repeated key among wanted ones. Without WebAssembly, that is all of them.
   */
  unsure: Int32Array = new Int32Array(0);
  /**
   * With `findsIrregular`: the other rows whose text may not be stored as it is. They have a line break
   * or a tab, a repeated or escaped key, an exponent, an integer that a double may round, or -0.
   */
  irregular: ReadonlySet<number> = new Set();
  readonly #kernel: Kernel | undefined;
  readonly #inputs: InputState[];
  readonly #parsed = new Map<number, JsonObject | null>();
  /** What the kernel needs for each row, at most. */
  readonly #rowBytes: number;
  #bytes: Uint8Array = new Uint8Array(0);
  #isWalked = false;

  /** A row that has one of the `stops`, reached through objects only, counts as unsure. `shown` is for `partsOf`. */
  constructor(
    inputs: readonly ShredInput[],
    stops: readonly Path[] = [],
    shown: readonly Path[] = [],
    readonly findsIrregular = false,
  ) {
    const paths = [...inputs.map(({ path }) => path), ...stops, ...shown];
    const suits = (path: Path): boolean =>
      path.length > 0 && !path.some((key) => NOT_IN_BYTES.test(key));
    const kernel = (this.#kernel = paths.every(suits) ? Kernel.start() : undefined);
    const nodeOf = (path: Path, role = 0, lastRole = 0): number =>
      path.slice(0, LONGEST_PATH).reduce((parent, key, i, { length }) => {
        kernel!.write(Area.TEXT, encoder.encode(key));
        return kernel!.call.addNode(parent, role | (i === length - 1 ? lastRole : 0));
      }, 0);
    if (kernel) for (const path of stops) nodeOf(path, 0, Role.STOP);
    if (kernel) for (const path of shown) nodeOf(path, Role.SHOWN, Role.SHOWN_WHOLE);
    this.#inputs = inputs.map((input) => {
      const keepsMaps = input.view !== 'reached' || input.path.length > LONGEST_PATH;
      const table = kernel?.call.addTable(nodeOf(input.path), keepsMaps, Math.random()) ?? 0;
      return { builder: new VectorBuilder(input), table, rows: 0, remembers: true };
    });
    this.#rowBytes = 8 * paths.reduce((sum, { length }) => sum + Math.min(length, LONGEST_PATH), 4);
  }

  get rowCount(): number {
    return this.extents.length / 2;
  }

  /** Takes the next block, ideally of about 1 MiB. Without `extents`, each line is a row. */
  shred(bytes: Uint8Array, extents?: Uint32Array): void {
    const kernel = bytes.length < MOST_BLOCK_BYTES ? this.#kernel : undefined;
    this.#bytes = bytes;
    this.#parsed.clear();
    kernel?.write(Area.TEXT, bytes);
    if (extents) kernel?.write(Area.EXTENTS, extents);
    else kernel?.call.findLines();
    this.extents = extents ?? kernel?.read(Area.EXTENTS, Uint32Array).slice() ?? linesOf(bytes);
    this.#isWalked = !!kernel && this.rowCount * this.#rowBytes < MOST_BLOCK_BYTES;
    if (this.#isWalked) {
      kernel!.call.walk(this.findsIrregular);
      if (this.findsIrregular) this.irregular = new Set(kernel!.read(Area.IRREGULAR, Int32Array));
      this.unsure = kernel!.read(Area.UNSURE, Int32Array).slice();
    } else this.unsure = countUp(this.rowCount);
    shredderStats.rowsShredded += this.rowCount;
  }

  /** The rows that are not JSON objects. They hold no value in any vector. */
  refused(): number[] {
    return Array.from(this.unsure).filter((row) => !this.#objectOf(row));
  }

  textOf(row: number): string {
    return decoder.decode(this.#bytes.subarray(this.extents[2 * row], this.extents[2 * row + 1]));
  }

  /** The vector of the input at `index`. Its row `i` is `rows[i]`, and no other row's value is decoded. */
  vector(index: number, rows: Int32Array = countUp(this.rowCount)): ShreddedVector {
    const input = this.#inputs[index]!;
    const { builder } = input;
    this.#keepBounded(input);
    input.rows += rows.length;
    const vector = this.#isWalked
      ? this.#interned(input, rows)
      : builder.vectorOf(Uint32Array.from(rows, (row) => builder.add(this.#objectOf(row), 0)));
    // The kernel counts neither these ids, nor the size of the values of parsed rows.
    if (!this.#isWalked || (this.#parsed.size > 0 && !builder.input.dictionary))
      this.#forget(input);
    return vector;
  }

  /** Some rows that are not unsure, with only their `shown` paths. A list on the way is kept whole. */
  partsOf(rows: Int32Array): JsonObject[] {
    if (rows.length === 0) return [];
    this.#kernel!.write(Area.IDS, rows);
    this.#kernel!.call.findParts();
    return this.#texts() as JsonObject[];
  }

  /** Decodes the kernel's texts as one list, which is several times faster than one by one. */
  #texts(): Json[] {
    const texts = this.#kernel!.read(Area.TEXTS, Uint8Array).subarray(0, -1);
    return texts.length > 0 ? (parseJson(`[${decoder.decode(texts)}]`) as Json[]) : [];
  }

  #objectOf(row: number): JsonObject | null {
    if (!this.#parsed.has(row)) {
      const value = tryParseJson(this.textOf(row));
      this.#parsed.set(row, isObject(value) ? value : null);
      shredderStats.rowsParsed++;
    }
    return this.#parsed.get(row)!;
  }

  #forget(input: InputState): void {
    input.builder.clear();
    input.rows = 0;
    this.#kernel?.call.clearTable(input.table);
  }

  #keepBounded(input: InputState): void {
    const { size, input: wanted } = input.builder;
    const most = wanted.dictionary ? REMEMBERED_WITH_DICTIONARY : REMEMBERED;
    const bytes = this.#kernel?.call.tableBytes(input.table) ?? 0;
    const allNew = !wanted.dictionary && size > TRIAL_VALUES && size > 0.98 * input.rows;
    if (input.remembers && size < most.values && bytes < most.bytes && !allNew) return;
    input.remembers &&= size < 0.9 * input.rows;
    this.#forget(input);
  }

  #interned({ builder, table, remembers }: InputState, rows: Int32Array): ShreddedVector {
    const kernel = this.#kernel!;
    kernel.write(Area.IDS, rows);
    kernel.call.intern(table, remembers);
    const ids = kernel.read(Area.IDS, Uint32Array).slice();
    const depths = kernel.read(Area.DEPTHS, Uint8Array);
    if (depths.length === 0) return builder.vectorOf(ids);
    shredderStats.valuesDecoded += depths.length;
    const integers = kernel.read(Area.NUMBERS, Float64Array);
    const texts = this.#texts();
    const { dictionary, path } = builder.input;
    const numbers = !remembers && !dictionary && onlyNumbers(integers, texts, depths, path.length);
    if (numbers) return numberVector(numbers, ids);
    for (let i = 0, text = 0, at = 0; i < depths.length; i++) {
      if (depths[i] === 0) {
        at = ids.indexOf(builder.size, at);
        builder.add(this.#objectOf(rows[at]!), 0);
      } else builder.add(Number.isNaN(integers[i]) ? texts[text++]! : integers[i]!, depths[i]!);
    }
    return builder.vectorOf(ids);
  }
}
