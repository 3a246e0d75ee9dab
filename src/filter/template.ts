import type { IToken, TokenType } from 'chevrotain';
import { invalid, type TrommelError } from '../errors.js';
import { DEFAULT_LIMITS } from '../limits.js';
import { isIntegerText } from '../value/number.js';
import { quote } from '../value/path.js';
import { FIRST_MS, LAST_MS } from '../value/time.js';
import { shown } from '../wording.js';
import { HOLE, lexer } from './lexer.js';
import { filterError, filterSource, syntaxError } from './syntax-error.js';
import type { Literal } from './tree.js';

type Single = string | number | bigint | boolean | Date;

/** What may stand in a `filter` template. */
export type FilterValue = Single | readonly Single[];

/** Where a hole stands: for one value, for a list, alone in `[…]`, in `date(…)` or `now(…)`, or for a term of an expression. */
type Hole = 'value' | 'list' | 'items' | 'argument' | 'term';

/** A template is checked once, without its values, so no value can sway the check. */
const checked = new WeakMap<readonly string[], Hole[]>();

const refusal = (message: string): TrommelError =>
  invalid('INVALID_TEMPLATE', message, { field: 'filter' });

function holeAt(offset: number, tokens: readonly IToken[]): Hole | undefined {
  const index = tokens.findLastIndex(({ startOffset }) => startOffset <= offset);
  const token = tokens[index];
  if (!token) return undefined;
  const { Value, Time, Path, Additive, Multiplicative, Comma, Member } = lexer().terminals;
  const is = (at: number, ...types: TokenType[]): boolean =>
    types.some((type) => tokens[at]?.tokenType === type);
  if (is(index, Path) && token.startOffset === offset) {
    // Anywhere else a number would be read as a path.
    const numeric =
      is(index - 1, Additive, Multiplicative, Comma) || is(index + 1, Additive, Multiplicative);
    return numeric ? 'term' : undefined;
  }
  if (!is(index, Value, Time)) return undefined;
  const { kind, text } = token.payload as Literal;
  if (token.image[offset - token.startOffset] !== HOLE || text !== HOLE) return undefined;
  if (/["']/.test(token.image)) return undefined;
  if (kind !== 'bare') return 'argument';
  if (is(index - 1, Member)) return 'list';
  return tokens[index - 1]!.image === '[' && tokens[index + 1]?.image === ']' ? 'items' : 'value';
}

function holesOf(strings: readonly string[]): Hole[] {
  if (!strings.every((piece) => typeof piece === 'string')) {
    throw refusal('The filter template has an invalid escape. Write a backslash as \\\\.');
  }
  const outline = strings.join(HOLE);
  const source = filterSource(outline);
  const {
    tokens,
    stuck = Infinity,
    expected,
  } = lexer().tokenize(source, 'filter', DEFAULT_LIMITS, true);
  let offset = -1;
  const holes = strings.slice(0, -1).map((piece, index) => {
    offset += piece.length + 1;
    const earlier = offset > stuck && outline.slice(stuck, offset) !== '.';
    if (earlier) throw syntaxError(source, stuck, expected);
    const hole = holeAt(offset, tokens);
    if (hole) return hole;
    const problem = `value ${index + 1} of the template does not stand in a value's place`;
    const hint =
      'It cannot be a path, an operator, or part of a word or of quoted text; the template adds the quotes.';
    throw filterError({ ...source, reason: 'INVALID_TEMPLATE' }, offset, problem, hint);
  });
  if (stuck < Infinity) throw syntaxError(source, stuck, expected);
  return holes;
}

function spell(value: unknown, hole: Hole): string {
  if (hole === 'term' && (typeof value === 'string' || typeof value === 'boolean')) {
    throw refusal(
      `A term of an expression in a filter template is a number or a Date, not ${shown(value)}.`,
    );
  }
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'boolean') return String(value);
  if (typeof value === 'bigint' && isIntegerText(String(value))) return String(value);
  if (typeof value === 'number' && Number.isFinite(value)) {
    // More than 20 digits in a row would read as text.
    return Math.abs(value) < 1e20 ? String(value) : value.toExponential();
  }
  if (value instanceof Date && value.getTime() >= FIRST_MS && value.getTime() <= LAST_MS) {
    return hole === 'argument' ? value.toISOString() : `date(${value.toISOString()})`;
  }
  const found = value instanceof Date ? 'this Date' : shown(value);
  const hint =
    value === null || value === undefined ? ' Use "not exists" to find a missing value.' : '';
  throw refusal(
    `A filter template cannot hold ${found} here. It takes text, finite numbers, integers of up to 20 ` +
      `digits, booleans, Dates in the years 1 to 9999, and after "in" or "contains" a list of these.${hint}`,
  );
}

function fill(value: unknown, hole: Hole): string {
  if (!Array.isArray(value) || (hole !== 'list' && hole !== 'items')) return spell(value, hole);
  const items = Array.from(value, (item) => spell(item, hole)).join(', ');
  return hole === 'items' ? items : `[${items}]`;
}

/** Builds a filter's text in which each `${value}` stays a value, whatever it holds. */
export function filter(strings: TemplateStringsArray, ...values: readonly FilterValue[]): string {
  if (!Array.isArray(strings) || strings.length !== values.length + 1) {
    throw refusal('filter is a template tag: write filter`…`, without parentheses.');
  }
  const holes = checked.get(strings) ?? holesOf(strings);
  if (Object.isFrozen(strings)) checked.set(strings, holes);
  return holes.reduce(
    (text, hole, i) => text + fill(values[i], hole) + strings[i + 1],
    strings[0]!,
  );
}
