import { compileFilter, createEngine, fromRows } from 'trommel';
import { findings } from 'trommel/testing';
import { describe, expect, test } from 'vitest';
import { refusal } from '../engine/support.js';

const all = async (iterable) => {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
};

const orders = [
  { uuid: 'z', total: 30n, placed: new Date('2024-03-01'), lines: [{ at: new Date(0), n: 1n }] },
  { uuid: 'a', total: 5, placed: new Date('2024-01-01'), note: undefined },
  { uuid: 'z', total: 30, placed: '2024-02-01T00:00:00Z', row: 'own' },
  { total: 2n ** 63n + 1n, placed: new Date(NaN), ratio: NaN },
];
const positions = (objects) => objects.map((object) => orders.indexOf(object));
const found = async (parameters) =>
  positions((await fromRows(orders).list(parameters)).list.objects);

test("gives the caller's own objects, in array order where nothing else decides", async () => {
  expect(await found()).toEqual([0, 1, 2, 3]);
  expect(await found({ sort: { path: 'total desc' } })).toEqual([3, 0, 2, 1]);
  expect(await found({ sort: { path: 'placed desc' }, page_size: 3 })).toEqual([0, 2, 1]);
  expect(positions(await all(fromRows(orders).iterate({ filter: 'total > 10' })))).toEqual([
    0, 2, 3,
  ]);
});

test.each([
  ['uuid == z', [0, 2]],
  ['uuid not exists', [3]],
  ['row == own', [2]],
  ['total == 30', [0, 2]],
  ['total == 9223372036854775809', [3]],
  ['total == 9223372036854775808', []],
  ['total * 2 == 60', [0, 2]],
  ['placed > date(2024-01-15)', [0, 2]],
  ['placed == 2024-01-01', [1]],
  ['placed exists', [0, 1, 2]],
  ['placed.getTime exists or ratio exists or note exists', []],
  ['part(placed, month) == 3', [0]],
  ['lines any (at < date(1971-01-01) and n == 1)', [0]],
])('%s, here and in compileFilter', async (filter, expected) => {
  expect(await found({ filter })).toEqual(expected);
  expect(positions(orders.filter(compileFilter(filter)))).toEqual(expected);
});

test('groups, sums and selects Dates and bigints', async () => {
  const rows = fromRows(orders.slice(0, 3));
  const summary = { by: 'total', measures: 'count() as n, sum(total) as sum, max(placed) as last' };
  expect((await rows.list({ summary })).summary_response.rows).toEqual(
    expect.arrayContaining([{ total: 30, n: 2, sum: 60, last: '2024-03-01T00:00:00.000Z' }]),
  );
  const group = { aggregation_paths: 'lines', show_aggregation_uuids: true };
  const { groups } = (await rows.list({ group })).group_response;
  const key = '[{"key":"lines","value":[{"at":"1970-01-01T00:00:00.000Z","n":1}]}]';
  expect(groups[key].aggregation_uuids).toEqual(['z']);
  const [masked] = (await rows.list({ mask: 'placed' })).list.objects;
  expect(masked).toEqual({ uuid: 'z', placed: orders[0].placed });
});

test.each([undefined, { path: 'total desc' }])(
  'pages by cursor and by id, sorted by %j',
  async (sort) => {
    const rows = fromRows(orders);
    const seen = [];
    for (let page_cursor = 'start'; page_cursor;) {
      const { list } = await rows.list({ sort, page_size: 1, page_cursor });
      seen.push(...positions(list.objects));
      page_cursor = list.response.next_page_cursor;
    }
    expect(seen).toEqual(await found({ sort }));
    expect(await found({ sort, page_id: 'a' })).toEqual(seen.slice(seen.indexOf(1) + 1));
  },
);

describe('answers as an engine does', async () => {
  const data = [...findings(600)].sort((a, b) => (a.uuid < b.uuid ? -1 : 1));
  const engine = await createEngine({ kinds: [{ kind: 'Thing' }] });
  await engine.load('Thing', data);
  const value = { aggregation_value_field: 'meta.create_time', aggregation_operator: 'max' };
  const window = { start_time: '2020-01-01', end_time: '2030-01-01' };
  test.each([
    { filter: 'spec.level != FINDING_LEVEL_LOW', total: true, page_token: 7, mask: 'spec.level' },
    { filter: 'not (size(spec.finding_tags) > 2 or meta.create_time == field(meta.update_time))' },
    { select: 'lower(spec.level) as level, meta.name', sort: { path: 'level desc, meta.name' } },
    {
      group: {
        aggregation_paths: 'spec.level',
        unique_count_paths: 'uuid',
        show_aggregation_uuids: true,
        ...value,
      },
    },
    {
      group_by_time: {
        aggregation_paths: 'meta.create_time',
        interval: 'GROUP_BY_TIME_INTERVAL_YEAR',
        ...window,
      },
    },
    {
      summary: {
        by: 'bucket(meta.create_time, year)',
        measures: 'count(), max(size(spec.finding_tags))',
      },
    },
  ])('%j', async (parameters) => {
    expect(await fromRows(data).list(parameters)).toEqual(
      await engine.everywhere().list('Thing', parameters),
    );
  });
});

test('explain names the paths as they were written', async () => {
  const { hints } = await fromRows(orders).explain({ filter: 'totl > 10' });
  expect(hints[0].message).toMatch(/totl.* "?total/);
});

test('refuses what is no list of objects, and a mistyped parameter', async () => {
  expect(() => fromRows({})).toThrow('Expected a list');
  expect(() => fromRows([{}, null])).toThrow('Row [1] must be an object');
  expect((await refusal(fromRows([]).list({ filtre: 'a' }))).reason).toBe('UNKNOWN_PARAMETER');
  expect((await fromRows([]).list()).list.objects).toEqual([]);
});

test("a class's own fields are read, and its getters are not, by every kind of request", async () => {
  class Order {
    n = 2;
    get total() {
      return 5;
    }
  }
  const rows = fromRows([new Order()]);
  const count = async (filter) => (await rows.list({ filter, count: true })).count_response.count;
  expect([await count('n == 2'), await count('total == 5')]).toEqual([1, 0]);
  expect((await rows.list({ select: 'n, total' })).list.objects).toEqual([{ n: 2, total: null }]);
});
