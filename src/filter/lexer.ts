// It makes Chevrotain's tokens without Chevrotain's lexer, so that the `filter` template stays small.
import type { IToken, TokenType } from 'chevrotain';
import { pastLimit, type Limits } from '../limits.js';
import { scanPath } from '../value/path.js';
import {
  keyword,
  matching,
  scanTerm,
  scanText,
  scanTime,
  scanValue,
  type Scan,
} from './scanners.js';
import { pointAt, type Expected, type Source } from './syntax-error.js';
import { VARIADIC } from './tree.js';

/** The kinds of token that the grammar names. */
export type Terminals = Record<(typeof TERMINALS)[number], TokenType>;

// prettier-ignore
const TERMINALS = [
  'Open', 'NotOpen', 'Close', 'And', 'Or',
  'Comparison', 'Not', 'Member', 'Matches', 'Exists', 'AnyOpen', 'FieldOpen',
  'OpenList', 'Comma', 'CloseList', 'Value',
  'Path', 'Time', 'Call', 'OpenTerm', 'CloseTerm', 'Additive', 'Multiplicative',
  'As', 'Name', 'Direction',
] as const;

/** What a text is: a filter, a list of `expression [as name]`, or a list of `expression [asc|desc]`. */
export type Syntax = 'filter' | 'columns' | 'sort';

export interface Lexed {
  /** A `Path` has its keys as its payload, a `Value` or `Time` its literal, and a `Call` its name. */
  readonly tokens: IToken[];
  /** The offset of the first text that is no token in its place, if there is any. */
  readonly stuck: number | undefined;
  /** What could follow the last token. */
  readonly expected: Expected;
}

/** What stands for a value in the outline of a template. */
export const HOLE = '?';

/** Parser, executors and databases all recurse over the tree, so no option lifts these. */
const CEILINGS = { filterDepth: 200, expressionTerms: 1000 };

/**
 * The whole text, or an open parenthesis. One where a condition may start is `undecided` until it holds
 * a test, which makes it a `filter`, or closes without one, which makes it part of an expression.
 */
interface Context {
  kind: Syntax | 'undecided' | 'term' | 'field' | 'options' | 'operands';
  readonly inAny: boolean;
  /** The offset of its parenthesis. */
  readonly start: number;
}

type Counted = 'filterDepth' | 'filterConditions' | 'expressionTerms' | 'listValues';
type Mode = Exclude<
  Expected,
  'unclosed' | 'afterOperand' | 'afterTerm' | 'afterColumn' | 'afterSortKey'
>;

/** Reads one kind of token, if it stands at `start`, and says in which mode the next is read. */
type TokenRule = (text: string, start: number) => { token: IToken; next: Mode } | undefined;

/** Past the numbers that Chevrotain gives to its own kinds of token. */
const FIRST_INDEX = 100;

const SPACE = /\s*/y;

function pastSpace(text: string, start: number): number {
  SPACE.lastIndex = start;
  SPACE.test(text);
  return SPACE.lastIndex;
}

/** What may follow a term, where that is not a condition's operator. */
const AFTER_TERM: Partial<Record<Context['kind'], Expected>> = {
  columns: 'afterColumn',
  sort: 'afterSortKey',
  term: 'afterTerm',
  field: 'afterTerm',
  options: 'afterOperand',
  operands: 'afterOperand',
};

/**
 * The same text is a path, a keyword or a value by its place, so each token sets the mode in which
 * the next is read, and some are allowed only in some contexts. Limits are counted here, so that no
 * more is read than they allow.
 */
export class FilterLexer {
  readonly terminals = Object.fromEntries(
    TERMINALS.map((name, at) => [name, { name, tokenTypeIdx: FIRST_INDEX + at }]),
  ) as Terminals;
  readonly vocabulary: TokenType[] = Object.values(this.terminals);
  readonly #rules = this.#modes();
  #seen!: Record<Counted, number>;
  #contexts!: Context[];
  /** The offsets of the undecided parentheses that have proved to be part of an expression. */
  #termStarts!: Set<number>;
  #source!: Source;
  #limits!: Limits;
  #hasHoles = false;

