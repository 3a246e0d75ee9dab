import { tryParseJson } from '../../../json/try-parse.js';
import { member, type Json } from '../../../value/json.js';
import { survivesDouble } from '../../../value/number.js';
import type { Path } from '../../../value/path.js';
import { timeMs } from '../../../value/time.js';
import { shown } from '../../../wording.js';
import { depthProblem } from '../../scan/row-checks.js';
import type { ColumnType } from '../format.js';
import type { SheetRecord } from './record.js';
import {
  BOOLEAN,
  MISSING,
  NUMBER,
  OPENS_JSON,
  OPENS_JSON_TEXT,
  QUOTED_ANYWAY,
  unguarded,
} from './spelling.js';

/** A cell that cannot be read without guessing. */
export class CellProblem extends Error {}

/** What is known of a column before its cells are read. */
export interface ColumnFacts {
  readonly name: string;
  /** The type that the user gave. */
  readonly given: ColumnType | undefined;
  /** The types that the kind's schema allows. */
  readonly types: readonly Json[];
  readonly delimiter: string;
  /** Whether the writer quotes every cell, in which case quotes say nothing of a cell's type. */
  readonly quotesAll: boolean;
  readonly warn: (line: number, message: string) => void;
}

const PADDED_NUMBER = /^[+-]?0\d+(?:\.\d+)?$/;
const DECIMAL_COMMA = /^[+-]?(?:0|[1-9]\d*),\d+(?:[eE][+-]?\d+)?$/;
const GROUPED = /^-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?$|^-?[1-9]\d{0,2}(?:\.\d{3})+,\d+$/;
const OTHER_NUMBER = /^-?[1-9]\d{0,2}(?:[\s'’]\d{3})+(?:[.,]\d+)?$|^[０-９][０-９．]*$/;
/** A negative number as accountants and typesetters write it. */
const OTHER_NEGATIVE = /^(?:−\d[\d.,]*|\(\d[\d.,]*\)|\d[\d.,]*-)$/;
const ROUNDED = /^\d(?:[.,]\d+)?E\+\d+$/;
const YES_OR_NO = /^(?:(true|yes|y|1)|false|no|n|0)$/i;
const TIME_COLUMN = /(?:^|[._ ])(?:time|at|date)$/i;
/** A year, a day number as spreadsheets count them, or three numbers with separators. */
const DATE_LIKE =
  /\b(?:19|20)\d\d\b[^.]|\D(?:19|20)\d\d$|^4\d{4}(?:[.,]\d+)?$|^\d\d?[/.-]\w{1,3}[/.-]\d\d\b/;
const IDENTIFIER = /(?:id|name|version|ref|sha)$/i;
const ORDINARY_WORD =
  /^(?:(?:un|pre|post|re|over|under|in|is|amount|total)?(?:paid|valid|laid|grid|bid)|a?void|[rms]?aid|mid|lid|acid|humid|liquid|fluid|solid|rapid|rigid|hybrid|android|covid|(?:con|in|di|a|re)version|pref|rename)$/i;

/** Whether a name ends as those of identifiers do, which are text even if they hold only digits. */
function namesIdentifier(name: string): boolean {
  const lastWord = /(?:[A-Z]?[a-z]+|[A-Z]+)$/.exec(name.slice(-40))?.[0] ?? '';
  return IDENTIFIER.test(name) && !ORDINARY_WORD.test(lastWord);
}

/** The types that a JSON Schema allows at a path, where it says. */
export function typesAt(schema: Json | undefined, path: Path): Json[] {
  for (const key of path) {
    schema = member(member(schema, 'properties'), key) ?? member(schema, 'additionalProperties');
  }
  return [member(schema, 'type') ?? []].flat().filter((type) => type !== 'null');
}

/** Reads the cells of one column, all as one type. */
export class CellReader {
  readonly #facts: ColumnFacts;
  /** `mixed` is text, JSON lists and maps aside. A column with no sampled cell has no type yet. */
  #type: ColumnType | 'mixed' | undefined;
  /** Locales that separate cells with semicolons write decimals with commas. */
  readonly #hasCommas: boolean;
  readonly #isIdentifier: boolean;
  readonly #isTime: boolean;

  constructor(facts: ColumnFacts, sample: Iterable<string>) {
    const { name, given, types, delimiter } = facts;
    const isNumeric = types.includes('number') || types.includes('integer');
    this.#facts = facts;
    this.#hasCommas = isNumeric || delimiter === ';' || given === 'number';
    this.#isIdentifier = !given && namesIdentifier(name);
    this.#isTime = !given && TIME_COLUMN.test(name);
    if (given) this.#type = given;
    else if (types.length === 1 && types[0] === 'string') this.#type = 'text';
    else if (this.#isIdentifier) this.#type = 'mixed';
    else this.#type = isNumeric ? 'number' : this.#typeOf(sample);
  }

  /** Nothing for a blank cell, which is empty text only if its quotes say so. */
  read(record: SheetRecord, index: number): Json | undefined {
    const cell = record.text(index);
    const isQuoted = record.isQuoted(index);
    const isText = isQuoted && !this.#facts.quotesAll;
    if (cell.trim() === '') return isText || (isQuoted && cell !== '') ? cell : undefined;
    const own = this.#facts.given || this.#type === 'text' ? undefined : record.value?.(index);
    const isTyped = typeof own === 'boolean' || (typeof own === 'number' && !this.#isIdentifier);
    const value = isTyped ? own : this.#valueOf(cell, isText, own !== undefined, record.line);
    const doubt = this.#doubtAbout(cell, value);
    if (doubt) this.#facts.warn(record.line, this.#about(cell, doubt));
    return value;
  }

  #valueOf(cell: string, isQuoted: boolean, isText: boolean, line: number): Json {
    const { given, delimiter, warn } = this.#facts;
    if (this.#type === 'text') return unguarded(cell);
    const text = cell.trim();
    if (OPENS_JSON.test(text) && (given || !isQuoted || QUOTED_ANYWAY.test(cell))) {
      const value = this.#jsonOf(text);
      if (value !== undefined) return value;
    }
    if (given === 'list')
      return unguarded(text)
        .split(',')
        .map((item) => item.trim())
        .filter(Boolean);
    const type = (this.#type ??= this.#typeOf([text]));
    if (type === undefined || type === 'mixed' || isText) return unguarded(cell);
    if (isQuoted && !given && !cell.includes(delimiter)) return unguarded(cell);
    const value = type === 'number' ? this.#numberOf(text) : this.#booleanOf(text);
    if (value === undefined && !MISSING.test(text)) {
      const advice = `--as ${this.#facts.name}=text reads them all as text.`;
      warn(line, `${this.#about(cell, `is kept as text, in a column of ${type}s.`)} ${advice}`);
    }
    return value ?? unguarded(cell);
  }

  #typeOf(cells: Iterable<string>): 'number' | 'boolean' | 'mixed' | undefined {
    let found: 'number' | 'boolean' | undefined;
    for (const cell of cells) {
      const text = cell.trim();
      const isNumber =
        (NUMBER.test(text) && Number.isFinite(Number(text))) ||
        (this.#hasCommas && (DECIMAL_COMMA.test(text) || GROUPED.test(text)));
      if (!isNumber && (text === '' || MISSING.test(text))) continue;
      const type = isNumber ? 'number' : BOOLEAN.test(text) ? 'boolean' : 'mixed';
      if (type === 'mixed' || type !== (found ??= type)) return 'mixed';
    }
    return found;
  }

  #numberOf(text: string): number | string | undefined {
    if (!NUMBER.test(text)) {
      if (this.#hasCommas && GROUPED.test(text)) {
        const problem = 'could be more than one number. Write it as 1234 or 1.234.';
        throw new CellProblem(this.#about(text, problem));
      }
      if (this.#hasCommas && DECIMAL_COMMA.test(text)) text = text.replace(',', '.');
      else if (!this.#facts.given || !PADDED_NUMBER.test(text)) return undefined;
    }
    const number = Number(text);
    if (text.length > 15 && /^[+-]?\d+$/.test(text)) {
      const digits = String(BigInt(text));
      if (!survivesDouble(digits)) return digits;
    }
    // Adding 0 turns -0 into 0.
    return Number.isFinite(number) ? number + 0 : undefined;
  }

  #booleanOf(text: string): boolean | undefined {
    const match = (this.#facts.given || BOOLEAN.test(text)) && YES_OR_NO.exec(text);
    return match ? match[1] !== undefined : undefined;
  }

  #jsonOf(text: string): Json | undefined {
    const value = tryParseJson(text);
    if (value === undefined) {
      if (!OPENS_JSON_TEXT.test(text) && !this.#facts.types.includes('array')) return undefined;
      throw new CellProblem(this.#about(text, 'is not valid JSON. Write a list as ["a","b"].'));
    }
    const tooDeep = depthProblem(value, text.length);
    if (tooDeep) throw new CellProblem(tooDeep);
    // A number such as 1e999 parses to Infinity, which JSON cannot hold.
    return /\d[eE]\+?\d{3}/.test(text) ? (JSON.parse(JSON.stringify(value)) as Json) : value;
  }

  /** For a cell that looks like a time, number or list in a form that is not read as one. */
  #doubtAbout(cell: string, value: Json): string | undefined {
    const { types, delimiter, given } = this.#facts;
    if (given) return undefined;
    if (types.length === 1 && types[0] === 'array' && typeof value === 'string') {
      return 'is kept as one text. A list is written as ["a","b"]; --as NAME=list splits at commas.';
    }
    if (this.#isTime && Number.isNaN(timeMs(cell)) && DATE_LIKE.test(cell)) {
      return 'is not a time. A time is written as 2024-01-31T12:00:00Z or 2024-01-31. In a query, time(NAME, mdy) or time(NAME, dmy) reads most other dates.';
    }
    if (!/^[-−(\d０-９]/.test(cell)) return undefined;
    if (typeof value === 'number' && delimiter === ';' && /^-?[1-9]\d{0,2}\.\d{3}$/.test(cell)) {
      return 'is read with a decimal point. Write thousands without a separator.';
    }
    if (this.#isIdentifier && ROUNDED.test(cell)) {
      return 'is an id that a spreadsheet has rounded. Open the file with that column as text.';
    }
    const isText = typeof value === 'string' && !this.#isIdentifier;
    if (
      isText &&
      [GROUPED, DECIMAL_COMMA, OTHER_NUMBER, OTHER_NEGATIVE].some((form) => form.test(cell))
    ) {
      return 'is kept as text. A number is written as 1234.5.';
    }
    return undefined;
  }

  #about(cell: string, what: string): string {
    return `${shown(cell)} in the column ${shown(this.#facts.name)} ${what}`;
  }
}
