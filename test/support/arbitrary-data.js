// Values come from small pools, so that filters match, keys tie and references connect.
import fc from 'fast-check';
import { listOf, merged, pick, some, weighted } from './combinators.js';
import { LEVELS } from './naive-values.js';

export const NOW = '2024-06-15T12:00:00Z';
export const KINDS = ['Finding', 'Project', 'Policy'];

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
  '2024-03-31T01:30:00Z',
  '2024-03-31T23:59:59Z',
  '2023-10-29T01:30:00Z',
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
export const NUMBERS = [0, 1, 1, 2, -1, 10, 1.5, 0.1, 0.2, -2.5, 1e-7, 1e19, 1e21, 2 ** 53];
export const DIGITS = [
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

/** What the functions read: lists, amounts, versions and times as people write them. */
const WRITTEN = [
  'a, b,,A',
  'b,1.5',
  '$1,234.50',
  '12%',
  '+.5',
  'v1.2.0',
  '1.2',
  '1.10',
  '1.2.0-rc.9',
  '1.2-rc.10+b',
  '1.2-rc',
  '9/6/2022 14:05',
  '31/3/2024 02:30',
  'Jan 5, 2021 2:05 PM',
];

export const time = pick(...TIMES);
export const level = pick(...LEVELS, 'FINDING_LEVEL_NEW');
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
  [1, pick(...WRITTEN)],
);
export const scalar = weighted([5, text], [3, pick(...NUMBERS)], [1, fc.boolean()]);
export const key = weighted(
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
      w: mostly(pick(...WRITTEN)),
      items: listOf(some(8, { a: pick('a', 'b', 1, 2, [1, 2]), b: pick(1, 2, '1.5', 'b', {}) }), 3),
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
