import { printPath, scanPath, type Path } from '../../../value/path.js';
import { timeMs } from '../../../value/time.js';
import { textsOf, type SheetRecord } from './record.js';
import { MISSING, NUMBER, unguarded } from './spelling.js';

export interface CsvColumn {
  /** Empty for a column without a name. */
  readonly name: string;
  readonly path: Path;
  /** The name that it shares with an earlier column, if it has been given another. */
  readonly repeats?: string;
  /** Whether it is one key because a row fills both it and a prefix of it. */
  readonly isBesidePrefix?: boolean;
}

export const API_NAME = /^\s*(?:uuid\s*$|(?:meta|spec|context|tenant[_ ]meta)\.\S)/i;
const VALUE_LIKE = /^(?:[\da-f]{24}$|[\da-f]{8}-[\da-f-]{27}$|\[["\]])/;
/** A dot that ends a word, or is in a number or parentheses: `No.`, `CVSS v3.0`, `avg(spec.score)`. */
const NO_PATH = /^\.|\.$|\.[.\s]|\s\.|\d\.\d|\([^().]*\./;

/** Whether a header's cell is more like data: a number, an id, a time or a list. */
export function looksLikeValue(cell: string): boolean {
  return NUMBER.test(cell) || VALUE_LIKE.test(cell) || !Number.isNaN(timeMs(cell));
}

/** How many rows show that a column holds numbers. */
const ROWS_UNDER_UNITS = 100;

/**
 * A cell which suggests that the first record holds units, or more of the header: the record has no value,
 * and this cell stands above only numbers.
 */
export function unitIn([first, ...below]: readonly SheetRecord[]): string | undefined {
  const cells = first ? textsOf(first).map((cell) => cell.trim()) : [];
  if (cells.some(looksLikeValue)) return undefined;
  const isNumber = (text: string): boolean => NUMBER.test(text.replace(',', '.'));
  // A spreadsheet's error, such as #N/A, is neither a unit nor a number.
  const isPresent = (text: string): boolean => text !== '' && !/^#[A-Z]/.test(text);
  const units = cells.filter((cell, index) => {
    if (!isPresent(cell) || /^\W*\d/.test(cell)) return false;
    const texts = below.slice(0, ROWS_UNDER_UNITS).map((record) => record.text(index).trim());
    const values = texts.filter((text) => isPresent(text) && !MISSING.test(text));
    return values.length > 1 && values.every(isNumber);
  });
  // A dash is as usual in data, but not in a row that has nothing else.
  const isAll = units.length === cells.filter((cell) => cell !== '').length;
  return units.find((cell) => isAll || !MISSING.test(cell));
}

/** A header's cell as a name. The API's own names are lower-case, however they were retyped. */
function nameOf(cell: string): string {
  const name = unguarded(cell.trim());
  const isRetyped = /^[A-Z]/.test(name) && API_NAME.test(name) && !/annotations|"/i.test(name);
  return isRetyped ? name.toLowerCase().replaceAll(' ', '_') : name;
}

/** The path that a name spells as a filter would, if it does. */
export function spelledPath(name: string): Path | undefined {
  const scanned = scanPath(name, 0);
  return scanned?.end === name.length ? scanned.value : undefined;
}

function pathOf(name: string): Path {
  const spelled = /"|^meta\.annotations\./.test(name) ? spelledPath(name) : undefined;
  return spelled ?? (NO_PATH.test(name) ? [name] : name.split('.'));
}

/** The columns of a header. `fillsBoth` says whether a sampled row has cells at two indexes. */
export function columnsOf(
  cells: readonly string[],
  fillsBoth: (a: number, b: number) => boolean,
): CsvColumn[] {
  const names = cells.map(nameOf);
  const paths = names.map(pathOf);
  const indexes = new Map(paths.map((path, i) => [names[i] && printPath(path), i]));
  const used = new Set<string>();
  return names.map((name, index) => {
    const spelled = paths[index]!;
    const isBesidePrefix = spelled.some((_, length) => {
      const prefix = length > 0 ? indexes.get(printPath(spelled.slice(0, length))) : undefined;
      return prefix !== undefined && fillsBoth(prefix, index);
    });
    const path = isBesidePrefix ? [spelled.join('.')] : spelled;
    if (name === '' || used.size < used.add(printPath(path)).size)
      return { name, path, isBesidePrefix };
    for (let n = 2; ; n++) {
      const numbered = path.with(-1, `${path.at(-1)}_${n}`);
      const text = printPath(numbered);
      if (!indexes.has(text) && used.size < used.add(text).size)
        return { name: `${name}_${n}`, path: numbered, repeats: name };
    }
  });
}
