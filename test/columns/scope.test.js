// What a query reads, holds and tests, in counts of work.
import { createEngine } from 'trommel';
import { memory } from 'trommel/memory';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { DISK_STORES, engineOn, freshPath } from '../stores/support.js';

/** Every value that a condition on a path has been asked about. */
const tested = vi.hoisted(() => new Set());
vi.mock('../../src/filter/value-test.js', async (original) => {
  const rules = await original();
  const watched =
    (make) =>
    (...given) => {
      const test = make(...given);
      return { ...test, holds: (value) => (tested.add(value), test.holds(value)) };
    };
  return {
    ...rules,
    valueTest: watched(rules.valueTest),
    computedTest: watched(rules.computedTest),
  };
});

const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const rowsOf = (namespace, count, more) =>
  range(count, (i) =>
    JSON.stringify({
      uuid: `${namespace}-${i}`,
      tenant_meta: { namespace },
      spec: { name: `${namespace} ${i % 5}`, n: i, ...more },
    }),
  );
const count = async (reads, filter) =>
  (await reads.list('Finding', { filter, count: true })).count_response.count;
const callerIn = (...names) => ({
  caller: { name: 'a', source: 'b', reach: names.map((namespace) => ({ namespace })) },
});

const STORES = [['memory', memory], ...DISK_STORES];

describe.each(STORES)('%s', (_, open) => {
  test('a query reads, holds and tests only the rows in reach', async () => {
    const engine = await engineOn(open === memory ? memory() : open(freshPath(), { flush: false }));
    await engine.load('Finding', [
      ...rowsOf('other', 300, { big: 'x'.repeat(2000) }),
      ...rowsOf('acme.a', 20),
      ...rowsOf('acme.b', 200),
    ]);
    // Columns that hold every value exist already.
    expect(await count(engine.everywhere(), 'spec.name matches "1$"')).toBe(104);
    const before = engine.stats();
    tested.clear();
    const mine = engine.everywhere(callerIn('acme.a'));
    expect(await count(mine, 'spec.name matches "1$" and lower(spec.name) != X')).toBe(4);
    expect(await count(mine, 'uuid in ["other-1", "acme.a-1"] and spec.name matches "1$"')).toBe(1);
    expect([...tested].filter((value) => !/^acme\.a/i.test(value))).toEqual([]);
    expect(tested).toContain('acme.a 1');
    await mine.list('Finding', { group: { aggregation_paths: 'spec' } });
    expect(engine.stats().objectsIndexed - before.objectsIndexed).toBe(2 * 20);
    expect(engine.stats().columnBytes - before.columnBytes).toBeLessThan(20_000);
  });

  test('scopes follow writes and compactions, their own and those of others', async () => {
    const engine = await engineOn(open === memory ? memory() : open(freshPath(), { flush: false }));
    const sizes = { big: 1500, small: 200, idle: 30 };
    const rounds = { big: 0, small: 0, idle: 0 };
    const write = (name) =>
      engine.load('Finding', rowsOf(name, sizes[name], { round: ++rounds[name] }));
    async function check(name) {
      const filter = `spec.round == ${rounds[name]} and spec.n >= 10`;
      expect(await count(engine.namespace(name), filter)).toBe(sizes[name] - 10);
      expect(await count(engine.namespace(name), '')).toBe(sizes[name]);
    }
    for (const name of Object.keys(sizes)) await write(name).then(() => check(name));
    for (const name of ['small', 'small', 'small', 'big', 'small', 'big']) {
      await write(name);
      await check(name);
      if (name === 'big') await write('idle');
    }
    for (const name of Object.keys(sizes)) await check(name);
    expect(engine.stats().compactions).toBeGreaterThan(1);
  });
});

test.each(DISK_STORES)('%s: each scope has its own saved columns', async (_, open) => {
  const path = freshPath();
  const answers = async (engine) => [
    await count(engine.namespace('a'), 'spec.n < 150'),
    await count(engine.namespace('b'), 'spec.n < 150'),
    await count(engine.everywhere(), 'spec.n < 150'),
  ];
  const first = await engineOn(open(path, { flush: false }));
  await first.load('Finding', [...rowsOf('a', 100), ...rowsOf('b', 200)]);
  expect(await answers(first)).toEqual([100, 150, 250]);
  await first.close();
  const second = await engineOn(open(path));
  expect(await answers(second)).toEqual([100, 150, 250]);
  expect(second.stats()).toMatchObject({ objectsPlaced: 0, objectsIndexed: 0 });
});

test('no condition meets the record of a namespace out of reach', async () => {
  const engine = await engineOn(memory());
  await engine.load('Finding', [...rowsOf('acme.mine', 1), ...rowsOf('acme.secret', 1)]);
  tested.clear();
  const mine = engine.everywhere(callerIn('acme', 'acme.mine'));
  const { list } = await mine.list('Namespace', { filter: 'meta.name matches "e"' });
  expect(list.objects.map(({ meta }) => meta.name)).toEqual(['mine']);
  expect(tested).not.toContain('secret');
});

test("a caller's rule meets only their namespaces, and their filter only what the rule reaches", async () => {
  const engine = await engineOn(memory());
  const reach = [{ namespace: 'acme', filter: 'spec.name matches "1$"' }];
  const mine = engine.everywhere({ caller: { name: 'a', source: 'b', reach } });
  for (const round of [1, 2, 3]) {
    await engine.load('Finding', [...rowsOf('other', 20), ...rowsOf('acme', 400, { round })]);
    tested.clear();
    expect(await count(mine, `spec.n > 100 and spec.round == ${round}`)).toBe(60);
    expect([tested.has('acme 2'), tested.has(101)]).toEqual([true, true]);
    expect([tested.has('other 1'), tested.has(102)]).toEqual([false, false]);
  }
  expect(engine.stats().compactions).toBeGreaterThan(0);
});

test('the tables of scopes stay within the budget of the columns', async () => {
  const engine = await createEngine({ limits: { columnBytes: 20_000 } });
  onTestFinished(() => engine.close());
  await engine.load('Finding', rowsOf('acme', 10));
  for (let i = 0; i < 100; i++) expect(await count(engine.namespace(`n${i}`), '')).toBe(0);
  expect(engine.stats().columnBytes).toBeGreaterThan(15_000);
  expect(engine.stats().columnBytes).toBeLessThanOrEqual(20_000);
  expect(await count(engine.namespace('acme'), '')).toBe(10);
});
