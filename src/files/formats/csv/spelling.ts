// What the text of a cell can be taken for. The reader and the writer of CSV share these rules.
import { tryParseJson } from '../../../json/try-parse.js';

/** An exponent such as that of `41e0217` belongs to a hash. */
export const NUMBER = /^[+-]?(?:(?:0|[1-9]\d*)(?:\.\d+)?|\.\d+)(?:[eE](?!0\d)[+-]?\d+)?$/;
export const BOOLEAN = /^(?:true|false)$/i;
/** What stands for no value among numbers or booleans. */
export const MISSING = /^(?:NA|N\/A|null|None|NaN|'?-|'?[+-]?inf(?:inity)?)$/i;
/** A cell with nothing in it, the Ctrl-Z with which DOS tools end a file, or a Markdown fence. */
export const NOTHING = /^(?:\s*|\cZ|```\w*)$/;
export const DASHES = /^[-–—=\s]*$/;
export const TOTAL = /^\s*(?:grand |sub)?(?:totals?|sum)\b/i;
export const OPENS_JSON = /^\s*[[{]/;
/** Plainly meant as JSON, even if it does not parse. */
export const OPENS_JSON_TEXT = /^\s*[[{]\s*["']/;
/** Each of these separates cells in some locale. */
export const SEPARATORS = /[",;|\t\r\n]/;

/** Quotes round such JSON, or round a list as Python prints it, do not make it text. */
export const QUOTED_ANYWAY = /["',;|\t\r\n]/;

const readsAsJson = (text: string): boolean =>
  OPENS_JSON.test(text) && (OPENS_JSON_TEXT.test(text) || tryParseJson(text.trim()) !== undefined);

/**
 * Whether text is written behind an apostrophe: a formula that a spreadsheet would run, JSON that
 * has to be quoted anyway, and either of them behind apostrophes of its own.
 */
function isGuarded(text: string): boolean {
  const bare = text.replace(/^'+/, '');
  return /^[=+\-@\t\r]/.test(bare) || (QUOTED_ANYWAY.test(bare) && readsAsJson(bare));
}

export const guarded = (text: string): string => (isGuarded(text) ? `'${text}` : text);

export const unguarded = (cell: string): string =>
  cell[0] === "'" && isGuarded(cell) ? cell.slice(1) : cell;

/** Whether a cell would read as something else without quotes. Any other is an ordinary word. */
export function needsQuotes(cell: string): boolean {
  return MISREAD.test(cell) || readsAsJson(cell);
}

const MISREAD = new RegExp(
  [SEPARATORS, /^\s|\s$|^\[?\{/, NUMBER, BOOLEAN, NOTHING, DASHES, TOTAL]
    .map(({ source }) => source)
    .join('|'),
  'i',
);
