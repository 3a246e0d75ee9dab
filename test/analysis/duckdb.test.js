import { DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { createEngine } from 'trommel';
import { afterAll, beforeAll, expect, test } from 'vitest';

/** Clocks change by an hour, by half an hour, at midnight, or not at all. */
const ZONES = [
  'UTC',
  'Europe/Berlin',
  'America/New_York',
  'Australia/Lord_Howe',
  'America/Sao_Paulo',
  'Asia/Kathmandu',
];
const CHANGES = [
  ...['2024-03-31T01:00Z', '2024-10-27T01:00Z', '2024-03-10T07:00Z', '2024-11-03T06:00Z'],
  ...['2024-04-06T15:00Z', '2024-10-05T15:30Z', '2018-11-04T03:00Z', '2019-02-17T02:00Z'],
  '2024-01-01T00:00Z',
];

const near = (minutes) =>
  fc
    .tuple(fc.constantFrom(...CHANGES), fc.integer({ min: -minutes, max: minutes }))
    .map(([change, apart]) => new Date(Date.parse(change) + apart * 60_000).toISOString());
const ROWS = fc.sample(
  fc.noBias(
    fc.record({
      g: fc.constantFrom('a', 'b', 'c', null),
      n: fc.option(fc.integer({ min: -5000, max: 5000 }).map((n) => n / 100)),
      t: fc.oneof(near(150), near(3000), near(200_000)),
    }),
  ),
  900,
);

let engine, database, connection;

beforeAll(async () => {
  engine = await createEngine();
  const asText = (row, i) =>
    i % 3 === 0 && row.n !== null ? { ...row, n: row.n.toFixed(2) } : row;
  await engine.load('Finding', ROWS.map(asText), { namespace: 'acme' });
  database = await DuckDBInstance.create(':memory:', {
    threads: '1',
    autoinstall_known_extensions: 'false',
  });
  connection = await database.connect();
  await connection.run('create table r (g varchar, n double, t timestamptz)');
  const values = ROWS.map(({ g, n, t }) => `(${g && `'${g}'`}, ${n}, '${t}')`);
  await connection.run(`insert into r values ${values}`);
});

afterAll(() => {
  connection.closeSync();
  database.closeSync();
  return engine.close();
});

/** Expects a summary by one key to give what the same in SQL does. Each is `[expression, SQL]`. */
async function expectSame(key, measures) {
  const named = (side) => measures.map((pair, i) => `${pair[side]} as m${i}`).join();
  const summary = { by: `${key[0]} as k`, measures: named(0), sort: 'k' };
  const { rows } = (await engine.namespace('acme').list('Finding', { summary })).summary_response;
  const sql = `select ${key[1]} as k, ${named(1)} from r group by k order by k nulls first`;
  const expected = (await connection.runAndReadAll(sql)).getRowsJS();
  const alike = (cell) => {
    if (cell instanceof Date) return cell.toISOString().replace('.000', '');
    return typeof cell === 'number' || typeof cell === 'bigint'
      ? expect.closeTo(Number(cell), 8)
      : cell;
  };
  expect(rows.length).toBeGreaterThan(2);
  expect(rows.map(Object.values), key[0]).toEqual(expected.map((row) => row.map(alike)));
}

const COUNT = ['count()', 'count(*)'];

test.each([
  ['g', 'g'],
  ['bin(n, 2.5)', 'floor(n / 2.5) * 2.5'],
])('measures by %s agree with DuckDB', (...key) =>
  expectSame(key, [
    COUNT,
    ...['count(n)', 'sum(n)', 'avg(n)', 'median(n)', 'sum(n * 2 - 1) / count(g)'].map((same) => [
      same,
      same.replace('count(g)', 'nullif(count(g), 0)'),
    ]),
    ['distinct(number(n))', 'count(distinct n)'],
    ['min(number(n))', 'min(n)'],
    ['max(t + 0)', 'max(t)'],
    ['(max(t) - min(t)) / 1d', '(epoch(max(t)) - epoch(min(t))) / 86400'],
    ...[0, 1, 33.3, 90, 99.9, 100].map((p) => [
      `percentile(n, ${p})`,
      `quantile_cont(n, ${p} / 100)`,
    ]),
  ]),
);

test.each(ZONES)('buckets and parts in %s agree with DuckDB', async (zone) => {
  await connection.run(`set timezone = '${zone}'`);
  const wall = 't::timestamp';
  const buckets = {
    ...Object.fromEntries(
      ['year', 'quarter', 'month', 'day'].map((unit) => [
        unit,
        `date_trunc('${unit}', ${wall})::timestamp::timestamptz`,
      ]),
    ),
    isoweek: `date_trunc('week', ${wall})::timestamp::timestamptz`,
    week: `(date_trunc('week', ${wall} + interval 1 day) - interval 1 day)::timestamptz`,
    // Where the clocks repeat an hour, date_trunc gives the later one even for a time in the earlier.
    '15m': `t - to_minutes(minute(t) % 15)`,
    // Half an hour's change leaves an hour with no start of its own.
    ...(zone !== 'Australia/Lord_Howe' && { hour: 't - to_minutes(minute(t))' }),
  };
  for (const [unit, sql] of Object.entries(buckets))
    await expectSame([`bucket(t, ${unit}, ${zone})`, sql], [COUNT]);
  for (const unit of ['year', 'month', 'day', 'hour', 'minute', 'weekday']) {
    const sql = `date_part('${unit === 'weekday' ? 'isodow' : unit}', t)`;
    await expectSame([`part(t, ${unit}, ${zone})`, sql], [COUNT, ['sum(n)', 'sum(n)']]);
  }
});
