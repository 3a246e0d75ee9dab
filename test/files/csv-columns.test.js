import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { printResponse, printRows } from '../../src/cli/output/print.ts';
import { textsOf } from '../../src/files/formats/csv/record.ts';
import { Tokenizer } from '../../src/files/formats/csv/tokenizer.ts';
import { retained } from '../../src/files/inputs/byte-stream.ts';
import { runs } from '../support/runs.js';
import { piped, read } from './samples.js';

afterEach(() => vi.restoreAllMocks());

async function column(name, cells, options) {
  const text = `k,${name}\n${cells.map((cell) => `x,${cell}\n`).join('')}`;
  const { rows, warnings } = await read(text, options);
  return { values: rows.map((row) => row[name]), warnings };
}

test.each([
  ['part,mass\n,kg\na,1\nb,2.5\n', true],
  ['part;mass\ntext;m/s2\na;1,5\nb;NA\nc;2\n', true],
  ['part,mass\n,-\na,1\nb,2\n', true],
  ['part,mass\nz,NA\na,1\nb,2\n', false],
  ['part,mass\nz,#N/A\na,1\nb,2\n', false],
  ['part,mass\n,kg\nz,#N/A\na,1\nb,2\n', true],
  ['n,mass\n1,kg\n2,1\n3,2\n', false],
  ['part,mass\nz,heavy\na,light\nb,2\nc,3\n', false],
])('a row of units in %j is kept, and warned of: %s', async (text, isWarned) => {
  const { rows, warnings } = await read(text);
  expect(rows).toHaveLength(text.split('\n').length - 2);
  expect(warnings.some((warning) => /^data:2: .*units/.test(warning))).toBe(isWarned);
});

describe('a column has one type', () => {
  test.each([
    ['n', ['1.5e-07', 'inf', '-Infinity'], [1.5e-7, 'inf', '-Infinity']],
    [
      'n',
      ['+1.5', '.5', '1e-05', '', 'NA', 'N/A', 'null', 'None', '-'],
      [1.5, 0.5, 1e-5, undefined, 'NA', 'N/A', 'null', 'None', '-'],
    ],
    ['n', ['true', 'FALSE', 'NA'], [true, false, 'NA']],
    ['n', ['1', '"2"'], [1, '2']],
    ['n', ['+12345678901234567891', '1'], ['12345678901234567891', 1]],
    ...['paid', 'Amount Paid', 'bid', 'isValid', 'is_valid', 'conversion'].map((name) => [
      name,
      ['7.50'],
      [7.5],
    ]),
  ])('%s with %j', async (name, cells, values) => {
    expect(await column(name, cells)).toEqual({ values, warnings: [] });
  });

  test.each([
    ['n', ['1.10', '1.10.2']],
    ['n', ['41e0217']],
    ['n', ['41e217', '9f3c2ab']],
    ['n', ['94110', '02116']],
    ['n', ['true', '1']],
    ...['CweId', 'userid', 'jobid', 'QID'].map((name) => [name, ['79']]),
  ])('%s with %j stays as written', async (name, cells) => {
    expect(await column(name, cells)).toEqual({ values: cells, warnings: [] });
  });

  test('that of its first 10,000 rows, or of its first cell after them', async () => {
    const { rows, warnings } = await read(`a,b\n${'1,\n'.repeat(10_000)}x,2\n3,4\n`);
    expect(rows.slice(-2)).toEqual([
      { a: 'x', b: 2 },
      { a: 3, b: 4 },
    ]);
    expect(warnings).toEqual([expect.stringMatching(/^data:10002: "x" .* column of numbers/)]);
  });

  test.each([
    ['text', ['1', '[1]'], ['1', '[1]']],
    ['number', ['007', '"8"', '"7,5"'], [7, 8, 7.5]],
    ['boolean', ['yes', '0'], [true, false]],
    ['list', ['"a, b,"', 'c', '[1]'], [['a', 'b'], ['c'], [1]]],
  ])('which may be given as %s', async (type, cells, values) => {
    expect(await column('id', cells, { columnTypes: { id: type } })).toEqual({
      values,
      warnings: [],
    });
  });

  test('and a type for no column is pointed out', async () => {
    const { warnings } = await column('n', [1], { columnTypes: { m: 'text' } });
    expect(warnings).toEqual([expect.stringContaining('column "m"')]);
  });
});

