import { Command } from 'commander';
import { expect, test } from 'vitest';
import { addListFlags, listParameters } from '../../src/cli/list-flags.js';
import { parseStoreUrl } from '../../src/cli/open-store.js';

function optionsOf(line) {
  const command = new Command().exitOverride().configureOutput({ writeErr() {} });
  return addListFlags(command).parse(line.split(' '), { from: 'user' }).opts();
}

test.for([
  [
    '-f a==1 --count --traverse --pr-uuid 7',
    { filter: 'a==1', count: true, traverse: true, ci_run_uuid: '7' },
  ],
  ['-f a==1 -f b==2', { filter: '(a==1) and (b==2)' }],
  ['--field-mask a,b --field-mask c', { mask: 'a,b,c' }],
  ['--page-size 5 --page-token 10 --page-id x', { page_size: 5, page_token: 10, page_id: 'x' }],
  [
    '--sort-path a --sort-order descending',
    { sort: { path: 'a', order: 'SORT_ENTRY_ORDER_DESC' } },
  ],
  [
    '--sort-path a --sort-order SORT_ENTRY_ORDER_ASC',
    { sort: { path: 'a', order: 'SORT_ENTRY_ORDER_ASC' } },
  ],
  [
    '--group-aggregation-paths a --group-unwind --group-limit 3 --group-show-aggregation-uuids --group-unique-count-paths b --group-unique-value-paths c --group-aggregation-value-field d --group-aggregation-operator avg',
    {
      group: {
        aggregation_paths: 'a',
        unwind: true,
        limit: 3,
        show_aggregation_uuids: true,
        unique_count_paths: 'b',
        unique_value_paths: 'c',
        aggregation_value_field: 'd',
        aggregation_operator: 'avg',
      },
    },
  ],
  [
    '--group-by-time-aggregation-paths t --group-by-time-interval week --group-by-time-group-size 2 --group-by-time-start-time 2024-01-01 --group-by-time-end-time 2025-01-01 --group-by-time-mode sum --group-by-time-show-aggregation-uuids --group-by-time-aggregation-value-field v --group-by-time-aggregation-operator max --group-unique-count-paths u',
    {
      group: { unique_count_paths: 'u' },
      group_by_time: {
        aggregation_paths: 't',
        interval: 'GROUP_BY_TIME_INTERVAL_WEEK',
        group_size: 2,
        start_time: '2024-01-01',
        end_time: '2025-01-01',
        mode: 'sum',
        show_aggregation_uuids: true,
        aggregation_value_field: 'v',
        aggregation_operator: 'max',
      },
    },
  ],
])('%s', ([line, parameters]) => {
  expect(listParameters(optionsOf(line))).toEqual(parameters);
});

test('flags change saved parameters, and narrow a saved filter', () => {
  const saved = { filter: 'a==1 or b==2', mask: 'a', sort: { path: 'a' } };
  expect(listParameters(optionsOf('-f c==3 --field-mask b --sort-order desc'), saved)).toEqual({
    filter: '(a==1 or b==2) and (c==3)',
    mask: 'b',
    sort: { path: 'a', order: 'SORT_ENTRY_ORDER_DESC' },
  });
});

test.for([
  ['20s', 20_000],
  ['20', 20_000],
  ['1m30s', 90_000],
  ['1000w', 2 ** 31 - 1],
])('a timeout of %s is %i ms', ([text, ms]) => {
  expect(optionsOf(`-t ${text}`).timeout).toBe(ms);
});

test.for([
  ['-t soon', 'a duration'],
  ['-t 0', 'a duration'],
  ['--page-size 1.5', 'a whole number'],
  ['--page-token -1', 'a whole number'],
  ['--sort-order constructor', 'ascending'],
  ['--group-by-time-interval fortnight', 'week'],
  ['-o xml', 'jsonl'],
  ['--sort-order desc', '--sort-path'],
  ['--group-limit 3', '--group-aggregation-paths'],
  ['--group-by-time-interval week', '--group-by-time-aggregation-paths'],
])('%s is refused', ([line, message]) => {
  expect(() => listParameters(optionsOf(line))).toThrow(message);
});

test.for([
  ['a.db', 'sqlite', 'a.db'],
  ['./a:b.db', 'sqlite', './a:b.db'],
  ['C:\\a.db', 'sqlite', 'C:\\a.db'],
  ['sqlite:///tmp/a.db', 'sqlite', '/tmp/a.db'],
  ['lmdb:data', 'lmdb', 'data'],
  ['mongodb+srv://host/db', 'mongodb', 'mongodb+srv://host/db'],
])('the store %s', ([url, type, location]) => {
  expect(parseStoreUrl(url)).toEqual({ type, location });
});

test.for(['', 'lmdb:', 'sqllite:a.db', 'postgres://me:hunter2@host/db'])(
  '%j is no store',
  (url) => {
    expect(() => parseStoreUrl(url)).toThrow(/^(?!.*hunter2).*A store is/);
  },
);
