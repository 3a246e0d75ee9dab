import { Command } from 'commander';
import { beforeAll, describe, expect, test } from 'vitest';
import { idleFlags } from '../../src/cli/idle-flags.js';
import { addListFlags, listParameters } from '../../src/cli/list-flags.js';
import { layoutOf } from '../../src/cli/output/layout.js';
import { forReading, sheetOf } from '../../src/cli/output/summary.js';
import { joinPages, pagesOf } from '../../src/cli/pages.js';
import { withReferenceSort } from '../../src/cli/reference-sort.js';
import { answer, jsonLines, output, parseLines, scratch, trommel } from './run.js';

const file = scratch();

function flagsOf(line) {
  const command = new Command().exitOverride().configureOutput({ writeErr() {} });
  return addListFlags(command).parse(line.split(' '), { from: 'user' }).opts();
}

test.for([
  ['--sort a --sort b --limit 900', { sort: { path: 'a,b' }, page_size: 900 }],
  ['--by a --sort count --limit 3', { summary: { by: 'a', sort: 'count', limit: 3 } }],
])('%s', ([line, parameters]) => {
  expect(listParameters(flagsOf(line))).toEqual(parameters);
});

test('--sort replaces a saved sort, with its order', () => {
  const saved = { sort: { path: 'a', order: 'SORT_ENTRY_ORDER_DESC' } };
  expect(listParameters(flagsOf('--sort b'), saved)).toEqual({ sort: { path: 'b' } });
});

test('a bare key sorts by its reference, unless a selected column has that name', () => {
  const references = [{ query_spec: { kind: 'Finding' } }, { query_spec: { return_as: 'n' } }];
  const asked = { select: 'a as n', sort: { path: 'Finding desc, n, b' } };
  expect(withReferenceSort(asked, references).sort.path).toBe('meta.references.Finding desc, n, b');
});

test.for([
  ['--by a --select b --page-size 3', ['--select', '--page-size']],
  ['--count --sort a --total', ['--sort', '--total']],
  ['--group-aggregation-paths a --limit 3', ['--limit']],
  ['--by a --pivot a', ['--pivot']],
  ['--page-size 501', ['--page-size']],
  ['--select a --sort a --limit 501 --total', []],
])('%s has the idle flags %j', ([line, names]) => {
  const flags = flagsOf(line);
  const warnings = idleFlags(flags, listParameters(flags), 'json');
  expect(warnings.map((warning) => warning.split(' ')[0])).toEqual(names);
});

describe('a pivot', () => {
  const rows = [
    { k: 'x', year: 2025, count: 3, top: 9 },
    { k: 'y', year: 2024, count: 2, top: 5 },
    { k: 'x', year: 2024, count: 1, top: 4 },
  ];
  const pivot = (summary) => {
    const sheet = sheetOf(rows, layoutOf({ summary: { by: 'k, year', ...summary } }, 'year'));
    return [[...sheet.keys, ...sheet.measures], ...sheet.rows.map((row) => [...row.values()])];
  };

  test('has 0 for a count that it lacks, and nothing for another measure', () => {
    expect(pivot({ measures: 'count(), max(n) as top' })).toEqual([
      ['k', '2024 count', '2024 top', '2025 count', '2025 top'],
      ['x', 1, 4, 3, 9],
      ['y', 2, 5, 0, null],
    ]);
  });

  test('does not claim 0 for what having left out', () => {
    expect(pivot({ having: 'count > 0' })[2]).toEqual(['y', 2, null]);
  });

  test('limits whole rows', () => {
    expect(pivot({ limit: 1 }).slice(1)).toEqual([['x', 1, 3]]);
  });

  test('needs a column of --by', () => {
    expect(() => layoutOf({ summary: { by: 'level' } }, 'levle')).toThrow('Did you mean "level"');
    expect(() => layoutOf({}, 'level')).toThrow('--by');
  });
});

test('a table rounds measures but not keys, and never rounds to zero', () => {
  const rows = [
    { k: 0.12345, m: 2 / 3 + 1 },
    { k: null, m: 0.00012345 },
    { k: '', m: 4 },
  ];
  const sheet = sheetOf(rows, { columns: ['k'], measures: ['m'] });
  expect(forReading(sheet).rows.map((row) => [...row.values()])).toEqual([
    [0.12345, '1.67'],
    ['(none)', '0.000123'],
    ['""', '4.00'],
  ]);
});

test('pages are followed to the limit, and the total is asked for once', async () => {
  const asked = [];
  const ask = async ({ page_size, page_token = 0, total }) => {
    asked.push([page_token, page_size, total]);
    const response = { next_page_token: page_token + page_size };
    return { list: { objects: new Array(page_size).fill({}), response } };
  };
  const { list } = await joinPages(pagesOf(ask, { total: true }, { limit: 600 }));
  expect([list.objects.length, list.response]).toEqual([600, { next_page_token: 600 }]);
  expect(asked).toEqual([
    [0, 500, true],
    [500, 100, undefined],
  ]);
});

test("users' text stays text in Markdown and CSV, in the columns asked", async () => {
  const input = jsonLines([{ s: '=a|b <i>*c*\n[d](e) snake_case', n: 1 }]);
  const list = ['list', '-', '--select', 's, n as "2024"', '-o'];
  expect((await output([...list, 'markdown'], { input })).split('\n')[2]).toBe(
    String.raw`| =a\|b \<i>\*c\*\\n\[d\](e) snake_case |    1 |`,
  );
  expect(await output([...list, 'csv'], { input })).toMatch(/^s,2024\n"'=a/);
});

test('warnings come once each, from standard input too, beside a full answer', async () => {
  const input = jsonLines([{ n: 1 }, { n: '$2' }, { n: '$3' }]);
  const args = ['list', '-', '--measure', 'sum(n), avg(n)', '-o', 'csv', '-o', 'jsonl'];
  const { stdout, stderr } = await trommel(args, { input });
  expect(parseLines(stdout)).toEqual([{ 'sum(n)': 1, 'avg(n)': 1 }]);
  expect(stderr).toMatch(/^warning: --output-type takes one.*\nwarning: .*"\$2".*number\(n\).*\n$/);
});

describe('over files and a store', () => {
  const rows = Array.from({ length: 700 }, (_, n) => ({ spec: { n: n === 650 ? '$1' : n } }));
  const store = [
    '--db',
    file('many.db'),
    '-r',
    'Order',
    '--kinds',
    file('k.yaml', '- kind: Order'),
  ];
  const path = file('many.jsonl', jsonLines(rows));
  beforeAll(() => output(['import', ...store, path]), 60_000);

  test.for([
    ['files', [path]],
    ['a store', store],
  ])('--limit passes 500, with the total and a warning: %s', async ([, source]) => {
    const flags = ['-f', 'spec.n >= 0', '--select', 'spec.n as n', '--sort', 'n', '--limit', '600'];
    const { stdout, stderr } = await trommel([
      'list',
      ...source,
      ...flags,
      '--total',
      '-o',
      'jsonl',
    ]);
    expect(parseLines(stdout).map(({ n }) => n)).toEqual([...new Array(600).keys()]);
    expect(stderr).toMatch(/^699 rows in all\.\n.*number\(spec\.n\) reads it\.\n$/);
  });

  test('a streamed list ends with its total', async () => {
    const { list, count_response } = await answer(['list', path, '--page-token', '698', '--total']);
    expect([list.objects.length, count_response.count]).toEqual([2, 700]);
  });
});
