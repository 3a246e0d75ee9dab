import { EmbeddedActionsParser, type IOrAlt, type IToken } from 'chevrotain';
import type { Path } from '../value/path.js';
import type { FilterLexer, Terminals } from './lexer.js';
import type { Comparison, Condition, Filter, Literal } from './tree.js';

type Rule<T> = () => T;

const joined = (kind: 'and' | 'or', operands: Filter[]): Filter =>
  operands.length === 1 ? operands[0]! : { kind, operands };

/**
 * Builds the tree from tokens. Chevrotain first runs each rule with dummy tokens to learn the
 * grammar, so rules only assemble; `parseFilter` checks the literals.
 */
export class Grammar extends EmbeddedActionsParser {
  readonly #t: Terminals;

  constructor({ vocabulary, terminals }: FilterLexer) {
    super(vocabulary, { maxLookahead: 2, skipValidations: true });
    this.#t = terminals;
    this.performSelfAnalysis();
  }

  /** The tree, or nothing if the tokens end too soon. */
  parse(tokens: IToken[]): Filter | undefined {
    this.input = tokens;
    const filter = this.filter();
    const failed = this.errors.length > 0;
    this.input = [];
    return failed ? undefined : filter;
  }

  private readonly filter: Rule<Filter> = this.RULE('filter', () => {
    const terms = [this.SUBRULE(this.term)];
    this.MANY(() => {
      this.CONSUME(this.#t.Or);
      terms.push(this.SUBRULE2(this.term));
    });
    return joined('or', terms);
  });

  private readonly term: Rule<Filter> = this.RULE('term', () => {
    const factors = [this.SUBRULE(this.factor)];
    this.MANY(() => {
      this.CONSUME(this.#t.And);
      factors.push(this.SUBRULE2(this.factor));
    });
    return joined('and', factors);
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

  private readonly factor: Rule<Filter> = this.RULE('factor', () => this.OR(this.#factors));

  private readonly condition: Rule<Condition> = this.RULE('condition', () => {
    const t = this.#t;
    const path = this.CONSUME(t.Path).payload as Path;
    const negated = this.OPTION(() => this.CONSUME(t.Not)) !== undefined;
    return this.OR<Condition>([
      {
        ALT: () => {
          const operator = this.CONSUME(t.Comparison).image as Comparison;
          return { kind: 'compare', path, operator, value: this.CONSUME(t.Value).payload };
        },
      },
      {
        ALT: () => {
          const operator = this.CONSUME(t.Member).image.length === 2 ? 'in' : 'contains';
          return { kind: 'member', path, operator, negated, values: this.SUBRULE(this.values) };
        },
      },
      {
        ALT: () => {
          this.CONSUME(t.Matches);
          return { kind: 'matches', path, pattern: this.CONSUME2(t.Value).payload?.text };
        },
      },
      {
        ALT: () => {
          this.CONSUME(t.Exists);
          return { kind: 'exists', path, negated };
        },
      },
    ]);
  });

  private readonly values: Rule<Literal[]> = this.RULE('values', () => {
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
