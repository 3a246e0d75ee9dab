import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import { strToU8, zipSync } from 'fflate';
import { openFiles } from 'trommel/files';
import { describe, expect, test } from 'vitest';
import { readParquet } from '../../src/files/formats/parquet.ts';
import { parseFilter } from '../../src/filter/parse.ts';
import { collect, folderWith, listed, piped, read } from './samples.js';

const zipOf = (files, level = 6) =>
  Buffer.from(
    zipSync(
      Object.fromEntries(
        Object.entries(files).map(([name, content]) => [
          name,
          typeof content === 'string' ? strToU8(content) : content,
        ]),
      ),
      { level },
    ),
  );

/** A file that DuckDB writes. */
async function exported(name, query, options = '') {
  const path = join(folderWith({}), name);
  const instance = await DuckDBInstance.create(':memory:');
  await (await instance.connect()).run(`COPY (${query}) TO '${path}' ${options}`);
  instance.closeSync();
  return readFileSync(path);
}

describe('Parquet', () => {
  test.each(['snappy', 'zstd', 'gzip'])('with %s gives JSON', async (codec) => {
    const query = `SELECT 1::BIGINT n, 9007199254740993 big, 7.1::FLOAT f, 1.25::DECIMAL(5,2) d, 'nan'::DOUBLE x,
      DATE '2024-01-31' "day", TIMESTAMP '2024-01-31 12:00:00.00025' t, TIMESTAMP_NS '1969-12-31 23:59:59.5' early,
      {a: ['é', NULL], b: MAP {'k': 2::BIGINT}} s, '\\xFF'::BLOB bytes, '{"a":[1]}'::JSON j, NULL::TEXT "none"`;
    const { rows, warnings } = await read(
      await exported('a.parquet', query, `(COMPRESSION ${codec})`),
    );
    expect(rows).toEqual([
      {
        ...{ n: 1, big: '9007199254740993', f: 7.1, d: 1.25, x: null, day: '2024-01-31' },
        ...{ t: '2024-01-31T12:00:00.00025Z', early: '1969-12-31T23:59:59.5Z' },
        ...{ s: { a: ['é', null], b: { k: 2 } }, bytes: '/w==', j: { a: [1] }, none: null },
      },
    ]);
    expect(warnings).toEqual([expect.stringContaining('NaN')]);
  });

  test('keeps the digits of wide decimals, and reads times of day', async () => {
    const query = `SELECT 1234567890123456789::DECIMAL(38,0) id, {d: -12.5::DECIMAL(38,9), t: TIME '12:34:56.5'} s,
      123456789012345678::DECIMAL(18,0) short, NULL::DECIMAL(38,0) "none"`;
    const parameters = { filter: 'id == 1234567890123456789 and short == 123456789012345678' };
    expect((await read(await exported('a.parquet', query), { parameters })).rows).toEqual([
      {
        id: '1234567890123456789',
        s: { d: -12.5, t: '12:34:56.5' },
        short: '123456789012345678',
        none: null,
      },
    ]);
  });

  test('has the same values inside lists and maps', async () => {
    const query = `SELECT [1234567890123456789::DECIMAL(38,0), NULL, 7] ids, [[TIME '01:02:03']] times,
      [{d: 123456789012345678::DECIMAL(18,0), f: 0.1::FLOAT, g: 0.1::FLOAT::DOUBLE}] structs,
      MAP {1234567890123456789::DECIMAL(38,0): [-2.5::DECIMAL(20,2)]} keyed, MAP {'__proto__': {a: 'x'}} odd,
      MAP {}::MAP(TEXT, INT) "empty", NULL::DECIMAL(38,0)[] "none"`;
    const { rows } = await read(await exported('a.parquet', query));
    expect(rows).toEqual([
      {
        ids: ['1234567890123456789', null, 7],
        times: [['01:02:03']],
        structs: [{ d: '123456789012345678', f: 0.1, g: Math.fround(0.1) }],
        keyed: { '1234567890123456789': [-2.5] },
        odd: JSON.parse('{"__proto__":{"a":"x"}}'),
        empty: {},
        none: null,
      },
    ]);
  });

  test('reads a list whose repeated group is the item', async () => {
    const bytes = await exported('a.parquet', "SELECT MAP {'a': 1, 'b': 2} pairs");
    // In the footer, after the name and the number of children: the type MAP becomes LIST.
    bytes[bytes.indexOf('pairs\x15\x02\x15\x02') + 8] = 6;
    const pairs = [
      { key: 'a', value: 1 },
      { key: 'b', value: 2 },
    ];
    expect((await read(bytes)).rows).toEqual([{ pairs }]);
  });

  test('reads intervals, and NaN in a column of JSON', async () => {
    const query = `SELECT INTERVAL '14 months 2 days 3.5 seconds' a, [INTERVAL 0 DAY, INTERVAL 3 DAY] b,
      '{"x":NaN,"id":9007199254740993}'::JSON j FROM range(50)`;
    const { rows, warnings } = await read(await exported('a.parquet', query));
    const row = { a: 'P14M2DT3.5S', b: ['PT0S', 'P3D'], j: { x: null, id: '9007199254740993' } };
    expect(rows).toEqual(Array(50).fill(row));
    expect(rows[0].j).not.toBe(rows[1].j);
    expect(warnings).toEqual([expect.stringContaining('NaN')]);
  });

  test('with any byte damaged gives rows or a refusal, and nothing that a program cannot catch', async () => {
    const bytes = await exported('a.parquet', "SELECT i, 'k' || i k FROM range(3) r(i)");
    const path = join(folderWith({}), 'a.parquet');
    const reasons = new Set();
    for (let at = 4; at < bytes.length; at++) {
      writeFileSync(path, bytes.with(at, bytes[at] ^ 0xff));
      await listed(path).catch(({ reason }) => reasons.add(reason));
    }
    expect([...reasons]).toEqual(['INVALID_FILE']);
  });

  test('reads only the columns and row groups that a request needs, and gives the same answer', async () => {
    const query = `SELECT {n: i, t: 'k' || (10000 + i), unread: 1} s, DATE '2000-01-01' + i::INT "day" FROM range(6144) r(i)`;
    const bytes = await exported('a.parquet', query, '(ROW_GROUP_SIZE 2048)');
    const source = { size: bytes.length, slice: async (start, end) => bytes.subarray(start, end) };
    for (const [filter, groups, count] of [
      ['s.n >= 4096', 1, 2048],
      ['s.n in [0, 2048] or s.t == k10001', 2, 3],
      ['day < 2000-01-03 and s.n != 0', 1, 1],
      ['s.n == "1"', 0, 0],
      ['s.t < k10002', 3, 2],
      ['not (s.n < 6143)', 3, 1],
    ]) {
      const selection = { filter: parseFilter(filter), now: { ms: 0, ns: 0 } };
      const segments = await collect(
        readParquet(source, { paths: [['s', 'n'], ['s', 't'], ['day']], selection }),
      );
      const rows = segments.flatMap((segment) => segment.rows);
      expect(rows, filter).toHaveLength(2048 * groups);
      if (groups > 0) expect(Object.keys(rows[0].row.s)).toEqual(['n', 't']);
      expect((await read(bytes, { parameters: { filter } })).rows, filter).toHaveLength(count);
    }
    const files = await openFiles(piped(bytes));
    expect(await files.list({ count: true })).toEqual({ count_response: { count: 6144 } });
    await expect(read(bytes.subarray(0, -9))).rejects.toThrow('Parquet data is damaged');
  });
});

