// Valid list parameters and queries, and the data, expressions and filters that go with them.
import fc from 'fast-check';
import { KINDS, time, uuid } from './arbitrary-data.js';
import { call, expression, giving, mostlyAt, path } from './arbitrary-expressions.js';
import { analysisCondition, filter } from './arbitrary-filters.js';
import { joined, listOf, merged, pick, some, weighted } from './combinators.js';

export {
  data,
  json,
  KINDS,
  namespace,
  NOW,
  object,
  objects,
  scalar,
  uuid,
} from './arbitrary-data.js';
export { expression, path } from './arbitrary-expressions.js';
export { analysisCondition, condition, filter } from './arbitrary-filters.js';

const paths = (item, most) => listOf(item, most, 1).map((items) => items.join(', '));
export const mask = weighted([9, paths(path, 3)], [1, pick('*', 'uuid', 'spec.a,*', 'meta')]);
/** A cursor cannot follow a sort that reads the clock. */
const timeless = expression.filter((text) => !text.includes('now('));
const direction = pick('', '', ' asc', ' desc');
export const sort = merged(
  some(9, { path: paths(joined(weighted([5, path], [1, timeless]), direction), 3) }),
  some(6, {
    order: pick(
      'SORT_ENTRY_ORDER_ASC',
      'SORT_ENTRY_ORDER_DESC',
      'SORT_ENTRY_ORDER_DESC',
      'SORT_ENTRY_ORDER_UNSPECIFIED',
    ),
  }),
);
const uniques = some(3, { unique_count_paths: paths(path, 2), unique_value_paths: paths(path, 2) });
const measures = some(5, {
  show_aggregation_uuids: fc.boolean(),
  aggregation_value_field: fc.oneof(pick('spec.n'), path),
  aggregation_operator: pick('min', 'max', 'sum', 'avg'),
});
const group = merged(
  fc.record({ aggregation_paths: paths(path, 2) }),
  uniques,
  measures,
  some(4, { unwind: pick(true), limit: fc.nat(3) }),
);
const INTERVALS = 'UNSPECIFIED YEAR QUARTER MONTH WEEK DAY HOUR MINUTE SECOND'.split(' ');
const byTime = merged(
  fc.record({ aggregation_paths: paths(weighted([3, pick('spec.t')], [1, path]), 2) }),
  measures,
  some(8, { interval: pick(...INTERVALS.map((name) => `GROUP_BY_TIME_INTERVAL_${name}`)) }),
  some(3, {
    group_size: pick(0, 2, 3, 7, 1000, 100_000),
    start_time: time,
    end_time: time,
    mode: pick('sum', 'sum', 'count'),
  }),
);
const paging = merged(
  some(5, { sort, mask, page_size: fc.nat(4) }),
  some(2, { page_token: fc.nat(4), page_id: uuid, disable_pagination: fc.boolean() }),
);

const plainParameters = merged(
  some(6, { filter, traverse: pick(true, true, true, false) }),
  weighted([15, pick({})], [1, fc.record({ ci_run_uuid: pick('1', 'a') })]),
  paging,
  weighted(
    [5, pick({})],
    [1, pick({ count: true })],
    [3, merged(fc.record({ group }), some(2, { count: pick(true) }))],
    [
      2,
      merged(fc.record({ group_by_time: byTime }), some(3, { group: uniques, count: pick(true) })),
    ],
  ),
);

const subject = weighted([1, path], [1, expression]);

/** Columns named by a letter and their place. */
const columns = (letter, item, most) =>
  listOf(item, most, 1).map((items) =>
    items.map((text, i) => `${text} as ${letter}${i}`).join(', '),
  );

const amount = weighted([2, mostlyAt('spec.n')], [1, giving.number]);
const simpleMeasure = weighted(
  [1, pick('count()')],
  ...['count', 'distinct', 'values', 'min', 'max'].map((name) => [2, call(name, subject)]),
  ...['sum', 'avg', 'median'].map((name) => [1, call(name, amount)]),
  [1, call('percentile', amount, pick(', 0', ', 90', ', 33.3', ', 100'))],
  [1, pick('min(spec.level)', 'max(spec.level)', 'values(spec.level)')],
);
const measure = weighted(
  [6, simpleMeasure],
  [1, joined(simpleMeasure, pick(' - ', ' / '), weighted([2, simpleMeasure], [1, pick('2')]))],
  [1, pick('max(spec.t) - min(spec.t)', 'coalesce(sum(spec.n), 0)', 'size(values(spec.a))')],
);

