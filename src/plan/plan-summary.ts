import { MEASURES, type Measure, type MeasureName } from '../aggregate/measures.js';
import type { Summary, SummaryColumn } from '../aggregate/summary.js';
import { invalid } from '../errors.js';
import { optionsOf } from '../filter/expression/evaluate.js';
import { asVersion, collationOf, type Signature } from '../filter/expression/functions.js';
import { parseList, parseWithin, type Checked, type ParseContext } from '../filter/parse.js';
import { printExpression } from '../filter/print.js';
import {
  partsOf,
  rewrite,
  subjectOf,
  withSubjects,
  type Expression,
  type Filter,
  type Call,
} from '../filter/tree.js';
import { testOn } from '../filter/value-test.js';
import type { Collation } from '../value/order.js';
import { didYouMean, shown } from '../wording.js';
import { declaredOrder, type KindFacts } from './context.js';
import type { Fields } from './fields.js';
import { SUMMARY } from './list-parameters.js';
import { namesOf } from './parameter.js';
import {
  columnNamed,
  columnsIn,
  refuseRepeatedNames,
  sourceOf,
  type NamedExpression,
} from './plan-columns.js';

type SummaryFields = Fields<keyof typeof SUMMARY>;
type Refuse = Checked<unknown>['refuse'];

/** The measures that a summary may call. */
export const CALLABLE = new Map(
  Object.entries(MEASURES).filter(([, { usage }]) => usage) as [string, Signature][],
);

const isMeasure = (term: Expression): term is Call =>
  term.kind === 'call' && CALLABLE.has(term.name);

/** When the first key calls one of these, the rows are in key order by default. */
const ORDERED_KEYS = ['bucket', 'part', 'bin'];

export const isOrderedKey = (key: Expression): boolean =>
  key.kind === 'call' && ORDERED_KEYS.includes(key.name);

const COUNT: NamedExpression = {
  name: 'count',
  expression: { kind: 'call', name: 'count', operands: [], options: [] },
};

const slot = (index: number): Expression => ({ kind: 'path', path: [String(index)] });

function collationIn(kind: KindFacts, expression: Expression): Collation {
  if (isMeasure(expression)) {
    const keeps = MEASURES[expression.name as MeasureName].keepsValues;
    return keeps ? collationIn(kind, expression.operands[0]!) : [];
  }
  const subject = subjectOf(expression);
  return collationOf({ ...subject, declared: declaredOrder(kind, subject.path) });
}

/** Splits columns into the distinct measures that they call, and a formula over those for each. */
function splitMeasures(
  { tree: columns, refuse }: Checked<NamedExpression[]>,
  countSlot: number,
  kind: KindFacts,
): { measures: Measure[]; formulas: Expression[] } {
  const measures: Measure[] = [];
  const slots = new Map([['count()', countSlot]]);
  const slotOf = (term: Expression): Expression | undefined => {
    if (term.kind === 'path') {
      const text = printExpression(term);
      const hint = `Write one such as ${text === 'count' ? 'count()' : `max(${text})`}, or add the path to "by".`;
      refuse(term, 'expected a measure, but found a path', hint);
    }
    if (!isMeasure(term)) return undefined;
    const nested = term.operands.flatMap(partsOf).find(isMeasure);
    if (nested) refuse(nested, 'a measure cannot stand inside another');
    const text = printExpression(term);
    if (!slots.has(text)) {
      const name = term.name as MeasureName;
      const subject = subjectOf(term.operands[0]!);
      const option = MEASURES[name].prepare?.(optionsOf(term));
      const declared = declaredOrder(kind, subject.path);
      slots.set(text, countSlot + measures.push({ name, ...subject, declared, option }));
    }
    return slot(slots.get(text)!);
  };
  return { measures, formulas: columns.map(({ expression }) => rewrite(expression, slotOf)) };
}

