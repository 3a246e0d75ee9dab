import { tokenMatcher, type IToken } from 'chevrotain';
import { invalid } from '../errors.js';
import { pastLimit, resolveLimits, type Limits } from '../limits.js';
import { checkOptionNames } from '../options.js';
import { isObject } from '../value/json.js';
import { longerThan } from '../value/text.js';
import { shown } from '../wording.js';
import { checkLiteral, checkPatterns, type Spent } from './check-literals.js';
import { ExpressionChecker } from './expression/check.js';
import type { Signature } from './expression/functions.js';
import { Grammar, type ListItem, type Parsed } from './grammar.js';
import { lexer, type Syntax } from './lexer.js';
import { filterSource, syntaxError, type Source } from './syntax-error.js';
import { EVERYTHING, type Filter, type Literal } from './tree.js';

export interface ParseOptions {
  readonly limits?: Partial<Limits> | undefined;
}

/** For a planner, whose limits are complete and whose request may hold many texts to parse. */
export interface ParseContext {
  readonly limits: Limits;
  readonly spent: Spent;
  /** The measures that the text may call. */
  readonly measures?: ReadonlyMap<string, Signature> | undefined;
}

export interface Checked<T> {
  readonly tree: T;
  /** Refuses a term of the tree, with its position. */
  readonly refuse: ExpressionChecker['refuse'];
}

let grammar: Grammar | undefined;

function parse<T>(
  source: Source,
  syntax: Syntax,
  { limits, spent, measures }: ParseContext,
  rule: (grammar: Grammar, tokens: IToken[]) => Parsed<T> | undefined,
  check: (checker: ExpressionChecker, tree: T) => void,
): Checked<T> {
  const { tokens, stuck, expected } = lexer().tokenize(source, syntax, limits);
  const parsed = stuck === undefined && rule((grammar ??= new Grammar(lexer())), tokens);
  if (!parsed) throw syntaxError(source, stuck ?? source.text.length, expected);
  const checker = new ExpressionChecker(source, parsed.offsets, measures);
  const { Value, Time, Matches } = lexer().terminals;
  tokens.forEach((token, i) => {
    if (!tokenMatcher(token, Value) && !tokenMatcher(token, Time)) return;
    const literal = token.payload as Literal;
    if (i > 0 && tokenMatcher(tokens[i - 1]!, Matches))
      checker.patterns.push([literal.text, token.startOffset]);
    else checkLiteral(literal, source, token.startOffset);
  });
  check(checker, parsed.tree);
  if (checker.patterns.length > 0) checkPatterns(checker.patterns, source, limits, spent);
  return { tree: parsed.tree, refuse: checker.refuse.bind(checker) };
}

export function parseWithin(source: Source, context: ParseContext): Checked<Filter> {
  if (longerThan(source.text, context.limits.filterBytes)) {
    throw pastLimit(context.limits, 'filterBytes', { field: source.field });
  }
  return parse(
    source,
    'filter',
    context,
    (grammar, tokens) =>
      tokens.length === 0 ? { tree: EVERYTHING, offsets: new Map() } : grammar.parseFilter(tokens),
    (checker, filter) => checker.checkFilter(filter),
  );
}

/** Parses and checks a comma-separated list of expressions. */
export function parseList(
  source: Source,
  syntax: Exclude<Syntax, 'filter'>,
  context: ParseContext,
): Checked<ListItem[]> {
  const { limits } = context;
  const { text, field } = source;
  if (longerThan(text, limits.listPathBytes)) throw pastLimit(limits, 'listPathBytes', { field });
  const list = parse(
    source,
    syntax,
    { ...context, limits: { ...limits, filterConditions: Infinity } },
    (grammar, tokens) => grammar.parseList(tokens),
    (checker, items) => items.forEach(({ expression }) => checker.check(expression)),
  );
  if (list.tree.length > limits.listPaths) throw pastLimit(limits, 'listPaths', { field });
  return list;
}

/** One object may serve `parseFilter` and `compileFilter`, and either may be passed to `map`. */
export function checkFilterOptions(options: unknown): void {
  if (isObject(options)) checkOptionNames(options, ['limits', 'now']);
}

/** Parses and checks a filter: its syntax, times, durations, patterns and size. */
export function parseFilter(text: string, options?: ParseOptions): Filter {
  if (typeof text !== 'string') {
    const message = `A filter must be text, not ${shown(text)}.`;
    throw invalid('INVALID_PARAMETER', message, { field: 'filter' });
  }
  checkFilterOptions(options);
  const limits = resolveLimits(options?.limits);
  return parseWithin(filterSource(text), { limits, spent: { regexCost: 0 } }).tree;
}
