// Which checks each part of a plan needs.
import { aggregationOf } from '../aggregate/aggregation.js';
import type { MeasureName } from '../aggregate/measures.js';
import { givesVersions } from '../filter/expression/functions.js';
import { EPOCH_UNITS } from '../filter/expression/time-functions.js';
import { predicateOf } from '../filter/predicate.js';
import { printExpression, printFilter } from '../filter/print.js';
import {
  allOf,
  conditionOn,
  conditionsOf,
  conjunctsOf,
  equals,
  expressionOf,
  hasArithmetic,
  isPathCondition,
  operandsOf,
  partsOf,
  type Call,
  type Condition,
  type Expression,
  type Filter,
  type Literal,
} from '../filter/tree.js';
import { operandOf } from '../filter/value-test.js';
import { groupingOf, type Plan } from '../plan/plan.js';
import { scanPath } from '../value/path.js';
import { clipped } from '../wording.js';
import { not, type Check } from './check.js';
import { isOrdering } from './probes.js';
import { orderCheck, pairCheck, hasValue, some, unreadCheck, type Site } from './value-checks.js';
import { formFilter, type Form, type Meaning } from './value-forms.js';

/** Each check is a search of the data, and a filter may have thousands of conditions. */
const MOST_CHECKS = 40;

type Checks = Generator<Check>;

const MEANINGS: Partial<Record<Form, readonly Meaning[]>> = {
  number: ['number', 'version'],
  time: ['time'],
  numberOrTime: ['number', 'time'],
};

/** The form that a function reads, where a plain test tells that more cheaply than a call. */
// prettier-ignore
const READS: Readonly<Record<string, Form>> = {
  bucket: 'time', part: 'time', bin: 'number', lower: 'text', split: 'text', extract: 'text',
};
// prettier-ignore
const GIVES: Readonly<Record<string, Form>> = {
  time: 'time', bucket: 'time', number: 'number', part: 'number', bin: 'number', size: 'number',
};
// prettier-ignore
const OF_NUMBERS: readonly MeasureName[] = [
  'sum', 'avg', 'median', 'percentile', 'minNumber', 'maxNumber',
];

const ELEMENT: Expression = { kind: 'path', path: [] };

const named = (site: Site, text: string): Site => ({ ...site, reader: clipped(text, 120) });

function formOf(subject: Expression): Form | undefined {
  if (subject.kind === 'call') return GIVES[subject.name];
  if (subject.kind === 'path') return undefined;
  return subject.kind === 'arithmetic' && /[*/]/.test(subject.operator) ? 'number' : 'numberOrTime';
}

function* needs(site: Site, subject: Expression, form: Form): Checks {
  const known = formOf(subject);
  if (known === form || (known && form === 'numberOrTime')) return;
  yield unreadCheck(site, subject, formFilter(form), MEANINGS[form] ?? []);
}

function* orders(site: Site, subject: Expression): Checks {
  if (!formOf(subject) && !givesVersions(subject)) yield orderCheck(site, subject);
}

function* callChecks(site: Site, call: Call): Checks {
  const [operand, form] = [call.operands[0]!, READS[call.name]];
  if (form) yield* needs(site, operand, form);
  else if (call.name === 'number' || call.name === 'time' || call.name === 'version') {
    const unit = EPOCH_UNITS.find((name) => name === call.options[0]?.text);
    const readable = unit ? formFilter(unit) : hasValue({ ...call, operands: [ELEMENT] });
    yield unreadCheck(site, operand, readable, [call.name]);
  }
}

function* expressionChecks(site: Site, expression: Expression): Checks {
  const operands = operandsOf(expression);
  // A value that one operand of `coalesce` cannot read is not lost if another stands in.
  const inner =
    expression.kind === 'call' && expression.name === 'coalesce' && site.within.length === 0
      ? { ...site, after: [...site.after, not(hasValue(expression))] }
      : site;
  for (const operand of operands) yield* expressionChecks(inner, operand);
  const own = named(site, printExpression(expression));
  if (expression.kind === 'call') yield* callChecks(own, expression);
  // Scaling the result of other arithmetic, as in `(a - b) / 1d`, meets no value of the row.
  const scales = operands[0]?.kind === 'arithmetic' && operands[1]?.kind === 'constant';
  if (expression.kind === 'arithmetic' && !scales)
    yield pairCheck(own, operands, hasValue(expression));
}

/** A bare value that never occurs on the left, but is the path of other values, was meant as that path. */
function* barePathCheck(site: Site, subject: Expression, value: Literal): Checks {
  const { number, boolean, instant } = operandOf(value, site.now);
  if (value.kind !== 'bare' || (number ?? boolean ?? instant) !== undefined) return;
  const scanned = scanPath(value.text, 0);
  if (scanned?.end !== value.text.length) return;
  const inside = (test: Filter): Filter =>
    site.within.reduceRight((inner, outer) => some(outer, inner), test);
  const test = equals([], value);
  const occurs = inside(conditionOn(subject, test));
  // It is asked only where the value never occurs. The `or` lets a pass end both searches at once.
  const isPath: Filter = {
    kind: 'or',
    operands: [inside(hasValue({ kind: 'path', path: scanned.value })), occurs],
  };
  const suggestion = `field(${value.text})`;
  const message = `${site.reader} compares with the text "${value.text}". To compare with the values at that path, write ${suggestion}.`;
  yield {
    searches: [occurs, isPath],
    async hint(find) {
      const row = (await find(occurs)) ? undefined : await find(isPath);
      // No comparison with a map could have been meant.
      const scalar = inside(some({ kind: 'path', path: scanned.value }, formFilter('scalar')));
      if (!row || !predicateOf(scalar, site.now)(row)) return undefined;
      return { reason: 'BARE_PATH', message, suggestion };
    },
  };
}

