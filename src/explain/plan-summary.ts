import type { Grouping } from '../aggregate/grouping.js';
import { printFilter } from '../filter/print.js';
import type { Page, Plan, ReferencePlan } from '../plan/plan.js';
import { printPath, type Path } from '../value/path.js';
import { FIRST_MS, type Instant } from '../value/time.js';
import type { PlanSummary } from './explanation.js';

const listed = (paths: readonly Path[]): string => paths.map(printPath).join(', ');

export function timeText({ ms, ns }: Instant): string {
  const digits = `${new Date(ms).toISOString().slice(0, -1)}${String(ns).padStart(6, '0')}`;
  return `${digits.replace(/\.?0+$/, '')}Z`;
}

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

function* pageSteps({ sort, size, offset, after }: Page): Generator<string> {
  const terms = sort.map(
    ({ path, descending }) => `${printPath(path)} ${descending ? 'desc' : 'asc'}`,
  );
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
  if (!plan.page) return;
  yield* pageSteps(plan.page);
  for (const reference of plan.references) yield `join each ${joined(reference)}`;
  if (plan.mask) yield `mask to ${listed(plan.mask)}`;
}

export function planSummaryOf(plan: Plan): PlanSummary {
  const { kind, scope } = plan;
  const filter = printFilter(plan.filter);
  const names = scope?.ranges.map(
    ({ namespace, descendants }) => namespace + (descendants ? '.*' : ''),
  );
  return {
    kind,
    ...(names && { scope: names }),
    ...(scope?.inherited.length && { inherited: [...scope.inherited] }),
    filter,
    now: timeText(plan.now),
    steps: [...stepsOf(plan, filter)],
  };
}
