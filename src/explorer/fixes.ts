// Applies explain's hints. A hint says what to write; this finds the condition to write it in.
import type { Hint } from '../explain/explanation.js';
import { parseFilter } from '../filter/parse.js';
import { printExpression, printFilter, printLiteral } from '../filter/print.js';
import {
  EVERYTHING,
  expressionOf,
  isPathCondition,
  literalsOf,
  rewrite,
  withSubjects,
  type Condition,
  type Filter,
  type Literal,
} from '../filter/tree.js';
import { printPath } from '../value/path.js';
import { shown } from '../wording.js';

/** Replaces a condition, or with `undefined` removes it. */
type Change = (condition: Condition) => Filter | undefined;

function mapConditions(filter: Filter, change: Change): Filter | undefined {
  if (filter.kind === 'not') {
    const operand = mapConditions(filter.operand, change);
    return operand && { kind: 'not', operand };
  }
  if (!('operands' in filter)) return change(filter);
  const operands = filter.operands.flatMap((operand) => mapConditions(operand, change) ?? []);
  return operands.length > 1 ? { ...filter, operands } : operands[0];
}

const changed = (text: string, change: Change): string =>
  printFilter(mapConditions(parseFilter(text), change) ?? EVERYTHING);

export const without = (text: string, condition: string): string =>
  changed(text, (each) => (printFilter(each) === condition ? undefined : each));

function withLiterals(condition: Condition, change: (literal: Literal) => Literal): Condition {
  if (condition.kind === 'member') return { ...condition, values: condition.values.map(change) };
  return condition.kind === 'compare'
    ? { ...condition, value: change(condition.value) }
    : condition;
}

function changeFor({ reason, message, path }: Hint, suggestion: string): Change {
  const isAtPath = (condition: Condition): boolean =>
    isPathCondition(condition) && printPath(condition.path) === path;
  const asLiteral = (): Literal => literalsOf(parseFilter(`x == ${suggestion}`) as Condition)[0]!;
  const inLiterals =
    (isMeant: (literal: Literal) => boolean): Change =>
    (condition) =>
      isAtPath(condition)
        ? withLiterals(condition, (each) => (isMeant(each) ? asLiteral() : each))
        : condition;
  const inSubjects: Change = (condition) => {
    const subject = expressionOf(parseFilter(`${suggestion} exists`) as Condition);
    return withSubjects(condition, (whole) =>
      rewrite(whole, (part) => (printExpression(part) === path ? subject : undefined)),
    );
  };
  switch (reason) {
    case 'UNKNOWN_PATH':
      return inSubjects;
    case 'UNKNOWN_VALUE':
      return inLiterals((literal) =>
        message.startsWith(`${path} is never ${printLiteral(literal)}. `),
      );
    case 'QUOTED_NUMBER':
    case 'QUOTED_BOOLEAN':
      return inLiterals(({ text }) => text === suggestion);
    case 'SUBSTRING':
      return (condition) => {
        if (condition.kind !== 'member' || !isAtPath(condition)) return condition;
        const values = condition.values.filter(
          ({ text }) => !message.includes(`${shown(text)} is only part`),
        );
        if (values.length === condition.values.length) return condition;
        const search = parseFilter(suggestion);
        if (values.length === 0) return search;
        return {
          kind: condition.negated ? 'and' : 'or',
          operands: [{ ...condition, values }, search],
        };
      };
    case 'BARE_PATH':
      return (condition) => {
        const test = condition.kind === 'computed' ? condition.test : condition;
        if (test.kind !== 'compare' || `field(${printLiteral(test.value)})` !== suggestion)
          return condition;
        return parseFilter(
          `${printExpression(expressionOf(condition))} ${test.operator} ${suggestion}`,
        );
      };
    default:
      // The others suggest a function that reads the path, and name the condition that needs it.
      return (condition) =>
        message.startsWith(printFilter(condition).slice(0, 120))
          ? inSubjects(condition)
          : condition;
  }
}

/** The filter with a hint's suggestion in its place, or nothing if the hint has none for the filter. */
export function withHint(text: string, hint: Hint): string | undefined {
  if (hint.suggestion === undefined) return undefined;
  const fixed = changed(text, changeFor(hint, hint.suggestion));
  return fixed === printFilter(parseFilter(text)) ? undefined : fixed;
}
