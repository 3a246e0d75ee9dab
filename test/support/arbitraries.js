// Values come from small pools, so that filters match, keys tie and references connect.
import fc from 'fast-check';
import { LEVELS } from './naive-values.js';

export const NOW = '2024-06-15T12:00:00Z';
export const KINDS = ['Finding', 'Project', 'Policy'];

const pick = (...values) => fc.constantFrom(...values);
const weighted = (...pairs) =>
  fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })));
const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(''));
const listOf = (item, maxLength, minLength = 0) => fc.array(item, { minLength, maxLength });

/** An object in which each member is present `often` times in ten. */
function some(often, members) {
  const slots = Object.entries(members).map(([key, value]) =>
    weighted([10 - often, pick([])], [often, value.map((given) => [[key, given]])]),
  );
  return fc.tuple(...slots).map((entries) => Object.fromEntries(entries.flat()));
}

const merged = (...parts) =>
  fc.tuple(...parts).map((objects) => objects.reduce((all, part) => ({ ...all, ...part })));

const TIMES = [
  '2024-01-01',
  '2024-01-01T00:00:00Z',
  '2024-01-01t01:00:00+01:00',
  '2024-01-01 00:00:00.000z',
  '2024-01-01T00:00:00.000000001Z',
  '2024-01-01T00:00:00.0005Z',
  '2024-01-01T00:00:00',
  '2024-01-01 00:00',
  '2024-01-01 00:00:00.0005 UTC',
  '2024-01-01T02:00+02',
  '2023-12-31 22:30:00.000000001 -0130',
  '2023-12-31T23:59:59.999999999Z',
  '2024-01-06T23:30:00-01:00',
  '2024-02-29T12:00:00.5Z',
  '2024-03-31T23:59:59Z',
  '2024-06-14T12:00:00Z',
  NOW,
  '2024-06-15T12:00:00.000000001Z',
  '1999-12-31T23:59:59Z',
  '1969-12-31T23:59:59.9995Z',
  '0001-01-01',
  '0001-01-03T04:05:06Z',
  '9999-12-31T23:59:59.999999999Z',
];
const ALMOST_TIMES = [
  '2023-02-29',
  '2024-01-01T00',
  '2024-01-01T00:00:00 01:00',
  '2024-01-01T24:00:00Z',
  '0000-12-31',
  '0001-01-01T00:00:00+01:00',
  '2024-01-01T00:00:00.0000000000Z',
];
const NUMBERS = [0, 1, 1, 2, -1, 10, 1.5, 0.1, 0.2, -2.5, 1e-7, 1e19, 1e21, 2 ** 53];
const DIGITS = [
  '0',
  '-0',
  '1',
  '2',
  '10',
  '-1',
  '1.0',
  '1.5',
  '0.1',
  '01',
  '1.50',
  '-0.0',
  '-2.5',
  '01.5',
  '1.0000000000000000001',
  '9007199254740993.0',
  '1e1',
  '9007199254740992',
  '9007199254740993',
  '-9007199254740993',
  '10000000000000000000',
  '18446744073709551615',
  '100000000000000000000',
];
const WORDS = [
  'a',
  'a',
  'b',
  'A',
  'ab',
  '',
  'true',
  'null',
  'in',
  'a b',
  'a\nb',
  'é',
  '\uff5e',
  '😀',
  '\ud83d',
  '\u212a',
  'x"y',
  "x'y",
  'x\\y',
  'a\0',
  '$a',
  'npm://a@1.0',
];

const time = pick(...TIMES);
const level = pick(...LEVELS, 'FINDING_LEVEL_NEW');
export const uuid = weighted(
  [5, pick(...'abcdefghijklmnop')],
  [1, pick('A', 'ab', '1', '10', '2', '2024-01-01', 'é', '\uff5e', '😀')],
);
export const namespace = weighted(
  [3, pick('a')],
  [2, pick('a.b')],
  [2, pick('a.b.c', 'a.bc', 'z')],
);

const text = weighted(
  [4, pick(...WORDS)],
  [3, pick(...DIGITS)],
  [3, time],
  [1, pick(...ALMOST_TIMES)],
  [1, level],
);
export const scalar = weighted([5, text], [3, pick(...NUMBERS)], [1, fc.boolean()]);
const key = weighted(
  [6, pick('a', 'b')],
  [1, pick('0', 'x.y', '__proto__', 'constructor', '$k', 'é', '')],
);

function jsonOf(depth) {
  if (depth === 0) return weighted([8, scalar], [1, pick(null)]);
  const inner = jsonOf(depth - 1);
  const map = listOf(fc.tuple(key, inner), 3).map(Object.fromEntries);
  return weighted(
    [4, scalar],
    [1, pick(null)],
    [2, listOf(inner, 3)],
    [1, listOf(map, 3)],
    [3, map],
  );
}

export const json = jsonOf(3);

/** Mostly one type, as a real field is: executors have fast paths for those. */
const mostly = (usual) => weighted([12, usual], [2, listOf(usual, 3)], [1, jsonOf(1)]);
const tags = weighted([8, listOf(pick('a', 'b', 'ab'), 3)], [1, jsonOf(1)]);

export const object = merged(
  fc.record({ uuid, tenant_meta: namespace.map((name) => ({ namespace: name })) }),
  some(9, {
    spec: some(7, {
      a: json,
      b: jsonOf(1),
      n: mostly(pick(...NUMBERS, ...DIGITS.slice(0, 9))),
      t: mostly(time),
      level: mostly(level),
      finding_tags: tags,
      ref: mostly(uuid),
    }),
    meta: merged(
      some(7, { parent_uuid: uuid, tags }),
      some(2, {
        annotations: some(7, { 'x.y': scalar, x: scalar }),
        references: pick({ Finding: 1, old: 2 }),
      }),
    ),
  }),
  some(4, {
    propagate: pick(true, true, false, 'true', [true]),
    context: some(9, { id: pick('1', 'a', 1, ['a']) }),
  }),
);

