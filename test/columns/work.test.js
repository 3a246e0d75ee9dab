// These count work, to show that a shortcut is taken; none of them looks at a clock.
import { createEngine } from 'trommel';
import { describe, expect, test } from 'vitest';

const uuid = (i) => `u${String(i).padStart(6, '0')}`;
const row = (i, more) => ({ uuid: uuid(i), spec: { n: i % 10, name: `name ${i}`, ...more } });
const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));

async function open(count, options) {
  const engine = await createEngine(options);
  const load = (rows) => engine.load('Finding', rows, { namespace: 'acme' });
  await load(range(count, row));
  const acme = engine.namespace('acme');
  const matches = async (filter, read) =>
    (await acme.list('Finding', { filter, count: true }, read)).count_response.count;
  return { engine, acme, load, matches };
}

test('a get, and a filter that names its uuids, build no column', async () => {
  const { engine, acme, matches } = await open(100);
  await acme.get('Finding', uuid(3));
  expect(await matches(`uuid == ${uuid(3)}`)).toBe(1);
  expect(await matches(`spec.n > 3 and uuid in [${uuid(3)}, ${uuid(4)}, gone]`)).toBe(1);
  expect(engine.stats()).toMatchObject({ columnsBuilt: 0, objectsIndexed: 0 });
});

test('all the columns that a query lacks are built in one pass', async () => {
  const { engine, matches } = await open(5000);
  expect(await matches('spec.n == 1 and spec.name exists and spec.other not exists')).toBe(500);
  expect(engine.stats()).toMatchObject({ columnsBuilt: 4, objectsIndexed: 5000 });
});

test('a write adds one row to the columns, and rebuilds none', async () => {
  const { engine, acme, load, matches } = await open(5000);
  await matches('spec.n == 1');
  await load([row(0, { n: 1 })]);
  await acme.delete('Finding', uuid(11));
  await acme.delete('Finding', uuid(21));
  expect(await matches('spec.n == 1')).toBe(499);
  expect(engine.stats()).toMatchObject({ columnsBuilt: 2, objectsIndexed: 5001 });
});

test('replaced rows, and the values that only they held, are reclaimed', async () => {
  const { engine, load, matches } = await open(1000);
  const bytes = [];
  for (let round = 0; round < 30; round++) {
    await load(range(1000, (i) => row(i, { name: `${round} ${i}` })));
    expect(await matches(`spec.name == "${round} 7"`)).toBe(1);
    bytes.push(engine.stats().columnBytes);
  }
  expect(Math.max(...bytes)).toBeLessThan(3 * bytes[0]);
  expect(engine.stats().columnsBuilt).toBe(2);
});

describe('the column cache', () => {
  test('stays within its budget, and keeps what is in use', async () => {
    const { engine, load, matches } = await open(0, { limits: { columnBytes: 100_000 } });
    const paths = range(40, (i) => `p${i}`);
    await load(range(5000, (i) => row(i, Object.fromEntries(paths.map((path) => [path, i % 5])))));
    for (const path of paths) {
      expect(await matches(`spec.${path} == 1 and spec.n == 6`)).toBe(500);
      expect(engine.stats().columnBytes).toBeLessThanOrEqual(100_000);
    }
    expect(engine.stats().columnsBuilt).toBe(42);
  });

  test('with no budget still answers', async () => {
    const { engine, matches } = await open(100, { limits: { columnBytes: 0 } });
    expect([await matches('spec.n == 1'), await matches('spec.n < 2')]).toEqual([10, 20]);
    expect(engine.stats().columns).toBe(0);
  });

  test('holds only so many columns of invented paths', async () => {
    const { engine, matches } = await open(10);
    for (let i = 0; i < 1100; i++) await matches(`spec.p${i} exists`);
    expect(engine.stats().columns).toBe(1024);
  });
});

describe('long work', () => {
  const slow = range(60, (i) => `spec.name matches "\\pL+ \\d*[${i % 10}-9]\\d{${i}}x"`).join(
    ' or ',
  );

  test('answers from the state that it began with, while writes and compactions go on', async () => {
    const { engine, acme, load, matches } = await open(3000);
    await matches('spec.n exists and spec.name exists');
    const filter = `${slow} or spec.n == 1`;
    let done = false;
    const listing = acme.list('Finding', { filter, page_size: 500 }).finally(() => (done = true));
    await load(range(3000, (i) => row(i, { n: 2 })));
    expect(await matches('spec.n == 1')).toBe(0);
    expect([done, engine.stats().compactions]).toEqual([false, 1]);
    const { objects } = (await listing).list;
    expect(objects.map(({ spec }) => spec.n)).toEqual(Array(300).fill(1));
  });

  test('that is aborted while it builds a column leaves the column to the next query', async () => {
    const { engine, matches } = await open(60_000);
    await matches('');
    const filter = range(50, (i) => `spec.p${i} not exists`).join(' and ');
    const controller = new AbortController();
    const aborted = matches(filter, { signal: controller.signal });
    const waiting = matches(filter);
    setImmediate(() => controller.abort());
    await expect(aborted).rejects.toMatchObject({ code: 1 });
    expect(await waiting).toBe(60_000);
    expect(engine.stats()).toMatchObject({ objectsPlaced: 60_000, objectsIndexed: 60_000 });
  });
});
