import { printPath, quote, type Path } from '../value/path.js';
import { constantOf } from './expression/arithmetic.js';
import {
  expressionOf,
  type Expression,
  type Filter,
  type Literal,
  type PathCondition,
} from './tree.js';

export function printLiteral({ kind, text }: Literal): string {
  if (kind === 'bare') return text;
  return kind === 'quoted' ? quote(text) : `${kind}(${text})`;
}

/** Where a term stands: inside `any`, where `$` is the element, and where a number may stand. */
interface Surroundings {
  readonly inAny?: boolean;
  readonly numeric?: boolean;
}

/** A path, with its first key in quotes where it would read as something else. */
function printTerm(path: Path, { inAny, numeric }: Surroundings): string {
  if (path.length === 0) return '$';
  const text = printPath(path);
  const misread = (inAny && path[0] === '$') || (numeric && constantOf(text) !== undefined);
  return misread ? quote(path[0]!) + text.slice(path[0]!.length) : text;
}

const precedenceOf = (expression: Expression): number =>
  expression.kind !== 'arithmetic' ? 3 : '*/'.includes(expression.operator) ? 2 : 1;

/** An expression as text that reads back as the same tree. */
export function printExpression(expression: Expression, around: Surroundings = {}): string {
  const { inAny } = around;
  switch (expression.kind) {
    case 'path':
      return printTerm(expression.path, around);
    case 'constant':
      return printLiteral(expression.value);
    case 'call': {
      const { name, operands, options } = expression;
      const texts = operands.map((operand, i) =>
        printExpression(operand, { inAny, numeric: i > 0 }),
      );
      return `${name}(${[...texts, ...options.map(printLiteral)].join(', ')})`;
    }
    case 'arithmetic': {
      const side = (operand: Expression, least: number): string => {
        const text = printExpression(operand, { inAny, numeric: true });
        return precedenceOf(operand) < least ? `(${text})` : text;
      };
      const own = precedenceOf(expression);
      return `${side(expression.left, own)} ${expression.operator} ${side(expression.right, own + 1)}`;
    }
  }
}

function printTest(condition: PathCondition): string {
  switch (condition.kind) {
    case 'matches':
      return `matches ${quote(condition.pattern)}`;
    case 'compare':
      return `${condition.operator} ${printLiteral(condition.value)}`;
    case 'exists':
      return `${not(condition)}exists`;
    case 'member': {
      const values = condition.values.map(printLiteral).join(', ');
      const alone = condition.operator === 'contains' && condition.values.length === 1;
      return `${not(condition)}${condition.operator} ${alone ? values : `[${values}]`}`;
    }
  }
}

const not = ({ negated }: { negated: boolean }): string => (negated ? 'not ' : '');

function print(filter: Filter, inAny: boolean, within?: 'and' | 'or'): string {
  const printed = (expression: Expression): string => printExpression(expression, { inAny });
  switch (filter.kind) {
    case 'not':
      return `not (${print(filter.operand, inAny)})`;
    case 'and':
    case 'or': {
      const { kind, operands } = filter;
      // Only a tree that a program built has an empty part: "always" or "never".
      if (operands.length === 0) return kind === 'and' ? 'uuid not in []' : 'uuid in []';
      const text = operands.map((operand) => print(operand, inAny, kind)).join(` ${kind} `);
      return within === 'and' || within === kind ? `(${text})` : text;
    }
    case 'compare':
    case 'member':
    case 'matches':
    case 'exists':
      return `${printed(expressionOf(filter))} ${printTest(filter)}`;
    case 'computed':
      return `${printed(filter.expression)} ${printTest(filter.test)}`;
    case 'field':
      return `${printed(filter.expression)} ${filter.operator} field(${printed(filter.other)})`;
    case 'any':
      return `${printed(expressionOf(filter))} ${not(filter)}any (${print(filter.filter, true)})`;
  }
}

/** A filter as text. Parsing the text of a parsed filter gives the same tree again. */
export function printFilter(filter: Filter): string {
  return filter.kind === 'and' && filter.operands.length === 0 ? '' : print(filter, false);
}

/** A pattern that matches just this text. */
export const asPattern = (text: string): string => text.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&');
