// Checks for values that a part of a request cannot read, or puts in an order that was not meant.
import { evaluatorOf } from '../filter/expression/evaluate.js';
import { predicateOf } from '../filter/predicate.js';
import { printExpression } from '../filter/print.js';
import { allOf, conditionOn, subjectOf, type Expression, type Filter } from '../filter/tree.js';
import type { JsonObject } from '../value/json.js';
import { numberOf } from '../value/number.js';
import { parseTime, type Instant } from '../value/time.js';
import type { Reached } from '../value/values-at.js';
import { shown } from '../wording.js';
import { not, type Check } from './check.js';
import type { Hint } from './explanation.js';
import { formFilter, READERS, type Meaning } from './value-forms.js';

/** Where in a request some values are read. */
export interface Site {
  /** What reads them, as a message names it: `sum(cost)` or `The sort`. */
  readonly reader: string;
  /** What a row must pass for them to matter: cheap tests that go before the search's own, and others. */
  readonly before: readonly Filter[];
  readonly after: readonly Filter[];
  /** The subjects of the `any` conditions around the place, outermost first. */
  readonly within: readonly Expression[];
  readonly now: Instant;
}

export const hasValue = (expression: Expression): Filter =>
  conditionOn(expression, { kind: 'exists', path: [], negated: false });

export const some = (expression: Expression, filter: Filter): Filter => ({
  kind: 'any',
  ...subjectOf(expression),
  negated: false,
  filter,
});

/** A check that looks for a row, or an element inside `any`, that passes `test`. */
function exampleCheck(
  { before, after, within, now }: Site,
  test: Filter,
  hintFor: (valuesOf: (expression: Expression) => readonly Reached[]) => Hint | undefined,
): Check {
  const nested = within.reduceRight((inner, outer) => some(outer, inner), test);
  const search = allOf([...before, nested, ...after]);
  const read = (expression: Expression) => evaluatorOf(subjectOf(expression), now);
  const exampleIn = (row: JsonObject): unknown =>
    within
      .reduce<Reached[]>((values, outer) => values.flatMap(read(outer)), [row])
      .find(predicateOf(test, now));
  return {
    searches: [search],
    async hint(find) {
      const row = await find(search);
      return row && hintFor((expression) => read(expression)(exampleIn(row)));
    },
  };
}

const pathOf = (subject: Expression): Pick<Hint, 'path'> =>
  subject.kind === 'path' && subject.path.length > 0 ? { path: printExpression(subject) } : {};

/** The calls that would read a value in the first of some meanings that it can have. */
function callsFor(value: Reached, subject: Expression, meanings: readonly Meaning[]): string[] {
  const x = printExpression(subject);
  return meanings.map((meaning) => READERS[meaning](value, x)).find(({ length }) => length) ?? [];
}

const isTime = (value: Reached): boolean => typeof value === 'string' && !!parseTime(value);

function lastResort(value: Reached, x: string, wanted: Meaning | undefined): string {
  if (typeof value === 'object') return 'Add one of its keys to the path.';
  if (isTime(value)) return 'It is a time.';
  if (!wanted) return 'It is not text.';
  const [call, example] = {
    number: [`number(${x})`, '$1,234.50'],
    time: [`time(${x}, dmy)`, '31/1/2024'],
    version: [`version(${x})`, 'v1.2.3-rc.1'],
  }[wanted];
  return `${call} reads values such as ${example}, but not this one.`;
}

/** Finds a value of `subject` that is not `readable`. `meanings` are those that it may have been meant in. */
export function unreadCheck(
  site: Site,
  subject: Expression,
  readable: Filter,
  meanings: readonly Meaning[],
): Check {
  const unread = allOf([not(readable), not(formFilter('blank'))]);
  return exampleCheck(site, some(subject, unread), (valuesOf) => {
    const value = valuesOf(subject).find(predicateOf(unread, site.now))!;
    const calls = callsFor(value, subject, meanings).filter((call) => call !== site.reader);
    const x = printExpression(subject);
    const advice = calls[0] ? `${calls.join(' or ')} reads it.` : lastResort(value, x, meanings[0]);
    return {
      reason: 'UNREAD_VALUE',
      message: `${site.reader} skipped values of ${x} that it cannot read, such as ${shown(value)}. ${advice}`,
      ...pathOf(subject),
      ...(calls[0] && { suggestion: calls[0] }),
    };
  });
}

/** Finds a version, a written date or a written number that is ordered alphabetically. */
export function orderCheck(site: Site, subject: Expression): Check {
  const misordered = formFilter('misordered');
  return exampleCheck(site, some(subject, misordered), (valuesOf) => {
    const value = valuesOf(subject).find(predicateOf(misordered, site.now)) as string;
    // Some hexadecimal ids can be read as a number with an exponent.
    if (/^[\da-f]{16,}$/i.test(value)) return undefined;
    // 1.2.2024 is more likely a date, and 1.2.24 a version.
    const dated = /\d{4}|[^\d.]/.test(value);
    const calls = callsFor(value, subject, dated ? ['number', 'time', 'version'] : ['version']);
    if (calls.length === 0) return undefined;
    return {
      reason: calls[0]!.startsWith('version') ? 'VERSION_AS_TEXT' : 'ORDERED_AS_TEXT',
      message: `${site.reader} orders values of ${printExpression(subject)} such as ${shown(value)} as text. Write ${calls.join(' or ')}.`,
      ...pathOf(subject),
      suggestion: calls[0]!,
    };
  });
}

/** Finds two sides that both have a value, though `combined` does not hold of them. */
export function pairCheck(site: Site, sides: readonly Expression[], combined: Filter): Check {
  const filled = sides
    .filter(({ kind }) => kind !== 'constant')
    .map((side) => some(side, not(formFilter('blank'))));
  return exampleCheck(site, allOf([not(combined), ...filled]), (valuesOf) => {
    const hint = (rest: string, more?: Partial<Hint>): Hint => ({
      reason: 'UNREAD_VALUE',
      message: `${site.reader} skipped ${rest}`,
      ...more,
    });
    const many = sides.find((side) => valuesOf(side).length > 1);
    if (many) return hint(`rows where ${printExpression(many)} has several values.`, pathOf(many));
    const values = sides.map((side) => valuesOf(side)[0]!);
    const pair = `values that it cannot read together, such as ${values.map(shown).join(' and ')}.`;
    const isNumber = (value: Reached): boolean => !Number.isNaN(numberOf(value));
    let at = values.findIndex((value) => !isNumber(value) && !isTime(value));
    // Beside a time, a number may be one too.
    if (at < 0 && values.some(isTime)) at = values.findIndex(isNumber);
    const side = sides[at];
    if (!side || side.kind === 'constant') return hint(pair);
    const calls = callsFor(values[at]!, side, values.some(isTime) ? ['time'] : ['number', 'time']);
    if (calls.length === 0) return hint(pair, pathOf(side));
    const advice = `${calls.join(' or ')} reads ${shown(values[at])}.`;
    return hint(`${pair} ${advice}`, { ...pathOf(side), suggestion: calls[0]! });
  });
}