function* rangeChecks(site: Site, subject: Expression, value: Literal): Checks {
  const { number, instant } = operandOf(value, site.now);
  if (number) yield* needs(site, subject, 'number');
  else if (instant) yield* needs(site, subject, 'time');
  // The result of arithmetic may be compared with a duration.
  else if (!hasArithmetic(subject)) {
    yield* orders(site, subject);
    yield* needs(site, subject, 'text');
  }
}

function* conditionChecks(outer: Site, condition: Condition): Checks {
  const subject = expressionOf(condition);
  const test = condition.kind === 'computed' ? condition.test : condition;
  // `number(x) exists` asks which values can be read.
  if (test.kind === 'exists') return;
  yield* expressionChecks(outer, subject);
  const site = named(outer, printFilter(condition));
  if (test.kind === 'any') {
    const inside = { ...outer, within: [...outer.within, subject] };
    for (const inner of conditionsOf(test.filter)) yield* conditionChecks(inside, inner);
  } else if (test.kind === 'field') {
    const sides = [subject, test.other];
    yield* expressionChecks(outer, test.other);
    if (!isOrdering(test) || sides.some(givesVersions)) return;
    for (const side of sides) yield* orders(site, side);
    const operands = (['<=', '>'] as const).map((operator) => ({ ...test, operator }));
    yield pairCheck(site, sides, { kind: 'or', operands });
  } else if (test.kind === 'compare' && !givesVersions(subject)) {
    yield* barePathCheck(site, subject, test.value);
    if (isOrdering(test)) yield* rangeChecks(site, subject, test.value);
  }
}

/** Whether a filter reads every value, so that a row which fails it has not been skipped. */
const readsAll = (filter: Filter): boolean =>
  conditionsOf(filter).every((each) => isPathCondition(each) && !isOrdering(each));

function* measureChecks(site: Site, plan: Plan): Checks {
  const grouping = groupingOf(plan);
  if (!grouping) return;
  const { keys, measures } = aggregationOf(grouping);
  for (const key of keys.map(expressionOf)) {
    yield* expressionChecks(site, key);
    if (grouping.by === 'time') yield* needs(named(site, 'Grouping by time'), key, 'time');
  }
  // A formula reads the measures as the paths that follow the keys and the count.
  const inArithmetic = (plan.summary?.columns ?? [])
    .flatMap(({ formula }) => (formula.kind === 'path' ? [] : partsOf(formula)))
    .flatMap((part) => (part.kind === 'arithmetic' ? operandsOf(part) : []))
    .flatMap((part) => (part.kind === 'path' ? [Number(part.path[0]) - keys.length - 1] : []));
  for (const [index, measure] of measures.entries()) {
    const [subject, { name }] = [expressionOf(measure), measure];
    const own = named(site, `${name.replace('Number', '')}(${printExpression(subject)})`);
    yield* expressionChecks(site, subject);
    if (OF_NUMBERS.includes(name)) yield* needs(own, subject, 'number');
    if (name !== 'min' && name !== 'max') continue;
    yield* inArithmetic.includes(index)
      ? needs(own, subject, 'numberOrTime')
      : orders(own, subject);
  }
}

function* allChecks(plan: Plan): Checks {
  const conjuncts = conjunctsOf(plan.filter);
  const plain = conjuncts.filter(readsAll);
  const isCheap = (filter: Filter): boolean =>
    conditionsOf(filter).every(({ kind }) => kind !== 'matches');
  const before = plain.filter(isCheap);
  const site = { reader: '', before, within: [], now: plan.now };
  for (const conjunct of conjuncts) {
    // A row that another branch of an `or` selects has lost nothing.
    const rescued = conjunct.kind === 'or' ? [not(conjunct)] : [];
    const after = [...plain.filter((filter) => !isCheap(filter)), ...rescued];
    for (const each of conditionsOf(conjunct)) yield* conditionChecks({ ...site, after }, each);
  }
  const matches = { ...site, after: conjuncts.filter((filter) => !before.includes(filter)) };
  yield* measureChecks(matches, plan);
  const page = plan.ranking ?? plan.page;
  for (const term of page?.sort.filter(({ children }) => !children) ?? []) {
    yield* expressionChecks(matches, expressionOf(term));
    if (term.declared.length === 0) yield* orders(named(matches, 'The sort'), expressionOf(term));
  }
  for (const column of (page && plan.select) ?? []) {
    yield* expressionChecks(matches, expressionOf(column));
  }
}

/** The checks of one list, without its references. Checks with the same searches count as one. */
export function checksOf(plan: Plan): Check[] {
  const checks = new Map<string, Check>();
  for (const check of allChecks(plan)) {
    const key = printFilter(allOf(check.searches));
    if (!checks.has(key) && checks.set(key, check).size === MOST_CHECKS) break;
  }
  return [...checks.values()];
}
