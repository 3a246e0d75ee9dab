import { invalid } from '../../errors.js';
import { addDuration, parseDuration } from '../../value/duration.js';
import type { Path } from '../../value/path.js';
import { parseTime, type Instant } from '../../value/time.js';
import { valuesAt, type Reached } from '../../value/values-at.js';
import { shown } from '../../wording.js';
import type { Call, Expression, Literal, Subject } from '../tree.js';
import { calculate, constantOf } from './arithmetic.js';
import { FUNCTIONS, type ListFunction, type ValueFunction } from './functions.js';
import { Options } from './options.js';
import { asReached, timeValue, type Mapper, type Value } from './value.js';

/** The values that something reaches in a row. The list may be shared, and must not be changed. */
export type Evaluator<Row = unknown> = (row: Row) => readonly Reached[];

/** What an expression needs of the maps that a path reaches: nothing, their number, or all of them. */
export type MapUse = 'none' | 'count' | 'whole';

/** Gives the way to read a path in a row. It is asked once for each path, left to right. */
export type PathReader<Row> = (path: Path, maps: MapUse) => Evaluator<Row>;

/** The time that `date(…)` or `now(…)` stands for. */
export function instantOfLiteral({ kind, text }: Literal, now: Instant): Instant | undefined {
  return kind === 'now' ? addDuration(now, parseDuration(text) ?? 0n) : parseTime(text);
}

/** The parser has checked every call, so only a tree that a program built gets here. */
function wrongCall(name: string, problem: string): never {
  throw invalid('INVALID_PARAMETER', `Invalid call of ${shown(name)}: ${problem}.`);
}

export const optionsOf = ({ name, options }: Call): Options =>
  new Options(options, (_, problem) => wrongCall(name, problem));

const listed = (value: Value | Value[] | undefined): Value[] =>
  value === undefined ? [] : Array.isArray(value) ? value : [value];

const definitionOf = ({ name }: Call): ValueFunction | ListFunction =>
  FUNCTIONS.get(name) ?? wrongCall(name, 'no such function');

/** Composes the outermost single-value calls into `apply`. `inner` is the expression inside them. */
function chainOf(expression: Expression): { inner: Expression; apply: Mapper } {
  const definition = expression.kind === 'call' && definitionOf(expression);
  if (!definition || 'ofAll' in definition) return { inner: expression, apply: (value) => value };
  const operand = expression.operands[0]!;
  const { inner, apply: first } = chainOf(operand);
  const then = definition.prepare(optionsOf(expression));
  if (inner === operand) return { inner, apply: then };
  const apply: Mapper = (value) => {
    const middle = first(value);
    if (Array.isArray(middle)) return middle.flatMap((each) => listed(then(each)));
    return middle === undefined ? undefined : then(middle);
  };
  return { inner, apply };
}

function compile<Row>(
  expression: Expression,
  now: Instant,
  readerOf: PathReader<Row>,
  maps: MapUse,
): (row: Row) => Value[] {
  const operand = (inner: Expression, use: MapUse = 'none'): ((row: Row) => Value[]) =>
    compile(inner, now, readerOf, use);
  switch (expression.kind) {
    case 'path':
      return readerOf(expression.path, maps) as (row: Row) => Value[];
    case 'constant': {
      const { value } = expression;
      const values = listed(
        value.kind === 'bare' ? constantOf(value.text) : timeValue(instantOfLiteral(value, now)),
      );
      return () => values;
    }
    case 'arithmetic': {
      // Maps are counted, since a side that reaches a map and a number has two values and no result.
      const [left, right] = [operand(expression.left, 'count'), operand(expression.right, 'count')];
      return (row) => {
        const [a, b] = [left(row), right(row)];
        return a.length === 1 && b.length === 1
          ? listed(calculate(expression.operator, a[0]!, b[0]!))
          : [];
      };
    }
    case 'call': {
      const definition = definitionOf(expression);
      if ('ofAll' in definition) {
        const use = definition.onlyCounts || maps !== 'whole' ? 'count' : 'whole';
        const operands = expression.operands.map((inner) => operand(inner, use));
        return (row) => definition.ofAll(operands.map((read) => read(row)));
      }
      const { inner, apply } = chainOf(expression);
      const read = operand(inner);
      return (row) => {
        const values = read(row);
        return values.length === 1
          ? listed(apply(values[0]!))
          : values.flatMap((value) => listed(apply(value)));
      };
    }
  }
}

/** Evaluates an expression over rows of any form, such as the numbers of a table's rows. */
export function evaluatorOver<Row>(
  expression: Expression,
  now: Instant,
  readerOf: PathReader<Row>,
): Evaluator<Row> {
  const evaluate = compile(expression, now, readerOf, 'whole');
  return (row) => evaluate(row).map(asReached);
}

/** Reads a path or evaluates an expression in rows that are JSON. */
export function evaluatorOf({ path, expression }: Subject, now: Instant): Evaluator {
  if (!expression) return (row) => valuesAt(row, path);
  return evaluatorOver(expression, now, (inner) => evaluatorOf({ path: inner }, now));
}

/**
 * For a chain of functions that each apply to one value of a path at a time: what it makes of one value,
 * which is nothing, a value or a list of them.
 */
export function perValue(
  expression: Expression,
): ((value: Reached) => Reached | Reached[] | undefined) | undefined {
  const { inner, apply } = chainOf(expression);
  if (inner.kind !== 'path') return undefined;
  return (value) => {
    const result = apply(value);
    if (Array.isArray(result)) return result.map(asReached);
    return result === undefined ? undefined : asReached(result);
  };
}
