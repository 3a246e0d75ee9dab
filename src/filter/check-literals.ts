import { RE2JSSyntaxException } from 're2js';
import { invalid, type ErrorDetails } from '../errors.js';
import { DEFAULT_LIMITS, pastLimit, type Limits } from '../limits.js';
import { parseDuration } from '../value/duration.js';
import { longerThan } from '../value/text.js';
import { lostItsPlus, parseTime } from '../value/time.js';
import { shown } from '../wording.js';
import { patternOf, type Pattern } from './regex.js';
import { filterError, pointAt, type Source } from './syntax-error.js';
import type { Literal } from './tree.js';

/** What the filters of one request have used between them. */
export interface Spent {
  regexCost: number;
}

/** A pattern, and its offset in the filter. */
export type PatternAt = readonly [text: string, at: number];

/** All the patterns of a request may cost as much as this many of the largest size. */
const LARGEST_PATTERNS = 20;

function timeHint(text: string): string {
  if (lostItsPlus(text)) return 'A "+" in a URL becomes a space: send it as %2B.';
  return /^\d{4}-\d\d-\d\d/.test(text) && !parseTime(text.slice(0, 10))
    ? `The calendar has no day ${text.slice(0, 10)}.`
    : 'Write a real time as 2024-01-31 or 2024-01-31T12:00:00Z.';
}

/** Refuses a `date(…)` or `now(…)` whose argument is wrong. */
export function checkLiteral({ kind, text }: Literal, source: Source, at: number): void {
  if (kind === 'date' && !parseTime(text)) {
    const problem = `expected a time, but ${shown(text)} is not a valid date`;
    throw filterError(source, at, problem, timeHint(text));
  }
  if (kind === 'now' && text !== '' && parseDuration(text) === undefined) {
    const hint = 'Write a duration as -24h or -1h30m, with the units ns, us, ms, s, m, h, d and w.';
    const problem = `expected a duration, but found ${shown(text)}`;
    throw filterError(source, at, problem, hint);
  }
}

function regexHint(pattern: string): string | undefined {
  if (/\(\?<?[=!]|\\[1-9]/.test(pattern)) return 'RE2 has no look-around and no back-references.';
  return pattern.startsWith('*')
    ? 'This is not a wildcard pattern: write .* for any text.'
    : undefined;
}

function programSize(pattern: Pattern, source: Source, at: number): number {
  try {
    return pattern.program.programSize();
  } catch (error) {
    // Anything else is re2js running out of stack on what a raised limit let in.
    const cause = error instanceof RE2JSSyntaxException ? error.getDescription() : 'too complex';
    const problem = `expected a regular expression in RE2 syntax, but found an error (${cause})`;
    throw filterError({ ...source, reason: 'INVALID_REGEX' }, at, problem, regexHint(pattern.text));
  }
}

/** Refuses patterns that are wrong or too large. Compiling is slow, so all are weighed before any is. */
export function checkPatterns(
  texts: readonly PatternAt[],
  source: Source,
  limits: Limits,
  spent: Spent,
): void {
  const budget = LARGEST_PATTERNS * Math.max(limits.regexProgram, DEFAULT_LIMITS.regexProgram);
  const place = (at: number): ErrorDetails => ({
    position: pointAt(source.text, at),
    field: source.field,
  });
  const patterns = texts.map(([text, at]) => {
    if (longerThan(text, limits.regexBytes)) throw pastLimit(limits, 'regexBytes', place(at));
    const pattern = patternOf(text);
    if ((spent.regexCost += pattern.outline.cost) <= budget) return pattern;
    const message =
      `The regular expressions of one request may compile to about ${budget} instructions in all ` +
      '(a multiple of limit regexProgram).';
    throw invalid('LIMIT_EXCEEDED', message, place(at));
  });
  patterns.forEach((pattern, i) => {
    // No character of a pattern that `RegExp` can run makes more than two instructions.
    const small = 2 * pattern.text.length + 4 <= limits.regexProgram;
    if (small && pattern.outline.native !== undefined) return;
    const [, at] = texts[i]!;
    if (programSize(pattern, source, at) > limits.regexProgram) {
      throw pastLimit(limits, 'regexProgram', place(at));
    }
  });
}