function refuseUnknown(
  term: Expression,
  columns: readonly NamedExpression[],
  refuse: Refuse,
): never {
  const [text, names] = [printExpression(term), columns.map(({ name }) => name)];
  const hint = didYouMean(text, names).trim() || `Its columns are ${names.map(shown).join(', ')}.`;
  const placed = partsOf(term).find(({ kind }) => kind !== 'arithmetic')!;
  return refuse(placed, `the summary has no column ${shown(text)}`, hint);
}

function havingOf(
  fields: SummaryFields,
  columns: readonly NamedExpression[],
  collations: readonly Collation[],
  context: ParseContext,
): Filter | undefined {
  if (fields.raw('having') === undefined) return undefined;
  const source = sourceOf(fields, 'having', 'FILTER_SYNTAX');
  const { tree, refuse } = parseWithin(source, { ...context, measures: CALLABLE });
  const resolve = (term: Expression): Expression | undefined => {
    const index = columnNamed(term, columns);
    if (index >= 0) {
      const column: Expression = { kind: 'path', path: [columns[index]!.name] };
      return collations[index] === 'version' ? asVersion(column) : column;
    }
    // A path may go on into a column that holds maps.
    if (term.kind === 'path' && columns.some(({ name }) => name === term.path[0])) return term;
    return term.kind === 'path' || isMeasure(term)
      ? refuseUnknown(term, columns, refuse)
      : undefined;
  };
  const spelledOut = (term: Expression): Expression | undefined =>
    columns[columnNamed(term, columns)]?.expression;
  return withSubjects(
    tree,
    (subject) => rewrite(subject, resolve),
    (subject, test) => testOn(rewrite(subject, spelledOut), test),
  );
}

function sortOf(
  fields: SummaryFields,
  columns: readonly NamedExpression[],
  keyCount: number,
  context: ParseContext,
): Summary['sort'] {
  const { tree, refuse } = parseList(sourceOf(fields, 'sort'), 'sort', {
    ...context,
    measures: CALLABLE,
  });
  if (tree.length === 0) {
    const ordered = keyCount > 0 && isOrderedKey(columns[0]!.expression);
    return ordered ? [] : [{ column: keyCount, descending: true }];
  }
  return tree.map(({ expression, direction }) => {
    const column = columnNamed(expression, columns);
    if (column < 0) refuseUnknown(expression, columns, refuse);
    return { column, descending: direction === 'desc' };
  });
}

/** The columns that `by` and `measures` name. */
export function summaryColumns(
  fields: Fields<'by' | 'measures'>,
  context: ParseContext,
): { keys: NamedExpression[]; measured: Checked<NamedExpression[]> } {
  const keys = columnsIn(sourceOf(fields, 'by'), context).tree;
  const given = columnsIn(sourceOf(fields, 'measures'), context, CALLABLE);
  return { keys, measured: given.tree.length > 0 ? given : { ...given, tree: [COUNT] } };
}

/** Checks the parameter `summary` whole. */
export function planSummary(
  parameters: Fields<'summary' | 'group' | 'group_by_time'>,
  kind: KindFacts,
  context: ParseContext,
): Summary | undefined {
  if (parameters.raw('summary') === undefined) return undefined;
  const field = parameters.field('summary');
  const fields = parameters.object('summary', namesOf(SUMMARY));
  if ((parameters.raw('group') ?? parameters.raw('group_by_time')) !== undefined) {
    throw invalid('INVALID_PARAMETER', 'Give summary, or group and group_by_time, not both.', {
      field,
    });
  }
  const { keys, measured } = summaryColumns(fields, context);
  const named = [...keys, ...measured.tree];
  refuseRepeatedNames(named, field);
  const { measures, formulas } = splitMeasures(measured, keys.length, kind);
  const collations = named.map(({ expression }) => collationIn(kind, expression));
  return {
    by: 'summary',
    keys: keys.map(({ expression }) => subjectOf(expression)),
    measures,
    columns: named.map(({ name }, i): SummaryColumn => ({
      name,
      formula: i < keys.length ? slot(i) : formulas[i - keys.length]!,
      collation: collations[i]!,
    })),
    having: havingOf(fields, named, collations, context),
    sort: sortOf(fields, named, keys.length, context),
    limit: fields.count('limit'),
  };
}
