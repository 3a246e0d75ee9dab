import { RE2JS } from 're2js';
import { expect, test, vi } from 'vitest';
import { engineWith, rowsOf } from '../support/small-engine.js';

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const listing = (parameters) => ({ kind: 'Finding', list_parameters: parameters });
const SELF = { connect_from: 'uuid', connect_to: 'uuid' };
const nested = (depth) => ({
  kind: 'Finding',
  references: depth > 0 ? [{ ...SELF, query_spec: nested(depth - 1) }] : [],
});
const beside = (count, parameters) => ({
  kind: 'Finding',
  references: times(count, (i) => ({
    ...SELF,
    query_spec: { ...listing(parameters?.(i)), return_as: `r${i}` },
  })),
});

const pastLimit = (name, code = 3) => ({ code, message: expect.stringContaining(`limit ${name}`) });

test.each([
  ['filterBytes', 2 ** 20, (n) => listing({ filter: `v != ${'x'.repeat(n - 5)}` })],
  [
    'filterDepth',
    64,
    (n) => listing({ filter: `${'(v exists or '.repeat(n)}v exists${')'.repeat(n)}` }),
  ],
  [
    'filterConditions',
    2000,
    (n) => listing({ filter: times(n, (i) => `p${i} != 1`).join(' and ') }),
  ],
  ['listValues', 50_000, (n) => listing({ filter: `v in [${times(n, (i) => i)}]` })],
  ['regexBytes', 4096, (n) => listing({ filter: `not (v matches ${'x'.repeat(n)})` })],
  ['maskBytes', 65_536, (n) => listing({ mask: 'm'.repeat(n) })],
  ['listPaths', 100, (n) => listing({ sort: { path: times(n, (i) => `p${i}`).join() } })],
  ['groupSize', 100_000, (n) => listing({ group_by_time: { group_size: n } })],
  ['referenceDepth', 8, nested],
  ['references', 64, beside],
])('%s is %i, or what the engine is given', async (name, usual, make) => {
  for (const [size, limits] of [[usual], [7, { [name]: 7 }]]) {
    const acme = (await engineWith({ Finding: rowsOf([1]) }, { limits })).namespace('acme');
    expect((await acme.query(make(size))).list.objects).toHaveLength(1);
    await expect(acme.query(make(size + 1))).rejects.toMatchObject(pastLimit(name));
  }
});

const DAYS = ['2024-01-01', '2024-01-02', '2024-01-03'];

test.each([
  ['responseItems', 3, listing({})],
  ['responseItems', 9, beside(2)],
  [
    'responseItems',
    3,
    listing({ group: { aggregation_paths: 'none', show_aggregation_uuids: true } }),
  ],
  [
    'responseItems',
    6,
    listing({ group: { aggregation_paths: 'none', unique_value_paths: 'v,uuid' } }),
  ],
  ['groups', 3, listing({ group: { aggregation_paths: 'v' } })],
  ['groups', 3, listing({ group_by_time: { aggregation_paths: 'v' } })],
  ['groups', 6, beside(2, () => ({ group: { aggregation_paths: 'v' } }))],
])('%s counts %i in %j', async (name, size, spec) => {
  const answer = async (limit) =>
    (await engineWith({ Finding: rowsOf(DAYS) }, { limits: { [name]: limit } }))
      .namespace('acme')
      .query(spec);
  expect(await answer(size)).toEqual(await answer(undefined));
  await expect(answer(size - 1)).rejects.toMatchObject(pastLimit(name, 8));
});

test('one object cannot unwind into more groups than the limit', async () => {
  const engine = await engineWith(
    { Finding: rowsOf([times(1000, (i) => i)]) },
    { limits: { groups: 10_000 } },
  );
  const group = { aggregation_paths: 'v,v,v,v', unwind: true };
  await expect(engine.namespace('acme').list('Finding', { group })).rejects.toMatchObject({
    code: 8,
  });
});

test.each([
  [
    'objectBytes',
    16 * 2 ** 20,
    (n, row) => ({ ...row, v: 'x'.repeat(n - JSON.stringify({ ...row, v: '' }).length) }),
  ],
  [
    'objectDepth',
    100,
    (n, row) => ({ ...row, v: JSON.parse('['.repeat(n - 1) + ']'.repeat(n - 1)) }),
  ],
])('%s is %i', async (name, size, make) => {
  const engine = await engineWith({});
  const row = { uuid: 'a', tenant_meta: { namespace: 'acme' } };
  expect(await engine.load('Finding', [make(size, row)])).toBe(1);
  await expect(engine.load('Finding', [make(size + 1, row)])).rejects.toMatchObject(
    pastLimit(name),
  );
});

test('the deepest filter that an option allows can be run and explained', async () => {
  const engine = await engineWith({ Finding: rowsOf([1, 2]) }, { limits: { filterDepth: 1e6 } });
  const filter = `${'not (v == 3 or v exists and '.repeat(200)}v == 1${')'.repeat(200)}`;
  expect(await engine.namespace('acme').list('Finding', { filter, count: true })).toEqual({
    count_response: { count: 1 },
  });
  expect((await engine.namespace('acme').explain('Finding', { filter })).matched).toBe(1);
});

test('the references of a query share one budget for regular expressions', async () => {
  const acme = (await engineWith({})).namespace('acme');
  const parameters = () => ({ filter: 'v matches "[ab]{1000}[cd]{1000}[ef]{1000}"' });
  expect((await acme.query(beside(30, parameters))).list.objects).toEqual([]);
  await expect(acme.query(beside(40, parameters))).rejects.toMatchObject(pastLimit('regexProgram'));
});

test('a hostile regular expression finishes', async () => {
  const engine = await engineWith({ Finding: rowsOf([`${'a'.repeat(50_000)}!`, 'aaa']) });
  const response = await engine
    .namespace('acme')
    .list('Finding', { filter: 'v matches "^(a+)+$"', count: true });
  expect(response.count_response.count).toBe(1);
});

test.each([
  [undefined, 1],
  [new DOMException('Too slow', 'TimeoutError'), 4],
])('a signal aborted with %s stops a long query', async (reason, code) => {
  const rows = times(20_000, (i) => ({ v: `${i} ${'ab'.repeat(200)}` }));
  const acme = (await engineWith({ Finding: rows })).namespace('acme');
  const controller = new AbortController();
  const original = RE2JS.prototype.test;
  let searches = 0;
  // The abort comes from a timer, which can only fire if the query lets go of the thread.
  const spy = vi.spyOn(RE2JS.prototype, 'test').mockImplementation(function (text) {
    if (searches++ === 0) setTimeout(() => controller.abort(reason));
    return original.call(this, text);
  });
  const parameters = { filter: 'v matches "[a-z]{5}[0-9]"', count: true };
  await expect(
    acme.list('Finding', parameters, { signal: controller.signal }),
  ).rejects.toMatchObject({ code });
  spy.mockRestore();
  expect(searches).toBeLessThan(rows.length / 2);
  await expect(acme.list('Finding', {}, { signal: controller.signal })).rejects.toMatchObject({
    code,
  });
  expect((await acme.list('Finding', { count: true })).count_response.count).toBe(rows.length);
});
