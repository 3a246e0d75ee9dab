import { createEngine } from 'trommel';
import { describe, expect, test } from 'vitest';
import { NOW } from '../support/arbitraries.js';
import { FILTER_RULES } from '../support/filter-rules.js';
import { engineWith, rowsOf } from '../support/small-engine.js';

async function list(values, parameters) {
  const engine = await engineWith({ Finding: rowsOf(values) });
  return engine.namespace('acme').list('Finding', parameters);
}

const uuidsOf = ({ list: { objects } }) => objects.map(({ uuid }) => uuid).join('');
const counts = ({ group_response: { groups } }) =>
  Object.entries(groups).map(([key, group]) => [JSON.parse(key), group.aggregation_count.count]);

test.each(FILTER_RULES)('the filter %s', async (filter, holds, fails) => {
  const response = await list([...holds, ...fails], { filter });
  expect(response.list.objects.map(({ v }) => v)).toEqual(holds);
});

describe('order and pages', () => {
  const DESC = 'SORT_ENTRY_ORDER_DESC';
  const pairs = [
    { x: 1, y: 1 },
    { x: 2, y: 1 },
    { x: 1, y: 2 },
    { x: 2, y: 2 },
  ];

  test.each([
    [['x', '2024-01-01', '10', 9, true, false, null], { path: 'v' }, 'gfedcba'],
    [[1, null, '1', {}, 2], { path: 'v', order: DESC }, 'eacbd'],
    [[[1, 9], [5], [{}, 4]], { path: 'v' }, 'acb'],
    [[[1, 9], [5], [{}, 4]], { path: 'v desc' }, 'abc'],
    [pairs, { path: 'v.x, v.y desc' }, 'cadb'],
    [pairs, { path: 'v.x ASC,v.y', order: DESC }, 'cadb'],
    [pairs, { path: 'v.y,v.x', order: DESC }, 'dcba'],
    [pairs, { order: DESC }, 'abcd'],
  ])('%j by %j', async (values, sort, expected) => {
    expect(uuidsOf(await list(values, { sort }))).toBe(expected);
  });

  test.each([
    [{ page_size: 2 }, 'ab', { next_page_id: 'b', next_page_token: 2 }],
    [{ page_size: 1, page_id: 'a', page_token: 3 }, 'b', { next_page_id: 'b', next_page_token: 2 }],
    [{ page_id: 'bb' }, 'cd', {}],
    [{ page_token: 9 }, '', {}],
    [{ page_size: 2, disable_pagination: true }, 'ab', {}],
    [{ page_id: 'c', filter: 'v != 2', sort: { path: 'v' } }, 'ba', {}],
    [
      { page_size: 0, page_id: '', page_token: null, filter: null, sort: null, action: 'x' },
      'abcd',
      {},
    ],
  ])('%j', async (parameters, expected, response) => {
    const answer = await list([4, 3, 2, 1], parameters);
    expect([uuidsOf(answer), answer.list.response]).toEqual([expected, response]);
  });

  test.each([
    [undefined, 100],
    [0, 100],
    [500, 500],
    [501, 500],
  ])('page_size %s gives %i', async (size, length) => {
    expect((await list(Array(501).fill(1), { page_size: size })).list.objects).toHaveLength(length);
  });
});

test.each([
  [{ x: 1, y: 2 }, ' v.x , v.z ', { v: { x: 1 } }],
  [{ x: 1, y: 2 }, 'v.x,v', { v: { x: 1, y: 2 } }],
  [{ x: null }, 'v.x', { v: { x: null } }],
  [{ x: null }, 'v.x.y', {}],
  [[{ x: 1 }, 2, null, { y: 1 }, [3], [{ x: [] }]], 'v.x', { v: [{ x: 1 }, {}, [], [{ x: [] }]] }],
  [[{ y: 1 }, []], 'v.x', {}],
  [1, 'v.x,*', { v: 1, tenant_meta: { namespace: 'acme' } }],
])('%j under the mask %s', async (value, mask, kept) => {
  expect((await list([value], { mask })).list.objects).toEqual([{ uuid: 'a', ...kept }]);
});

