// The tokens that no single pattern can read.
import { scanPath, scanQuoted, type Path, type Scanned } from '../value/path.js';
import type { Literal } from './tree.js';

export type Scan<T> = (text: string, start: number) => Scanned<T> | undefined;

/** A bare value starts with no quote, straight or curly, and no comparison. */
const BARE = /(?!["'=<>\u2018-\u201a\u201c-\u201e])(?:[^\s,()[\]&|]+|&(?!&)|\|(?!\|))/y;
const MORE_BARE = /[^\s,()[\]&|]+|&(?!&)|\|(?!\|)/y;
const CALL = /(date|now)\s*\(\s*/iy;
const CALL_END = /\s*\)/y;
const UNQUOTED_ARGUMENT = /[^()]*/y;

/** The offset past what a sticky pattern matches at `start`, or 0. */
function past(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : 0;
}

const opensQuote = (text: string, at: number): boolean => text[at] === '"' || text[at] === "'";

export const scanText: Scan<Literal> = (text, start) => {
  if (opensQuote(text, start)) {
    const quoted = scanQuoted(text, start);
    return quoted && { value: { kind: 'quoted', text: quoted.value }, end: quoted.end };
  }
  // A repeated group in one pattern would overflow the stack on a long value.
  let end = start;
  for (let next = past(BARE, text, start); next > 0; next = past(MORE_BARE, text, end)) end = next;
  const word = text.slice(start, end);
  return word === '' || word === 'null' ? undefined : { value: { kind: 'bare', text: word }, end };
};

export const scanValue: Scan<Literal> = (text, start) => {
  const inside = past(CALL, text, start);
  if (inside === 0) return scanText(text, start);
  const kind = text[start]!.toLowerCase() === 'd' ? 'date' : 'now';
  const quoted = opensQuote(text, inside) ? scanQuoted(text, inside) : undefined;
  const after = quoted?.end ?? past(UNQUOTED_ARGUMENT, text, inside);
  const end = past(CALL_END, text, after);
  const argument = quoted?.value ?? text.slice(inside, after).trimEnd();
  return end > 0 ? { value: { kind, text: argument }, end } : undefined;
};

/** `date(…)` or `now(…)`. */
export const scanTime: Scan<Literal> = (text, start) =>
  past(CALL, text, start) > 0 ? scanValue(text, start) : undefined;

/** What a sticky pattern matches, with its first group in lower case as the value. */
export const matching =
  (pattern: RegExp): Scan<string | undefined> =>
  (text, start) => {
    pattern.lastIndex = start;
    const match = pattern.exec(text);
    return match ? { value: match[1]?.toLowerCase(), end: pattern.lastIndex } : undefined;
  };

/** Whatever follows a keyword must not be part of a word: `index` is not `in`. */
export const keyword = (words: string): Scan<string | undefined> =>
  matching(new RegExp(`(${words})(?![\\w@$-]|[^\\s\\x00-\\x7f])`, 'iy'));

const PLUS_EXPONENT = /-?\d+(?:\.\d+)?e\+\d+/iy;

/** A path, which the grammar may then take for a number. Inside `any`, a first key `$` is the element. */
export function scanTerm(text: string, start: number, inAny: boolean): Scanned<Path> | undefined {
  const end = past(PLUS_EXPONENT, text, start);
  if (end > 0) return { value: text.slice(start, end).split('.'), end };
  const path = scanPath(text, start);
  if (!inAny || text[start] !== '$' || path?.value[0] !== '$') return path;
  return path.value.length > 1 ? scanPath(text, start + 2) : { value: [], end: path.end };
}
