import fc from 'fast-check';
import { createEngine } from 'trommel';
import { expect, test } from 'vitest';
import { PairTable } from '../../src/arrays/pair-table.ts';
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

test('a pair that was added without a look-up is found later', () => {
  const table = new PairTable();
  const numbers = Array.from({ length: 500 }, (_, n) => n);
  for (const n of numbers) expect(n % 100 < 70 ? table.add(n, -n) : table.idOf(n, -n)).toBe(n);
  expect(numbers.map((n) => table.idOf(n, -n | 0))).toEqual(numbers);
});
