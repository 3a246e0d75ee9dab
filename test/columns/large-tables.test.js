// Indexes, and columns without a dictionary, only come into play on thousands of rows. Here the
// executor meets such tables, between writes, beside the row-at-a-time executor that has neither.
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { memory } from '../../adapters/memory/index.js';
import { openDatabase } from '../../src/engine/database.js';
import { DEFAULT_LIMITS as limits } from '../../src/limits.js';
import { planQuery } from '../../src/plan/plan-query.js';
import { respond } from '../../src/plan/respond.js';
import { scopeOf } from '../../src/plan/scope.js';
import { streamExecutor } from '../../src/executors/stream/executor.js';

// Only far larger tables reuse working arrays, so here every one is spoilt before and after its use.
vi.mock('../../src/arrays/scratch.js', async (original) => ({
  ...(await original()),
  takeScratch: (length) => new Int32Array(length).fill(0x55555555),
  returnScratch: (...arrays) => arrays.forEach((array) => array.fill(0x55555555)),
}));

const ROWS = 9500;
const WORDS = [
  'alpha',
  'Beta',
  'KELVIN',
  '\u212aelvin',
  'ſtop',
  'stop',
  'ünï',
  '😀',
  'a.b',
  '\uffff',
];

const mix = (i, salt) => Math.imul(Math.imul(i + salt, 0x9e3779b1) >>> 7, 0x2c1b3c6d) >>> 9;
const timeOf = (n) =>
  `${new Date(1.7e12 + (n % 3000) * 3.6e6).toISOString().slice(0, -1)}${String((n * 7919) % 1e6).padStart(6, '0')}Z`;
const anyOf = (n) => [n, String(n), timeOf(n), `w${n}`, n + 0.5][n % 5];
const ODD = [null, {}, { a: 1 }, true, 'text', [], 7];

function rowOf(uuid, n) {
  const odd = (salt, value) => (mix(n, salt) % 40 === 0 ? ODD[mix(n, salt + 1) % 7] : value);
  const spec = {
    few: odd(1, WORDS[mix(n, 2) % 5]),
    some: odd(3, anyOf(mix(n, 4) % 300)),
    time: odd(5, timeOf(n)),
    times: [timeOf(n), timeOf(n + 50_000)].slice(mix(n, 6) % 30 ? 0 : 1),
    text: odd(7, `${WORDS[mix(n, 8) % 10]} ${n} ${WORDS[mix(n, 9) % 10]}`),
    any: odd(10, anyOf(n)),
    tags: Array.from({ length: mix(n, 11) % 4 }, (_, k) => odd(k, WORDS[mix(n, 12 + k) % 10])),
    keys: [anyOf(mix(n, 16) % 300), anyOf(mix(n, 17) % 300)],
  };
  return { uuid, tenant_meta: { namespace: ['a', 'a.b', 'c'][mix(n, 18) % 3] }, spec };
}

const path = fc.constantFrom(...Object.keys(rowOf('', 0).spec).map((key) => `spec.${key}`));
const narrowPath = fc.constantFrom('spec.few', 'spec.some', 'spec.tags');
const number = fc.oneof(fc.nat(300), fc.nat(ROWS));
const literal = fc.oneof(
  number.map((n) => String(anyOf(n))),
  number.map((n) => `date(${timeOf(n)})`),
  fc.constantFrom(...WORDS),
);
const pattern = fc.constantFrom(
  '(?i)kelvin',
  '(?i)STOP 1',
  'alpha|Beta',
  'a\\.b.*ünï',
  '\\d{4} stop',
  '😀',
);
const condition = fc
  .oneof(
    fc.tuple(path, fc.constantFrom('==', '!=', '<', '<=', '>', '>='), literal),
    fc.tuple(
      fc.constantFrom('spec.time', 'spec.times'),
      fc.constantFrom('<', '>='),
      number.map(timeOf),
    ),
    fc.tuple(
      path,
      fc.constantFrom('in', 'not in'),
      fc.array(literal).map((values) => `[${values}]`),
    ),
    fc.tuple(
      fc.oneof(path, fc.constant('spec.text')),
      fc.constant('matches'),
      pattern.map((p) => `"${p}"`),
    ),
    fc.tuple(path, fc.constantFrom('exists', 'not exists')),
  )
  .map((parts) => parts.join(' '));
const filter = fc.oneof(
  fc.constant(''),
  condition,
  fc.tuple(condition, fc.constantFrom('and', 'or'), condition).map((parts) => parts.join(' ')),
);
const sortPath = fc.array(fc.tuple(path, fc.constantFrom(' asc', ' desc')), { maxLength: 2 });
const shape = (uuid) =>
  fc.oneof(
    fc.constant({ count: true }),
    fc.record({
      sort: sortPath.map((terms) => ({ path: terms.map((term) => term.join('')).join() })),
      page_size: fc.constantFrom(1, 20),
      page_token: fc.oneof(fc.constant(0), fc.nat(ROWS / 2)),
      page_id: fc.oneof(fc.constant(''), number.map(uuid)),
      mask: fc.constant('uuid'),
    }),
    fc.record({
      group: fc.record({
        aggregation_paths: fc.array(narrowPath, { minLength: 1, maxLength: 2 }).map(String),
        unwind: fc.boolean(),
        unique_count_paths: fc.option(path),
        aggregation_value_field: fc.option(path),
      }),
    }),
    fc.record({
      group_by_time: fc.record({
        aggregation_paths: path,
        interval: fc
          .constantFrom('DAY', 'MONTH', 'WEEK')
          .map((name) => `GROUP_BY_TIME_INTERVAL_${name}`),
        start_time: fc.option(number.map(timeOf)),
      }),
    }),
  );
