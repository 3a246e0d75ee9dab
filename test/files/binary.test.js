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
});

const WORKBOOK = (() => {
  const cell = (value, at) => {
    if (value === null) return '';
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
    'xl/workbook.xml': `<workbook xmlns:r="${type}"><sheets><sheet name="First" sheetId="1" r:id="a"/><sheet name="Q 2" sheetId="2" r:id="b"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${link('a', 'worksheet', 'worksheets/sheet1.xml')}${link('b', 'worksheet', 'worksheets/sheet2.xml')}${link('c', 'styles', 'styles.xml')}</Relationships>`,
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
      expect.stringContaining('first of its 2 sheets'),
      expect.stringMatching(/^data:1: Text above/),
      expect.stringMatching(/^data:6: .*"Total"/),
    ]);
  });

  test('gives a sheet by name', async () => {
    const path = join(folderWith({ 'a.xlsx': WORKBOOK }), 'a.xlsx');
    expect((await listed(`${path}#Q 2`)).rows).toEqual([{ n: 1 }]);
    await expect(listed(`${path}#Q3`)).rejects.toThrow('First, Q 2');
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