describe('compression', () => {
  test.each([[Infinity], [7]])('a gzip member after zero padding is read: %#', async (size) => {
    const parts = ['{"n":1}\n', '{"n":2}\n'].flatMap((text) => [gzipSync(text), Buffer.alloc(20)]);
    expect((await read(Buffer.concat(parts), { sizes: [size] })).rows).toEqual([
      { n: 1 },
      { n: 2 },
    ]);
    await expect(read(Buffer.concat([...parts, Buffer.from('other')]))).rejects.toThrow(
      'gzip data',
    );
  });

  test('zstd is read frame after frame, and refused if it is cut off', async () => {
    const bytes = await exported('a.json.zst', 'SELECT i FROM range(500) r(i)');
    const { rows } = await read(Buffer.concat([bytes, bytes]), { sizes: [99] });
    expect(rows.map(({ i }) => i)).toEqual(Array.from({ length: 1000 }, (_, n) => n % 500));
    await expect(read(bytes.subarray(0, -9))).rejects.toThrow('zstd data is damaged or cut off');
  });

  describe('with a zstd checksum', () => {
    const text = '{"n":1}\n{"n":2}\n';
    const frame = Buffer.from('28b52ffd04588100007b226e223a317d0a7b226e223a327d0a452c6099', 'hex');
    const skipped = Buffer.from('502a4d1802000000ffff', 'hex');

    test.each([[Infinity], [1]])('each frame is verified: %#', async (size) => {
      const { rows } = await read(Buffer.concat([skipped, frame, skipped, frame]), {
        sizes: [size],
      });
      expect(rows.map(({ n }) => n)).toEqual([1, 2, 1, 2]);
      const changed = frame.with(frame.indexOf(text) + 5, 0x37);
      await expect(read(Buffer.concat([frame, changed]), { sizes: [size] })).rejects.toThrow(
        'wrong checksum',
      );
    });

    test('no cut or changed bit gives other rows', async () => {
      for (let at = 4; at < frame.length; at++) {
        await expect(read(frame.subarray(0, at))).rejects.toThrow('zstd data');
        const result = await read(frame.with(at, frame[at] ^ 1)).catch(({ reason }) => reason);
        expect(result.rows ?? result).toEqual(at === 5 ? [{ n: 1 }, { n: 2 }] : 'INVALID_FILE');
      }
    });
  });
});

