import { expect, test } from 'vitest';
import { read } from './samples.js';

const ROWS = [
  { uuid: 'a', spec: { score: 7.5, list: ['x', 'y'] } },
  { uuid: 'b', spec: { score: 3 } },
];
const TABLE = [
  ['uuid', 'spec.score', 'spec.list'],
  ['a', '7.5', '"[""x"",""y""]"'],
  ['b', '3', ''],
];
const sheet = (separator, table = TABLE) => table.map((row) => `${row.join(separator)}\n`).join('');

test.each([
  ['semicolons', sheet(';')],
  ['semicolons and decimal commas', sheet(';').replace('7.5', '7,5')],
  ['tabs', sheet('\t')],
  ['tabs and bare JSON', sheet('\t').replace(/"\[.*\]"/, '["x","y"]')],
  ['bars', sheet('|')],
  ['spaces after commas', sheet(', ')],
  ['a declared separator', `sep=;\n${sheet(';')}`],
  ['a title', `Findings, by score\n\n${sheet(';')}`],
  ['a padded title', `Export: findings,,\nSaved,2024-01-31,\n,,\n${sheet(',')}`],
  ['a title as wide as the table', `Saved,2024-01-31,by the team\n${sheet(',')}`],
  ['empty rows', sheet(',').replaceAll('\n', '\n,,\n\n')],
  ['empty columns', sheet(',').replace(/^(.+)$/gm, ',$1,,')],
  [
    'every cell quoted',
    sheet(
      ',',
      TABLE.map((row) => row.map((cell) => (cell[0] === '"' ? cell : `"${cell}"`))),
    ),
  ],
  ['a repeated header', sheet(',', [TABLE[0], TABLE[1], TABLE[0], TABLE[2]])],
  ['a page with other columns', `${sheet(',', TABLE.slice(0, 2))}uuid,spec.other,spec.score\nb,,3`],
  ['a page in another order', `${sheet(',', TABLE.slice(0, 2))}spec.score,uuid\n3,b`],
  [
    'a page with a byte-order mark',
    `${sheet(',', TABLE.slice(0, 2))}\ufeff"uuid","spec.score"\nb,3`,
  ],
  ['empty cells left off', sheet(',').replace('3,', '3')],
  ['retyped names', sheet(',').replace('uuid,spec.score', 'UUID,Spec.Score')],
  ['a rule and a total', `${sheet(',').replace('\n', '\n,-,-\n')}Total,10.5,`],
  ['a Markdown fence', `\`\`\`csv\n${sheet(',')}\`\`\`\n`],
  ['carriage returns', sheet(',').replaceAll('\n', '\r')],
])('reads a sheet with %s', async (_name, text) => {
  expect((await read(text)).rows).toEqual(ROWS);
});

test.each([
  ['n', '-1.5e3', { n: -1500 }],
  ['n', '007', { n: '007' }],
  ['n', '1e999', { n: '1e999' }],
  ['n', 'TRUE', { n: true }],
  ['n', '""', { n: '' }],
  ['n', '[draft] x', { n: '[draft] x' }],
  ['n', '"{""a"":null}"', { n: { a: null } }],
  ['n', "'=1+1", { n: '=1+1' }],
  ['n', "''-1", { n: "'-1" }],
  ['n', "'plain", { n: "'plain" }],
  ['n', '5" disk', { n: '5" disk' }],
  ...['run_id', 'name', 'Version', 'ref', 'sha'].map((name) => [name, '1.10', { [name]: '1.10' }]),
  ['meta.description', '12', { meta: { description: '12' } }],
  ['meta.description', '[1]', { meta: { description: '[1]' } }],
  ['meta.annotations.a.b', '12', { meta: { annotations: { 'a.b': '12' } } }],
  ['"a.""b.c"""', '1', { a: { 'b.c': 1 } }],
  ['First seen', '1', { 'First seen': 1 }],
  ["'@type", 'x', { '@type': 'x' }],
  ['__proto__.a', '1', JSON.parse('{"__proto__":{"a":1}}')],
])('reads %s = %s', async (column, cell, expected) => {
  const { rows } = await read(`uuid,${column}\n1,${cell}\n`, { name: 'findings.csv' });
  expect(JSON.stringify(rows)).toBe(JSON.stringify([{ uuid: '1', ...expected }]));
});

