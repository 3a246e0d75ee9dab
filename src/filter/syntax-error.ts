import { invalid, type Position, type TrommelError } from '../errors.js';
import { didYouMean, shown } from '../wording.js';

const EXPECTED = {
  factor: 'a path, "(" or "not ("',
  operator: 'an operator (==, !=, <, <=, >, >=, in, contains, matches, exists or not)',
  negated: '"in", "contains" or "exists"',
  value: 'a value',
  values: 'a value or "["',
  pattern: 'a regular expression',
  firstItem: 'a value or "]"',
  item: 'a value',
  separator: '"," or "]"',
  joint: '"and", "or" or the end of the filter',
  unclosed: '"and", "or" or ")"',
  term: 'a path, a number, a function or "("',
  firstOperand: 'a path, a function or "("',
  option: 'a word, a number or quoted text',
  afterOption: '"," or ")"',
  afterOperand: '"+", "-", "*", "/", "," or ")"',
  afterTerm: '"+", "-", "*", "/" or ")"',
  listItem: 'a path, a function or "("',
  name: 'a name',
  itemEnd: '"," or the end',
  afterColumn: '"+", "-", "*", "/", "as", "," or the end',
  afterSortKey: '"+", "-", "*", "/", "asc", "desc", "," or the end',
} as const;

/** A place in the grammar, named for what may come there. */
export type Expected = keyof typeof EXPECTED;

/** A text that is parsed, as its errors name it. */
export interface Source {
  readonly text: string;
  /** Such as `filter` or `select`. */
  readonly title: string;
  /** The parameter's path in the request. */
  readonly field: string;
  /** The reason of a syntax error. */
  readonly reason: string;
}

export const filterSource = (text: string, field = 'filter'): Source => ({
  text,
  title: 'filter',
  field,
  reason: 'FILTER_SYNTAX',
});

const VALUES: Expected[] = ['value', 'values', 'pattern', 'firstItem', 'item', 'option'];
const TERMS: Expected[] = ['factor', 'term', 'firstOperand', 'listItem', 'name'];
const AFTER_TERMS: Expected[] = [
  'operator',
  'afterOperand',
  'afterTerm',
  'afterColumn',
  'afterSortKey',
];
const ENDS: Expected[] = ['joint', 'unclosed'];
const QUOTE_IT = 'Put a value in quotes if it holds a space, a comma, a bracket or a parenthesis.';