  /** With `hasHoles`, a `HOLE` may stand where a term does. */
  tokenize(source: Source, syntax: Syntax, limits: Limits, hasHoles = false): Lexed {
    const { filterDepth, expressionTerms } = CEILINGS;
    this.#limits = {
      ...limits,
      filterDepth: Math.min(limits.filterDepth, filterDepth),
      expressionTerms: Math.min(limits.expressionTerms, expressionTerms),
    };
    this.#seen = { filterDepth: 0, filterConditions: 0, expressionTerms: 0, listValues: 0 };
    this.#contexts = [{ kind: syntax, inAny: false, start: 0 }];
    this.#termStarts = new Set();
    this.#source = source;
    this.#hasHoles = hasHoles;
    const { text } = source;
    const tokens: IToken[] = [];
    let mode: Mode = syntax === 'filter' ? 'factor' : 'listItem';
    let at = pastSpace(text, 0);
    while (at < text.length) {
      let found: ReturnType<TokenRule> = undefined;
      const rules: TokenRule[] = this.#rules[mode];
      for (const rule of rules) if ((found = rule(text, at))) break;
      if (!found) break;
      tokens.push(found.token);
      mode = found.next;
      at = pastSpace(text, at + found.token.image.length);
    }
    const expected = this.#expected(mode);
    const { OpenTerm } = this.terminals;
    for (const token of this.#termStarts.size > 0 ? tokens : []) {
      if (!this.#termStarts.has(token.startOffset)) continue;
      Object.assign(token, { tokenType: OpenTerm, tokenTypeIdx: OpenTerm.tokenTypeIdx });
    }
    return { tokens, stuck: at < text.length ? at : undefined, expected };
  }

