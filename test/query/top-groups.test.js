import fc from 'fast-check';
import { createEngine } from 'trommel';
import { expect, test } from 'vitest';
import { runs } from '../support/runs.js';

const cell = fc.oneof(
  { weight: 8, arbitrary: fc.integer({ min: -3, max: 3 }) },
  fc.constantFrom(null, '2', 'text', true, 0.5),
);
const rows = fc.array(fc.record({ key: fc.nat(40), n: cell }), { size: 'large', maxLength: 120 });

test('a limit only cuts a summary short', async () => {
  const property = fc.asyncProperty(rows, fc.integer({ min: 1, max: 4 }), async (all, limit) => {
    const engine = await createEngine({ kinds: [{ kind: 'Row' }] });
    await engine.load('Row', all, { namespace: 'acme' });
    const rowsOf = async (summary) =>
      (await engine.namespace('acme').list('Row', { summary })).summary_response.rows;
    for (const measure of ['min(n)', '(max(n) - min(n)) / sum(n)', 'distinct(n) * 1h']) {
      for (const sort of ['m', 'm desc']) {
        const summary = { by: 'key', measures: `${measure} as m`, sort };
        expect(await rowsOf({ ...summary, limit })).toEqual(
          (await rowsOf(summary)).slice(0, limit),
        );
      }
    }
  });
  await fc.assert(property, runs(25));
});

test('past the doubles that are exact, the first groups are still the right ones', async () => {
  const engine = await createEngine({ kinds: [{ kind: 'Row' }] });
  const most = Number.MAX_SAFE_INTEGER;
  const all = Array.from({ length: 20 }, (_, key) => ({ key, a: most, b: 2 + ((key * 7) % 20) }));
  await engine.load('Row', all, { namespace: 'acme' });
  const measures = 'max(a) + max(b) - max(a) as m';
  const summary = { by: 'key', measures, sort: 'm desc', limit: 2 };
  const { summary_response } = await engine.namespace('acme').list('Row', { summary });
  expect(summary_response.rows.map(({ m }) => m)).toEqual([21, 20]);
});

test.each([1, 31, 32, 33, 70])(
  'distinct values of %i groups that come one by one',
  async (count) => {
    const all = Array.from({ length: 9000 }, (_, i) => ({
      key: Math.floor((i * count) / 9000),
      n: i % 11 === 0 ? null : (i * i) % 97,
    }));
    const expected = Array.from({ length: count }, (_, key) => {
      const own = new Set(all.filter((row) => row.key === key).flatMap(({ n }) => n ?? []));
      return { key, size: own.size, list: [...own].sort((a, b) => a - b) };
    });
    const engine = await createEngine({ kinds: [{ kind: 'Row' }] });
    await engine.load('Row', all, { namespace: 'acme' });
    const summary = { by: 'key', measures: 'distinct(n) as size, values(n) as list', sort: 'key' };
    const { summary_response } = await engine.namespace('acme').list('Row', { summary });
    expect(summary_response.rows).toEqual(expected);
  },
);
