import { join } from 'node:path';
import fc from 'fast-check';
import { openFiles } from 'trommel/files';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { readNestedJson } from '../../src/files/nested/read-nested.ts';
import { parseCarry, parseRowPath } from '../../src/files/nested/row-path.ts';
import { Warnings } from '../../src/files/warnings.ts';
import { runs } from '../support/runs.js';
import { collect, folderWith, lines, listed, page, piped, pretty, read } from './samples.js';

const REPORT = {
  Results: [
    { Target: 'os', Vulns: [{ id: 'a' }, {}] },
    { Vulns: [{ id: 'b' }], Target: 'npm' },
    { Vulns: [{ id: 'c' }] },
    { Target: 'go', Vulns: null },
  ],
  Image: { tags: [{ name: 'v1' }, { name: 'v2' }] },
};

test.each([JSON.stringify, pretty, stringify])(
  'rows carry what is around them: %#',
  async (spell) => {
    const carry = 'Results.Target, Image.tags.name as tags, $file, Results.Vulns.id as copy';
    const around = { tags: ['v1', 'v2'], file: 'data' };
    expect(await read(spell(REPORT), { rowPath: 'Results.Vulns', carry })).toMatchObject({
      warnings: [],
    });
    expect((await read(spell(REPORT), { rowPath: 'Results.Vulns', carry })).rows).toEqual([
      { id: 'a', Target: 'os', copy: 'a', ...around },
      { Target: 'os', ...around },
      { id: 'b', Target: 'npm', copy: 'b', ...around },
      { id: 'c', copy: 'c', ...around },
    ]);
  },
);

test.each([
  [
    { rowPath: 'a.*.*', carry: '$key' },
    { a: { x: { y: [{}], z: {} } } },
    [{ key: 'y' }, { key: 'z' }],
  ],
  [{ rowPath: '"*"' }, { '*': [{ n: 1 }], b: [{ n: 2 }] }, [{ n: 1 }]],
  [{ rowPath: 'row' }, page([{ row: { n: 1 } }]), [{ n: 1 }]],
  [{ rowPath: 'list.objects' }, page([{ n: 1 }]), [{ n: 1 }]],
  [{ rowPath: 'a' }, { ...page([{ a: { n: 1 } }]), a: [{ n: 2 }] }, [{ n: 2 }]],
  [{ rowPath: 'list' }, { list: { objects: [{}] } }, [{ objects: [{}] }]],
  [{ rowPath: 'list.objects', carry: 'tool' }, page([{}], { tool: 't' }), [{ tool: 't' }]],
  [{ rowPath: 'spec' }, { spec: { query_response: page([{ spec: { n: 1 } }]) } }, [{ n: 1 }]],
  [{ carry: '$file' }, [page([{ n: 1 }]), { list: {} }], [{ n: 1, file: 'data' }]],
  [
    { rowPath: 'a' },
    { a: { code: 1, message: '', details: [] } },
    [{ code: 1, message: '', details: [] }],
  ],
])('%j finds the rows of %j', async (options, document, rows) => {
  for (const spell of [pretty, stringify])
    expect(await read(spell(document), options)).toEqual({ rows, warnings: [], skipped: 0 });
});

test('a long response that has the row path itself is one document, or is refused', async () => {
  const long = page(Array(300).fill({ text: 'x'.repeat(10_000) }));
  const [a, options] = [[{ n: 1 }], { rowPath: 'a', sizes: [2 ** 20] }];
  expect((await read(pretty({ a, ...long }), options)).rows).toEqual(a);
  await expect(read(pretty({ ...long, a }), options)).rejects.toThrow('"a" comes after');
});