const WORKBOOK = (() => {
  const cell = (value, at) => {
    if (value === null) return '';
    if (value.xml) return `<c r="${at}"${value.xml}</c>`;
    if (typeof value === 'string') return `<c r="${at}" t="inlineStr"><is><t>${value}</t></is></c>`;
    const type = typeof value === 'boolean' ? 't="b"' : value.serial ? 's="1"' : '';
    return `<c r="${at}" ${type}><v>${value.serial ?? Number(value)}</v></c>`;
  };
  const row = (cells, i) =>
    `<row r="${i + 1}">${cells.map((value, c) => cell(value, 'ABCDEFGHI'[c] + (i + 1))).join('')}</row>`;
  const sheet = (rows) => `<worksheet><sheetData>${rows.map(row).join('')}</sheetData></worksheet>`;
  const type = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
  const link = (id, kind, target) =>
    `<Relationship Id="${id}" Type="${type}/${kind}" Target="${target}"/>`;
  return zipOf({
    'xl/workbook.xml': `<workbook xmlns:r="${type}"><sheets><sheet name="First" sheetId="1" r:id="a"/><sheet name="Q 2" sheetId="2" r:id="b"/><sheet name="Ratios" sheetId="3" r:id="d"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${link('a', 'worksheet', 'worksheets/sheet1.xml')}${link('b', 'worksheet', 'worksheets/sheet2.xml')}${link('d', 'worksheet', 'worksheets/sheet3.xml')}${link('c', 'styles', 'styles.xml')}</Relationships>`,
    'xl/styles.xml':
      '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>',
    'xl/worksheets/sheet1.xml': sheet([
      ['Findings'],
      [],
      ['cve', 'spec.score', 'zip', 'open', 'day', 'seen', 'tags', 'CweId', 'took'],
      [
        'a',
        0.1 + 0.2,
        '94110',
        true,
        { serial: 45322 },
        { serial: 45322 + 1 / 3 },
        '["x"]',
        79,
        { serial: 1.5 },
      ],
      ['b', 2, null, false],
      ['Total', 2.3],
    ]),
    'xl/worksheets/sheet2.xml': sheet([['n'], [1]]),
    'xl/worksheets/sheet3.xml': sheet([
      ['k', 'ratio'],
      ['a', { xml: '><f>1/2</f><v>0.5</v>' }],
      ['b', { xml: ' t="e"><f>1/0</f><v>#DIV/0!</v>' }],
      ['c', { xml: ' t="e" s="1"><v>#N/A</v>' }],
      ['d', { xml: ' t="str"><f>""</f><v></v>' }],
      ['e', { xml: '><f>1+1</f><v/>' }],
      ['f', { xml: '><f t="shared" si="0"/>' }],
    ]),
  });
})();