/** Advice by the text at the fault and, if given, the places where it applies. The first fit wins. */
const HINTS: [found: RegExp, hint: string, places?: Expected[]][] = [
  [/^&&/, 'Use "and" instead of "&&".'],
  [/^\|\|/, 'Use "or" instead of "||".'],
  [/^[\u2018-\u201a\u201c-\u201e]/, 'Use straight quotes (" or \') instead of curly quotes.'],
  [/^(?:=?~|like\b)/i, 'Use "matches" to search text.', ['operator']],
  [/^[=!<>]/, 'A condition cannot stand here.', AFTER_TERMS.slice(1)],
  [/^=/, 'Use "==" to test for equality; the other comparisons are !=, <, <=, > and >=.'],
  [/^>/, 'Use "!=" to test for inequality.', ['value']],
  [/^null\b/, 'Use "not exists" to find a missing or null value, or "null" for the text.', VALUES],
  [/^any\b/i, 'Put parentheses round the filter that follows "any".', ['operator', 'negated']],
  [/^is\b/i, 'Use "exists" or "not exists" to test for null.', ['operator']],
  [/^matches\b/i, 'There is no "not matches": use not (… matches …).', ['negated']],
  [/^["']/, 'This quote never closes.', VALUES],
  [/^"/, 'This quote never closes.', TERMS],
  [/^'/, 'A key goes in double quotes.', TERMS],
  [/^\*/, 'Write count() to count rows, and name each path to show.', ['firstOperand', 'listItem']],
  [/^[*+-]|^\/\s/, 'An arithmetic operator needs a space on each side.', AFTER_TERMS],
  [/^[*+/-]\s/, 'To compare with an expression, write field(…) round it.', ENDS],
  [/^(?:date|now)\s*\(/i, 'Its parenthesis never closes.', VALUES],
  [/^\[/, 'Use "in" to compare with a list.', ['value']],
  [/^\(/, 'A list goes in square brackets.', ['values']],
  [/^[([]/, 'Put a regular expression in quotes.', ['pattern']],
  [/^\[/, 'A path has no indexes: it reaches every element of a list.', AFTER_TERMS],
  [
    /^[./:]/,
    'A key with anything but letters, digits and _ @ $ - goes in double quotes.',
    AFTER_TERMS,
  ],
  [/^\)/, 'No parenthesis is open.', ['joint']],
  [/^./, QUOTE_IT, ENDS],
];

const WORDS = ['in', 'contains', 'matches', 'exists', 'not'];

/** A word before a comparison, like `ID` in `Order ID == 1`, is no misspelt operator. */
const END_OF_KEY = /^[\p{L}\p{N}]+ *[=!<>]/u;

/** Characters of a long line shown on each side of the caret. */
const WINDOW = 50;

export function pointAt(text: string, offset: number): Position {
  let line = 1;
  let start = 0;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', start)) {
    line++;
    start = at + 1;
  }
  return { offset, line, column: offset - start + 1 };
}

/** The line at fault with a caret under it. Control characters would move the caret, or worse. */
function excerpt(text: string, { offset, column }: Position): string {
  const clean = (part: string): string => part.replace(/\p{Cc}/gu, ' ').replace(/\p{Cs}/gu, '');
  const cut = column - 1 > WINDOW;
  const before = (cut ? '…' : '') + clean(text.slice(offset - (cut ? WINDOW : column - 1), offset));
  const rest = text.slice(offset, offset + WINDOW + 1).split(/\r?\n/, 1)[0]!;
  const after = clean(rest.slice(0, WINDOW)) + (rest.length > WINDOW ? '…' : '');
  return `  ${(before + after).trimEnd()}\n  ${' '.repeat([...before].length)}^`;
}

/** The refusal of a text for what stands at `offset`. */
export function filterError(
  { text, title, field, reason }: Source,
  offset: number,
  problem: string,
  hint?: string,
): TrommelError {
  const position = pointAt(text, offset);
  const place = `line ${position.line}, column ${position.column}`;
  const lines = [`Invalid ${title} at ${place}: ${problem}.`, excerpt(text, position)];
  if (hint) lines.push(`Hint: ${hint}`);
  return invalid(reason, lines.join('\n'), { position, field });
}

/** The refusal of text that the grammar does not allow at `offset`. */
export function syntaxError(source: Source, offset: number, place: Expected): TrommelError {
  const { text, title } = source;
  const rest = text.slice(offset, offset + 40);
  const word = /^(?:[\p{L}\p{N}_]+|[=!<>&|~]+|.)/su.exec(rest)?.[0];
  const found =
    word === undefined ? `the end${title === 'filter' ? ' of the filter' : ''}` : shown(word);
  let hint = HINTS.find(
    ([sign, , places]) => sign.test(rest) && (places?.includes(place) ?? true),
  )?.[1];
  const before = text.slice(0, offset).trimEnd();
  if (word !== undefined && (place === 'operator' || place === 'negated')) {
    if (place === 'operator' && /(?:^|[\s(])not$/i.test(before)) {
      hint ??= 'Put parentheses round what "not" negates.';
    }
    if (!END_OF_KEY.test(rest)) hint ??= didYouMean(word, WORDS).trim();
  }
  const isSecondWord = /^[\p{L}\p{N}]/u.test(rest) && /[\p{L}\p{N}]$/u.test(before.slice(-2));
  if (isSecondWord && AFTER_TERMS.includes(place)) {
    hint ||= 'If this is a key with spaces, put it in double quotes, as in "Unit Price".';
  }
  const problem = `expected ${EXPECTED[place]}, but found ${found}`;
  return filterError(source, offset, problem, hint);
}