/** Objects with distinct uuids, in any order. */
export const objects = fc.uniqueArray(object, {
  selector: (one) => one.uuid,
  maxLength: 16,
  size: 'max',
});
export const data = fc.record(Object.fromEntries(KINDS.map((kind) => [kind, objects])), {
  noNullPrototype: true,
});

const segment = key.map((name) => (/^[\w$é]+$/.test(name) ? `.${name}` : `."${name}"`));
export const path = weighted(
  [6, pick('spec.a', 'spec.b', 'spec.n', 'spec.t', 'spec.level', 'spec.finding_tags', 'spec.ref')],
  [
    4,
    joined(
      pick('spec.a', 'spec.a', 'spec.b'),
      listOf(segment, 2, 1).map((keys) => keys.join('')),
    ),
  ],
  [
    2,
    pick(
      'uuid',
      'meta.tags',
      'meta.parent_uuid',
      'tenant_meta.namespace',
      'spec',
      'meta.annotations.x.y',
      'meta.annotations."x.y"',
      'spec."level"',
      'propagate',
      'missing',
      'spec.level.length',
      'toString',
    ),
  ],
);

const quoted = (value, mark) =>
  mark + value.replaceAll('\\', '\\\\').replaceAll(mark, `\\${mark}`) + mark;
const spelled = (values) =>
  fc.tuple(values, pick('', '', '"', "'")).map(([value, mark]) => {
    const canBeBare = /^[^\s"',()[\]]+$/.test(value) && value !== 'null';
    return mark === '' && canBeBare ? String(value) : quoted(String(value), mark || '"');
  });
const instant = weighted(
  [3, joined(pick('date(', 'DATE( '), spelled(time), pick(')'))],
  [1, pick('now()', 'now(-24h)', 'NOW(+1ns)', 'now(-1.5w)', 'now(-166d12h)', 'now(-3000000d)')],
  [1, spelled(time)],
);
const number = weighted(
  [5, pick(...NUMBERS, ...DIGITS).map(String)],
  [1, pick('1e-07', '10E-1', '9007199254740992.5', '1.0000000000000000001', '1e999', '-0.0')],
);
const literal = weighted(
  [5, spelled(scalar)],
  [2, number],
  [2, instant],
  [1, spelled(uuid)],
  [1, pick('TRUE', 'False')],
);
const pattern = pick(
  'a',
  '^a',
  'b$',
  '(?i)A',
  '(?i)k',
  '^.$',
  'a.b',
  '(?s)a.b',
  '^$',
  '',
  '^[0-9]+$',
  'HIGH|LOW',
  '(?i)level_(high|low)',
  '.*2024-01.*',
  '^2024.*Z$',
  '\\d\\.\\d',
  '(?m)^b',
  '\\pL',
  'npm://.+@',
  '\\bb',
);

function conditionOn(paths, value) {
  const values = weighted(
    [1, value],
    [3, listOf(value, 4).map((items) => `[${items.join(', ')}]`)],
  );
  const test = weighted(
    [3, joined(pick('==', ' == ', ' != '), value)],
    [3, joined(pick(' < ', '<=', ' > ', ' >= '), value)],
    [3, joined(pick(' in ', ' contains ', ' not in ', ' NOT Contains '), values)],
    [1, joined(pick(' matches '), spelled(pattern))],
    [1, pick(' exists', ' not exists')],
  );
  return joined(paths, test);
}

export const condition = weighted(
  [6, conditionOn(path, literal)],
  [1, conditionOn(pick('spec.t'), instant)],
  [1, conditionOn(pick('spec.n'), number)],
  [1, conditionOn(pick('spec.level'), spelled(level))],
  [1, conditionOn(pick('uuid', 'spec.ref', 'spec.finding_tags'), spelled(uuid))],
);

function filterOf(depth) {
  if (depth === 0) return condition;
  const inner = filterOf(depth - 1);
  return weighted(
    [3, condition],
    [3, joined(inner, pick(' and ', ' or ', '\nOR '), inner)],
    [2, joined(pick('(', 'not (', 'NOT('), inner, pick(')'))],
  );
}

/** The text of a valid filter. */
export const filter = filterOf(3);

const paths = (item, most) => listOf(item, most, 1).map((items) => items.join(', '));
export const mask = weighted([9, paths(path, 3)], [1, pick('*', 'uuid', 'spec.a,*', 'meta')]);
export const sort = merged(
  some(9, { path: paths(joined(path, pick('', '', ' asc', ' desc')), 3) }),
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

/** Valid list parameters. */
export const listParameters = merged(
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

function specOf(depth) {
  const plain = merged(
    fc.record({ kind: pick('Finding', ...KINDS), list_parameters: listParameters }),
  );
  if (depth === 0) return plain;
  const side = weighted(
    [3, pick('uuid', 'spec.ref', 'meta.parent_uuid', 'spec.finding_tags', 'spec.n')],
    [1, path],
  );
  const reference = merged(
    fc.record({ query_spec: specOf(depth - 1) }),
    some(6, { connect_from: side, connect_to: side }),
    some(3, { keep: pick('matched', 'unmatched') }),
  );
  const named = (one, i) =>
    i === 0 ? one : { ...one, query_spec: { ...one.query_spec, return_as: '__proto__' } };
  return merged(
    plain,
    some(4, { references: listOf(reference, 2, 1).map((all) => all.map(named)) }),
  );
}

/** A valid query spec, with references up to two deep. */
export const querySpec = specOf(2);
