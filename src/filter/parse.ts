import { tokenMatcher, type IToken } from 'chevrotain';
import { invalid } from '../errors.js';
import { pastLimit, resolveLimits, type Limits } from '../limits.js';
import { longerThan } from '../value/text.js';
import { shown } from '../wording.js';
import { checkLiteral, checkPatterns, type PatternAt, type Spent } from './check-literals.js';
import { Grammar } from './grammar.js';
import { lexer } from './lexer.js';
import { syntaxError } from './syntax-error.js';
import { EVERYTHING, type Filter, type Literal } from './tree.js';

export interface ParseOptions {
  readonly limits?: Partial<Limits> | undefined;
}

let grammar: Grammar | undefined;

function checkValues(
  tokens: readonly IToken[],
  source: string,
  limits: Limits,
  spent: Spent,
): void {
  const { Value, Matches } = lexer().terminals;
  const patterns: PatternAt[] = [];
  tokens.forEach((token, i) => {
    if (!tokenMatcher(token, Value)) return;
    const literal = token.payload as Literal;
    if (tokenMatcher(tokens[i - 1]!, Matches)) patterns.push([literal.text, token.startOffset]);
    else checkLiteral(literal, source, token.startOffset);
  });
  if (patterns.length > 0) checkPatterns(patterns, source, limits, spent);
}

function isUnclosed(tokens: readonly IToken[]): boolean {
  const { Open, NotOpen, Close } = lexer().terminals;
  const count = (type: typeof Open) => tokens.filter((token) => tokenMatcher(token, type)).length;
  return count(Open) + count(NotOpen) > count(Close);
}

/** `parseFilter` for a planner, whose limits are complete and whose request may hold many filters. */
export function parseWithin(text: string, limits: Limits, spent: Spent): Filter {
  if (longerThan(text, limits.filterBytes)) {
    throw pastLimit(limits, 'filterBytes', { field: 'filter' });
  }
  const { tokens, stuck, expecting } = lexer().tokenize(text, limits);
  if (stuck === undefined && tokens.length === 0) return EVERYTHING;
  const filter = stuck === undefined && (grammar ??= new Grammar(lexer())).parse(tokens);
  if (!filter) {
    const place = expecting === 'joint' && isUnclosed(tokens) ? 'unclosed' : expecting;
    throw syntaxError(text, stuck ?? text.length, place);
  }
  checkValues(tokens, text, limits, spent);
  return filter;
}

/** Parses and checks a filter: its syntax, times, durations, patterns and size. */
export function parseFilter(text: string, options?: ParseOptions): Filter {
  if (typeof text !== 'string') {
    const message = `A filter must be text, not ${shown(text)}.`;
    throw invalid('INVALID_PARAMETER', message, { field: 'filter' });
  }
  return parseWithin(text, resolveLimits(options?.limits), { regexCost: 0 });
}
