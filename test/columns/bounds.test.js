// Requests that are within every limit on their own size, and could still take too much.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createEngine } from 'trommel';
import { memory } from 'trommel/memory';
import { sqlite } from 'trommel/sqlite';
import { expect, onTestFinished, test } from 'vitest';

const range = (count, make = (i) => i) => Array.from({ length: count }, (_, i) => make(i));

async function open(rows, options) {
  const engine = await createEngine(options);
  await engine.load('Finding', rows, { namespace: 'acme' });
  return engine.namespace('acme');
}
const reasonOf = (promise) => promise.then(() => 'answered').catch(({ reason }) => reason);
const selfJoin = (path, return_as = 'n') => ({
  connect_from: path,
  connect_to: path,
  query_spec: { kind: 'Finding', list_parameters: { count: true }, return_as },
});

test.each([
  [20, 'answered'],
  [19, 'RESPONSE_TOO_LARGE'],
])('20 results of references, with %i allowed: %s', async (referenceResults, outcome) => {
  const acme = await open(
    range(10, () => ({ k: 1 })),
    { limits: { referenceResults } },
  );
  const references = [selfJoin('k', 'a'), selfJoin('k', 'b')];
  expect(await reasonOf(acme.query({ kind: 'Finding', references }))).toBe(outcome);
});

test.each([
  [2048, 'answered'],
  [2049, 'LIMIT_EXCEEDED'],
])('a group path of %i two-byte letters: %s', async (length, outcome) => {
  const group = { aggregation_paths: 'é'.repeat(length) };
  expect(await reasonOf((await open([])).list('Finding', { group }))).toBe(outcome);
});

test.each([{ show_aggregation_uuids: true, limit: 1 }, { unique_count_paths: 'uuid' }])(
  'groups by element do not gather without bound for %j',
  async (more) => {
    const acme = await open(
      range(50, () => ({ t: range(10) })),
      { limits: { responseItems: 100 } },
    );
    const grouped = (aggregation_paths) =>
      reasonOf(acme.list('Finding', { group: { aggregation_paths, unwind: true, ...more } }));
    expect([await grouped('t'), await grouped('t,t')]).toEqual(['answered', 'RESPONSE_TOO_LARGE']);
  },
);

test('only the groups that a limit keeps count towards the response', async () => {
  const rows = range(20, (i) => ({ k: i % 2, g: i % 10 }));
  const acme = await open(rows, { limits: { groups: 30, responseItems: 60 } });
  const group = { aggregation_paths: 'g', limit: 1, unique_value_paths: 'uuid' };
  const query_spec = { kind: 'Finding', list_parameters: { group } };
  const references = [{ connect_from: 'k', connect_to: 'k', query_spec }];
  expect(await reasonOf(acme.query({ kind: 'Finding', references }))).toBe('answered');
});

test('rows with very many distinct keys join', async () => {
  const rows = [0, 15_000, 40_000].map((first) => ({
    ids: range(20_000, (i) => `id${first + i}`),
  }));
  const { list } = await (
    await open(rows)
  ).query({ kind: 'Finding', references: [selfJoin('ids')] });
  expect(list.objects.map(({ meta }) => meta.references.n.count_response.count)).toEqual([2, 2, 1]);
});

test.each([
  [[1e308, 1e308, -1e308, 5], 1e308],
  [[1e308, -1e308, 5, 1e308], 1e308],
  [[1e308, 1e308, 5, -1e308, -1e308], 5],
])('the sum of %j does not overflow on the way', async (n, sum) => {
  const group = { aggregation_paths: 'g', aggregation_value_field: 'n' };
  const { group_response } = await (await open([{ n }])).list('Finding', { group });
  expect(Object.values(group_response.groups)[0].aggregation_value.value).toBe(sum);
});

test('an abort ends a query that waits for a slow store', async () => {
  const store = memory();
  let gate;
  const acme = await open([{ uuid: 'a' }], {
    storage: { ...store, get: async (...args) => (await gate, store.get(...args)) },
  });
  let unblock;
  gate = new Promise((resolve) => (unblock = resolve));
  const controller = new AbortController();
  const listing = acme.list('Finding', { filter: 'uuid == a' }, { signal: controller.signal });
  setImmediate(() => controller.abort());
  expect(await reasonOf(listing)).toBe('CANCELLED');
  unblock();
  expect((await acme.list('Finding', { filter: 'uuid == a' })).list.objects).toHaveLength(1);
});

test('a child that many parents share is read from the store once', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'trommel-bounds-'));
  const engine = await createEngine({ storage: sqlite(join(folder, 'store.db')) });
  onTestFinished(() => engine.close().then(() => rmSync(folder, { recursive: true })));
  await engine.load('Finding', [{ k: 1 }, { k: 1 }]);
  const references = [{ connect_from: 'k', connect_to: 'k', query_spec: { kind: 'Finding' } }];
  const { list } = await engine
    .everywhere()
    .query({ kind: 'Finding', references }, { borrow: true });
  const [first, second] = list.objects.map(({ meta }) => meta.references.Finding.list.objects[0]);
  expect(first).toBe(second);
});

test('engines that share a store each sort by their own declared order', async () => {
  const storage = memory();
  const declaring = (order) => ({ storage, kinds: [{ kind: 'Finding', orders: { v: order } }] });
  const one = await open(
    range(200, (i) => ({ v: 'ab'[i % 2] })),
    declaring(['a', 'b']),
  );
  const other = await open([], declaring(['b', 'a']));
  const first = async (acme) =>
    (await acme.list('Finding', { sort: { path: 'v' } })).list.objects[0].v;
  expect([await first(one), await first(other)]).toEqual(['a', 'b']);
});