describe('groups', () => {
  test.each([
    [[undefined, null, [], {}], 'v', {}, [[null, 4]]],
    [
      [1, '1', [1], [1, 2], [2, 1]],
      'v',
      {},
      [
        ['1', 1],
        [1, 1],
        [[1, 2], 1],
        [[1], 1],
        [[2, 1], 1],
      ],
    ],
    [
      [
        { a: 1, b: 2 },
        { b: 2, a: 1 },
      ],
      'v',
      {},
      [[{ a: 1, b: 2 }, 2]],
    ],
    [
      [[{ x: [1] }, { x: null }, { x: 1 }], [{ y: 1 }]],
      'v.x',
      {},
      [
        [[1, 1], 1],
        [null, 1],
      ],
    ],
    [[1], 'meta.tags', {}, [[[], 1]]],
    [[1], 'meta.tags', { unwind: true }, [[null, 1]]],
    [
      [[1, 1, [2]], 2, []],
      'v',
      { unwind: true },
      [
        [1, 1],
        [2, 2],
        [null, 1],
      ],
    ],
    [
      [{ x: [1, 2], y: [3, 4] }],
      'v.y,v.x',
      { unwind: true },
      [
        [3, 1, 1],
        [3, 2, 1],
        [4, 1, 1],
        [4, 2, 1],
      ],
    ],
    [
      ['c', 'b', 'a', 'd', 'd', 'c'],
      'v',
      { limit: 3 },
      [
        ['c', 2],
        ['d', 2],
        ['a', 1],
      ],
    ],
  ])('%j by %s with %j', async (values, paths, options, expected) => {
    const response = await list(values, {
      group: { aggregation_paths: paths, ...options },
      page_size: 1,
    });
    expect(
      counts(response).map(([key, count]) => [...key.map(({ value }) => value), count]),
    ).toEqual(expected);
  });

  test.each([
    [undefined, 15],
    ['min', 1],
    ['max', 10],
    ['avg', 3.75],
  ])('the operator %s gives %s', async (operator, value) => {
    const group = {
      aggregation_paths: 'none',
      aggregation_value_field: 'v',
      aggregation_operator: operator,
    };
    expect(await list([1, [2.5, '10'], '1.5', true], { group, count: true })).toEqual({
      count_response: { count: 4 },
      group_response: {
        groups: {
          '[{"key":"none","value":null}]': {
            aggregation_count: { count: 4 },
            aggregation_value: { value },
          },
        },
      },
    });
  });

  test('unique values come in sort order, maps last', async () => {
    const group = { aggregation_paths: 'none', unique_value_paths: 'v', unique_count_paths: 'v' };
    const response = await list([{ a: 1 }, ['x', 1, {}], '1', 1, true], { group });
    const [only] = Object.values(response.group_response.groups);
    expect([only.unique_values, only.unique_counts]).toEqual([
      { v: [true, '1', 1, 'x', { a: 1 }] },
      { v: { count: 5 } },
    ]);
  });

  test('without a grouping its options do nothing', async () => {
    expect(
      Object.keys(
        await list([1], { group: { show_aggregation_uuids: true, unique_count_paths: 'v' } }),
      ),
    ).toEqual(['list']);
  });
});

describe('time buckets', () => {
  test.each([
    ['YEAR', 1, '2023-12-31T23:30:00-01:00', '2024-01-01T00:00:00Z'],
    ['YEAR', 10, '1999-12-31', '1990-01-01T00:00:00Z'],
    ['YEAR', 100_000, '1999-12-31', '0001-01-01T00:00:00Z'],
    ['QUARTER', 1, '2024-06-01', '2024-04-01T00:00:00Z'],
    ['MONTH', 5, '2000-12-31', '2000-11-01T00:00:00Z'],
    ['WEEK', 2, '2024-03-23', '2024-03-10T00:00:00Z'],
    ['WEEK', 1, '2000-01-01', '1999-12-26T00:00:00Z'],
    ['WEEK', 1, '0001-01-02', '0001-01-01T00:00:00Z'],
    ['UNSPECIFIED', 0, '1969-12-31T23:59:59.9999Z', '1969-12-31T00:00:00Z'],
    ['HOUR', 7, '2000-01-02T03:59:59Z', '2000-01-01T21:00:00Z'],
    ['MINUTE', 15, '2024-01-01T00:29:59Z', '2024-01-01T00:15:00Z'],
    ['SECOND', 1, '2024-01-01T00:00:01.999999999Z', '2024-01-01T00:00:01Z'],
  ])('%s × %i puts %s in %s', async (unit, size, time, start) => {
    const options = {
      aggregation_paths: 'v',
      interval: `GROUP_BY_TIME_INTERVAL_${unit}`,
      group_size: size,
    };
    expect(counts(await list([time], { group_by_time: options }))).toEqual([[start, 1]]);
  });

  test('the window holds both its ends, to the nanosecond', async () => {
    const times = [
      '2024-06-15T00:00:00.000000001Z',
      '2024-06-15T00:00:00.000000002Z',
      NOW,
      NOW.replace('Z', '.000000001Z'),
    ];
    const options = { aggregation_paths: 'v', start_time: times[1], show_aggregation_uuids: true };
    const { groups } = (await list(times, { group_by_time: options })).group_response;
    expect(Object.values(groups)).toEqual([
      { aggregation_count: { count: 2 }, aggregation_uuids: ['b', 'c'] },
    ]);
  });

  test('paths pool their times, and a running total counts an object in each bucket', async () => {
    const values = [
      { x: '2024-01-01', y: ['2024-01-01T01:00:00Z', '2024-01-03'] },
      { y: '2024-01-03' },
    ];
    const response = await list(values, {
      group_by_time: { aggregation_paths: 'v.x,v.y', mode: 'sum' },
    });
    expect(counts(response).map(([, count]) => count)).toEqual([1, 3]);
  });
});

