import type { Path } from '../value/path.js';

/** A value as the filter spells it. What it means depends on the stored value that it meets. */
export interface Literal {
  /** A `bare` text may also be a number or a boolean; a `quoted` one may not. */
  readonly kind: 'quoted' | 'bare' | 'date' | 'now';
  /** Without quotes or escapes: the text, the time of `date(…)`, or the duration of `now(…)`. */
  readonly text: string;
}

export type Comparison = '==' | '!=' | '<' | '<=' | '>' | '>=';

export type ArithmeticOperator = '+' | '-' | '*' | '/';

/** Like a path, an expression reaches some values in a row. */
export type Expression =
  | { readonly kind: 'path'; readonly path: Path }
  /** A bare number or duration, `date(…)` or `now(…)`. */
  | { readonly kind: 'constant'; readonly value: Literal }
  | {
      readonly kind: 'call';
      readonly name: string;
      readonly operands: readonly Expression[];
      /** The arguments that are the same for every row, such as a unit or a separator. */
      readonly options: readonly Literal[];
    }
  | {
      readonly kind: 'arithmetic';
      readonly operator: ArithmeticOperator;
      readonly left: Expression;
      readonly right: Expression;
    };

/** What is read of each row: a plain path, or else an expression, beside which `path` is empty. */
export interface Subject {
  readonly path: Path;
  readonly expression?: Expression | undefined;
}

/** A test of the values that one path reaches. Inside `any`, the empty path is the element itself. */
export type PathCondition =
  | {
      readonly kind: 'compare';
      readonly path: Path;
      readonly operator: Comparison;
      readonly value: Literal;
    }
  | {
      readonly kind: 'member';
      readonly path: Path;
      readonly operator: 'in' | 'contains';
      readonly negated: boolean;
      readonly values: readonly Literal[];
    }
  | { readonly kind: 'matches'; readonly path: Path; readonly pattern: string }
  | { readonly kind: 'exists'; readonly path: Path; readonly negated: boolean };

export type Condition =
  | PathCondition
  /** `test`, whose own path is empty, is applied to the values of the expression. */
  | (Subject & {
      readonly kind: 'computed';
      readonly expression: Expression;
      readonly test: PathCondition;
    })
  /** A comparison with `field(other)`. */
  | (Subject & {
      readonly kind: 'field';
      readonly expression: Expression;
      readonly operator: Comparison;
      readonly other: Expression;
    })
  /** Holds when one value of the subject passes the whole of `filter`. */
  | (Subject & { readonly kind: 'any'; readonly negated: boolean; readonly filter: Filter });

/** A parsed filter: plain, read-only data. The blank filter is an `and` of nothing. */
export type Filter =
  | Condition
  | { readonly kind: 'and'; readonly operands: readonly Filter[] }
  | { readonly kind: 'or'; readonly operands: readonly Filter[] }
  | { readonly kind: 'not'; readonly operand: Filter };

/** The filter that matches everything. */
export const EVERYTHING: Filter = { kind: 'and', operands: [] };

export const allOf = (operands: readonly Filter[]): Filter =>
  operands.length === 1 ? operands[0]! : { kind: 'and', operands };

export const anyOf = (operands: readonly Filter[]): Filter =>
  operands.length === 1 ? operands[0]! : { kind: 'or', operands };

export const equals = (path: Path, value: Literal): PathCondition => ({
  kind: 'compare',
  path,
  operator: '==',
  value,
});

/** The condition that names one object. */
export const hasUuid = (text: string): PathCondition => equals(['uuid'], { kind: 'quoted', text });

/** The filters that must all hold for this one to hold. */
export const conjunctsOf = (filter: Filter): Filter[] =>
  filter.kind === 'and' ? filter.operands.flatMap(conjunctsOf) : [filter];

export type Call = Expression & { kind: 'call' };

