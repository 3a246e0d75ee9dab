import {
  createToken,
  Lexer,
  type CustomPatternMatcherFunc,
  type CustomPatternMatcherReturn,
  type IToken,
  type TokenType,
} from 'chevrotain';
import { pastLimit, type Limits } from '../limits.js';
import { scanPath, scanQuoted, type Scanned } from '../value/path.js';
import { pointAt, type Expecting } from './syntax-error.js';
import type { Literal } from './tree.js';

/** The kinds of token that the grammar names. */
export type Terminals = Record<(typeof TERMINALS)[number], TokenType>;

const TERMINALS = [
  'Open',
  'NotOpen',
  'Close',
  'And',
  'Or',
  'Path',
  'Comparison',
  'Not',
  'Member',
  'Matches',
  'Exists',
  'OpenList',
  'Comma',
  'CloseList',
  'Value',
] as const;

export interface Lexed {
  /** A `Path` has its keys as its payload, and a `Value` its literal. */
  readonly tokens: IToken[];
  /** The offset of the first text that is no token in its place, if there is any. */
  readonly stuck: number | undefined;
  /** What could follow the last token. */
  readonly expecting: Expecting;
}

type Scan<T> = (text: string, start: number) => Scanned<T> | undefined;

/** Parser, executors and databases all recurse over the tree, so no option lifts this. */
const DEEPEST = 200;

const BARE = /(?!["'=<>‘’‚“”„])(?:[^\s,()[\]&|]+|&(?!&)|\|(?!\|))/y;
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

const scanText: Scan<Literal> = (text, start) => {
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

const scanValue: Scan<Literal> = (text, start) => {
  const inside = past(CALL, text, start);
  if (inside === 0) return scanText(text, start);
  const kind = text[start]!.toLowerCase() === 'd' ? 'date' : 'now';
  const quoted = opensQuote(text, inside) ? scanQuoted(text, inside) : undefined;
  const after = quoted?.end ?? past(UNQUOTED_ARGUMENT, text, inside);
  const end = past(CALL_END, text, after);
  const argument = quoted?.value ?? text.slice(inside, after).trimEnd();
  return end > 0 ? { value: { kind, text: argument }, end } : undefined;
};

/** Whatever follows a keyword must not be part of a word: `index` is not `in`. */
const keyword = (words: string): RegExp =>
  new RegExp(`(?:${words})(?![\\w@$-]|[^\\s\\x00-\\x7f])`, 'i');

const scanned =
  (scan: Scan<unknown>): CustomPatternMatcherFunc =>
  (text, start) => {
    const found = scan(text, start);
    if (!found) return null;
    const match: CustomPatternMatcherReturn = [text.slice(start, found.end)];
    match.payload = found.value;
    return match;
  };

/**
 * The same text is a path, a keyword or a value by its place, so each token sets the mode in which
 * the next is read. Limits are counted here, so that no more is read than they allow.
 */
export class FilterLexer {
  readonly terminals = Object.fromEntries(
    TERMINALS.map((name) => [name, createToken({ name, pattern: Lexer.NA })]),
  ) as Terminals;
  readonly vocabulary: TokenType[] = Object.values(this.terminals);
  readonly #lexer: Lexer;
  readonly #seen = { filterDepth: 0, filterConditions: 0, listValues: 0 };
  #limits!: Limits;

  constructor() {
    const count = (name: 'filterDepth' | 'filterConditions' | 'listValues', scan: Scan<unknown>) =>
      scanned((text, start) => {
        const found = scan(text, start);
        if (found && ++this.#seen[name] > this.#limits[name]) {
          throw pastLimit(this.#limits, name, { position: pointAt(text, start), field: 'filter' });
        }
        return found;
      });
    const opening = (pattern: RegExp) =>
      count('filterDepth', (text, start) => {
        const end = past(pattern, text, start);
        return end > 0 ? { value: undefined, end } : undefined;
      });
    const close: CustomPatternMatcherFunc = (text, at) =>
      text[at] === ')' && this.#seen.filterDepth-- > 0 ? [')'] : null;
    const openList: CustomPatternMatcherFunc = (text, at) => {
      this.#seen.listValues = 0;
      return text[at] === '[' ? ['['] : null;
    };

    const member = this.#token('Member', keyword('in|contains'), 'values');
    const exists = this.#token('Exists', keyword('exists'), 'joint');
    const value = this.#token('Value', scanned(scanValue), 'joint');
    const item = this.#token('Value', count('listValues', scanValue), 'separator');
    const closeList = this.#token('CloseList', /\]/, 'joint');
    const modes: Record<Expecting, TokenType[]> = {
      factor: [
        this.#token('Open', opening(/\(/y), 'factor'),
        this.#token('NotOpen', opening(/not\s*\(/iy), 'factor'),
        this.#token('Path', count('filterConditions', scanPath), 'operator'),
      ],
      operator: [
        this.#token('Comparison', /[=!]=|[<>]=?/, 'value'),
        member,
        this.#token('Matches', keyword('matches'), 'pattern'),
        exists,
        this.#token('Not', keyword('not'), 'negated'),
      ],
      negated: [member, exists],
      value: [value],
      values: [this.#token('OpenList', openList, 'firstItem'), value],
      pattern: [this.#token('Value', scanned(scanText), 'joint')],
      firstItem: [closeList, item],
      item: [item],
      separator: [this.#token('Comma', /,/, 'item'), closeList],
      joint: [
        this.#token('And', keyword('and'), 'factor'),
        this.#token('Or', keyword('or'), 'factor'),
        this.#token('Close', close, 'joint'),
      ],
    };
    const space = createToken({ name: 'Space', pattern: /\s+/, group: Lexer.SKIPPED });
    for (const tokens of Object.values(modes)) tokens.unshift(space);
    this.#lexer = new Lexer(
      { modes, defaultMode: 'factor' },
      {
        positionTracking: 'onlyOffset',
        recoveryEnabled: false,
        safeMode: true,
        skipValidations: true,
      },
    );
  }

  #token(
    terminal: keyof Terminals,
    pattern: RegExp | CustomPatternMatcherFunc,
    next: Expecting,
  ): TokenType {
    const token = createToken({
      name: `${terminal}${this.vocabulary.length}`,
      pattern,
      categories: this.terminals[terminal],
      line_breaks: false,
      push_mode: next,
    });
    this.vocabulary.push(token);
    return token;
  }

  tokenize(text: string, limits: Limits): Lexed {
    this.#limits = limits.filterDepth > DEEPEST ? { ...limits, filterDepth: DEEPEST } : limits;
    this.#seen.filterDepth = this.#seen.filterConditions = 0;
    const { tokens, errors } = this.#lexer.tokenize(text);
    const expecting = (tokens.at(-1)?.tokenType.PUSH_MODE ?? 'factor') as Expecting;
    return { tokens, stuck: errors[0]?.offset, expecting };
  }
}

let shared: FilterLexer | undefined;

/** The one lexer, built on first use. */
export function lexer(): FilterLexer {
  return (shared ??= new FilterLexer());
}
