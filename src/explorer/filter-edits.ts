// What clicks do to the filter. Each edit is made on the parsed tree, and printed again.
import { parseFilter } from '../filter/parse.js';
import { printExpression, printFilter } from '../filter/print.js';
import { filter as template } from '../filter/template.js';
import { allOf, conjunctsOf, expressionOf, type Condition, type Filter } from '../filter/tree.js';
import type { Scalar } from '../value/json.js';
import { timeMs } from '../value/time.js';
import { timeText } from '../value/time-text.js';

/** A value in the filter's syntax. */
export const spelled = (value: Scalar): string => template`x == ${value}`.slice('x == '.length);

/** The parts that must all hold, or nothing if the text does not parse. */
function partsOf(text = ''): Filter[] | undefined {
  try {
    return conjunctsOf(parseFilter(text));
  } catch {
    return undefined;
  }
}

export const isValid = (text: string | undefined): boolean => partsOf(text) !== undefined;

/** The filter without the parts that `drops`, and with some conditions added. */
function edited(
  text: string | undefined,
  drops: (part: Filter) => boolean,
  added: string[],
): string | undefined {
  const parts = partsOf(text);
  if (!parts) return [text, ...added].join(' and ');
  const all = [...parts.filter((part) => !drops(part)), ...added.map((each) => parseFilter(each))];
  return printFilter(allOf(all)) || undefined;
}

export type Choice = 'include' | 'exclude';

/** The conditions that include and exclude a value, or with `null` the rows that have none. */
export function choicesFor(
  path: string,
  value: Scalar | null,
  isList: boolean,
): Record<Choice, string> {
  if (value === null) return { include: `${path} not exists`, exclude: `${path} exists` };
  const [include, exclude] = isList ? ['contains', 'not contains'] : ['==', '!='];
  return {
    include: `${path} ${include} ${spelled(value)}`,
    exclude: `${path} ${exclude} ${spelled(value)}`,
  };
}

/** The text of each part that must hold. */
export const requiredBy = (text: string | undefined): string[] =>
  partsOf(text)?.map(printFilter) ?? [];

/** Makes a choice in place of its opposite, or undoes it if it has been made. */
export function withChoice(
  text: string | undefined,
  choices: Record<Choice, string>,
  choice: Choice,
): string | undefined {
  const added = requiredBy(text).includes(choices[choice]) ? [] : [choices[choice]];
  return edited(text, (part) => Object.values(choices).includes(printFilter(part)), added);
}

/** In milliseconds: from the first, and before the second. */
export type Range = readonly [from: number, to: number];

/** The limit that a part such as `t >= date(…)` puts on a time. */
function boundOf(part: Filter, time: string): { isLower: boolean; ms: number } | undefined {
  const test = part.kind === 'computed' ? part.test : part;
  if (test.kind !== 'compare' || test.value.kind !== 'date' || !/[<>]/.test(test.operator))
    return undefined;
  if (printExpression(expressionOf(part as Condition)) !== time) return undefined;
  const ms = timeMs(test.value.text) + (['<=', '>'].includes(test.operator) ? 1 : 0);
  return { isLower: test.operator.startsWith('>'), ms };
}

export function rangeIn(text: string | undefined, time: string): Range {
  const bounds = (partsOf(text) ?? []).flatMap((part) => boundOf(part, time) ?? []);
  const side = (lower: boolean): number[] =>
    bounds.filter(({ isLower }) => isLower === lower).map(({ ms }) => ms);
  return [Math.max(...side(true)), Math.min(...side(false))];
}

/** The filter with this range in place of any that it had. */
export function withRange(
  text: string | undefined,
  time: string,
  range: Range | undefined,
): string | undefined {
  const added = (range ?? []).map(
    (ms, i) => `${time} ${i === 0 ? '>=' : '<'} date(${timeText({ ms, ns: 0 })})`,
  );
  return edited(text, (part) => boundOf(part, time) !== undefined, added);
}
