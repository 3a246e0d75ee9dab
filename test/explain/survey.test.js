import fc from 'fast-check';
import { compileFilter } from 'trommel/filter';
import { expect, test } from 'vitest';
import { surveyFields } from '../../src/explain/survey.js';
import * as any from '../support/arbitraries.js';
import { runs } from '../support/runs.js';

function* generated(count, make) {
  for (let i = 0; i < count; i += 100) yield Array.from({ length: 100 }, (_, j) => make(i + j));
}

test('gives each path with its types, how often it is set and its commonest values', async () => {
  const rows = [
    { t: ['x', 'y', 'y'], m: { 'a.b': '2024-01-01' }, n: 1 },
    { t: [], m: {}, n: '2' },
    { t: ['z'], m: null, n: '2' },
  ];
  const field = (path, types, set, distinct, ...top) => ({
    path,
    types,
    set,
    distinct,
    top,
    exact: true,
  });
  expect(await surveyFields([rows.slice(0, 1), rows.slice(1)], { top: 1 })).toEqual({
    rows: 3,
    truncated: false,
    fields: [
      field('m', ['object', 'null'], 1, 0),
      field('m."a.b"', ['time'], 1, 1, { value: '2024-01-01', count: 1 }),
      field('n', ['integer text', 'number'], 3, 2, { value: '2', count: 2 }),
      field('t', ['list', 'text'], 2, 3, { value: 'y', count: 2 }),
    ],
  });
});

test('decimal texts and times without a zone have their types', async () => {
  const { fields } = await surveyFields([[{ a: '9.8', b: '2024-01-01 10:00', c: '9.8.1' }]]);
  expect(fields.map(({ types }) => types)).toEqual([['decimal text'], ['time'], ['text']]);
});

test('each path works in a filter, and is set where it exists', async () => {
  const property = fc.asyncProperty(any.objects, async (rows) => {
    for (const { path, set } of (await surveyFields([rows])).fields) {
      expect(rows.filter(compileFilter(`${path} exists`)), path).toHaveLength(set);
    }
  });
  await fc.assert(property, runs(100));
});

test('forgets rare values, and still finds a common one that comes late', async () => {
  const { fields } = await surveyFields(
    generated(60_000, (i) => ({ v: i > 40_000 && i % 20 === 0 ? 'common' : i })),
  );
  expect(fields[0]).toMatchObject({ exact: false, set: 60_000 });
  expect(fields[0].distinct).toBeLessThan(5000);
  expect(fields[0].top[0].value).toBe('common');
  expect(fields[0].top[0].count).toBeGreaterThan(950);
  expect(fields[0].top[0].count).toBeLessThanOrEqual(999);
});

test('bounds keys, depth and text, and says so', async () => {
  const deep = JSON.parse(`${'{"d":['.repeat(20_000)}${']}'.repeat(20_000)}`);
  const make = (i) => ({ byId: { [i]: 1 }, ...(i === 4999 && { deep, long: 'x'.repeat(5000) }) });
  const { fields, truncated } = await surveyFields(generated(5000, make));
  expect(truncated).toBe(true);
  expect(fields.length).toBeLessThan(1200);
  expect(fields.at(-1)).toMatchObject({
    path: 'long',
    exact: false,
    top: [{ value: `${'x'.repeat(200)}…` }],
  });
});

test('honours its signal', async () => {
  const signal = AbortSignal.timeout(10);
  await expect(
    surveyFields(
      generated(Infinity, (i) => ({ i })),
      { signal },
    ),
  ).rejects.toMatchObject({ code: 4 });
});