test('the advice for a joined file is one that applies to it', async () => {
  const file = join(folderWith({ 'k.json': '{"results":[{"n":1}]}' }), 'k.json');
  const { warnings } = await read('{"n":1}', { join: [{ name: 'k', file, on: 'n' }] });
  expect(warnings).toContainEqual(expect.stringMatching(/--join with #results$/));
});

test.each([
  [{ rowPath: 'a', carry: 'typo' }, '{"a":[{}]}', /found nothing at typo/],
  [{ rowPath: 'a', carry: 'n' }, '{"a":[{"n":1}],"n":2}', /replaced the field "n"/],
  [
    { rowPath: 'a' },
    '{"a":[]}\n{"a":null}\n{}',
    /^2 of 3 documents had nothing at the row path a.$/,
  ],
  [{ rowPath: 'a' }, '{"runs":[{"results":[{"n":1}]}]}', /Likely paths: runs.results/],
  [{ rowPath: 'a' }, '{"b":NaN,"a":[{"n":-Infinity,"t":"NaN"}]}', /NaN and Infinity/],
  [
    {},
    '{"runs":[{"tool":{"rules":[{"id":"a long rule"}]},"results":[{}]}]}',
    /--row-path runs.results$/,
  ],
  [
    {},
    '{"Results":[{"Target":"os","Vulnerabilities":[{"a":1}]}]}',
    /--row-path Results.Vulnerabilities$/,
  ],
  [{}, '{"v":2,"hosts":{"a":{"up":true},"b":{"up":false}}}', /--row-path 'hosts\.\*'$/],
  [{}, '{"vue":[{"n":1},{"n":2}],"koa":[{"n":3}],"zod":[]}', /--row-path '\*'$/],
  [{}, '{"by":{"vue":[{"text":"long enough"}],"koa":[{"text":"long enough"}]}}', /'by\.\*'$/],
  [{}, '{"meta":{"n":1},"data":{"n":1,"results":[{"a":1}]}}', /--row-path data.results$/],
  [{}, '{"id":"scan","findings":[{"text":"long enough to be the bulk"}]}', /--row-path findings$/],
  [{}, '{"runs":[{"tool":{"name":"lint"},"results":[]}]}', /--row-path runs.results$/],
  [{}, 'a: .nan\nb: -.inf', /NaN and Infinity were read as null/],
  [{}, 'k,n\na,1\nb,2\nTotal,3\nExported today,\n', /^data:4: .*sums .* counts as a row/],
  [{}, '{"a":{"up":true},"b":{"up":false}}', /--row-path '\*'$/],
  [{}, '{"a":{"uuid":"a","meta":{}},"b":{"uuid":"b","meta":{}}}', /--row-path '\*'$/],
  [{}, '{"web":{"issues":[{"n":1}]},"api":{"issues":[]}}', /--row-path '\*\.issues'$/],
  [{}, `{"it's":[{"text":"long enough to be the bulk"}]}`, /--row-path '"it'\\''s"'$/],
  [{ rowPath: 'x' }, '{"a":{"up":true},"b":{"up":false}}', /Likely paths: \*\.$/],
])('%j on %s warns once', async (options, text, warning) => {
  expect((await read(text, options)).warnings).toEqual([expect.stringMatching(warning)]);
});

test.each([
  [
    { rowPath: 'a' },
    '{"a":[]}\n{"code":4,"message":"slow","details":[]}',
    /data:2: .*error response/,
  ],
  [{ rowPath: 'a' }, '{"a":[\n{},\n7]}', /data:3: A row must be an object, not 7/],
  [{ rowPath: 'a' }, '{"a":[{} {}]}', /data:1: /],
  [{ rowPath: 'a', carry: '$key' }, '{}', /needs a \*/],
  [{ rowPath: 'a.b', carry: 'a' }, '{}', /holds the rows/],
  [{ carry: 'a.n, b.n' }, '{}', /a name of its own/],
])('%j refuses %s', async (options, text, message) => {
  await expect(read(text, options)).rejects.toThrow(message);
});

test('a long document gives the same rows as a short one, wherever the chunks break', async () => {
  const value = fc.jsonValue({ maxDepth: 2 });
  const group = fc.record(
    { x: value, rows: fc.array(fc.record({ n: value })), tag: value },
    { requiredKeys: [] },
  );
  const document = fc.record({ other: value, groups: fc.array(group, { maxLength: 3 }) });
  const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
  const property = fc.asyncProperty(
    fc.array(document, { maxLength: 3 }),
    fc.boolean(),
    sizes,
    async (documents, inList, chunks) => {
      const text = inList ? pretty(documents) : lines(documents);
      const context = { file: '', carry: parseCarry('groups.tag'), warnings: new Warnings() };
      const split = { response: 10, value: 1e6, careful: Infinity };
      const segments = await collect(
        readNestedJson(piped(text, '', chunks).bytes, parseRowPath('groups.rows'), context, split),
      );
      const expected = documents.flatMap(({ groups }) =>
        groups.flatMap(({ rows = [], tag }) => rows.map((row) => ({ ...row, tag }))),
      );
      const { rows } = await read(`[]${segments.map(({ bytes }) => bytes).join('')}`);
      expect(lines(rows)).toBe(lines(expected));
    },
  );
  await fc.assert(property, runs(60));
});

test('rows come before the end of their document', async () => {
  async function* endless() {
    yield Buffer.from('{"data":[');
    for (;;) yield Buffer.from(`{"t":"${'x'.repeat(100_000)}"},`);
  }
  const files = await openFiles({ name: 'a', bytes: endless() }, { rowPath: 'data', spool: false });
  expect((await files.list({ page_size: 1 })).list.objects).toHaveLength(1);
  await files.close();
});

test('FILE#PATH sets the row path of one file or folder, unless a file has that name', async () => {
  const folder = folderWith({
    'd/a.json': '{"x":[{"n":1}]}',
    'b.json': '{"y":{"n":2}}',
    'b.json#x': '{"y":{"n":3}}',
  });
  const paths = ['d#x', 'b.json', 'b.json#x', 'b.json#x#y'].map((name) => join(folder, name));
  expect((await listed(paths, { rowPath: 'y' })).rows.map(({ n }) => n)).toEqual([1, 2, 3, 3]);
});

test('the same warning from many files is given once, with their number', async () => {
  const folder = folderWith({
    'a.csv': 'n,at\n1,1/2/2024',
    'b.csv': '\nn,at\n2,3/4/2024',
    'c.csv': 'n\n3',
  });
  const { rows, warnings } = await listed(folder, { carry: '$file' });
  expect(rows[2]).toEqual({ n: 3, file: join(folder, 'c.csv') });
  expect(warnings).toEqual([expect.stringMatching(/a\.csv:2: .* not a time.*\(in 2 files\)$/)]);
});

test('the names of files and folders give a query its kinds', async () => {
  const folder = folderWith({ 'customers.csv': 'id\nc', 'orders/a.json': '{"by":"c"}{"by":"d"}' });
  const orders = { kind: 'Order', list_parameters: { count: true } };
  const references = [{ connect_from: 'id', connect_to: 'by', query_spec: orders }];
  const { list } = await (await openFiles(folder)).query({ kind: 'Customer', references });
  expect(list.objects).toMatchObject([
    { meta: { references: { Order: { count_response: { count: 1 } } } } },
  ]);
});