test.each([
  [
    ',project,score\n0,a,1\n1,b,2\n',
    [
      { project: 'a', score: 1 },
      { project: 'b', score: 2 },
    ],
  ],
  ['"","uuid","note"\n"1","a",""\n', [{ uuid: 'a' }]],
  ['"Row ID","note"\n"a",""\n', [{ 'Row ID': 'a' }]],
  [
    'uuid,"a,b",note\nx, ,""\ny," ",\n',
    [
      { uuid: 'x', note: '' },
      { uuid: 'y', 'a,b': ' ' },
    ],
  ],
])('tells blank cells from text in %j', async (text, rows) => {
  expect((await read(text)).rows).toEqual(rows);
});

test('a later header may add columns, but a row that names one is a row', async () => {
  const { rows } = await read('a,b\nb,x\na,b,c\n1,2,3\n');
  expect(rows).toEqual([
    { a: 'b', b: 'x' },
    { a: 1, b: 2, c: 3 },
  ]);
});

test("a row's own kind chooses its schema", async () => {
  const { rows } = await read('meta.kind,meta.description\nFinding,1\nWidget,1\n');
  expect(rows.map(({ meta }) => meta.description)).toEqual(['1', 1]);
});

test.each([
  ['uuid;n\na;1,234\n', /data:2: "1,234" in the column "n" could be more than one number/],
  [
    `uuid,a,a.b\n${'x,1,\ny,,2\n'.repeat(5000)}z,1,2\n`,
    /data:10002: The column "a.b" sets a field/,
  ],
  ['uuid,a,b\nx,"open,1\ny,2,"3"\n', /data:2: .*quote/],
])('refuses a broken row: %#', async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});

test.each([
  ['uuid,meta.create_time\na,1/2/2024 10:00\nb,1/3/2024\n', /data:2: .* is not a time/],
  ['Title\nuuid,n\na,1\n', /data:1: Text above the header/],
  [',uuid\n0,a\n1,b\n', /data:2: Column 1 has no name/],
  ['uuid,n\na,1\nb\n', /data:3: The header has 2 cells, and the row 1/],
  ['uuid,n\na,1\n,2\n', /data:3: The row has no uuid/],
  ...['45366', '31 Jan 2024', '2024/01/31', '2024-01-31 10:00 PM', '31-Jan-24'].map((cell) => [
    `uuid,due_date\na,${cell}`,
    /is not a time/,
  ]),
  ...['"1,200"', '1 200', '７．５', '−3', '(3)', '3-'].map((cell) => [
    `uuid,n\na,${cell}`,
    /is kept as text/,
  ]),
  ...['65920550d3e0c8aef1ae406a', '7.5', '2024-01-31', '[]'].map((cell) => [
    `x,${cell}\ny,${cell}\n`,
    /data:1: .* If the file has no header/,
  ]),
  ['meta.kind,spec.finding_tags\nFinding,[]\nFinding,"A, B"\n', /data:3: .* is kept as one text/],
  ['uuid,n\n6.59206E+23,1', /a spreadsheet has rounded/],
  ['uuid,n\na,1\nuuid,m\nb,2', /data:3: This is another header/],
  ['uuid;n\na;1.200', /is read with a decimal point/],
])('warns once of %j', async (text, message) => {
  expect((await read(text)).warnings).toEqual([expect.stringMatching(message)]);
});

test('reads a long sheet in parts', async () => {
  const body = Array.from({ length: 12_000 }, (_, n) => `é${n},"two\r\nlines"\r\n`).join('');
  const { rows, warnings } = await read(`uuid,text\r\n${body}x,y,z`, {
    sizes: [50_001],
    skipInvalid: true,
  });
  expect(rows.every(({ uuid, text }, n) => uuid === `é${n}` && text === 'two\r\nlines')).toBe(true);
  expect([rows.length, warnings]).toEqual([12_000, [expect.stringContaining('data:24002:')]]);
});
