import { asPattern, printFilter, printLiteral } from '../filter/print.js';
import { equals, literalsOf, type Literal, type PathCondition } from '../filter/tree.js';
import { valueTest } from '../filter/value-test.js';
import { isNumberText, parseDecimal } from '../value/number.js';
import { printPath, quote } from '../value/path.js';
import { timeText } from '../value/time-text.js';
import type { Reached } from '../value/values-at.js';
import { compareText } from '../value/text.js';
import type { Instant } from '../value/time.js';
import { clipped, nearest, shown } from '../wording.js';
import type { Hint } from './explanation.js';
import { isOrdering, MOST_MISSING, type DataStats } from './probes.js';

const ENUM = /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)*$/;
const MOST_ENUM_VALUES = 100;

const textsIn = (values: readonly Reached[]): string[] =>
  values.filter((value) => typeof value === 'string').sort(compareText);

const isText = ({ kind }: Literal): boolean => kind === 'quoted' || kind === 'bare';

const short = (text: string): string => clipped(text, 120);

/** The first of the values, as many as fit in about `room` characters. */
function some(values: readonly unknown[], room: number): string {
  const all = [...new Set(values.map(shown))].sort(compareText);
  const fitting = all.filter((text, i) => (room -= text.length + 2) >= 0 || i === 0);
  return fitting.join(', ') + (fitting.length < all.length ? ' and others' : '');
}

function whatItHolds(subject: string, values: readonly Reached[]): string {
  const scalars = values.filter((value) => typeof value !== 'object');
  return scalars.length > 0
    ? `${subject} holds ${some(scalars, 100)}.`
    : `${subject} holds objects: add one of their keys to the path.`;
}

/** A quoted number or boolean never equals a stored one, and orders number texts as text. */
function quotedHint(
  condition: PathCondition,
  literal: Literal,
  values: readonly Reached[],
): Hint | undefined {
  const { text } = literal;
  const path = printPath(condition.path);
  const isNumber = parseDecimal(text) !== undefined;
  const fits = (value: Reached): boolean =>
    typeof value === 'string'
      ? isNumber && isOrdering(condition) && isNumberText(value)
      : typeof value === (isNumber ? 'number' : 'boolean');
  if (!values.some(fits)) return undefined;
  const message = `${quote(text)} is text, but ${path} holds ${isNumber ? 'numbers' : 'booleans'}. Write ${text} without quotes.`;
  return { reason: isNumber ? 'QUOTED_NUMBER' : 'QUOTED_BOOLEAN', message, path, suggestion: text };
}

function enumHint(
  condition: PathCondition,
  values: readonly Reached[],
  now: Instant,
): Hint | undefined {
  const texts = textsIn(values);
  const isEnum =
    texts.length > 0 && texts.length <= MOST_ENUM_VALUES && texts.every((text) => ENUM.test(text));
  if (!isEnum && !literalsOf(condition)[0]!.text.includes('_')) return undefined;
  if (!texts.some((text) => ENUM.test(text))) return undefined;
  const path = printPath(condition.path);
  const chosen = texts.filter(valueTest(condition, now).holds);
  const message =
    `${short(printFilter(condition))} compares the enum's names alphabetically, not by rank, so it selects ` +
    `${some(chosen, 150) || 'none of them'}. List the values that you want: ${path} in […].`;
  return { reason: 'ENUM_ORDER', message, path };
}

function substringHint(
  condition: PathCondition,
  { text }: Literal,
  values: readonly Reached[],
): Hint | undefined {
  if (condition.kind !== 'member' || condition.operator !== 'contains' || text === '')
    return undefined;
  const texts = textsIn(values).filter((value) => value.length > text.length);
  const exact = texts.find((value) => value.includes(text));
  const example = exact ?? texts.find((value) => value.toLowerCase().includes(text.toLowerCase()));
  if (example === undefined) return undefined;
  const pattern = (exact === undefined ? '(?i)' : '') + asPattern(text);
  const matches: PathCondition = { kind: 'matches', path: condition.path, pattern };
  const suggestion = printFilter(condition.negated ? { kind: 'not', operand: matches } : matches);
  const message = `contains compares whole values, and ${shown(text)} is only part of ${shown(example)}. To search inside text, write ${short(suggestion)}.`;
  return { reason: 'SUBSTRING', message, path: printPath(condition.path), suggestion };
}