function summaryOf(given, ...names) {
  const name = pick(...names);
  const test = pick(' > 1', ' <= 1.5', ' != 1', ' in [0, 2]', ' exists', ' not exists');
  return merged(
    fc.record(given),
    some(3, {
      having: joined(name, test),
      sort: paths(joined(name, direction), 2),
      limit: fc.nat(3),
    }),
  );
}

const wholeSummary = summaryOf({ measures: columns('m', measure, 3) }, 'm0');
export const summary = weighted(
  [2, wholeSummary],
  [5, summaryOf({ by: columns('k', subject, 2), measures: columns('m', measure, 3) }, 'k0', 'm0')],
  [
    1,
    summaryOf(
      { by: pick('spec.level', 'bin(spec.n, 2)', 'bucket(spec.t, week), meta.tags') },
      'count',
    ),
  ],
  [
    1,
    summaryOf(
      {
        by: columns('k', path, 1),
        measures: pick('max(spec.t) - min(spec.t) as m0'),
        having: pick('m0 >= 1d', 'm0 < 1h'),
      },
      'm0',
    ),
  ],
);

/** Valid list parameters that use an expression, a summary, `select`, `total` or a list of filters. */
const analysisParameters = merged(
  some(7, { traverse: pick(true) }),
  some(4, {
    filter: weighted([2, analysisCondition], [1, listOf(weighted([4, filter], [1, pick('')]), 2)]),
  }),
  some(3, { total: pick(true) }),
  weighted(
    [5, merged(fc.record({ summary }), some(1, { count: pick(true), sort }))],
    [1, merged(paging, fc.record({ filter: analysisCondition }))],
    [
      3,
      merged(
        fc.record({ select: columns('c', subject, 3) }),
        some(5, {
          sort: weighted([1, sort], [1, fc.record({ path: joined(pick('c0'), direction) })]),
          page_size: fc.nat(4),
        }),
      ),
    ],
  ),
);

/** Valid list parameters. */
export const listParameters = weighted([2, plainParameters], [1, analysisParameters]);

const kind = pick('Finding', ...KINDS);
const side = weighted(
  [3, pick('uuid', 'spec.ref', 'meta.parent_uuid', 'spec.finding_tags', 'spec.n')],
  [1, path],
);
const referenceTo = (query_spec) =>
  merged(
    fc.record({ query_spec }),
    some(6, { connect_from: side, connect_to: side }),
    some(3, { keep: pick('matched', 'unmatched') }),
  );

/** A query spec that sorts parents by their children. */
export const rankingSpec = fc
  .tuple(
    pick(
      [{ count: true }, '.count_response.count'],
      [{ count: true }, ''],
      [{ total: true, page_size: 1 }, ''],
    ),
    fc.option(wholeSummary, { freq: 2 }),
  )
  .chain(([[counting, rest], summary]) => {
    const given = merged(pick(summary ? { summary } : counting), some(3, { filter }));
    const child = merged(fc.record({ kind, return_as: pick('r'), list_parameters: given }));
    const term = joined(pick(`meta.references.r${summary ? '' : rest}`), direction);
    const order = fc.record({ path: weighted([3, term], [1, joined(path, pick(', '), term)]) });
    const list_parameters = merged(
      paging,
      fc.record({ sort: order, traverse: pick(true) }),
      some(3, { filter, total: pick(true) }),
    );
    return merged(fc.record({ kind, list_parameters, references: fc.tuple(referenceTo(child)) }));
  });

function specOf(depth, list_parameters) {
  const plain = merged(fc.record({ kind, list_parameters }));
  if (depth === 0) return plain;
  const reference = referenceTo(specOf(depth - 1, list_parameters));
  const named = (one, i) =>
    i === 0 ? one : { ...one, query_spec: { ...one.query_spec, return_as: '__proto__' } };
  const references = listOf(reference, 2, 1).map((all) => all.map(named));
  return weighted([12, merged(plain, some(4, { references }))], [1, rankingSpec]);
}

/** A valid query spec, with references up to two deep. */
export const querySpec = specOf(2, listParameters);

/** One in which each list uses something of `analysisParameters`, or sorts by its children. */
export const analysisSpec = specOf(1, analysisParameters);
