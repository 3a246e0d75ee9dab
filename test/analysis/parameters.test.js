import { Readable } from 'node:stream';
import { createEngine } from 'trommel';
import { streamExecutor } from 'trommel/adapter';
import { openFiles } from 'trommel/files';
import { memory } from 'trommel/memory';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { engineWith, rowsOf } from '../support/small-engine.js';
import { walk } from '../support/walk.js';

const level = (name) => `FINDING_LEVEL_${name}`;
const finding = (uuid, parent_uuid, name, score, more) => ({
  uuid,
  meta: { parent_uuid },
  spec: { level: level(name), score },
  ...more,
});
const DATA = {
  Project: ['p', 'q', 'r'].map((uuid) => ({ uuid })),
  Finding: [
    finding('a', 'p', 'LOW', 1, { tags: ['x', 'y', 'x'], v: '1.9' }),
    finding('b', 'q', 'CRITICAL', '9.5', { tags: ['x'], v: '1.10' }),
    finding('c', 'q', 'HIGH', 4, { v: '1.2' }),
    finding('d', 'q', 'HIGH', 'none'),
  ],
};
const open = async (data = DATA, options) => (await engineWith(data, options)).namespace('acme');
const summarised = async (summary, more) =>
  (await (await open()).list('Finding', { summary, ...more })).summary_response.rows;

describe('summary', () => {
  test.each([
    [{}, [{ count: 4 }]],
    [
      { by: 'tags' },
      [
        { tags: null, count: 2 },
        { tags: 'x', count: 2 },
        { tags: 'y', count: 1 },
      ],
    ],
    [
      { measures: 'count(tags), distinct(tags) as d, values(tags) as v, min(spec.level) as worst' },
      [{ 'count(tags)': 4, d: 2, v: ['x', 'y'], worst: level('CRITICAL') }],
    ],
    [
      {
        measures:
          'sum(spec.score) / count() as a, median(spec.score) as b, percentile(spec.score, 75) as c',
      },
      [{ a: 3.625, b: 4, c: 6.75 }],
    ],
    [
      { measures: 'max(v) as number, max(version(v)) as version' },
      [{ number: '1.9', version: '1.10' }],
    ],
    [
      { by: 'spec.level as l', sort: 'l desc', limit: 2 },
      [
        { l: level('LOW'), count: 1 },
        { l: level('HIGH'), count: 2 },
      ],
    ],
    [
      { by: 'bin(spec.score, 5) as b' },
      [
        { b: null, count: 1 },
        { b: 0, count: 2 },
        { b: 5, count: 1 },
      ],
    ],
    [
      {
        by: 'meta.parent_uuid',
        measures: 'avg(spec.score)',
        having: 'avg(spec.score) > 2 and meta.parent_uuid exists',
      },
      [{ 'meta.parent_uuid': 'q', 'avg(spec.score)': 6.75 }],
    ],
    [
      { by: 'version(v) as v', having: 'v > 1.3', sort: 'count(), v desc' },
      [
        { v: '1.10', count: 1 },
        { v: '1.9', count: 1 },
      ],
    ],
    [{ having: 'count > 4' }, []],
  ])('%j', async (summary, rows) => {
    expect(await summarised(summary)).toEqual(rows);
  });

  test('of no rows has one row, unless it has "by"', async () => {
    const filter = 'uuid == none';
    const measures =
      'count(), count(v) as c, distinct(v) as d, values(v) as v, sum(v) as s, max(v) as m, median(v) as p';
    const row = { count: 0, c: 0, d: 0, v: [], s: null, m: null, p: null };
    expect(await summarised({ measures }, { filter })).toEqual([row]);
    expect(await summarised({ by: 'v' }, { filter })).toEqual([]);
  });

  test.each(['span > 1d', 'max(v) - min(v) > 1d', 'span in [36h]'])(
    'a duration in %j is its seconds',
    async (having) => {
      const acme = await open({ Finding: rowsOf(['2024-01-01', '2024-01-02T12:00:00Z']) });
      const summary = { measures: 'max(v) - min(v) as span', having };
      const { rows } = (await acme.list('Finding', { summary })).summary_response;
      expect(rows).toEqual([{ span: 129_600 }]);
    },
  );

  test('a column may have any name', async () => {
    const [row] = await summarised({ measures: 'count() as __proto__', having: '__proto__ == 4' });
    expect(Object.entries(row)).toEqual([['__proto__', 4]]);
  });
});

