import { spawn } from 'node:child_process';
import { existsSync, openSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import {
  answer,
  CLI,
  finished,
  jsonLines,
  output,
  parseLines,
  rowsOf,
  SAMPLE,
  scratch,
  start,
  trommel,
} from './run.js';

const file = scratch();
const [FINDINGS] = SAMPLE;
const findings = rowsOf(FINDINGS);
const CRITICAL = 'spec.level == FINDING_LEVEL_CRITICAL';
const critical = findings.filter(({ spec }) => spec.level === 'FINDING_LEVEL_CRITICAL');
const uuids = (rows) => rows.map(({ uuid }) => uuid);

beforeAll(() => output(['import', '--db', file('sample.db'), ...SAMPLE]));

describe.each([
  ['files', [FINDINGS]],
  ['a store', ['--db', file('sample.db'), '-r', 'findings']],
])('over %s', (_, source) => {
  const list = (...flags) => ['list', ...source, ...flags];

  test('counts within a namespace and below it', async () => {
    const web = critical.filter((row) => row.tenant_meta.namespace.startsWith('acme.web'));
    expect(await answer(list('-n', 'acme.web', '--traverse', '-f', CRITICAL, '--count'))).toEqual({
      count_response: { count: web.length },
    });
  });

  test('gives a sorted, masked page with its cursors', async () => {
    const newest = findings.toSorted((a, b) => (a.meta.create_time < b.meta.create_time ? 1 : -1));
    const order = ['--sort-path', 'meta.create_time', '--sort-order', 'descending'];
    const page = ['--page-size', '2', '--page-token', '1', '--field-mask', 'spec.level'];
    expect((await answer(list(...order, ...page))).list).toEqual({
      objects: newest.slice(1, 3).map(({ uuid, spec }) => ({ uuid, spec: { level: spec.level } })),
      response: { next_page_id: newest[2].uuid, next_page_token: 3 },
    });
  });

  test('lists every match with --list-all, whatever the page size', async () => {
    expect(await answer(list('--list-all', '--page-size', '5'))).toEqual({
      list: { objects: findings, response: {} },
    });
  });

  test('reads the clock from --now', async () => {
    const flags = ['--now', '2025-11-08', '-f', 'meta.create_time < now(-1w)', '--count'];
    const october = findings.filter(({ meta }) => meta.create_time < '2025-11');
    expect((await answer(list(...flags))).count_response.count).toBe(october.length);
  });

  test('hints at the cause of an empty answer, and still succeeds', async () => {
    const { status, stdout, stderr } = await trommel(list('--list-all', '-f', 'spec.levl exists'));
    expect([status, JSON.parse(stdout)]).toEqual([0, { list: { objects: [], response: {} } }]);
    expect(stderr).toMatch(/^hint: .*spec\.level/);
  });

  test('explains in place of the answer', async () => {
    expect(await answer(list('-f', CRITICAL, '--explain'))).toMatchObject({
      in_scope: findings.length,
      conditions: [{ condition: CRITICAL, matched: critical.length }],
    });
  });
});

test('files give every match unasked, and a store says that its page is not all', async () => {
  expect(await trommel(['list', FINDINGS, '-o', 'jsonl'])).toEqual({
    status: 0,
    stdout: jsonLines(findings),
    stderr: '',
  });
  const { stdout, stderr } = await trommel([
    'list',
    '--db',
    file('sample.db'),
    '-r',
    'Finding',
    '-o',
    'jsonl',
  ]);
  expect(uuids(parseLines(stdout))).toEqual(uuids(findings.slice(0, 100)));
  expect(stderr).toContain('--list-all');
});

test('a page size past the largest says that rows remain', async () => {
  const args = ['list', FINDINGS, FINDINGS, '--page-size', '600', '-o', 'jsonl'];
  expect((await trommel(args)).stderr).toContain('More rows follow the first 500.');
});

test('grouping by a path that no row has gives a hint', async () => {
  const { stderr } = await trommel(['list', FINDINGS, '--group-aggregation-paths', 'spec.levl']);
  expect(stderr).toMatch(/^hint: .*spec\.level/);
});

test('reads wrapped rows from standard input, and counts the broken ones', async () => {
  const input = '{"row":{"a":1}}\n{"row":{"a":\n{"row":{"a":2}}\n';
  const args = ['list', '-', '--row-path', 'row', '-o', 'jsonl'];
  const skipping = await trommel([...args, '--skip-invalid'], { input });
  expect(skipping).toMatchObject({ status: 0, stdout: '{"a":1}\n{"a":2}\n' });
  expect(skipping.stderr).toContain('Skipped 1 broken row.');
  expect(await trommel(args, { input })).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^error: .*\b2\b/),
  });
});

test.for([
  [['list'], 2, 'Give either files'],
  [['list', FINDINGS, '--first', '3'], 2, 'Add --help'],
  [['list', '--db', file('sample.db'), '-r', 'Order'], 2, '--kinds FILE'],
  [
    ['import', '--db', file('orders.db'), '-r', 'Order', file('sales.json', '{}')],
    2,
    '--kinds FILE',
  ],
  [['lst'], 2, 'Did you mean list?'],
  [['list', FINDINGS, '--filtr', 'a'], 2, 'Did you mean --filter?'],
  [['list', FINDINGS, '-f', 'a = 1'], 2, '  ^'],
  [['list', FINDINGS, '--sort-path', 'a..b'], 2, 'Invalid sort.path at line 1, column 2'],
  [['list', '--db', file('sample.db')], 2, '-r Finding'],
  [['list', '--db', file('sample.db'), '-r', 'Fnding'], 2, 'Did you mean "Finding"?'],
  [['list', file('absent.jsonl')], 1, 'absent.jsonl'],
  [['list', file('sample.db')], 1, 'after --db'],
])('wrong call or input %#', async ([args, status, message]) => {
  const result = await trommel(args);
  expect(result).toEqual({ status, stdout: '', stderr: expect.stringContaining(message) });
  expect(result.stderr).not.toMatch(/^\s+at /m);
});

test.for(['', 'lmdb:'])('a mistyped %sstore is an error, and is not made', async (scheme) => {
  const { status, stderr } = await trommel([
    'list',
    '--db',
    scheme + file('typo'),
    '-r',
    'Finding',
  ]);
  expect([status, existsSync(file('typo'))]).toEqual([1, false]);
  expect(stderr).toContain('There is no store');
});

test('a timeout ends a command whose input never does', async () => {
  const child = start(['list', '-', '--count', '-t', '200ms']);
  child.stdin.write('{"a":1}\n');
  expect(await finished(child)).toEqual({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('timed out'),
  });
});

test('a closed pipe ends the command quietly', async () => {
  const child = start(['list', FINDINGS, FINDINGS, FINDINGS]);
  child.stdout.once('data', () => child.stdout.destroy());
  expect(await finished(child)).toMatchObject({ status: 0, stderr: '' });
});

test.skipIf(!existsSync('/dev/full'))('a full disk fails the command', async () => {
  const stdio = ['ignore', openSync('/dev/full', 'w'), 'pipe'];
  const result = await finished(spawn(process.execPath, [CLI, 'list', FINDINGS], { stdio }));
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('no space left') });
});
