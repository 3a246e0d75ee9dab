// A scan stops remembering numbers that never repeat, and decides a block of them by its range.
import { join } from 'node:path';
import { compileFilter } from 'trommel';
import { openFiles } from 'trommel/files';
import { expect, test } from 'vitest';
import { folderWith, lines } from './samples.js';

const ODD = { 9000: 'n/a', 12_000: [1, 2], 15_000: null, 17_000: '17000', 19_000: -0.5 };
const ROWS = Array.from({ length: 20_000 }, (_, i) => ({
  n: i in ODD ? ODD[i] : i % 3 ? i : i + 0.25,
  side: i % 2 ? 'odd' : 'even',
  pad: 'x'.repeat(100),
}));
const file = () => join(folderWith({ 'rows.jsonl': lines(ROWS) }), 'rows.jsonl');

test.each([
  'n > 7000',
  'n <= 13001',
  'n != 16001',
  'n in [5000, 17000, 19999]',
  'n not exists',
  'n >= "1"',
  'n < date(2020-01-01)',
  'n any ($ > 4000 and not ($ >= 14000) or $ == 18001)',
  'n any ($ != 7001 and $ not in [11000])',
  'n any (a exists or $ * 2 > 30000)',
  'side == odd and bin(n, 1000) == 8000',
])('%s', async (filter) => {
  const { count_response } = await (await openFiles(file())).list({ filter, count: true });
  expect(count_response.count).toBe(ROWS.filter(compileFilter(filter)).length);
});

test('measures read every number, and a late value that is none is warned of', async () => {
  const warnings = [];
  const files = await openFiles(file());
  const summary = { measures: 'sum(n) as sum, min(n) as min' };
  const { summary_response } = await files.list(
    { filter: 'side == even', summary },
    { onHint: ({ message }) => warnings.push(message) },
  );
  const even = ROWS.filter(({ side }) => side === 'even').flatMap(({ n }) => n ?? []);
  const sum = even.reduce((total, n) => total + (Number(n) || 0), 0);
  expect(summary_response.rows).toEqual([{ sum, min: -0.5 }]);
  expect(warnings.join()).toMatch(/sum\(n\) skipped .*"n\/a"/);
});

const rowsOf = async (text, request, options) => {
  const files = await openFiles(join(folderWith({ 'rows.jsonl': text }), 'rows.jsonl'), options);
  return (await files.list(request)).summary_response.rows;
};

test('counting numbers does not add them up', async () => {
  const huge = Array.from({ length: 12_000 }, (_, i) => `{"n":${i + 1}${'0'.repeat(180)}.0e99}\n`);
  const text = huge.join('') + '{"n":1e308}\n'.repeat(3);
  expect(await rowsOf(text, { summary: { measures: 'count(n) as n' } })).toEqual([{ n: 12_003 }]);
});

test.each(['1e999', '-1.5E+400', `${'9'.repeat(310)}.5`])(
  'a number too large for a double is null, with a warning: %#',
  async (number) => {
    const warnings = [];
    const text = ['5', number, '"1e999"', '1e300', number].map((n) => `{"n":${n}}\n`).join('');
    const request = { summary: { by: 'n', sort: 'n' } };
    const rows = await rowsOf(text, request, { onWarning: (said) => warnings.push(said) });
    expect(new Map(rows.map(({ n, count }) => [n, count]))).toEqual(
      new Map([
        [5, 1],
        [1e300, 1],
        ['1e999', 1],
        [null, 2],
      ]),
    );
    expect(warnings.join()).toContain('Infinity were read as null');
  },
);