test.each([
  [{ summary: { measures: 'spec.score' } }, 'summary.measures', 'such as max(spec.score)'],
  [{ summary: { measures: 'count(*)' } }, 'summary.measures', 'Write count()'],
  [{ summary: { measures: 'sum(max(v))' } }, 'summary.measures', 'inside another'],
  [{ summary: { measures: 'mean(v)' } }, 'summary.measures', 'no function "mean"'],
  [{ summary: { measures: 'uuids(v)' } }, 'summary.measures', 'no function "uuids"'],
  [{ summary: { measures: 'percentile(v, 101)' } }, 'summary.measures', 'from 0 to 100'],
  [{ summary: { by: 'sum(v)' } }, 'summary.by', 'no function "sum"'],
  [{ summary: { by: 'a b' } }, 'summary.by', 'Invalid summary.by at line 1, column 3'],
  [{ summary: { by: 'count' } }, 'summary', 'Two columns'],
  [{ summary: { having: 'cuont > 1' } }, 'summary.having', 'Did you mean "count"?'],
  [{ summary: { having: 'max(v) > 1' } }, 'summary.having', 'no column "max(v)"'],
  [{ summary: { sort: '1 + v' } }, 'summary.sort', 'no column "1 + v"'],
  [{ summary: {}, group: { aggregation_paths: 'v' } }, 'summary', 'not both'],
  [{ select: 'v', mask: 'v' }, 'select', 'not both'],
  [{ select: 'v as' }, 'select', 'expected a name'],
  [{ filter: ['uuid exists) or (uuid exists'] }, 'filter[0]', 'No parenthesis is open'],
  [{ filter: ['v exists', 1] }, 'filter', 'a list of texts'],
  [
    { filter: Array(3).fill(Array(700).fill('v exists').join(' or ')) },
    'filter',
    'limit filterConditions',
  ],
  [{ page_cursor: 'nonsense' }, 'page_cursor', 'the same sort'],
  [{ page_cursor: 'start', page_token: 2 }, 'page_cursor', 'alone'],
  [{ page_cursor: 'start', sort: { path: 'now() - t' } }, 'page_cursor', 'now()'],
])('refusal %#', async (parameters, field, words) => {
  await expect((await open()).list('Finding', parameters)).rejects.toMatchObject({
    code: 3,
    field,
    message: expect.stringContaining(words),
  });
});

test('select, a list of filters, a sort by a selected column, and the total', async () => {
  const parameters = {
    filter: ['v exists', '', 'uuid == a or uuid != z'],
    select: 'version(v) as ver, tags, meta.tags, size(tags)',
    sort: { path: 'ver desc' },
    page_size: 2,
  };
  const acme = await open();
  const { list, count_response } = await acme.list('Finding', { ...parameters, total: true });
  expect(count_response).toEqual({ count: 3 });
  expect(list).toEqual({
    objects: [
      { ver: '1.10', tags: ['x'], 'meta.tags': [], 'size(tags)': 1 },
      { ver: '1.9', tags: ['x', 'y', 'x'], 'meta.tags': [], 'size(tags)': 3 },
    ],
    response: { next_page_id: 'a', next_page_token: 2 },
  });
  const versions = [];
  for await (const { ver } of acme.iterate('Finding', parameters)) versions.push(ver);
  expect(versions).toEqual(['1.10', '1.9', '1.2']);
});

describe('page_cursor', () => {
  test.each(['', 'v desc', 'v * -1'])(
    'loses no row when the last one shown is deleted, sorted by %j',
    async (path) => {
      const acme = await open({ Finding: rowsOf([3, 2, 2, 2, 1]) });
      const seen = await walk(
        (page) => acme.list('Finding', { ...page, sort: { path } }),
        2,
        ({ uuid }) => acme.delete('Finding', uuid),
      );
      expect(seen.map(({ uuid }) => uuid).join('')).toBe('abcde');
    },
  );

  test.each([
    ['', [0, 1, 2, 3, 4]],
    ['v', [1, 2, 3, 4, 0]],
  ])('walks rows that have no uuid, sorted by %j', async (path, order) => {
    const text = ['é', 'a', 'a', 'a', 'b'].map((v, n) => JSON.stringify({ v, n })).join('\n');
    const files = await openFiles({
      name: 'rows.jsonl',
      bytes: Readable.from([Buffer.from(text)]),
    });
    onTestFinished(() => files.close());
    const seen = await walk((page) => files.list({ ...page, select: 'n', sort: { path } }), 2);
    expect(seen.map(({ n }) => n)).toEqual(order);
  });
});

