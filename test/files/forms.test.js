import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { splitJson } from '../../src/files/formats/json.ts';
import { collect, lines, page, piped, pretty, read } from './samples.js';

const ROWS = [
  { uuid: 'a', meta: { name: 'café 😀', tags: ['x', 'y'] }, spec: { score: 7.5, open: true } },
  { uuid: 'b', meta: { name: 'say "}{"\nagain', tags: [] }, spec: { score: -2, open: false } },
  { uuid: 'c', meta: { name: '007' }, spec: { big: '12345678901234567891' } },
];
const [A, B, C] = ROWS;
const TYPE = { '@type': 'type.googleapis.com/x.v1.ListFindingsResponse' };
const CSV = `uuid,meta.name,meta.tags,spec.score,spec.open,spec.big
a,café 😀,"[""x"",""y""]",7.5,true,
b,"say ""}{""
again",[],-2,FALSE,
c,007,,,,12345678901234567891
`;

const FORMS = {
  'JSON Lines': lines(ROWS),
  'JSON Lines with blank lines and no last break': `\n${lines(ROWS).replaceAll('\n', '\n \n').trim()}`,
  'values with nothing between': lines(ROWS).replaceAll('\n', ''),
  'values with commas between': lines(ROWS).replaceAll('\n', ',\n'),
  'pretty values': ROWS.map(pretty).join(''),
  'a list': JSON.stringify(ROWS),
  'a pretty list': pretty(ROWS),
  'several lists': lines([[A], [], [B, C]]),
  'a list of lists': JSON.stringify([[A], [B, C]]),
  'a response': JSON.stringify(page(ROWS)),
  'a response with its cursor first': pretty({ list: { response: { a: 1 }, objects: ROWS } }),
  'a response with empty members': pretty({ ...page(ROWS), count_response: null }),
  'YAML pages with a type': [[A], [], [B, C]].map((rows) => stringify(page(rows, TYPE))).join(''),
  'YAML Query responses': [[A], [B, C]]
    .map((rows) => stringify({ meta: {}, spec: { query_response: page(rows) } }))
    .join(''),
  'pages on lines': lines([
    page([A]),
    page([B, C]),
    page([]),
    { list: {} },
    { list: { response: {} } },
  ]),
  'pretty pages': pretty(page([A, B])) + pretty(page([C])),
  'a list of pages': pretty([page([A, B]), page([C])]),
  'a Query response': pretty({
    uuid: '',
    spec: { query_spec: {}, query_response: page(ROWS, TYPE) },
  }),
  'a bit of each': lines([A]) + pretty(page([B])) + pretty([C]),
  'a long integer': lines(ROWS).replace(/"(\d{20})"/, '$1'),
  'a YAML list': stringify(ROWS),
  'YAML documents': ROWS.map((row) => `---\n${stringify(row)}`).join(''),
  'a YAML response': `# saved\n${stringify(page(ROWS))}`,
  'YAML pages with nothing between':
    stringify(page([A]), { indentSeq: false }) + stringify(page([B, C])),
  'a YAML Query response': stringify({ spec: { query_response: page(ROWS, TYPE) } }),
  'YAML with a long integer': stringify(ROWS).replace(/"(\d{20})"/, '$1'),
  CSV,
};

const utf16 = (text) => Buffer.from(text, 'utf16le');
const SAVINGS = {
  'as it is': (text) => text,
  'with a byte-order mark': (text) => `\ufeff${text}`,
  'in UTF-16': (text) => utf16(`\ufeff${text}`),
  'in UTF-16 without a mark': utf16,
  'in big-endian UTF-16': (text) => utf16(`\ufeff${text}`).swap16(),
  gzipped: (text) => gzipSync(text),
  'gzipped in two parts': (text) => {
    const bytes = utf16(`\ufeff${text}`);
    return Buffer.concat([gzipSync(bytes.subarray(0, 31)), gzipSync(bytes.subarray(31))]);
  },
  'with CRLF': (text) => text.replace(/(?<!"")\n/g, '\r\n'),
};

test.each(Object.entries(FORMS))('reads %s, however it is saved', async (_form, text) => {
  for (const [saving, save] of Object.entries(SAVINGS)) {
    for (const sizes of [[Infinity], [1, 2, 7]]) {
      const expected = { rows: ROWS, warnings: [], skipped: 0 };
      expect(await read(save(text), { sizes }), saving).toEqual(expected);
    }
  }
  const parameters = { filter: 'meta.name == "007"', mask: 'spec' };
  expect((await read(text, { parameters })).rows).toEqual([{ uuid: 'c', spec: C.spec }]);
});