describe('references', () => {
  const below = { tenant_meta: { namespace: 'acme.sub' } };
  const data = {
    Project: rowsOf([[1, 2], '1', null, { x: 1 }, 3]).map((row) => ({
      ...row,
      meta: { references: { Old: 1 } },
    })),
    Finding: [...rowsOf([1, [2, 1], { x: 1 }]), { uuid: 'd', v: 3, ...below }],
  };
  const query = async (parameters, reference, inner) => {
    const references = [
      {
        connect_from: 'v',
        connect_to: 'v',
        query_spec: { kind: 'Finding', list_parameters: inner },
        ...reference,
      },
    ];
    return (await engineWith(data))
      .namespace('acme')
      .query({ kind: 'Project', list_parameters: parameters, references });
  };

  test('an error in a filter says whose filter it is', async () => {
    await expect(query({ filter: 'v ==' }, {}, {})).rejects.toMatchObject({
      field: 'list_parameters.filter',
    });
    await expect(query({}, {}, { filter: 'v ==' })).rejects.toMatchObject({
      reason: 'FILTER_SYNTAX',
      field: 'references[0].query_spec.list_parameters.filter',
    });
  });

  test.each([
    [{}, {}, ['ab', '', '', '', '']],
    [{ traverse: true }, {}, ['ab', '', '', '', 'd']],
    [{ traverse: true }, { traverse: false }, ['ab', '', '', '', '']],
    [{ mask: 'uuid', page_size: 1 }, { filter: 'v == 2', mask: 'uuid' }, ['b']],
  ])('parents %j, children %j', async (parameters, inner, expected) => {
    const { objects } = (await query(parameters, {}, inner)).list;
    expect(objects.map(({ meta }) => uuidsOf(meta.references.Finding))).toEqual(expected);
    expect(Object.keys(objects[0].meta.references)).toEqual(['Finding']);
  });

  test('keep applies before paging and counting', async () => {
    expect(uuidsOf(await query({ page_size: 2 }, { keep: 'unmatched' }))).toBe('bc');
    expect(await query({ count: true }, { keep: 'matched' }, { page_token: 9 })).toEqual({
      '@type': 'type.googleapis.com/trommel.v1.ListProjectsResponse',
      count_response: { count: 1 },
    });
  });
});

describe('the whole request is checked, with no data and whether or not a part is used', () => {
  const refused = async (spec) =>
    (await createEngine())
      .namespace('acme')
      .query(spec)
      .then(
        () => 'accepted',
        ({ code, field }) => [code, field],
      );

  test.each([
    [{ page_size: -1 }, 'page_size'],
    [{ page_token: 1.5 }, 'page_token'],
    [{ mask: 'a..b' }, 'mask'],
    [{ sort: { path: 'a sideways' } }, 'sort.path'],
    [{ sort: { order: 'UP' } }, 'sort.order'],
    [{ group: { unique_count_paths: 'a b' } }, 'group.unique_count_paths'],
    [{ group: { limit: -1 } }, 'group.limit'],
    [{ group: { aggregation_operator: 'median' } }, 'group.aggregation_operator'],
    [{ group_by_time: { interval: 'FORTNIGHT' } }, 'group_by_time.interval'],
    [{ group_by_time: { start_time: '2023-02-29' } }, 'group_by_time.start_time'],
    [{ group_by_time: { mode: 'avg' } }, 'group_by_time.mode'],
    [
      { group: { aggregation_paths: 'a' }, group_by_time: { aggregation_paths: 'a' } },
      'group.aggregation_paths',
    ],
    [{ filtre: 'a exists' }, 'filtre'],
  ])('%j', async (parameters, field) => {
    const spec = { kind: 'Finding', list_parameters: { ...parameters, count: true } };
    expect(await refused(spec)).toEqual([3, `list_parameters.${field}`]);
  });

  test.each([
    { query_spec: { kind: 'Fnding' } },
    { query_spec: { kind: 'Finding', list_parameters: { filter: 'a matches "("' } } },
    { query_spec: { kind: 'Finding' }, connect_to: 'a b' },
    { query_spec: { kind: 'Finding' }, keep: 'some' },
    {},
  ])('the reference %j', async (reference) => {
    const [code] = await refused({
      kind: 'Project',
      list_parameters: { count: true },
      references: [reference],
    });
    expect(code).toBe(3);
  });
});
