import { calculate, FUNCTIONS } from './naive-functions.js';
import { Text } from './naive-text.js';
import { DURATION, durationOf, secondsOf, textOf } from './naive-times.js';
import { KEY, keysOf, reached, timeOf, unquote } from './naive-values.js';

const listed = (value) => [value ?? []].flat();
const constant = (value) => ({ values: () => listed(value) });

/** The time of a `date(…)` or `now(…)`, if one comes next. */
export function takeInstant(text, now) {
  const call = text.take(String.raw`(?:date|now)\s*\(`);
  if (!call) return undefined;
  const argument = unquote(text.take('[^)]*').trim());
  text.take('\\)');
  return /^d/i.test(call) ? timeOf(argument) : now + durationOf(argument);
}

function callOf(name, operands, options) {
  const [first] = operands;
  const known = new Map();
  const apply = (value) => {
    if (!known.has(value)) known.set(value, listed(FUNCTIONS[name](value, ...options)));
    return known.get(value);
  };
  const values = {
    size: (row) => [first.values(row).length],
    coalesce: (row) => operands.map((one) => one.values(row)).find((all) => all.length > 0) ?? [],
  }[name];
  return {
    values: values ?? ((row) => first.values(row).flatMap(apply)),
    versions: name === 'version' || (name === 'coalesce' && operands.every((one) => one.versions)),
  };
}

/**
 * Reads an expression in which no path looks like a number. It gives `values(row)`, a plain path's
 * `keys`, a call's `name`, and whether it gives `versions` or holds `arithmetic`.
 * `measureOf` makes the calls that are no function, and `columns` tells more about some paths.
 */
export function takeExpression(text, { now, measureOf, columns = [] }) {
  function call(name) {
    const [operands, options] = [text.rest.startsWith(')') ? [] : [sum()], []];
    while (text.take(',')) {
      if (name === 'coalesce') operands.push(sum());
      else options.push(text.literal());
    }
    text.take('\\)');
    const isFunction = name in FUNCTIONS || name === 'size' || name === 'coalesce';
    const made = (isFunction ? callOf : measureOf)(name, operands, options);
    return { ...made, name, arithmetic: operands.some((one) => one.arithmetic) };
  }

  function term() {
    const instant = takeInstant(text, now);
    if (instant !== undefined) return constant(textOf(instant));
    const duration = text.word(DURATION);
    if (duration) return constant(secondsOf(durationOf(duration)));
    const number = text.word(String.raw`-?\d+(?:\.\d+)?`);
    if (number) return constant(Number(number));
    const name = text.take(String.raw`[a-z]+\(`);
    if (name) return call(name.slice(0, -1).toLowerCase());
    if (text.take('\\(')) {
      const inner = sum();
      if (!text.take('\\)')) throw new SyntaxError('This parenthesis holds a filter.');
      return inner;
    }
    const path = text.take(`${KEY}(?:\\.${KEY})*`);
    const keys = path === '$' ? [] : keysOf(path);
    const { versions, arithmetic } = columns.find((column) => column.as === path) ?? {};
    return { keys, values: (row) => reached(row, keys), versions, arithmetic };
  }

  const chain = (operand, operators) => () => {
    let result = operand();
    for (let operator; (operator = text.take(`${operators}(?=\\s)`));) {
      const [sign, sides] = [operator, [result, operand()]];
      const values = (row) => {
        const [a, b] = sides.map((side) => side.values(row));
        return a.length === 1 && b.length === 1 ? listed(calculate(sign, a[0], b[0])) : [];
      };
      result = { values, arithmetic: true };
    }
    return result;
  };
  const sum = chain(chain(term, '[*/]'), '[+-]');
  return sum();
}

/**
 * The items of `expression [as name], …` or `expression [asc|desc], …`, each with its `as` and
 * `direction`. An expression with no name must be spelled as the printer would.
 */
export function expressionsIn(source, context) {
  const text = new Text(source);
  const item = () => {
    const before = text.rest;
    const expression = takeExpression(text, context);
    const spelled = before.slice(0, before.length - text.rest.length).trim();
    const as = text.word('as') ? text.take(KEY) : spelled.replace(/^count\(\)$/, 'count');
    return { ...expression, as, direction: text.word('asc|desc')?.toLowerCase() };
  };
  return text.rest === '' ? [] : text.end(text.list(item));
}

/** Some values as one column of a row. */
export const cellOf = (values) => (values.length > 1 ? values : (values[0] ?? null));
