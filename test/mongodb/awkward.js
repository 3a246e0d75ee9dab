// Random objects and queries made of what MongoDB treats differently from Trommel.
import fc from 'fast-check';

const pick = (...values) => fc.constantFrom(...values);
const some = (arbitrary, maxLength, minLength = 0) => fc.array(arbitrary, { minLength, maxLength });
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const quoted = (text) => `"${text.replace(/["\\]/g, '\\$&')}"`;

const ODD_KEYS = [
  '0',
  '$gt',
  'a.b',
  '',
  '_id',
  '__proto__',
  'constructor',
  'a/',
  'a@',
  '\0',
  '\ud800',
];
const key = fc.oneof({ arbitrary: pick('a', 'b'), weight: 7 }, pick(...ODD_KEYS));

export const TIMES = [
  ...[
    '2024-01-01',
    '2024-01-01T00:00:00Z',
    '2024-01-01T02:00:00+02:00',
    '1969-12-31T23:59:59.9995Z',
  ],
  ...['2024-01-01T00:00:00.000000001Z', '2023-12-31T23:59:59.999999999Z', '2024-03-10 12:30:00z'],
  ...['2024-01-01T00:00', '2024-01-01 02:00:00.000000001 +0200', '2024-03-10 12:30:00 UTC'],
  ...['0001-01-01', '1500-02-28T12:00:00Z', '1999-12-31', '9999-12-31T23:59:59.999999999Z'],
];
const INTEGERS = [
  '0',
  '-0',
  '1',
  '5',
  '-7',
  '9007199254740992',
  '9007199254740993',
  '99999999999999999999',
];
const DECIMALS = ['-0.0', '0.1', '1.0', '1.50', '-7.25', '4294967297.0', '9007199254740993.0'];
const TEXTS = ['', 'a', 'A', 'b', 'a\0b', '$a', 'true', '1.5', '2024-02-30', 'high', 'low', 'a\n'];
const SURROGATES = ['\ud7ff', '\ud800', '\udfff', '\ue000', '\uffff', '😀'];
const NUMBERS = [
  0,
  1,
  5,
  -7,
  0.1,
  0.2,
  1.5,
  2 ** 32,
  2 ** 32 + 1,
  2 ** 53,
  1e20,
  -1e300,
  1e300,
  5e-324,
];
const text = fc.oneof(
  pick(...TEXTS),
  pick(...TIMES),
  pick(...INTEGERS),
  pick(...DECIMALS),
  pick(...SURROGATES),
);
const scalar = fc.oneof(
  { arbitrary: text, weight: 4 },
  pick(...NUMBERS),
  pick(true, false, 1, 'a'),
);

const mapOf = (inner, most) => some(fc.tuple(key, inner), most).map(Object.fromEntries);

/** A tidy value holds no list of maps, lists or nulls, so MongoDB can group by any part of it. */
function valueOf(tidy, depth) {
  const leaves = [{ arbitrary: scalar, weight: 4 }, some(scalar, 3), pick(null)];
  if (depth === 0) return fc.oneof(...leaves);
  const inner = valueOf(tidy, depth - 1);
  const maps = { arbitrary: mapOf(inner, 3), weight: 3 };
  return fc.oneof(...leaves, maps, ...(tidy ? [] : [{ arbitrary: some(inner, 3), weight: 3 }]));
}

const UUIDS = [
  ...'abcdefghijklmnopqrstuvwxyz',
  '1',
  '5',
  '2024-01-01',
  '$a',
  '\ud800',
  '\uffff',
  '😀',
];
const namespace = pick('n', 'n.a', 'n.a', 'n.a.b', 'n.a.b', 'n.a-b', 'n.ab');

export const KINDS = [
  {
    kind: 'Thing',
    path: 'things',
    propagates: true,
    listPaths: ['b'],
    orders: { a: ['low', '5', 'high', '2024-01-01'] },
  },
];

export function things(tidy) {
  const value = valueOf(tidy, 2);
  const thing = (uuid) =>
    fc
      .tuple(namespace, fc.boolean(), value, value, mapOf(value, 1))
      .map(([name, propagate, a, b, more]) => ({
        ...more,
        uuid,
        tenant_meta: { namespace: name },
        propagate,
        a,
        b,
      }));
  return fc.tuple(...UUIDS.map(thing));
}

const path = fc.oneof(
  { arbitrary: pick('a', 'b'), weight: 6 },
  { arbitrary: some(key, 3, 1).map((keys) => keys.map(quoted).join('.')), weight: 4 },
  pick('uuid'),
);
const paths = (most, least) => some(path, most, least).map(String);