describe('parents by their children', () => {
  const projects = (list_parameters, child) => ({
    kind: 'Project',
    list_parameters,
    references: [{ query_spec: { kind: 'Finding', return_as: 'f', list_parameters: child } }],
  });

  test.each([
    ['meta.references.f desc', { count: true }, 'qpr'],
    ['meta.references.f.count_response.count', { total: true }, 'rpq'],
    ['meta.references.f desc', { summary: { measures: 'min(spec.level)' } }, 'pqr'],
    ['meta.references.other desc', { count: true }, 'pqr'],
  ])('%s of %j', async (path, child, order) => {
    const acme = await open();
    const seen = await walk((page) => acme.query(projects({ ...page, sort: { path } }, child)), 2);
    expect(seen.map(({ uuid }) => uuid).join('')).toBe(order);
  });

  test('page_id gives the place even if its object no longer matches', async () => {
    const parameters = { filter: 'uuid != p', sort: { path: 'meta.references.f' }, page_id: 'p' };
    const { list } = await (await open()).query(projects(parameters, { count: true }));
    expect(list.objects.map(({ uuid }) => uuid)).toEqual(['q']);
  });

  test('a selected column reads a reference, and sorts by it', async () => {
    const select = 'uuid, meta.references.f.count_response.count as n';
    const parameters = { select, sort: { path: 'n desc' }, page_size: 1, total: true };
    expect(await (await open()).query(projects(parameters, { count: true }))).toMatchObject({
      list: { objects: [{ uuid: 'q', n: 3 }], response: { next_page_token: 1 } },
      count_response: { count: 3 },
    });
  });

  test.each([
    ['meta.references.f', {}],
    ['meta.references.f', { summary: { by: 'v' } }],
    ['meta.references.f.count_response.count * 2', { count: true }],
  ])('%s of %j is refused', async (path, child) => {
    await expect((await open()).query(projects({ sort: { path } }, child))).rejects.toThrow(
      /cannot be sorted/,
    );
  });
});

describe('on columns', () => {
  test('a function of one path is evaluated once for each distinct value', async () => {
    const values = Array.from({ length: 600 }, (_, i) =>
      i % 2 ? `Name${i % 6}` : ['NameA', `Name${i % 6}`],
    );
    const acme = await open({ Finding: rowsOf(values).map(({ v }) => ({ v })) });
    const lower = vi.spyOn(String.prototype, 'toLowerCase');
    const { summary_response } = await acme.list('Finding', { summary: { by: 'lower(v)' } });
    const evaluated = lower.mock.contexts.filter((text) => String(text).startsWith('Name'));
    lower.mockRestore();
    expect([evaluated.length, summary_response.rows.length]).toEqual([7, 7]);
  });

  test('an expression that reads the clock follows it, and leaves no column behind', async () => {
    let now = new Date('2024-01-02');
    const engine = await engineWith({ Finding: rowsOf(['2024-01-01']) }, { now: () => now });
    const age = async () =>
      (
        await engine
          .namespace('acme')
          .list('Finding', { summary: { measures: 'max((now() - v) / 1d) as days' } })
      ).summary_response.rows;
    expect(await age()).toEqual([{ days: 1 }]);
    const { columns } = engine.stats();
    now = new Date('2024-01-05');
    expect(await age()).toEqual([{ days: 4 }]);
    expect(engine.stats().columns).toBe(columns);
  });
});

test('an executor that knows nothing of analysis is never given any', async () => {
  const store = memory();
  const inner = streamExecutor({
    byUuid: true,
    async *batches({ kind }) {
      for await (const records of store.scan(kind)) yield records.map(({ value }) => value);
    },
  });
  const plans = [];
  const executor = {
    open: (plan, run) => (plans.push(plan), inner.open(plan, run)),
    iterate: (plan, pace) => (plans.push(plan), inner.iterate(plan, pace)),
  };
  const engine = await createEngine({ storage: { ...store, executor } });
  onTestFinished(() => engine.close());
  await engine.load('Finding', DATA.Finding, { namespace: 'acme' });
  plans.length = 0;
  const parameters = {
    filter: 'v exists and size(tags) > 0',
    summary: { measures: 'max(version(v)) as v' },
  };
  const { summary_response } = await engine.namespace('acme').list('Finding', parameters);
  expect(summary_response.rows).toEqual([{ v: '1.10' }]);
  expect(
    plans.map(({ filter, summary }) => [filter.operands.map(({ kind }) => kind), summary]),
  ).toEqual([[['exists'], undefined]]);
});