describe('a workbook', () => {
  test('gives its first sheet, under the header rules of CSV', async () => {
    const { rows, warnings } = await read(WORKBOOK);
    const times = { day: '2024-01-31', seen: '2024-01-31T08:00:00Z' };
    expect(rows).toEqual([
      {
        cve: 'a',
        spec: { score: 0.3 },
        zip: '94110',
        open: true,
        ...times,
        tags: ['x'],
        CweId: '79',
        took: '36:00:00',
      },
      { cve: 'b', spec: { score: 2 }, open: false },
    ]);
    expect(warnings).toEqual([
      expect.stringContaining('first of its 3 sheets'),
      expect.stringMatching(/^data:1: Text above/),
      expect.stringMatching(/^data:6: .*"Total"/),
    ]);
  });

  test('gives a sheet by name', async () => {
    const path = join(folderWith({ 'a.xlsx': WORKBOOK }), 'a.xlsx');
    expect((await listed(`${path}#Q 2`)).rows).toEqual([{ n: 1 }]);
    await expect(listed(`${path}#Q3`)).rejects.toThrow('First, Q 2');
  });

  test('keeps errors as written, and warns of them and of formulas without a result', async () => {
    const { rows, warnings } = await listed(
      join(folderWith({ 'a.xlsx': WORKBOOK }), 'a.xlsx#Ratios'),
    );
    expect(rows.map(({ ratio }) => ratio)).toEqual([0.5, '#DIV/0!', '#N/A', ...Array(3)]);
    expect(warnings).toEqual([
      expect.stringMatching(/xlsx:3: "#DIV\/0!" is an error/),
      expect.stringMatching(/xlsx:6: A formula has no saved result/),
    ]);
  });

  test('in a folder takes what follows # for a row path, unless it has such a sheet', async () => {
    const folder = folderWith({ 'a.xlsx': WORKBOOK, 'b.json': '{"spec":{"score":9}}' });
    expect((await listed(`${folder}#spec`)).rows.map(({ score }) => score)).toEqual([0.3, 2, 9]);
    await expect(listed(`${folder}#Q 3`)).rejects.toThrow('First, Q 2');
  });
});

describe('a ZIP archive', () => {
  const open = (bytes, selector = '') =>
    listed(join(folderWith({ 'a.zip': bytes }), `a.zip${selector}`));

  test('is read as a folder, whatever the names in it', async () => {
    const { rows, warnings } = await open(
      zipOf({
        'p-10.csv': 'n\n3',
        'p-2.json.gz': gzipSync('{"n":2}'),
        '../up.yaml': 'n: 1',
        '__MACOSX/._p-10.csv': 'x',
        'notes.txt': 'x',
      }),
    );
    expect(rows).toEqual([{ n: 1 }, { n: 2 }, { n: 3 }]);
    expect(warnings).toEqual([expect.stringMatching(/^1 file .* left out: .*a\.zip\/notes\.txt/)]);
    expect((await open(zipOf({ 'b.xlsx': WORKBOOK }), '#Q 2')).rows).toEqual([{ n: 1 }]);
  });

  test('is refused if it would unpack past the limit, or is damaged', async () => {
    const stating = (size) => {
      const bytes = zipOf({ 'a.json': `{}${' '.repeat(1000)}` });
      bytes.writeUInt32LE(size, bytes.indexOf('PK\x01\x02') + 24);
      return bytes;
    };
    await expect(open(stating(2 ** 30))).rejects.toThrow('unpacks to 1,073,741,824 bytes');
    await expect(open(stating(10))).rejects.toThrow('damaged');
    const stored = zipOf({ 'a.json': '{"n":1}' }, 0);
    await expect(open(stored.subarray(0, -5))).rejects.toThrow('damaged');
    stored.write('2', stored.indexOf('1}'));
    await expect(open(stored)).rejects.toThrow('wrong checksum');
  });
});
