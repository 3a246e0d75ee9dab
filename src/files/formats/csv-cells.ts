import { isObject, member, own, put, type Json, type JsonObject } from '../../value/json.js';
import { parseJson } from '../../value/parse-json.js';
import { scanPath, type Path } from '../../value/path.js';
import { timeMs } from '../../value/time.js';
import { shown } from '../../wording.js';
import { tryParseJson } from '../../json/try-parse.js';

/** A cell that cannot be read without guessing. */
export class CellProblem extends Error {}

export interface CsvColumn {
  readonly name: string;
  readonly path: Path;
}

export interface CellReader {
  read(cell: string): Json;
  /** A warning for a cell that looks like a time, number or list in a form that is not read as one. */
  warning(cell: string, value: Json): string | undefined;
}

const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
const DECIMAL_COMMA = /^-?(?:0|[1-9]\d*),\d+(?:[eE][+-]?\d+)?$/;
const GROUPED = /^-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?$|^-?[1-9]\d{0,2}(?:\.\d{3})+,\d+$/;
const OTHER_NUMBER = /^-?[1-9]\d{0,2}(?:[\s'’]\d{3})+(?:[.,]\d+)?$|^[０-９][０-９．]*$/;
const ROUNDED = /^\d(?:[.,]\d+)?E\+\d+$/;
const TIME_COLUMN = /(?:^|[._ ])(?:time|at|date)$/i;
/** A year, a day number as spreadsheets count them, or three numbers with separators. */
const DATE_LIKE =
  /\b(?:19|20)\d\d\b[^.]|\D(?:19|20)\d\d$|^4\d{4}(?:[.,]\d+)?$|^\d\d?[/.-]\w{1,3}[/.-]\d\d\b/;
export const API_NAME = /^\s*(?:uuid\s*$|(?:meta|spec|context|tenant[_ ]meta)\.\S)/i;
const ALWAYS_TEXT = /(?:id|name|version|ref|sha)$/i;
const VALUE_LIKE = /^(?:[\da-f]{24}$|[\da-f]{8}-[\da-f-]{27}$|\[["\]])/;
/** Writers put an apostrophe before what a spreadsheet would run as a formula. */
const GUARDED = /^'+[=+\-@\t\r]/;

const unguarded = (text: string): string => (GUARDED.test(text) ? text.slice(1) : text);

/** A header's cell as a name. The API's own names are lower-case, however they were retyped. */
function nameOf(cell: string): string {
  const name = unguarded(cell.trim());
  const isRetyped = /^[A-Z]/.test(name) && API_NAME.test(name) && !/annotations|"/i.test(name);
  return isRetyped ? name.toLowerCase().replaceAll(' ', '_') : name;
}

/** Whether a header's cell is more like data: a number, an id, a time or a list. */
export function looksLikeValue(cell: string): boolean {
  return NUMBER.test(cell) || VALUE_LIKE.test(cell) || !Number.isNaN(timeMs(cell));
}

function warningAbout(
  { name }: CsvColumn,
  types: readonly Json[],
  delimiter: string,
  cell: string,
  value: Json,
): string | undefined {
  if (types.length === 1 && types[0] === 'array' && typeof value === 'string') {
    return 'is kept as one text. A list is written as ["a","b"].';
  }
  if (TIME_COLUMN.test(name) && DATE_LIKE.test(cell) && Number.isNaN(timeMs(cell))) {
    return 'is not a time. A time is written as 2024-01-31T12:00:00Z or 2024-01-31.';
  }
  if (typeof value === 'number' && delimiter === ';' && /^-?[1-9]\d{0,2}\.\d{3}$/.test(cell)) {
    return 'is read with a decimal point. Write thousands without a separator.';
  }
  if (ROUNDED.test(cell) && ALWAYS_TEXT.test(name)) {
    return 'is an id that a spreadsheet has rounded. Open the file with that column as text.';
  }
  const isText = typeof value === 'string' && !ALWAYS_TEXT.test(name);
  if (isText && [GROUPED, DECIMAL_COMMA, OTHER_NUMBER].some((form) => form.test(cell))) {
    return 'is kept as text. A number is written as 1234.5.';
  }
  return undefined;
}

export function columnOf(cell: string): CsvColumn {
  const name = nameOf(cell);
  const scanned = scanPath(name, 0);
  return { name, path: scanned?.end === name.length ? scanned.value : name.split('.') };
}

/** The types that a JSON Schema allows at a path, where it says. */
export function typesAt(schema: Json | undefined, path: Path): Json[] {
  for (const key of path) {
    schema = member(member(schema, 'properties'), key) ?? member(schema, 'additionalProperties');
  }
  return [member(schema, 'type') ?? []].flat().filter((type) => type !== 'null');
}

function valueReader(
  { name }: CsvColumn,
  types: readonly Json[],
  delimiter: string,
): (cell: string) => Json {
  if (types.length === 1 && types[0] === 'string') return unguarded;
  const isText = ALWAYS_TEXT.test(name);
  const isNumeric = types.includes('number') || types.includes('integer');
  const problem = (text: string, what: string): CellProblem =>
    new CellProblem(`${shown(text)} in the column ${shown(name)} ${what}.`);
  return (cell) => {
    const text = cell.trim();
    if (text[0] === '[' || text[0] === '{') {
      const value = tryParseJson(text);
      if (value !== undefined) return value;
      if (/^\[\s*["']|^\{\s*["']/.test(text) || types.includes('array')) {
        throw problem(text, 'is not valid JSON. Write a list as ["a","b"]');
      }
    }
    if (isText) return unguarded(cell);
    if (/^(?:true|false)$/i.test(text)) return text.length === 4;
    // Locales that separate cells with semicolons write decimals with commas.
    const commas = isNumeric || delimiter === ';';
    if (commas && GROUPED.test(text)) {
      throw problem(text, 'could be more than one number. Write it as 1234 or 1.234');
    }
    const digits = commas && DECIMAL_COMMA.test(text) ? text.replace(',', '.') : text;
    return NUMBER.test(digits) && Number.isFinite(Number(digits))
      ? parseJson(digits)
      : unguarded(cell);
  };
}

/** Reads the cells of one column. `types` are those that the kind's schema allows there. */
export function cellReader(
  column: CsvColumn,
  types: readonly Json[],
  delimiter: string,
): CellReader {
  return {
    read: valueReader(column, types, delimiter),
    warning: (cell, value) => warningAbout(column, types, delimiter, cell, value),
  };
}

/** Sets a column's value in a row. Columns such as `a` and `a.b` may both be there, but not both set. */
export function setCell(row: JsonObject, { name, path }: CsvColumn, value: Json): void {
  let parent: Json = row;
  for (const [depth, key] of path.entries()) {
    const held = member(parent, key);
    const isLast = depth === path.length - 1;
    if (!isObject(parent) || (isLast && held !== undefined)) {
      throw new CellProblem(`The column ${shown(name)} sets a field that another column has set.`);
    }
    if (held === undefined) put(parent, key, isLast ? value : {});
    parent = own(parent, key)!;
  }
}
