import { EmbeddedActionsParser, type IOrAlt, type IToken } from 'chevrotain';
import type { Path } from '../value/path.js';
import { constantOf } from './expression/arithmetic.js';
import { offsetKey, type Offsets } from './expression/check.js';
import type { FilterLexer, Terminals } from './lexer.js';
import {
  allOf,
  anyOf,
  conditionOn,
  subjectOf,
  type ArithmeticOperator,
  type Comparison,
  type Condition,
  type Expression,
  type Filter,
  type Literal,
  type PathCondition,
} from './tree.js';

/** An item of a list of columns or of sort keys. */
export interface ListItem {
  readonly expression: Expression;
  readonly name: string | undefined;
  readonly direction: 'asc' | 'desc' | undefined;
}

export interface Parsed<T> {
  readonly tree: T;
  readonly offsets: Offsets;
}

type GrammarRule<T> = () => T;

/**
 * Builds the tree from tokens. Chevrotain first runs each rule with dummy tokens to learn the
 * grammar, so rules only assemble; `parse.ts` checks the literals and the calls.
 */
export class Grammar extends EmbeddedActionsParser {
  readonly #t: Terminals;
  #offsets = new Map<object, number[]>();
  /** The text of each path, which may turn out to be a number. */
  #images = new Map<Expression, string>();

  constructor({ vocabulary, terminals }: FilterLexer) {
    super(vocabulary, { maxLookahead: 2, skipValidations: true });
    this.#t = terminals;
    this.performSelfAnalysis();
  }

  parseFilter(tokens: IToken[]): Parsed<Filter> | undefined {
    return this.#parse(tokens, () => this.filter());
  }

  parseList(tokens: IToken[]): Parsed<ListItem[]> | undefined {
    return this.#parse(tokens, () => this.list());
  }

  /** Nothing if the tokens end too soon. The lexer refuses every other fault. */
  #parse<T>(tokens: IToken[], rule: () => T): Parsed<T> | undefined {
    this.input = tokens;
    const parsed = { tree: rule(), offsets: this.#offsets };
    const failed = this.errors.length > 0;
    this.input = [];
    this.#offsets = new Map();
    this.#images = new Map();
    return failed ? undefined : parsed;
  }

