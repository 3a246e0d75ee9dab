import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import {
  answer,
  example,
  jsonLines,
  output,
  parseLines,
  rowsOf,
  SAMPLE,
  scratch,
  trommel,
} from './run.js';

const file = scratch();
const QUERY = example('reachable-critical.json');
const spec = JSON.parse(readFileSync(QUERY, 'utf8'));
const findings = rowsOf(SAMPLE[0]);
const STORE = ['--db', `lmdb:${file('sample')}`];
const numbered = Array.from({ length: 1100 }, (_, n) => ({ uuid: `u${1000 + n}`, n }));

beforeAll(() =>
  output(['import', ...STORE, ...SAMPLE, file('metrics.jsonl', jsonLines(numbered))]),
);

test('joins projects to their findings, alike over files and a store', async () => {
  const expected = {};
  for (const {
    spec: { level, finding_tags: tags, project_uuid: project },
  } of findings) {
    if (level !== 'FINDING_LEVEL_CRITICAL' || !tags.includes('FINDING_TAGS_REACHABLE_FUNCTION'))
      continue;
    expected[project] = (expected[project] ?? 0) + 1;
  }
  const response = await answer(['query', QUERY, ...SAMPLE]);
  const counts = response.list.objects.map(({ uuid, meta }) => [
    uuid,
    meta.references.reachable_critical.count_response.count,
  ]);
  expect(Object.fromEntries(counts)).toEqual(expected);
  expect(await answer(['query', QUERY, ...STORE])).toEqual(response);
});

test('a Query body comes back with its response, which reads as a file of rows', async () => {
  const body = { meta: { name: 'q' }, spec: { query_spec: spec } };
  const text = await output(['query', '-', ...SAMPLE], { input: `\ufeff${JSON.stringify(body)}` });
  const { query_response: response, ...rest } = JSON.parse(text).spec;
  expect(rest).toEqual(body.spec);
  expect((await answer(['list', '-'], { input: text })).list.objects).toEqual(
    response.list.objects,
  );
});

test('on a store, a body runs in its own namespace unless -n names another', async () => {
  const input = 'tenant_meta: {namespace: acme.data}\nspec: {query_spec: {kind: Finding}}\n';
  const count = (name) => findings.filter((row) => row.tenant_meta.namespace === name).length;
  const args = ['query', file('body.yaml', input), ...STORE, '--count', '-o', 'jsonl'];
  expect(await answer(args)).toEqual({ count: count('acme.data') });
  expect(await answer([...args, '-n', 'acme.web.prod'])).toEqual({ count: count('acme.web.prod') });
});

test('--list-all follows the pages of a store', async () => {
  const args = [
    'query',
    '-',
    ...STORE,
    '--list-all',
    '--field-mask',
    'n',
    '--sort-path',
    'n desc',
    '-o',
    'jsonl',
  ];
  expect(parseLines(await output(args, { input: '{"kind":"Metric"}' }))).toEqual(
    numbered.toReversed(),
  );
});

test('an empty answer hints at a fault in a reference', async () => {
  const input = JSON.stringify(spec).replace('spec.level', 'spec.levle');
  const { status, stderr } = await trommel(['query', '-', ...SAMPLE], { input });
  expect(status).toBe(0);
  expect(stderr).toMatch(/hint: reachable_critical: .*spec\.level/);
});

test.for([
  ['rows in place of the query', [SAMPLE[0], QUERY], '', 'is not a query'],
  ['standard input twice', ['-', '-'], '', 'not both'],
  [
    'a mistyped parameter',
    ['-', ...SAMPLE],
    '{"kind":"Project","list_parameters":{"filtr":"a"}}',
    '"filter"',
  ],
  [
    'parameters that are no object',
    ['-', ...SAMPLE],
    '{"kind":"Project","list_parameters":7}',
    'must be an object',
  ],
])('refuses %s', async ([, args, input, message]) => {
  expect(await trommel(['query', ...args], { input })).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});