test.each([
  ['a,b\n"word","1"\n"x",""\n', [{ a: 'word', b: 1 }, { a: 'x' }]],
  ['a,b\n"2","1"\n', [{ a: '2', b: '1' }]],
  ['"a","b"\n"1",2\n', [{ a: '1', b: 2 }]],
  ['a. b,.c,v1.2,d.e\n1,2,3,4\n', [{ 'a. b': 1, '.c': 2, 'v1.2': 3, d: { e: 4 } }]],
  ['score,score.best\n1,2\n,3\n', [{ score: 1, 'score.best': 2 }, { 'score.best': 3 }]],
  ['a,a,a_2,a\n1,2,3,4\n', [{ a: 1, a_3: 2, a_2: 3, a_4: 4 }]],
  [
    'a\tb\n"x\t1\n"y"\t2\n',
    [
      { a: '"x', b: 1 },
      { a: 'y', b: 2 },
    ],
  ],
  ['a\tb\tc\n1\t"x\ny"\t2\n', [{ a: 1, b: 'x\ny', c: 2 }]],
  ['a\tb\tc\n"x\ty"\t2\n', [{ a: '"x', b: 'y"', c: 2 }]],
  [
    'a,,c\nx,y,z\nu,v,w\n',
    [
      { a: 'x', c: 'z' },
      { a: 'u', c: 'w' },
    ],
  ],
  ['Report,,\na,b,c\n1,,\n2,,\n', [{ a: 1 }, { a: 2 }]],
  ['a,b\n1,"x\n{\n}"\n', [{ a: 1, b: 'x\n{\n}' }]],
  ['PAR1,b\n1,2\n', [{ PAR1: 1, b: 2 }]],
  [
    'n,v\n1,0.1\n2,0.2\nGrand Total,0.3\n\n',
    [
      { n: 1, v: 0.1 },
      { n: 2, v: 0.2 },
    ],
  ],
  [
    'n,v\na,"$1,000"\nb,$2\nTotal,"$1,002"\n',
    [
      { n: 'a', v: '$1,000' },
      { n: 'b', v: '$2' },
    ],
  ],
  [
    'n,v\na,1\nTotal,2\n',
    [
      { n: 'a', v: 1 },
      { n: 'Total', v: 2 },
    ],
  ],
  [
    'n,v\na,1\nTotal,1\nb,0\n',
    [
      { n: 'a', v: 1 },
      { n: 'Total', v: 1 },
      { n: 'b', v: 0 },
    ],
  ],
])('reads %j, and the same rows whichever columns are asked for', async (text, rows) => {
  expect((await read(text)).rows).toEqual(rows);
  expect((await read(text, { parameters: { mask: 'none' } })).rows).toHaveLength(rows.length);
});

test('a given line is the header', async () => {
  const text = 'an "open, quote\n"x,y\na,b\n1,2\n';
  expect(await read(text, { headerLine: 3 })).toMatchObject({
    rows: [{ a: 1, b: 2 }],
    warnings: [],
  });
  await expect(read(text, { headerLine: 9 })).rejects.toThrow('no header on line 9');
});

test('quotes that may have joined rows are pointed out, and a stray one costs one line', async () => {
  expect((await read('a,b\n1,"x\n2,y"\n')).warnings).toEqual([
    expect.stringMatching(/^data:2: Quotes join/),
  ]);
  const { rows, skipped } = await read('a,b\n1,"x\n2,y\n3,"z" z\n', { skipInvalid: true });
  expect([rows.map(({ a }) => a), skipped]).toEqual([[2, 3], 1]);
});

test('the tokenizer agrees with csv-parse wherever the chunks break', async () => {
  const cell = fc.string({ unit: fc.constantFrom(...'ab",\r\n\t é'), maxLength: 9 });
  const table = fc.array(fc.array(cell, { minLength: 2, maxLength: 4 }), { maxLength: 5 });
  const sizes = fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1 });
  const spell = (text) => (/[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const property = fc.asyncProperty(
    table,
    fc.constantFrom('\n', '\r\n', '\r'),
    sizes,
    async (rows, end, chunks) => {
      const text = rows.map((cells) => cells.map(spell).join()).join(end);
      const tokenizer = new Tokenizer({ delimiter: ',', padded: false, cells: 2, firstLine: 1 });
      const records = [];
      for await (const window of retained(piped(text, '', chunks).bytes)) {
        window.used = tokenizer.read(window.bytes, window.isLast, (record) => records.push(record));
      }
      expect(records.map(textsOf)).toEqual(parse(text, { relax_column_count: true }));
    },
  );
  await fc.assert(property, runs(200));
});