test.each([
  ['row', lines(ROWS.map((row) => ({ at: 1, row })))],
  ['row', pretty(ROWS.map((row) => ({ row })))],
  ['result.data', pretty({ result: { data: ROWS } })],
])('finds rows at the path %s', async (rowPath, text) => {
  expect(await read(text, { rowPath })).toMatchObject({ rows: ROWS, warnings: [] });
  const parameters = { filter: 'spec.score < 0' };
  expect((await read(text, { rowPath, parameters })).rows).toEqual([B]);
});

test.each([
  { uuid: 'a', list: { objects: [{ n: 1 }] }, count_response: { count: 1 } },
  { list: [1], details: [] },
  { list: { name: 'x' } },
  { spec: { query_spec: { kind: 'Finding' } } },
  {},
])('takes %j for a row', async (row) => {
  expect((await read(lines([row]))).rows).toEqual([row]);
});

test('reads bytes that are not UTF-8 as Windows-1252, and says so', async () => {
  const text = Buffer.concat([Buffer.from('{"a":"é'), Buffer.of(0xe9, 0x80), Buffer.from('"}')]);
  expect(await read(text, { sizes: [1] })).toMatchObject({
    rows: [{ a: 'éé€' }],
    warnings: [expect.stringContaining('Windows-1252')],
  });
});

test.each([
  ['- &a { n: 1 }\n- <<: *a\n  m: 2\n', [{ n: 1 }, { n: 1, m: 2 }]],
  [
    '- uuid: 00123\n  a: 65e999\n  t: 2024-01-31\n  no: no\n',
    [{ uuid: '00123', a: '65e999', t: '2024-01-31', no: 'no' }],
  ],
  ['- a: |\n    - one\n    ---\n  b:\n  - 1\n  - 2\n', [{ a: '- one\n---\n', b: [1, 2] }]],
  ['uuid: a\nspec:\n  objects:\n  - 1\n  - 2\n', [{ uuid: 'a', spec: { objects: [1, 2] } }]],
  [
    'list:\n  name: x\n  inner:\n    objects:\n    - 1\n    - 2\n',
    [{ list: { name: 'x', inner: { objects: [1, 2] } } }],
  ],
  ['%YAML 1.2\n---\na: 1\n...\n---\n---\nb: 2\n', [{ a: 1 }, { b: 2 }]],
])('reads the YAML %j', async (text, rows) => {
  expect((await read(text)).rows).toEqual(rows);
});

describe('a broken row', () => {
  const around = (broken) => `${lines([A])}${broken}\n${lines([B, C])}`;

  test.each([
    [around('{"uuid":"x",}'), 2, /not valid JSON/],
    [around('{"uuid":"x'), 2, /cut off/],
    [around('{"uuid":'), 2, /cut off/],
    [around('{"meta":{"name":"x"}'), 2, /cut off/],
    [around('Fetching page 2'), 2, /Expected a JSON object, but found "Fetching page 2"/],
    [around('[7]'), 2, /must be an object, not 7/],
    [around('{"count_response":{"count":3}}'), 2, /count response, which holds no rows/],
    [around('{"list":{"objects":[]},"group_response":{"groups":{}}}'), 2, /group response/],
    [around('{"group_response":{}}'), 2, /group response/],
    [around('{"spec":{"query_response":{"count_response":{}}}}'), 2, /count response/],
    [around('{"code":16,"message":"expired","details":[]}'), 2, /error response.*expired/],
    [around(`{"a":${'['.repeat(1001)}${']'.repeat(1001)}}`), 2, /nests more than/],
    [around('['.repeat(1100) + ']'.repeat(1100)), 2, /nests more than/],
    [`${lines(ROWS)}{"uuid":"x`, 4, /ends before/],
    [`[\n${lines(ROWS).replaceAll('\n', ',\n')}`, 5, /list that opens on line 1 is cut off/],
    [pretty([A, { x: 1 }, B, C]).replace('"x": 1', '"x": 1 2'), 17, /not valid JSON/],
    [pretty([A, { z: 1 }, B, C]).replace('"z": 1', '"z: 1'), 16, /lacks a quote/],
    [
      pretty(page([A, { z: 1 }, B, C])).replace('"z": 1', '"z": [1'),
      18,
      /lacks a quote or bracket/,
    ],
    [pretty([A, { z: 1 }, B, C]).replace('"z": 1\n  }', '"z": 1'), 16, /lacks a quote or bracket/],
    [around('{"a":NaN,"b":nan}'), 2, /not valid JSON/],
    [`${JSON.stringify(page([A, B])).slice(0, -60)}\n${lines([page([B, C])])}`, 1, /cut off/],
    [JSON.stringify(page(ROWS)).slice(0, -3), 1, /after its rows/],
    [`${stringify([A])}- a: [1\n${stringify([B, C])}`, 10, /not valid YAML/],
    [CSV.replace('\nc,', '\nx,1,2,3,4,5,6\nc,'), 5, /6 cells, and the row 7/],
    [CSV.replace('\nc,', `\nx,,"['a']",,,\nc,`), 5, /"meta.tags" is not valid JSON/],
    [`${CSV}x,"never closed\n`, 6, /never closes/],
  ])('%#: fails with its line, or is skipped', async (text, line, message) => {
    const failure = await read(text).catch((error) => error);
    expect(failure).toMatchObject({ code: 3, reason: 'INVALID_ROW' });
    expect(failure.message).toMatch(message);
    expect(failure.message).toMatch(new RegExp(`^data:${line}: `));
    for (const sizes of [[Infinity], [5]]) {
      expect(await read(text, { skipInvalid: true, sizes })).toEqual({
        rows: ROWS,
        warnings: [expect.stringContaining(`Skipped data:${line}: `)],
        skipped: 1,
      });
    }
  });

  test('is noticed even if it cannot match', async () => {
    const parameters = { filter: 'meta.name == "007"' };
    for (const strict of [false, true]) {
      await expect(read(around('{"uuid":x}'), { parameters, strict })).rejects.toThrow('data:2');
    }
    await expect(read(around('{"meta":{}'), { parameters })).rejects.toThrow('data:2');
    await expect(read('{"count_response":{"count":3}}', { parameters })).rejects.toThrow('no rows');
  });

  test.each([JSON.stringify, pretty])(
    'is an error among pages, whatever the filter: %#',
    async (spell) => {
      const text = [page([A]), { code: 4, message: 'too slow', details: [] }, page([C])].map(
        (value) => spell(value),
      );
      const parameters = { filter: 'meta.name == "007"' };
      await expect(read(text.join('\n'), { parameters })).rejects.toThrow(
        /error response.*too slow/,
      );
    },
  );

  test('is counted past the ten that are named', async () => {
    const { warnings, skipped } = await read(`${lines([A])}${'x\n'.repeat(25)}`, {
      skipInvalid: true,
    });
    expect([warnings.length, skipped]).toEqual([10, 25]);
  });
});

