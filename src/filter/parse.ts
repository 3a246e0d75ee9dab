import { tokenMatcher, type IToken } from 'chevrotain';
import { invalid } from '../errors.js';
import { pastLimit, resolveLimits, type Limits } from '../limits.js';
import { parseDuration } from '../value/duration.js';
import { longerThan } from '../value/text.js';
import { parseTime } from '../value/time.js';
import { shown } from '../wording.js';
import { Grammar } from './grammar.js';
import { lexer } from './lexer.js';
import { regexFault } from './regex.js';
import { filterError, pointAt, syntaxError } from './syntax-error.js';
import { EVERYTHING, type Filter, type Literal } from './tree.js';

export interface ParseOptions {
  readonly limits?: Partial<Limits> | undefined;
}

let grammar: Grammar | undefined;

/** An engine passes the same frozen limits with every request. */
const resolved = new WeakMap<object, Limits>();

function limitsOf(given: Partial<Limits> | undefined): Limits {
  let limits = given && resolved.get(given);
  if (limits) return limits;
  limits = resolveLimits(given);
  if (typeof given === 'object' && given && Object.isFrozen(given)) resolved.set(given, limits);
  return limits;
}

function timeHint(text: string): string {
  if (parseTime(text.replace(/ (?=\d\d:\d\d$)/, '+'))) {
    return 'A "+" in a URL becomes a space: send it as %2B.';
  }
  if (parseTime(`${text}Z`)) return 'Add a zone, such as Z or +01:00.';
  return /^\d{4}-\d\d-\d\d/.test(text) && !parseTime(text.slice(0, 10))
    ? `The calendar has no day ${text.slice(0, 10)}.`
    : 'Write a real time as 2024-01-31 or 2024-01-31T12:00:00Z.';
}

function checkLiteral({ kind, text }: Literal, source: string, at: number): void {
  if (kind === 'date' && !parseTime(text)) {
    const problem = `expected a time, but ${shown(text)} is not a valid date`;
    throw filterError('FILTER_SYNTAX', source, at, problem, timeHint(text));
  }
  if (kind === 'now' && text !== '' && parseDuration(text) === undefined) {
    const hint = 'Write a duration as -24h or -1h30m, with the units ns, us, ms, s, m, h, d and w.';
    const problem = `expected a duration, but found ${shown(text)}`;
    throw filterError('FILTER_SYNTAX', source, at, problem, hint);
  }
}

function checkPattern(pattern: string, source: string, at: number, limits: Limits): void {
  const fault = regexFault(pattern, limits);
  if (fault === undefined) return;
  if ('limit' in fault) {
    throw pastLimit(limits, fault.limit, { position: pointAt(source, at), field: 'filter' });
  }
  const problem = `expected a regular expression in RE2 syntax (${fault.syntax})`;
  throw filterError('INVALID_REGEX', source, at, problem);
}

function checkValues(tokens: readonly IToken[], source: string, limits: Limits): void {
  const { Value, Matches } = lexer().terminals;
  tokens.forEach((token, i) => {
    if (!tokenMatcher(token, Value)) return;
    const literal = token.payload as Literal;
    if (!tokenMatcher(tokens[i - 1]!, Matches)) checkLiteral(literal, source, token.startOffset);
    else checkPattern(literal.text, source, token.startOffset, limits);
  });
}

function isUnclosed(tokens: readonly IToken[]): boolean {
  const { Open, NotOpen, Close } = lexer().terminals;
  const count = (type: typeof Open) => tokens.filter((token) => tokenMatcher(token, type)).length;
  return count(Open) + count(NotOpen) > count(Close);
}

/** Parses and checks a filter: its syntax, times, durations, patterns and size. */
export function parseFilter(text: string, options?: ParseOptions): Filter {
  if (typeof text !== 'string') {
    const message = `A filter must be text, not ${shown(text)}.`;
    throw invalid('INVALID_PARAMETER', message, { field: 'filter' });
  }
  const limits = limitsOf(options?.limits);
  if (longerThan(text, limits.filterBytes)) {
    throw pastLimit(limits, 'filterBytes', { field: 'filter' });
  }
  const { tokens, stuck, expecting } = lexer().tokenize(text, limits);
  if (stuck === undefined && tokens.length === 0) return EVERYTHING;
  checkValues(tokens, text, limits);
  const filter = stuck === undefined && (grammar ??= new Grammar(lexer())).parse(tokens);
  if (filter) return filter;
  const place = expecting === 'joint' && isUnclosed(tokens) ? 'unclosed' : expecting;
  throw syntaxError(text, stuck ?? text.length, place);
}
