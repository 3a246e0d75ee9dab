import { spawn } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { timed } from '../../src/cli/bench/timing.js';
import { findings, projects } from '../../src/testing/findings.js';
import {
  answer,
  example,
  finished,
  jsonLines,
  output,
  rowsOf,
  SAMPLE,
  scratch,
  trommel,
} from './run.js';

const file = scratch();

test('fields shows each path with its types, share and commonest values', async () => {
  const input = jsonLines([
    { a: { b: 'x' }, tags: ['t', 'u'] },
    { a: { b: 'x' } },
    { a: { b: 7 } },
  ]);
  expect((await output(['fields', '-', '-o', 'table'], { input })).split('\n')).toEqual([
    '3 rows',
    '',
    'path  type           set  values  commonest',
    '────  ────────────  ────  ──────  ─────────',
    'a.b   text, number  100%       2  x (2), 7',
    'tags  list of text   33%       2  t, u',
    '',
  ]);
  const { rows, fields } = await answer(['fields', '-', '-f', 'a.b == x'], { input });
  expect([rows, fields[1]]).toMatchObject([
    2,
    { path: 'a.b', set: 2, top: [{ value: 'x', count: 2 }] },
  ]);
});

test('fields gives a path that is too long for its column a line of its own', async () => {
  const path = `${'long.'.repeat(8)}path`;
  const options = { input: `${path},short\n${'v'.repeat(40)},v\n`, env: { COLUMNS: '60' } };
  const lines = (await output(['fields', '-', '-o', 'table'], options)).split('\n');
  expect(lines.slice(4, 6)).toEqual([path, expect.stringMatching(/^ +text +100% +1 +v+…$/)]);
});

test('bench times each filter on the predicate and each store, and leaves no files', async () => {
  const conditions = ['spec.level == FINDING_LEVEL_HIGH', 'meta.description matches "(?i)sql"'];
  const high = rowsOf(SAMPLE[0]).filter(({ spec }) => spec.level === 'FINDING_LEVEL_HIGH');
  const counts = [high.length, high.filter(({ meta }) => /sql/i.test(meta.description)).length];
  mkdirSync(file('tmp'));
  const args = [
    'bench',
    SAMPLE[0],
    '-f',
    conditions[0],
    '-f',
    conditions.join(' and '),
    '--runs',
    '4',
  ];
  const report = await answer(args, { env: { TMPDIR: file('tmp') } });
  const spread = { median: expect.any(Number), p95: expect.any(Number) };
  expect(report).toMatchObject({
    rows: 307,
    runs: 4,
    filters: counts.map((matched) => ({
      parse_ms: spread,
      results: ['predicate', 'memory', 'sqlite', 'lmdb'].map((on) => ({
        on,
        matched,
        columns_ms: on === 'predicate' ? null : expect.any(Number),
        evaluate_ms: spread,
        costliest: { condition: expect.toBeOneOf(conditions) },
      })),
    })),
  });
  expect(readdirSync(file('tmp'))).toEqual([]);
});

test('bench makes up rows, and prints a table', async () => {
  const text = await output([
    'bench',
    '--generate',
    '50',
    '-f',
    'spec.level exists',
    '--runs',
    '1',
    '-o',
    'table',
  ]);
  expect(text).toMatch(/^50 rows[^]*\nlmdb +50 /);
});

test.for([
  [['-f', 'a exists'], '--generate'],
  [[SAMPLE[0], '-f', 'a ='], '^'],
])('bench %j is a wrong call', async ([args, message]) => {
  expect(await trommel(['bench', ...args])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});

test('a timing leaves its first runs out of the percentiles', async ({ onTestFinished }) => {
  const durations = [500, 30, 10, ...Array.from({ length: 20 }, (_, i) => 20 - i)];
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  expect(await timed(20, () => void (now += durations.shift()))).toEqual({
    median: 10,
    p95: 19,
    warmUp: 510,
  });
});

test('made-up findings depend only on the seed, ascend by uuid and belong to its projects', () => {
  const rows = [...findings(500, 7)];
  expect([...findings(20, 7)]).toEqual(rows.slice(0, 20));
  expect([...findings(20, 8)]).not.toEqual(rows.slice(0, 20));
  expect(rows.map(({ uuid }) => uuid)).toEqual([...new Set(rows.map(({ uuid }) => uuid))].sort());
  const homes = new Map(projects(7).map(({ uuid, tenant_meta }) => [uuid, tenant_meta]));
  expect(rows.map(({ spec }) => homes.get(spec.project_uuid))).toEqual(
    rows.map((row) => row.tenant_meta),
  );
});

test('the tour answers its questions', async () => {
  const { status, stdout, stderr } = await finished(spawn(process.execPath, [example('tour.js')]));
  expect(status, stderr).toBe(0);
  expect(stdout).toMatch(/\$ trommel list[^]*FINDING_LEVEL_CRITICAL +\d+ +█[^]*\$ trommel query/);
});