const list = (uuid) =>
  fc.tuple(filter, shape(uuid)).map(([filter, rest]) => ({
    kind: 'Row',
    list_parameters: { filter, traverse: true, ...rest },
  }));
const query = (uuid) =>
  fc
    .tuple(
      list(uuid),
      fc.option(
        fc.record({
          connect_from: path,
          connect_to: path,
          keep: fc.constantFrom(null, null, 'matched', 'unmatched'),
          query_spec: list(uuid),
        }),
        { freq: 2 },
      ),
    )
    .map(([root, reference]) => ({ ...root, references: reference && [reference] }));

/** What the order of times answers. Rows share each millisecond, so literals and edges meet ties. */
const aboutTimes = (() => {
  const time = fc.oneof(number.map(timeOf), fc.constantFrom('0001-01-01', '9999-12-31'));
  const range = fc
    .tuple(fc.constantFrom('<', '<=', '>', '>='), time)
    .map(([operator, literal]) => `spec.time ${operator} date(${literal})`);
  const shapes = fc.oneof(
    fc.constant({ count: true }),
    fc.record({
      sort: fc.record({
        path: fc.constantFrom('spec.time', 'spec.time desc', 'spec.time desc,spec.few'),
      }),
      page_size: fc.constantFrom(1, 2, 50),
      page_token: fc.oneof(fc.constant(0), fc.nat(ROWS / 2)),
      mask: fc.constant('uuid'),
    }),
    fc.record({
      group_by_time: fc.record({
        aggregation_paths: fc.constant('spec.time'),
        interval: fc
          .constantFrom('HOUR', 'DAY', 'WEEK', 'MONTH', 'YEAR')
          .map((name) => `GROUP_BY_TIME_INTERVAL_${name}`),
        group_size: fc.constantFrom(1, 3),
        start_time: fc.option(fc.nat(1500).map(timeOf)),
        end_time: fc.option(fc.integer({ min: 1501, max: 2999 }).map(timeOf)),
      }),
    }),
  );
  const filters = fc.oneof(
    fc.constantFrom('', 'spec.few != alpha'),
    range,
    fc.tuple(range, fc.constantFrom('and', 'or'), range).map((parts) => parts.join(' ')),
  );
  return fc.tuple(filters, shapes).map(([filter, rest]) => ({
    kind: 'Row',
    list_parameters: { filter, traverse: true, ...rest },
  }));
})();

const context = {
  limits,
  now: { ms: 1.8e12, ns: 0 },
  kind: (kind) => ({ kind, listType: 'List', listPaths: [], orders: { 'spec.few': ['Beta'] } }),
  scope: (_, traverse) => scopeOf('a', traverse, false),
};

describe.each([
  ['in uuid order', (i) => String(i).padStart(5, '0')],
  ['in no order', (i) => `${mix(i, 0).toString(36)}-${i}`],
])('rows that arrive %s', (_, uuid) => {
  test.each([
    ['any query', query(uuid)],
    ['ranges, sorts and buckets of times', aboutTimes],
  ])('give the answers of the row-at-a-time executor to %s', async (_, specs) => {
    const database = await openDatabase(memory(), limits);
    const model = new Map();
    let made = 0;
    const write = async (indexes, remove) => {
      const writes = [...new Set(indexes)].map(uuid).map((key) => {
        const value = remove ? null : rowOf(key, made++);
        if (value) model.set(key, value);
        else model.delete(key);
        return { collection: 'Row', key, value };
      });
      await database.commit(writes);
    };
    await write([...Array(ROWS).keys()]);
    const inOrder = () => [...model.keys()].sort().map((key) => model.get(key));
    const rows = streamExecutor({ byUuid: true, batches: () => [{ rows: inOrder() }] }, limits);
    const outcome = (plan, executor) =>
      respond(plan, executor, { limits }).catch(({ reason }) => reason);

    const steps = fc.tuple(specs, fc.nat(ROWS), fc.constantFrom(0, 1, 5, 40, 300), fc.nat(5));
    for (const [spec, first, count, action] of fc.sample(steps, Number(process.env.RUNS ?? 200))) {
      const plan = planQuery(spec, context);
      const answer = await outcome(plan, database.executor);
      expect(answer, JSON.stringify(spec)).toEqual(await outcome(plan, rows));
      await write(
        Array.from({ length: count }, (_, k) => first + k),
        action === 0,
      );
    }
    expect(database.stats().compactions).toBeGreaterThan(0);
  });
});
