import type { Grouping } from '../aggregate/grouping.js';
import type { Summary } from '../aggregate/summary.js';
import { printExpression, printFilter } from '../filter/print.js';
import { expressionOf, type Subject } from '../filter/tree.js';
import type { Page, Plan, ReferencePlan } from '../plan/plan.js';
import { rangeText } from '../plan/scope.js';
import { printPath, type Path } from '../value/path.js';
import { timeText } from '../value/time-text.js';
import { FIRST_MS } from '../value/time.js';
import type { PlanSummary } from './explanation.js';

const listed = (paths: readonly Path[]): string => paths.map(printPath).join(', ');

const printed = (subject: Subject): string => printExpression(expressionOf(subject));

const joined = ({ plan, from, to }: ReferencePlan): string =>
  `${plan.kind} whose ${printPath(to)} is their ${printPath(from)}`;

function* groupSteps(grouping: Grouping): Generator<string> {
  if (grouping.by === 'value') {
    const paths = listed(grouping.paths.map(({ path }) => path));
    yield `group by ${grouping.unwind ? 'each value of ' : ''}${paths}`;
    if (grouping.limit) yield `keep the ${grouping.limit} largest groups`;
  } else {
    const { paths, size, interval, start, end, cumulative } = grouping;
    const from = start.ms > FIRST_MS ? ` from ${timeText(start)}` : '';
    yield `group ${listed(paths)} in ${size}-${interval} buckets${from} until ${timeText(end)}`;
    if (cumulative) yield 'make the totals cumulative';
  }
  const { value, uniques, uuids } = grouping;
  if (value) yield `take the ${value.operator} of ${printPath(value.path)}`;
  if (uniques.length > 0)
    yield `find the unique values of ${listed(uniques.map(({ path }) => path))}`;
  if (uuids) yield 'list the uuids';
}

function* summarySteps({ keys, columns, having, sort, limit }: Summary): Generator<string> {
  if (keys.length > 0) yield `group by each value of ${keys.map(printed).join(', ')}`;
  yield `measure ${columns
    .slice(keys.length)
    .map(({ name }) => name)
    .join(', ')}`;
  if (having) yield `keep the rows where ${printFilter(having)}`;
  const terms = sort.map(
    ({ column, descending }) => `${columns[column]!.name} ${descending ? 'desc' : 'asc'}`,
  );
  if (keys.length > 0) yield `sort by ${[...terms, 'the groups'].join(', then ')}`;
  if (limit) yield `take ${limit}`;
}

function* pageSteps({ sort, size, offset, after }: Page): Generator<string> {
  const terms = sort.map((term) => `${printed(term)} ${term.descending ? 'desc' : 'asc'}`);
  if (terms.length > 0) yield `sort by ${terms.join(', ')}`;
  if (after !== undefined) yield `start after ${after}`;
  if (offset > 0) yield `skip ${offset}`;
  yield size === Infinity ? 'take every match' : `take ${size}`;
}

function* stepsOf(plan: Plan, filter: string): Generator<string> {
  if (filter !== '') yield 'filter';
  for (const reference of plan.references) {
    const { keep } = reference;
    if (keep) yield `keep those with ${keep === 'matched' ? 'some' : 'no'} ${joined(reference)}`;
  }
  if (plan.count) yield 'count';
  if (plan.grouping) yield* groupSteps(plan.grouping);
  if (plan.summary) yield* summarySteps(plan.summary);
  if (!plan.page) return;
  yield* pageSteps(plan.ranking ?? plan.page);
  for (const reference of plan.references) yield `join each ${joined(reference)}`;
  if (plan.select) yield `select ${plan.select.map(printed).join(', ')}`;
  if (plan.mask) yield `mask to ${listed(plan.mask)}`;
}

export function describePlan(plan: Plan): PlanSummary {
  const { kind, scope } = plan;
  const filter = printFilter(plan.filter);
  const names = scope?.ranges.map(rangeText);
  return {
    kind,
    ...(names && { scope: names }),
    ...(scope?.inherited.length && { inherited: [...scope.inherited] }),
    filter,
    now: timeText(plan.now),
    steps: [...stepsOf(plan, filter)],
  };
}