const literal = fc.oneof(
  { arbitrary: text.map(quoted), weight: 3 },
  pick(...NUMBERS, ...INTEGERS, '9007199254740992.5', '-0.5', '1e40', 'true', 'false').map(String),
  pick(...TIMES.map((time) => `date("${time}")`), 'now(-999999w)', 'now(999999w)'),
);
const pattern = pick('a', '(?i)^a$', '^.$', '^\\d+$', '2024.*Z', '^[^a]', '');
const condition = fc
  .oneof(
    { arbitrary: fc.tuple(path, pick('==', '!=', '<', '<=', '>', '>='), literal), weight: 5 },
    fc.tuple(
      path,
      pick('in', 'not in'),
      some(literal, 6).map((list) => `[${list}]`),
    ),
    fc.tuple(path, pick('exists', 'not exists')),
    fc.tuple(path, pick('matches'), pattern.map(quoted)),
  )
  .map((words) => words.join(' '));
const joined = (part) =>
  fc
    .tuple(part, pick('and', 'or', 'or not', 'and not'), part)
    .map(([a, word, b]) => `(${a}) ${word} (${b})`);
const filter = fc.oneof(
  { arbitrary: condition, weight: 2 },
  joined(condition),
  joined(joined(condition)),
);

const measures = {
  show_aggregation_uuids: fc.boolean(),
  aggregation_value_field: maybe(path),
  aggregation_operator: pick('sum', 'avg', 'min', 'max'),
};
const uniques = { unique_count_paths: paths(2), unique_value_paths: paths(1) };
const term = fc.tuple(path, pick('asc', 'desc')).map((words) => words.join(' '));
const outputs = fc.oneof(
  fc.constant({ count: true }),
  fc.record({
    sort: fc.record({ path: some(term, 2).map(String) }),
    page_size: pick(0, 1, 3),
    page_token: pick(0, 0, 1, 4),
    page_id: maybe(pick(...UUIDS, 'gone')),
  }),
  fc.record({
    count: fc.boolean(),
    group: fc.record({
      aggregation_paths: paths(2, 1),
      unwind: fc.boolean(),
      limit: pick(0, 0, 2),
      ...measures,
      ...uniques,
    }),
  }),
  fc.record({
    group: fc.record(uniques),
    group_by_time: fc.record({
      aggregation_paths: paths(2, 1),
      interval: pick(...'YEAR QUARTER MONTH WEEK DAY HOUR MINUTE SECOND'.split(' ')).map(
        (name) => `GROUP_BY_TIME_INTERVAL_${name}`,
      ),
      group_size: pick(1, 2, 7, 100_000),
      start_time: maybe(pick(...TIMES)),
      end_time: fc.oneof(pick(...TIMES), pick(TIMES.at(-1))),
      mode: pick('count', 'sum'),
      ...measures,
    }),
  }),
);

function specOf(depth) {
  const reference = () =>
    fc.record({
      connect_from: path,
      connect_to: path,
      keep: pick(undefined, undefined, undefined, 'matched', 'unmatched'),
      query_spec: specOf(depth - 1),
    });
  const references =
    depth === 0 ? fc.constant([]) : fc.oneof(fc.constant([]), some(reference(), 2));
  return fc
    .tuple(maybe(filter), pick(true, true, false), outputs, references)
    .map(([filter, traverse, output, all]) => ({
      kind: 'Thing',
      list_parameters: { filter, traverse, ...(!all.some(({ keep }) => !keep) && output) },
      references: all.map((one, i) => ({
        ...one,
        query_spec: { ...one.query_spec, return_as: `r${i}` },
      })),
    }));
}

/** References that differ only in their filters, and so can be counted in one pass. */
const siblings = fc.tuple(path, path, some(maybe(filter), 4, 2)).map(([from, to, filters]) => ({
  kind: 'Thing',
  list_parameters: { traverse: true },
  references: filters.map((filter, i) => ({
    connect_from: from,
    connect_to: to,
    query_spec: { kind: 'Thing', return_as: `r${i}`, list_parameters: { filter, count: true } },
  })),
}));

export const query = fc.record({
  namespace: pick('n', 'n', 'n.a', 'n.a.b'),
  spec: fc.oneof(
    { arbitrary: specOf(0), weight: 4 },
    { arbitrary: specOf(2), weight: 3 },
    siblings,
  ),
});
