import {
  OPERATORS,
  type Grouping,
  type GroupMembers,
  type TimeGrouping,
  type UniquePath,
  type ValueGrouping,
} from '../aggregate/grouping.js';
import { invalid } from '../errors.js';
import { pastLimit, type Limits } from '../limits.js';
import { INTERVALS } from '../value/buckets.js';
import { parsePath, type Path } from '../value/path.js';
import { FIRST_MS } from '../value/time.js';
import {
  declaredOrder,
  declaresList,
  listItems,
  type KindFacts,
  type PlanContext,
} from './context.js';
import type { Fields } from './fields.js';
import { GROUP, GROUP_BY_TIME } from './list-parameters.js';
import { namesOf } from './parameter.js';

type SharedName = keyof typeof GROUP & keyof typeof GROUP_BY_TIME;

function namedPaths<Name extends string>(
  fields: Fields<Name>,
  name: Name,
  limits: Limits,
): { name: string; path: Path }[] {
  const items = listItems(fields, name, limits);
  return items.map((item) => ({ name: item, path: parsePath(item, fields.field(name)) }));
}

function uniquesOf(
  group: Fields<keyof typeof GROUP>,
  kind: KindFacts,
  limits: Limits,
): UniquePath[] {
  const counted = namedPaths(group, 'unique_count_paths', limits);
  const listed = namedPaths(group, 'unique_value_paths', limits);
  const all = new Map([...counted, ...listed].map(({ name, path }) => [name, path]));
  return [...all].map(([name, path]) => ({
    name,
    path,
    declared: declaredOrder(kind, path),
    count: counted.some((other) => other.name === name),
    values: listed.some((other) => other.name === name),
  }));
}

function membersOf(fields: Fields<SharedName>, uniques: UniquePath[]): GroupMembers {
  const path = fields.path('aggregation_value_field');
  const operator = fields.oneOf('aggregation_operator', OPERATORS) ?? 'sum';
  const uuids = fields.flag('show_aggregation_uuids') ?? false;
  return { uuids, uniques, value: path && { path, operator } };
}

function timeGrouping(
  fields: Fields<keyof typeof GROUP_BY_TIME>,
  uniques: UniquePath[],
  { limits, now }: PlanContext,
): TimeGrouping {
  const size = fields.count('group_size') ?? 1;
  if (size > limits.groupSize) {
    throw pastLimit(limits, 'groupSize', { field: fields.field('group_size') });
  }
  const { choices } = GROUP_BY_TIME.interval;
  const interval = choices.indexOf(fields.oneOf('interval', choices) ?? choices[0]!);
  return {
    by: 'time',
    paths: namedPaths(fields, 'aggregation_paths', limits).map(({ path }) => path),
    interval: INTERVALS[interval - 1] ?? 'day',
    size,
    start: fields.time('start_time') ?? { ms: FIRST_MS, ns: 0 },
    end: fields.time('end_time') ?? now,
    cumulative: fields.oneOf('mode', GROUP_BY_TIME.mode.choices) === 'sum',
    ...membersOf(fields, uniques),
  };
}

/** Checks `group` and `group_by_time` whole, and gives the one that names paths, if either does. */
export function planGrouping(
  parameters: Fields<'group' | 'group_by_time'>,
  kind: KindFacts,
  context: PlanContext,
): Grouping | undefined {
  if ((parameters.raw('group') ?? parameters.raw('group_by_time')) === undefined) return undefined;
  const group = parameters.object('group', namesOf(GROUP));
  const uniques = uniquesOf(group, kind, context.limits);
  const paths = namedPaths(group, 'aggregation_paths', context.limits);
  const byValue: ValueGrouping = {
    by: 'value',
    paths: paths.map((named) => ({ ...named, list: declaresList(kind, named.path) })),
    unwind: group.flag('unwind') ?? false,
    limit: group.count('limit'),
    ...membersOf(group, uniques),
  };
  const byTime = timeGrouping(
    parameters.object('group_by_time', namesOf(GROUP_BY_TIME)),
    uniques,
    context,
  );
  if (byTime.paths.length === 0) return paths.length > 0 ? byValue : undefined;
  if (paths.length === 0) return byTime;
  const field = group.field('aggregation_paths');
  const message = `Give aggregation_paths in group or in group_by_time, not in both.`;
  throw invalid('INVALID_PARAMETER', message, { field });
}
