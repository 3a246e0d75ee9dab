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
} as const;

/** A place in the grammar, named for what may come there. */
export type Expecting = Exclude<keyof typeof EXPECTED, 'unclosed'>;
type Expected = keyof typeof EXPECTED;

const VALUES: Expected[] = ['value', 'values', 'pattern', 'firstItem', 'item'];
const ENDS: Expected[] = ['joint', 'unclosed'];
const QUOTE_IT = 'Put a value in quotes if it holds a space, a comma, a bracket or a parenthesis.';

/** Advice by the text at the fault and, if given, the places where it applies. The first fit wins. */
const HINTS: [found: RegExp, hint: string, places?: Expected[]][] = [
  [/^&&/, 'Use "and" instead of "&&".'],
  [/^\|\|/, 'Use "or" instead of "||".'],
  [/^[‘’‚“”„]/, 'Use straight quotes (" or \') instead of curly quotes.'],
  [/^(?:=?~|like\b)/i, 'Use "matches" to search text.', ['operator']],
  [/^=/, 'Use "==" to test for equality; the other comparisons are !=, <, <=, > and >=.'],
  [/^>/, 'Use "!=" to test for inequality.', ['value']],
  [/^null\b/, 'Use "not exists" to find a missing or null value, or "null" for the text.', VALUES],
  [/^is\b/i, 'Use "exists" or "not exists" to test for null.', ['operator']],
  [/^matches\b/i, 'There is no "not matches": use not (… matches …).', ['negated']],
  [/^["']/, 'This quote never closes.', VALUES],
  [/^"/, 'This quote never closes.', ['factor']],
  [/^'/, 'A key goes in double quotes.', ['factor']],
  [/^(?:date|now)\s*\(/i, 'Its parenthesis never closes.', VALUES],
  [/^\[/, 'Use "in" to compare with a list.', ['value']],
  [/^\(/, 'A list goes in square brackets.', ['values']],
  [/^[([]/, 'Put a regular expression in quotes.', ['pattern']],
  [/^\[/, 'A path has no indexes: it reaches every element of a list.', ['operator']],
  [
    /^[./:]/,
    'A key with anything but letters, digits and _ @ $ - goes in double quotes.',
    ['operator'],
  ],
  [/^\)/, 'No parenthesis is open.', ['joint']],
  [/^./, QUOTE_IT, ENDS],
];

const WORDS = ['in', 'contains', 'matches', 'exists', 'not'];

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

/** The refusal of a filter for what stands at `offset`. */
export function filterError(
  reason: string,
  text: string,
  offset: number,
  problem: string,
  hint?: string,
): TrommelError {
  const position = pointAt(text, offset);
  const place = `line ${position.line}, column ${position.column}`;
  const lines = [`Invalid filter at ${place}: ${problem}.`, excerpt(text, position)];
  if (hint) lines.push(`Hint: ${hint}`);
  return invalid(reason, lines.join('\n'), { position, field: 'filter' });
}

/** The refusal of text that the grammar does not allow at `offset`. */
export function syntaxError(text: string, offset: number, place: Expected): TrommelError {
  const rest = text.slice(offset, offset + 40);
  const word = /^(?:[\p{L}\p{N}_]+|[=!<>&|~]+|.)/su.exec(rest)?.[0];
  const found = word === undefined ? 'the end of the filter' : shown(word);
  let hint = HINTS.find(
    ([sign, , places]) => sign.test(rest) && (places?.includes(place) ?? true),
  )?.[1];
  if (word !== undefined && (place === 'operator' || place === 'negated')) {
    const afterNot =
      place === 'operator' && /(?:^|[\s(])not$/i.test(text.slice(0, offset).trimEnd());
    hint ??= afterNot
      ? 'Put parentheses round what "not" negates.'
      : didYouMean(word, WORDS).trim();
  }
  const problem = `expected ${EXPECTED[place]}, but found ${found}`;
  return filterError('FILTER_SYNTAX', text, offset, problem, hint);
}