/** A filter's conditions, left to right. Those inside an `any` are part of it. */
export function conditionsOf(filter: Filter): Condition[] {
  switch (filter.kind) {
    case 'not':
      return conditionsOf(filter.operand);
    case 'and':
    case 'or':
      return filter.operands.flatMap(conditionsOf);
    default:
      return [filter];
  }
}

export function isPathCondition(condition: Condition): condition is PathCondition {
  return condition.kind !== 'computed' && condition.kind !== 'field' && condition.kind !== 'any';
}

export function literalsOf(condition: Condition): readonly Literal[] {
  if (condition.kind === 'member') return condition.values;
  return condition.kind === 'compare' ? [condition.value] : [];
}

export const subjectOf = (expression: Expression): Subject =>
  expression.kind === 'path' ? { path: expression.path } : { path: [], expression };

export const expressionOf = ({ path, expression }: Subject): Expression =>
  expression ?? { kind: 'path', path };

/** Applies a test, whose own path is empty, to an expression. */
export function conditionOn(expression: Expression, test: PathCondition): Condition {
  if (expression.kind === 'path') return { ...test, path: expression.path };
  return { kind: 'computed', path: [], expression, test };
}

/** What a condition reads of the row. */
export function subjectsOf(condition: Condition): Subject[] {
  const own = subjectOf(expressionOf(condition));
  return condition.kind === 'field' ? [own, subjectOf(condition.other)] : [own];
}

export function operandsOf(expression: Expression): readonly Expression[] {
  switch (expression.kind) {
    case 'path':
    case 'constant':
      return [];
    case 'call':
      return expression.operands;
    case 'arithmetic':
      return [expression.left, expression.right];
  }
}

/** An expression and all that it is made of, left to right. */
export const partsOf = (expression: Expression): Expression[] => [
  expression,
  ...operandsOf(expression).flatMap(partsOf),
];

/** The stored paths that a subject reads. */
export function pathsOf({ path, expression }: Subject): Path[] {
  if (!expression) return [path];
  return partsOf(expression).flatMap((part) => (part.kind === 'path' ? [part.path] : []));
}

export const hasArithmetic = (expression: Expression): boolean =>
  partsOf(expression).some(({ kind }) => kind === 'arithmetic');

export const readsClock = (expression: Expression): boolean =>
  partsOf(expression).some((part) => part.kind === 'constant' && part.value.kind === 'now');

/** An expression with each outermost part replaced for which `replace` gives something. */
export function rewrite(
  expression: Expression,
  replace: (part: Expression) => Expression | undefined,
): Expression {
  const replacement = replace(expression);
  if (replacement) return replacement;
  const operands = operandsOf(expression).map((operand) => rewrite(operand, replace));
  if (expression.kind === 'call') return { ...expression, operands };
  if (expression.kind === 'arithmetic')
    return { ...expression, left: operands[0]!, right: operands[1]! };
  return expression;
}

/** A filter that reads `change(subject)` wherever this one reads a subject of the row, with its test changed too. */
export function withSubjects(
  filter: Filter,
  change: (subject: Expression) => Expression,
  changeTest = (_subject: Expression, test: PathCondition): PathCondition => test,
): Filter {
  const within = (inner: Filter): Filter => withSubjects(inner, change, changeTest);
  const changed = (subject: Expression, test: PathCondition): Filter =>
    conditionOn(change(subject), changeTest(subject, test));
  switch (filter.kind) {
    case 'not':
      return { kind: 'not', operand: within(filter.operand) };
    case 'and':
    case 'or':
      return { ...filter, operands: filter.operands.map(within) };
    case 'compare':
    case 'member':
    case 'matches':
    case 'exists':
      return changed(expressionOf(filter), { ...filter, path: [] });
    case 'computed':
      return changed(filter.expression, filter.test);
    case 'field':
      return { ...filter, expression: change(filter.expression), other: change(filter.other) };
    case 'any':
      return { ...filter, expression: undefined, ...subjectOf(change(expressionOf(filter))) };
  }
}

/** The one function that takes any number of expressions. Another's later arguments are options. */
export const VARIADIC = 'coalesce';