describe('-o csv', () => {
  async function written(rows, options) {
    let text = '';
    vi.spyOn(process.stdout, 'write').mockImplementation((part, done) => ((text += part), done()));
    const settings = { outputType: 'csv', ...options };
    await (Array.isArray(rows) ? printRows([rows], settings) : printResponse(rows, settings));
    vi.restoreAllMocks();
    return text;
  }

  test('writes any text, under any key, so that it reads back the same', async () => {
    const piece = fc.constantFrom(
      ...'a1.,;|"\' \t\r\n-=[]{}:#\\é😀\ufeff\x1a\0()',
      ...[
        'uuid',
        'UUID',
        'Total',
        'true',
        'NA',
        '```',
        'sep=;',
        'spec.a',
        'a.a',
        '["a"]',
        '[1]',
        '2024-01-31',
        '__proto__',
        '<html',
        'BZh9',
        'PK\x03\x04',
      ],
    );
    const text = fc.oneof(
      piece,
      fc.string({ unit: piece, maxLength: 4 }),
      fc.string({ unit: 'grapheme' }),
    );
    const table = fc.uniqueArray(text, { minLength: 1, maxLength: 4 }).chain((keys) => {
      const entry = fc.tuple(fc.constantFrom(...keys), fc.oneof(text, fc.constantFrom(...keys)));
      return fc.array(fc.array(entry, { minLength: 1, maxLength: 6 }), {
        minLength: 1,
        maxLength: 4,
      });
    });
    const property = fc.asyncProperty(table, fc.boolean(), async (entries, csvBom) => {
      const rows = entries.map((row) => Object.fromEntries(row));
      expect((await read(await written(rows, { csvBom }))).rows).toEqual(rows);
    });
    await fc.assert(property, runs(300));
  });

  test.each(['a\0b', '\0', 'a\0b\0', 'BZh9', 'PAR1\x15'])('reads back the key %j', async (key) => {
    expect((await read(await written([{ [key]: 'x\0' }]))).rows).toEqual([{ [key]: 'x\0' }]);
  });

  test('reads back the headings of computed columns and of a pivot as single keys', async () => {
    const row = { 'avg(spec.score)': 1, 'spec.a / 2': 2 };
    const text = await written([row], { layout: { columns: Object.keys(row) } });
    expect(text).toBe('avg(spec.score),"""spec.a / 2"""\n1,2\n');
    expect((await read(text)).rows).toEqual([row]);
    const rows = ['1.2.3', 'vue.js'].map((name) => ({ 'spec.team': 'web', name, count: 1 }));
    const pivot = { name: 'name', counts: ['count'], collation: [] };
    const layout = { columns: ['spec.team', 'name'], measures: ['count'], pivot };
    const wide = await written({ summary_response: { rows } }, { layout });
    expect((await read(wide)).rows).toEqual([{ spec: { team: 'web' }, '1.2.3': 1, 'vue.js': 1 }]);
  });

  test('quotes only what would read as something else', async () => {
    const row = { 'No.': '1', 'First seen': 'x y', 'a.b': 'true', score: 1, 'score.best': '007' };
    expect(await written([row])).toBe(
      'No.,First seen,"""a.b""",score,score.best\n"1",x y,"true",1,007\n',
    );
    expect(await written([{ é: 1 }], { csvBom: true })).toBe('\ufeffé\n1\n');
  });

  test('shows a masked path through a list under its heading, as a table does', async () => {
    const rows = [{ cvss: [{ score: 7.5 }, { score: 9 }] }, { cvss: { score: 1 } }];
    const fieldMask = 'cvss.score';
    expect(await written(rows, { fieldMask })).toBe('cvss.score\n"[7.5,9]"\n1\n');
    expect(await written(rows, { fieldMask, outputType: 'table' })).toMatch(
      /^ *cvss.score\n.*\n7.5, 9\n/,
    );
  });
});
