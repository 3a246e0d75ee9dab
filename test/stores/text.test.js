// Rows that arrive as text stay text, and give what their objects would.
import { createEngine } from 'trommel';
import { openFiles } from 'trommel/files';
import { createHandler } from 'trommel/http';
import { memory } from 'trommel/memory';
import { findings } from 'trommel/testing';
import { writeFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { AS_TEXT } from '../../src/json/json-text.js';
import { heldScanOf } from '../../src/storage/held.js';
import { parseJson } from '../../src/value/parse-json.js';
import { contents, DISK_STORES, engineOn, freshPath } from './support.js';

const STORES = [
  ['memory', () => memory()],
  ...DISK_STORES.map(([name, open]) => [name, () => open(freshPath(), { flush: false })]),
];
const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const FILLER = range(20, (i) => `{"uuid":"f${i}","spec":{"v":${i}}}`);

const ODD = [
  ...[
    '-0',
    '-0.0',
    '-0.5',
    '1.0',
    '1e2',
    '-1e-999',
    '9007199254740993',
    '1732206349000167',
    '123456789012345678901',
  ],
  ...[
    '"\\ud800"',
    '"\ud800"',
    '"é\\u00e9\\n"',
    '"\\u0000"',
    'null',
    '{}',
    '[]',
    '[1, [2, null], {"a": 1}]',
    '[\n1,\t2\r]',
  ],
]
  .map((value, i) => `{"uuid":"v${i}","spec":{"v":${value}}}`)
  .concat([
    '\ufeff{"uuid":"bom"}',
    ' { "uuid": "spaced", "spec": {"v": 1} } ',
    '{"uuid":"lost","uuid":"twice","spec":{"v":1,"v":2}}',
    '{"\\u0075uid":"escaped"}',
    ...['null', '{}', '{"namespace":""}', '{"namespace":null,"a":1}', '{"namespace":"b.c"}'].map(
      (tenant, i) => `{"tenant_meta":${tenant},"uuid":"t${i}"}`,
    ),
  ]);

const QUERIES = [
  { summary: { by: 'spec.v' } },
  { filter: 'spec.v > 0', sort: { path: 'spec.v' } },
  { group: { aggregation_paths: 'tenant_meta.namespace', unique_value_paths: 'spec.v' } },
];

describe.each(['with', 'without'])('%s WebAssembly', (mode) => {
  async function open(store) {
    if (mode === 'without') vi.stubGlobal('WebAssembly', undefined);
    onTestFinished(() => vi.unstubAllGlobals());
    return engineOn(store);
  }

  test.each(STORES)('%s: texts give what their objects give', async (_, make) => {
    const texts = [...FILLER, ...ODD];
    const [plain, store] = [memory(), make()];
    const [expected, engine] = [await engineOn(plain), await open(store)];
    await expected.load(
      'Finding',
      texts.map((text) => parseJson(text.replace('\ufeff', ''))),
    );
    await engine.load('Finding', texts);
    expect(await contents(store, 'Finding')).toEqual(await contents(plain, 'Finding'));
    for (const query of QUERIES) {
      expect(await engine.everywhere().list('Finding', query)).toEqual(
        await expected.everywhere().list('Finding', query),
      );
    }
    expect(engine.stats().objectsParsed > texts.length).toBe(mode === 'without');
  });

  test('a text gets the uuid that it lacks, and a bad one is named', async () => {
    const engine = await open(memory());
    await engine.load('Finding', [...FILLER, '{"a":1}', '{}', '{"uuid":null}', '{"uuid":""}']);
    const { objects } = (
      await engine.namespace('default').list('Finding', { filter: 'spec not exists' })
    ).list;
    expect(objects.map(({ uuid }) => uuid.length)).toEqual([24, 24, 24, 24]);
    for (const [text, reason] of [
      ['{"a":1}{"a":2}', 'INVALID_JSON'],
      ['[1]', 'INVALID_OBJECT'],
      ['{"a":1e999}', 'INVALID_OBJECT'],
      ['{"uuid":["a"]}', 'INVALID_KEY'],
      ['{"tenant_meta":[{"namespace":"a"}]}', 'INVALID_OBJECT'],
      ['{"tenant_meta":{"namespace":"a b"}}', 'INVALID_NAMESPACE'],
    ]) {
      await expect(engine.load('Finding', [...FILLER, text, {}])).rejects.toMatchObject({
        reason,
        row: 21,
      });
    }
  });
});

test('texts are held to the limits on objects', async () => {
  for (const limits of [{ objectDepth: 3 }, { objectBytes: 100 }]) {
    const engine = await createEngine({ limits });
    const text = `{"a":[[["${'x'.repeat(100)}"]]]}`;
    await expect(engine.load('Finding', [...FILLER, text])).rejects.toMatchObject({ row: 21 });
  }
});

test.each(STORES)('%s: no row is parsed for a load, a count or a summary', async (_, make) => {
  const file = `${freshPath()}.jsonl`;
  const lines = [...findings(400)].map((row) => JSON.stringify(row));
  writeFileSync(file, lines.join('\n'));
  const engine = await engineOn(make());
  const parse = vi.spyOn(JSON, 'parse');
  onTestFinished(() => parse.mockRestore());
  await (await openFiles(file, { kind: 'Finding' })).load(engine);
  const acme = engine.namespace('acme');
  const { rows } = (await acme.list('Finding', { traverse: true, summary: { by: 'spec.level' } }))
    .summary_response;
  const counted = await acme.list('Finding', {
    traverse: true,
    filter: 'meta.name exists',
    count: true,
  });
  expect([rows.reduce((sum, { count }) => sum + count, 0), counted.count_response.count]).toEqual([
    400, 400,
  ]);
  expect(engine.stats()).toMatchObject({
    objectsPlaced: 400,
    objectsIndexed: 800,
    objectsParsed: 0,
  });
  // The first row of a file shows its format, and whether it holds rows at all.
  const parsed = parse.mock.calls.flatMap(([text]) =>
    text.includes('"finding_tags"') ? [text.trim()] : [],
  );
  expect(new Set(parsed)).toEqual(new Set([lines[0]]));
});

test.each(STORES)('%s: a page passes its text to HTTP', async (_, make) => {
  const engine = await engineOn(make());
  await engine.load(
    'Finding',
    range(30, (i) => `{"uuid":"u${10 + i}","spec":{"v":1.0,"none":null}}`),
  );
  const authenticate = () => ({
    name: 'a',
    source: 'b',
    grants: [{ namespace: 'default', roles: ['SYSTEM_ROLE_ADMIN'] }],
  });
  const handle = await createHandler(engine, { authenticate });
  const get = async (query, headers) => {
    const url = `http://localhost/v1/namespaces/default/findings?list_parameters.page_size=20${query}`;
    return (await handle(new Request(url, { headers }))).text();
  };
  const { list } = await engine.namespace('default').list('Finding', { page_size: 20 });
  const text = await get('');
  expect(JSON.parse(text)).toEqual({ list });
  expect(text).toContain('"v":1.0');
  const specsOf = (answer) => JSON.parse(answer).list.objects.map(({ spec }) => spec);
  expect(specsOf(await get('', { 'content-type': 'application/jsoncompact' }))).toEqual(
    Array(20).fill({ v: 1 }),
  );
  expect(specsOf(await get('&list_parameters.mask=spec.v'))).toEqual(Array(20).fill({ v: 1 }));

  const sorted = { page_size: 20, page_cursor: 'start', sort: { path: 'spec.v' } };
  expect(
    JSON.parse(await get('&list_parameters.page_cursor=start&list_parameters.sort.path=spec.v')),
  ).toEqual(await engine.namespace('default').list('Finding', sorted));

  const query_spec = { kind: 'Finding', list_parameters: { page_size: 20 } };
  const post = { method: 'POST', body: JSON.stringify({ spec: { query_spec } }) };
  const url = 'http://localhost/v1/namespaces/default/queries';
  const queried = await (await handle(new Request(url, post))).text();
  expect(JSON.parse(queried).spec.query_response.list).toEqual(list);
  expect(queried).toContain('"v":1.0');
});

test('a page for a caller with hidden paths is never text', async () => {
  const engine = await engineOn(memory());
  await engine.load('Finding', FILLER);
  const reach = [{ namespace: 'default', hide: ['spec.v'] }];
  const reads = engine.everywhere({ caller: { name: 'a', source: 'b', reach } });
  const { list } = await reads.list('Finding', {}, { borrow: true, [AS_TEXT]: reads.list });
  expect(list.objects.map(({ spec }) => spec)).toEqual(Array(20).fill({}));
});

describe('the memory store', () => {
  test('lets go of the text of replaced rows', async () => {
    const store = memory();
    const engine = await engineOn(store);
    const texts = range(1000, (i) => `{"uuid":"u${i}","spec":{"v":${i}}}`);
    await engine.load('Finding', texts);
    const count = async (filter) =>
      (await engine.everywhere().list('Finding', { filter, count: true })).count_response.count;
    expect(await count('uuid exists')).toBe(1000);
    const [before] = store.get('Finding', ['u7']);
    await engine.load(
      'Finding',
      range(990, (i) => ({ uuid: `u${i + 10}` })),
    );
    expect(store.get('Finding', ['u7'])).toEqual([before]);
    expect(await count('spec.v < 500')).toBe(10);
    const [{ objects }] = heldScanOf(store)('Finding');
    expect(objects[7].block.bytes.length).toBeLessThan(1000);
  });

  test.each([
    ['a copy', (inner, commit) => ({ ...inner, commit })],
    ['a new method', (inner, commit) => Object.assign(inner, { commit })],
    [
      'a proxy',
      (inner, commit) =>
        new Proxy(inner, { get: (_, key) => (key === 'commit' ? commit : inner[key]) }),
    ],
  ])('gives objects to a store that wraps it by %s', async (_, wrap) => {
    const inner = memory();
    const own = inner.commit;
    const commit = (writes) =>
      own(writes.map((write) => ({ ...write, value: { ...write.value, seen: true } })));
    const engine = await engineOn(wrap(inner, commit));
    await engine.load('Finding', FILLER);
    expect(inner.get('Finding', ['f3'])[0].value).toMatchObject({ spec: { v: 3 }, seen: true });
  });
});

test.each(STORES)('%s keeps only the last value of a repeated key', async (_, open) => {
  const engine = await engineOn(open());
  const texts = [
    '"k":"old","k":1',
    '"k":"old","\\u006b":1',
    '"l":[{"long key number 1":"old","long key number 1":1}]',
  ];
  await engine.load(
    'Finding',
    [...FILLER, ...texts.map((text) => `{"spec":{${text}}}`), ...FILLER],
    { namespace: 'acme' },
  );
  const authenticate = () => ({ name: 'a', source: 'test', reach: [{ namespace: 'acme' }] });
  const handler = await createHandler(engine, { authenticate });
  const url = 'http://localhost/v1/namespaces/acme/findings?list_parameters.page_size=500';
  const page = await (await handler(new Request(url))).text();
  expect([page.match(/:1}/g).length >= texts.length, page.includes('old')]).toEqual([true, false]);
});
