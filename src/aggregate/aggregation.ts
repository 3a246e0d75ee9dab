import type { Grouping, Operator } from './grouping.js';
import { MEASURES, type Measure, type MeasureName } from './measures.js';
import type { Summary } from './summary.js';
import type { Input } from './vector.js';

/** `group`, `group_by_time` and `summary` are three wire formats of one operator. */
export type AnyGrouping = Grouping | Summary;

/** What an executor computes for a grouping, whatever form the response has. */
export interface Aggregation {
  /** What makes the groups: each key, or for time buckets each source of times. */
  readonly keys: readonly Input[];
  readonly measures: readonly Measure[];
  /** Whether every group is in the response, and with it every item of a measure's list. */
  readonly showsAll: boolean;
}

const VALUE_MEASURES: Record<Operator, MeasureName> = {
  sum: 'sum',
  avg: 'avg',
  min: 'minNumber',
  max: 'maxNumber',
};

/** For `group` and `group_by_time`, the measures are the value, each of `uniques`, then the uuids. */
export function aggregationOf(grouping: AnyGrouping): Aggregation {
  if (grouping.by === 'summary') {
    const { keys, measures, having, limit } = grouping;
    const showsAll = !having && limit === undefined;
    return { keys: keys.map((key) => ({ view: 'distinct', ...key })), measures, showsAll };
  }
  const { value, uniques, uuids } = grouping;
  const measures: Measure[] = [];
  if (value)
    measures.push({ name: VALUE_MEASURES[value.operator], path: value.path, declared: [] });
  for (const { path, declared, values } of uniques) {
    measures.push({ name: values ? 'values' : 'distinct', path, declared });
  }
  if (uuids) measures.push({ name: 'uuids', path: ['uuid'], declared: [] });
  if (grouping.by === 'time') {
    const keys = grouping.paths.map((path): Input => ({ view: 'reached', path }));
    return { keys, measures, showsAll: true };
  }
  const view = grouping.unwind ? 'distinct' : 'whole';
  const keys = grouping.paths.map(({ path }): Input => ({ view, path }));
  return { keys, measures, showsAll: grouping.limit === undefined };
}

export function inputOf({ name, path, expression }: Measure): Input {
  const { view, mask } = MEASURES[name];
  return { view, mask, path, expression };
}