function nearestValue({ text }: Literal, values: readonly Reached[]): string | undefined {
  const texts = textsIn(values);
  // `HIGH` stands for `FINDING_LEVEL_HIGH`, and so does `HIHG`.
  const tails = new Map(
    texts
      .filter((value) => ENUM.test(value))
      .map((value) => [value.slice(value.lastIndexOf('_') + 1), value]),
  );
  const found = nearest(text, texts) ?? tails.get(nearest(text, tails.keys()) ?? '');
  if (found !== undefined) return quote(found);
  const wanted = parseDecimal(text)?.value;
  if (wanted === undefined) return undefined;
  const numbers = values.filter((value) => typeof value === 'number');
  numbers.sort((a, b) => Math.abs(a - wanted) - Math.abs(b - wanted) || a - b);
  return numbers[0]?.toString();
}

function valueHint(condition: PathCondition, literal: Literal, values: readonly Reached[]): Hint {
  const path = printPath(condition.path);
  const suggestion = isText(literal) ? nearestValue(literal, values) : undefined;
  const advice =
    suggestion === undefined ? whatItHolds('It', values) : `The nearest value is ${suggestion}.`;
  const message = `${path} is never ${short(printLiteral(literal))}. ${advice}`;
  return {
    reason: 'UNKNOWN_VALUE',
    message,
    path,
    ...(suggestion !== undefined && { suggestion }),
  };
}

const looksUnquoted = ({ kind, text }: Literal): boolean =>
  kind === 'quoted' && (parseDecimal(text) !== undefined || /^(?:true|false)$/i.test(text));

/** The hints for one condition, whose path some object has. Values are fetched only when needed. */
export async function conditionHints(
  condition: PathCondition,
  sought: readonly Literal[],
  stats: DataStats,
  now: Instant,
): Promise<Hint[]> {
  let fetched: Promise<readonly Reached[]> | undefined;
  const values = (): Promise<readonly Reached[]> => (fetched ??= stats.valuesFor(condition));
  const found: (Hint | undefined)[] = [];
  const ordering = isOrdering(condition);
  let missing = 0;
  for (const literal of ordering ? literalsOf(condition) : sought) {
    const quoted = looksUnquoted(literal)
      ? quotedHint(condition, literal, await values())
      : undefined;
    if (quoted) found.push(quoted);
    else if (ordering) {
      if (isText(literal) && /^[a-z]/i.test(literal.text))
        found.push(enumHint(condition, await values(), now));
    } else if ((await stats.count(equals(condition.path, literal))) === 0) {
      const part = substringHint(condition, literal, await values());
      const whole = valueHint(condition, literal, await values());
      // A sentence that holds the word is not a value that anyone meant to write.
      found.push(part, part && whole.suggestion?.includes(' ') !== false ? undefined : whole);
    } else continue;
    if (++missing === MOST_MISSING) break;
  }
  const hints = found.filter((hint) => hint !== undefined);
  if (hints.length > 0 || (await stats.count(condition)) > 0) return hints;
  const path = printPath(condition.path);
  const sentences = [`No object in scope matches ${short(printFilter(condition))}.`];
  if (condition.kind !== 'exists') sentences.push(whatItHolds(path, await values()));
  if (literalsOf(condition).some(({ kind }) => kind === 'now'))
    sentences.push(`now() is ${timeText(now)}.`);
  return [{ reason: 'NO_MATCH', message: sentences.join(' '), path }];
}