test.each([
  [gzipSync(lines(ROWS)).subarray(0, -12), /gzip data is damaged or cut off/],
  [Buffer.from('PK\x03\x04 and so on'), /workbook/],
  [Buffer.of(1, 2, 3, 0, 0, 4), /not JSON, YAML or CSV/],
  ['<html>\n<body>502 Bad Gateway</body>\n</html>\n', /not JSON, YAML or CSV/],
])('refuses a whole file: %#', async (content, message) => {
  await expect(read(content, { skipInvalid: true })).rejects.toMatchObject({
    reason: 'INVALID_FILE',
    message: expect.stringMatching(message),
  });
});

test.each([{ row: A }, { row: ROWS }])('suggests a row path for a wrapper: %#', async (value) => {
  const { warnings } = await read(lines([value]), { parameters: { filter: 'uuid == nothing' } });
  expect(warnings).toEqual([expect.stringContaining('seem to be under "row"')]);
});

test.each([
  [{ data: [{ n: 1 }], total: 1 }, 1],
  [{ id: 7, items: [{ n: 1 }] }, 0],
  [{ data: [1, 2] }, 0],
])('takes %j for a wrapper %i times', async (value, count) => {
  expect((await read(lines([value]))).warnings).toHaveLength(count);
});

test('refuses a value past the longest, and goes on at the next line', async () => {
  const sizes = { response: 10, value: 100, careful: Infinity };
  const text = lines([{ a: 'x'.repeat(92) }, { a: 'x'.repeat(300) }, {}]);
  const pieces = await collect(splitJson(piped(text, '', [10]).bytes, sizes));
  const found = pieces.flatMap(({ spans }) => spans);
  expect(found.flatMap(({ faults }) => faults)).toEqual([expect.stringContaining('is over')]);
  expect(found.flatMap(({ marks }) => marks.filter((_, i) => i % 3 === 2))).toEqual([1, 2, 3]);
});

test('says that a file is empty', async () => {
  expect(await read('\n')).toEqual({ rows: [], warnings: ['data: It is empty.'], skipped: 0 });
});

test.each([
  ['JSON', JSON.stringify],
  ['YAML', stringify],
])('a row that has saved a response stays one row in %s', async (_name, spell) => {
  for (const query_response of [
    page(ROWS),
    page([A, { a: 'x'.repeat(20_000) }]),
    { count_response: {} },
  ]) {
    const row = { uuid: 's', meta: { kind: 'SavedQuery' }, spec: { query_response } };
    expect((await read(spell(row))).rows).toEqual([row]);
  }
  const query = { uuid: 'q', meta: { kind: 'Query' }, spec: { query_response: page(ROWS) } };
  expect((await read(spell(query))).rows).toEqual(ROWS);
});
