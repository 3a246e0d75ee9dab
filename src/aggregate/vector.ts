// Grouping reads its inputs as vectors, whichever executor supplies them.
import type { Codes } from '../arrays/gather.js';
import type { Subject } from '../filter/tree.js';
import { CodeMap } from '../value/code-map.js';
import { canonicalJson, type Json } from '../value/json.js';
import type { Path } from '../value/path.js';
import type { Reached } from '../value/values-at.js';

/**
 * What a vector holds of each row:
 * - `reached`: the values that it reaches, for filters, sorts, times and joins;
 * - `whole`: its one group value;
 * - `distinct`: its distinct reached values, for unique values and groups by element;
 * - `elements`: every reached value, `{}` and repeats included, for `any` and for expressions.
 */
export type ValueView = 'reached' | 'whole' | 'distinct' | 'elements';

/** Something that a query reads of each row. */
export interface Input extends Subject {
  readonly view: ValueView;
  /** For `elements`: the only paths inside a map that matter. Absent where all do. */
  readonly mask?: readonly Path[] | undefined;
}

/** Whether an input is read by its codes, as a key of groups or to count its distinct values. */
export const needsDictionary = ({ view }: Input): boolean =>
  view === 'whole' || view === 'distinct';

/** A value in a vector; `undefined` stands for none. */
export type Entry = Reached | undefined;

export type { Codes };

/** One input's values in some rows. A row is one or more cells, and a cell names an entry of `values`. */
export interface Vector {
  readonly values: readonly Entry[];
  /** Each cell's entry. Absent where cell and entry are the same number, which `whole` and `distinct` do not allow. */
  readonly codes: Codes | undefined;
  /** Each row's first cell, then the end. Absent while every row is one cell. */
  readonly offsets: Uint32Array | undefined;
  /** A quicker way to the entries that are numbers, with NaN for the others. */
  readonly numbers?: Float64Array | undefined;
}

/** Numbers the distinct entries of an input. Code 0 is "none". */
export interface Dictionary {
  readonly values: readonly Entry[];
  codeOf(entry: Entry): number;
}

class ValueDictionary implements Dictionary {
  readonly values: Entry[] = [undefined];
  readonly #codes = new CodeMap((code) => this.values[code]);

  codeOf(entry: Entry): number {
    let code = entry === undefined ? 0 : this.#codes.get(entry);
    if (code === undefined) this.#codes.set(entry, (code = this.values.push(entry) - 1));
    return code;
  }
}

export const newDictionary = (): Dictionary => new ValueDictionary();

/** Starts an entry that is JSON text. Most scalars stand for themselves, which saves writing them. */
const AS_JSON = '\0';

/** A value's entry in any vector but a `reached` one. Equal values have equal entries. */
export function entryOf(value: Exclude<Json, null>): Reached {
  const plain = typeof value === 'string' ? value[0] !== AS_JSON : typeof value !== 'object';
  return plain ? (value as Reached) : AS_JSON + canonicalJson(value);
}

export function isJsonEntry(entry: Entry): entry is string {
  return typeof entry === 'string' && entry[0] === AS_JSON;
}

/** The canonical JSON of such an entry. */
export function jsonOf(entry: Reached): string {
  return isJsonEntry(entry) ? entry.slice(1) : JSON.stringify(entry);
}

/** The value that such an entry stands for. */
export function valueOfEntry(entry: Entry): Json {
  if (isJsonEntry(entry)) return JSON.parse(entry.slice(1)) as Json;
  // Adding 0 turns -0 into 0.
  return typeof entry === 'number' ? entry + 0 : (entry ?? null);
}

/** The value that an entry of some view stands for. */
export const decodeEntry = (entry: Reached, view: ValueView): Reached =>
  view === 'reached' ? entry : (valueOfEntry(entry) as Reached);

/** The values of a row, as an expression or a comparison reads them. */
export function valuesInRow(
  { values, codes, offsets }: Vector,
  view: ValueView,
  row: number,
): Reached[] {
  if (!offsets) {
    const entry = values[codes ? codes[row]! : row];
    return entry === undefined ? [] : [decodeEntry(entry, view)];
  }
  const found: Reached[] = [];
  for (let cell = offsets[row]!; cell < offsets[row + 1]!; cell++) {
    const entry = values[codes ? codes[cell]! : cell];
    if (entry !== undefined) found.push(decodeEntry(entry, view));
  }
  return found;
}