  get #context(): Context {
    return this.#contexts.at(-1)!;
  }

  #expected(mode: Mode): Expected {
    if (mode === 'joint' && this.#contexts.length > 1) return 'unclosed';
    return (mode === 'operator' && AFTER_TERM[this.#context.kind]) || mode;
  }

  #count(name: Counted, at: number): void {
    if (++this.#seen[name] <= this.#limits[name]) return;
    const { text, field } = this.#source;
    throw pastLimit(this.#limits, name, { position: pointAt(text, at), field });
  }

  #open(kind: Context['kind'], start: number, inAny = this.#context.inAny): void {
    this.#count('filterDepth', start);
    this.#contexts.push({ kind, inAny, start });
  }

  #close(): Context {
    this.#seen.filterDepth--;
    return this.#contexts.pop()!;
  }

  /** A token that `scan` finds, after which `next` is the mode. `then` does what else it entails. */
  #token<T>(
    terminal: keyof Terminals,
    scan: Scan<T>,
    next: Mode,
    then?: (start: number, value: T) => unknown,
  ): TokenRule {
    const tokenType = this.terminals[terminal];
    const tokenTypeIdx = tokenType.tokenTypeIdx!;
    return (text, startOffset) => {
      const found = scan(text, startOffset);
      if (!found) return undefined;
      then?.(startOffset, found.value);
      const image = text.slice(startOffset, found.end);
      return { token: { image, startOffset, payload: found.value, tokenType, tokenTypeIdx }, next };
    };
  }

  /** `scan`, but only in some contexts. */
  #within<T>(kinds: readonly Context['kind'][], scan: Scan<T>): Scan<T> {
    return (text, start) => (kinds.includes(this.#context.kind) ? scan(text, start) : undefined);
  }

  #terms(): TokenRule[] {
    const term = (start: number): void => this.#count('expressionTerms', start);
    const path: Scan<unknown> = (text, start) =>
      this.#hasHoles && text[start] === HOLE
        ? { value: [], end: start + 1 }
        : scanTerm(text, start, this.#context.inAny);
    return [
      this.#token('Time', scanTime, 'operator', term),
      this.#token(
        'Call',
        matching(/(?!(?:date|now)\s*\()([a-z]\w{0,63})\s*\(/iy),
        'firstOperand',
        (start, name) => {
          term(start);
          this.#open(name === VARIADIC ? 'operands' : 'options', start);
        },
      ),
      this.#token('Path', path, 'operator', (start) => {
        term(start);
        this.#count('filterConditions', start);
      }),
    ];
  }

  /** The tokens that start a condition's test. */
  #tests(): Record<'Comparison' | 'Member' | 'Matches' | 'Exists' | 'Not' | 'AnyOpen', TokenRule> {
    const test = (terminal: keyof Terminals, scan: Scan<unknown>, next: Mode): TokenRule =>
      this.#token(terminal, this.#within(['filter', 'undecided'], scan), next, (start) => {
        this.#context.kind = 'filter';
        this.#seen.expressionTerms = 0;
        if (terminal === 'AnyOpen') this.#open('filter', start, true);
      });
    return {
      Comparison: test('Comparison', matching(/[=!]=|[<>]=?/y), 'value'),
      Member: test('Member', keyword('in|contains'), 'values'),
      Matches: test('Matches', keyword('matches'), 'pattern'),
      Exists: test('Exists', keyword('exists'), 'joint'),
      Not: test('Not', keyword('not'), 'negated'),
      AnyOpen: test('AnyOpen', matching(/any\s*\(/iy), 'factor'),
    };
  }

  #modes(): Record<Mode, TokenRule[]> {
    const [open, close, comma] = [matching(/\(/y), matching(/\)/y), matching(/,/y)];
    const nextExpression = (): unknown => (this.#seen.expressionTerms = 0);
    const terms = this.#terms();
    const term = [
      this.#token('OpenTerm', open, 'term', (start) => this.#open('term', start)),
      ...terms,
    ];
    const closeTerm = this.#token(
      'CloseTerm',
      this.#within(['undecided', 'term', 'options', 'operands'], close),
      'operator',
      () => {
        const { kind, start } = this.#close();
        if (kind === 'undecided') this.#termStarts.add(start);
      },
    );
    const closeFilter: Scan<unknown> = (text, at) =>
      this.#contexts.length > 1 ? close(text, at) : undefined;
    const nextOption = this.#token('Comma', this.#within(['options'], comma), 'option');
    const nextItem = this.#token(
      'Comma',
      this.#within(['columns', 'sort'], comma),
      'listItem',
      nextExpression,
    );
    const tests = this.#tests();
    const value = this.#token('Value', scanValue, 'joint');
    const item = this.#token('Value', scanValue, 'separator', (start) =>
      this.#count('listValues', start),
    );
    const closeList = this.#token('CloseList', matching(/\]/y), 'joint');
    return {
      factor: [
        this.#token('Open', open, 'factor', (start) => this.#open('undecided', start)),
        this.#token('NotOpen', matching(/not\s*\(/iy), 'factor', (start) =>
          this.#open('filter', start),
        ),
        ...terms,
      ],
      term,
      firstOperand: [closeTerm, ...term],
      operator: [
        ...Object.values(tests),
        this.#token('Additive', matching(/(?<=\s)[+-](?=\s)/y), 'term'),
        this.#token('Multiplicative', matching(/(?<=\s)[*/](?=\s)/y), 'term'),
        closeTerm,
        this.#token('CloseTerm', this.#within(['field'], close), 'joint', () => this.#close()),
        this.#token('Comma', this.#within(['operands'], comma), 'term'),
        nextOption,
        nextItem,
        this.#token('As', this.#within(['columns'], keyword('as')), 'name'),
        this.#token('Direction', this.#within(['sort'], keyword('asc|desc')), 'itemEnd'),
      ],
      option: [this.#token('Value', scanText, 'afterOption')],
      afterOption: [nextOption, closeTerm],
      listItem: [nextItem, ...term],
      name: [this.#token('Name', scanPath, 'itemEnd')],
      itemEnd: [nextItem],
      negated: [tests.Member, tests.Exists, tests.AnyOpen],
      value: [
        this.#token('FieldOpen', matching(/field\s*\(/iy), 'term', (start) =>
          this.#open('field', start),
        ),
        value,
      ],
      values: [
        this.#token('OpenList', matching(/\[/y), 'firstItem', () => (this.#seen.listValues = 0)),
        value,
      ],
      pattern: [this.#token('Value', scanText, 'joint')],
      firstItem: [closeList, item],
      item: [item],
      separator: [this.#token('Comma', comma, 'item'), closeList],
      joint: [
        this.#token('And', keyword('and'), 'factor', nextExpression),
        this.#token('Or', keyword('or'), 'factor', nextExpression),
        this.#token('Close', closeFilter, 'joint', () => {
          this.#close();
          this.#context.kind = 'filter';
        }),
      ],
    };
  }
}

let shared: FilterLexer | undefined;

/** The one lexer, built on first use. */
export function lexer(): FilterLexer {
  return (shared ??= new FilterLexer());
}