  #at<T extends Expression>(term: T, tokens: readonly IToken[]): T {
    this.#offsets.set(
      offsetKey(term),
      tokens.map(({ startOffset }) => startOffset),
    );
    return term;
  }

  /** A term where a number may stand: a path that reads as a number or a duration is one. */
  #numeric(term: Expression): Expression {
    const text = this.#images.get(term);
    if (text === undefined || constantOf(text) === undefined) return term;
    const constant: Expression = { kind: 'constant', value: { kind: 'bare', text } };
    this.#offsets.set(constant, this.#offsets.get(offsetKey(term))!);
    return constant;
  }

  #arithmetic(left: Expression, { image }: IToken, right: Expression): Expression {
    const operator = image as ArithmeticOperator;
    return { kind: 'arithmetic', operator, left: this.#numeric(left), right: this.#numeric(right) };
  }

  private readonly filter: GrammarRule<Filter> = this.RULE('filter', () => {
    const terms = [this.SUBRULE(this.term)];
    this.MANY(() => {
      this.CONSUME(this.#t.Or);
      terms.push(this.SUBRULE2(this.term));
    });
    return anyOf(terms);
  });

  private readonly term: GrammarRule<Filter> = this.RULE('term', () => {
    const factors = [this.SUBRULE(this.factor)];
    this.MANY(() => {
      this.CONSUME(this.#t.And);
      factors.push(this.SUBRULE2(this.factor));
    });
    return allOf(factors);
  });

  readonly #factors: IOrAlt<Filter>[] = [
    { ALT: () => this.SUBRULE(this.condition) },
    {
      ALT: () => {
        this.CONSUME(this.#t.Open);
        const filter = this.SUBRULE(this.filter);
        this.CONSUME(this.#t.Close);
        return filter;
      },
    },
    {
      ALT: () => {
        this.CONSUME(this.#t.NotOpen);
        const operand = this.SUBRULE2(this.filter);
        this.CONSUME2(this.#t.Close);
        return { kind: 'not', operand };
      },
    },
  ];

  private readonly factor: GrammarRule<Filter> = this.RULE('factor', () => this.OR(this.#factors));

  private readonly condition: GrammarRule<Condition> = this.RULE('condition', () => {
    const t = this.#t;
    const expression = this.SUBRULE(this.expression);
    const negated = this.OPTION(() => this.CONSUME(t.Not)) !== undefined;
    const on = (test: PathCondition): Condition => conditionOn(expression, test);
    return this.OR<Condition>([
      {
        ALT: () => {
          const operator = this.CONSUME(t.Comparison).image as Comparison;
          return on({ kind: 'compare', path: [], operator, value: this.CONSUME(t.Value).payload });
        },
      },
      {
        ALT: () => {
          const operator = this.CONSUME2(t.Comparison).image as Comparison;
          this.CONSUME(t.FieldOpen);
          const other = this.SUBRULE2(this.expression);
          this.CONSUME(t.CloseTerm);
          return { kind: 'field', path: [], expression, operator, other };
        },
      },
      {
        ALT: () => {
          const operator = this.CONSUME(t.Member).image.length === 2 ? 'in' : 'contains';
          return on({
            kind: 'member',
            path: [],
            operator,
            negated,
            values: this.SUBRULE(this.values),
          });
        },
      },
      {
        ALT: () => {
          this.CONSUME(t.Matches);
          return on({ kind: 'matches', path: [], pattern: this.CONSUME2(t.Value).payload?.text });
        },
      },
      {
        ALT: () => {
          this.CONSUME(t.Exists);
          return on({ kind: 'exists', path: [], negated });
        },
      },
      {
        ALT: () => {
          this.CONSUME(t.AnyOpen);
          const filter = this.SUBRULE(this.filter);
          this.CONSUME(t.Close);
          return { kind: 'any', ...subjectOf(expression), negated, filter };
        },
      },
    ]);
  });

  private readonly expression: GrammarRule<Expression> = this.RULE('expression', () => {
    let sum = this.SUBRULE(this.product);
    this.MANY(() => {
      sum = this.#arithmetic(sum, this.CONSUME(this.#t.Additive), this.SUBRULE2(this.product));
    });
    return sum;
  });

  private readonly product: GrammarRule<Expression> = this.RULE('product', () => {
    let product = this.SUBRULE(this.primary);
    this.MANY(() => {
      const operator = this.CONSUME(this.#t.Multiplicative);
      product = this.#arithmetic(product, operator, this.SUBRULE2(this.primary));
    });
    return product;
  });

  readonly #primaries: IOrAlt<Expression>[] = [
    {
      ALT: () => {
        const token = this.CONSUME(this.#t.Path);
        const term = this.#at({ kind: 'path', path: token.payload as Path }, [token]);
        this.#images.set(term, token.image);
        return term;
      },
    },
    {
      ALT: () => {
        const token = this.CONSUME(this.#t.Time);
        return this.#at({ kind: 'constant', value: token.payload }, [token]);
      },
    },
    { ALT: () => this.SUBRULE(this.call) },
    {
      ALT: () => {
        this.CONSUME(this.#t.OpenTerm);
        const inner = this.SUBRULE(this.expression);
        this.CONSUME(this.#t.CloseTerm);
        return inner;
      },
    },
  ];

  private readonly primary: GrammarRule<Expression> = this.RULE('primary', () =>
    this.OR(this.#primaries),
  );

  private readonly call: GrammarRule<Expression> = this.RULE('call', () => {
    const t = this.#t;
    const name = this.CONSUME(t.Call);
    const operands: Expression[] = [];
    const options: IToken[] = [];
    this.MANY_SEP({
      SEP: t.Comma,
      DEF: () =>
        this.OR([
          { ALT: () => options.push(this.CONSUME(t.Value)) },
          { ALT: () => operands.push(this.SUBRULE(this.expression)) },
        ]),
    });
    const call: Expression = {
      kind: 'call',
      name: name.payload,
      operands: operands.map((operand, i) => (i > 0 ? this.#numeric(operand) : operand)),
      options: options.map(({ payload }) => payload),
    };
    return this.#at(call, [name, ...options, this.CONSUME(t.CloseTerm)]);
  });

  /** Blank items are dropped, as in every list of paths. */
  private readonly list: GrammarRule<ListItem[]> = this.RULE('list', () => {
    const t = this.#t;
    const items: ListItem[] = [];
    this.MANY(() =>
      this.OR([
        { ALT: () => void this.CONSUME(t.Comma) },
        {
          ALT: () => {
            const expression = this.SUBRULE(this.expression);
            const name = this.OPTION(() => {
              this.CONSUME(t.As);
              return this.CONSUME(t.Name);
            });
            const direction = this.OPTION2(() => this.CONSUME(t.Direction))?.payload;
            items.push({ expression, name: name?.payload?.join('.'), direction });
          },
        },
      ]),
    );
    return items;
  });

  private readonly values: GrammarRule<Literal[]> = this.RULE('values', () => {
    const t = this.#t;
    const values: Literal[] = [];
    this.OR([
      { ALT: () => void values.push(this.CONSUME(t.Value).payload) },
      {
        ALT: () => {
          this.CONSUME(t.OpenList);
          this.MANY_SEP({ SEP: t.Comma, DEF: () => values.push(this.CONSUME2(t.Value).payload) });
          this.CONSUME(t.CloseList);
        },
      },
    ]);
    return values;
  });
}
