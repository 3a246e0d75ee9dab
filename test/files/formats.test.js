import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { openFiles } from 'trommel/files';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { SegmentBuilder } from '../../src/files/formats/segment-builder.ts';
import { findInputs } from '../../src/files/inputs/find-inputs.ts';
import { collect, folderWith, lines, page, piped, read } from './samples.js';

const asked = vi.hoisted(() => []);

// A columnar format as one more row of the table: a magic number, a byte for each value, then the
// number of rows, which only a reader that seeks can use.
vi.mock('../../src/files/formats/table.ts', async (original) => {
  const table = await original();
  async function* readColumns(source, { paths }) {
    const [count] = await source.slice(source.size - 1, source.size);
    const rows = Array.from({ length: count }, (_, at) => ({ row: {}, line: at + 1, at }));
    for (const [index, name] of ['a', 'b'].entries()) {
      if (paths && !paths.some(([key]) => key === name)) continue;
      asked.push(name);
      const values = await source.slice(4 + index * count, 4 + (index + 1) * count);
      for (const { row, at } of rows) row[name] = values[at];
    }
    yield { rows, length: count };
  }
  table.FORMAT_TABLE.push({
    name: 'columns',
    titles: ['COL'],
    extensions: ['col'],
    magic: '434f4c31',
    load: async () => readColumns,
  });
  return table;
});

describe('a format that is added to the table', () => {
  const bytes = Buffer.from([...Buffer.from('COL1'), 1, 2, 3, 7, 8, 9, 3]);
  const rows = [
    { a: 1, b: 7 },
    { a: 2, b: 8 },
    { a: 3, b: 9 },
  ];

  test('is found in a folder, compressed or not, and keeps its place among other files', async () => {
    const files = await openFiles(
      folderWith({ '1.col': bytes, '2.jsonl': lines([{ a: 0 }]), '3.COL.gz': gzipSync(bytes) }),
    );
    expect((await files.list()).list.objects).toEqual([...rows, { a: 0 }, ...rows]);
  });

  test('is recognised in a pipe, or named by the option', async () => {
    expect((await read(bytes, { sizes: [3] })).rows).toEqual(rows);
    expect((await read(gzipSync(bytes))).rows).toEqual(rows);
    expect((await read(Buffer.from(bytes).fill(0, 0, 4), { format: 'columns' })).rows).toEqual(
      rows,
    );
  });

  test('is told which paths a request reads', async () => {
    const files = await openFiles(piped(bytes));
    asked.length = 0;
    expect(await files.list({ filter: 'b > 7', count: true })).toEqual({
      count_response: { count: 2 },
    });
    expect(asked).toEqual(['b']);
  });

  test('is named in messages', async () => {
    await expect(openFiles('x', { format: 'x' })).rejects.toThrow(
      'json, yaml, csv, parquet, xlsx, columns',
    );
    await expect(openFiles(folderWith({ 'a.txt': '' }))).rejects.toThrow(
      'TSV, Parquet, .xlsx or COL file.',
    );
  });
});

test.each(['file', 'pipe'])(
  'a %s gives its size and any range, and still streams',
  async (type) => {
    const MiB = 1024 * 1024;
    const size = 10 * MiB;
    const bytes = Buffer.alloc(size, 'abcdefghijklm');
    const given = type === 'file' ? join(folderWith({ a: bytes }), 'a') : piped(bytes, 'a', [MiB]);
    const [input] = await findInputs([given], true);
    onTestFinished(() => input.close?.());
    const source = await input.open();
    expect(source.size).toBe(size);
    // A pipe's first 8 MiB are in memory, and the rest is on disk.
    for (const start of [size + 1, size - 3, 9 * MiB, 8 * MiB, 8 * MiB - 3, 0]) {
      expect(await source.slice(start, start + 7)).toEqual(bytes.subarray(start, start + 7));
    }
    await source.close();
    const chunks = [];
    for await (const chunk of input.read()) chunks.push(Buffer.from(chunk));
    expect(Buffer.concat(chunks).equals(bytes)).toBe(true);
  },
);

test('plain rows are handed on as they are, and other values as JSON text, in order', () => {
  const [a, b, c] = [{ x: [1, 2] }, { x: 'b' }, { x: null }];
  const builder = new SegmentBuilder();
  for (const value of [a, [b, c], page([]), { x: new Date(0) }, b]) builder.add(value, 1);
  const [first, text, last] = builder.take();
  expect(first.rows.map(({ at }) => at)).toEqual([0, 4, 6]);
  expect(first.rows[0].row).toBe(a);
  expect(String(text.bytes)).toBe(`${JSON.stringify(page([]))}{"x":"1970-01-01T00:00:00.000Z"}`);
  expect(last.rows[0].row).toBe(b);
});

test('CSV and YAML give only what JSON can hold', async () => {
  const csv = await read('a,b\n-0,[1]\n2,[1e999]\n', { name: 'a.csv' });
  expect(csv.rows).toEqual([
    { a: 0, b: [1] },
    { a: 2, b: [null] },
  ]);
  const [row] = (await read('a: &x [1]\nb: *x\n')).rows;
  expect(row).toEqual({ a: [1], b: [1] });
  expect(row.a).not.toBe(row.b);
  await expect(read('a: &x [*x]\n')).rejects.toThrow('not valid YAML');
});

test('rows inside parsed rows keep file order in a tie, under a mask', async () => {
  const text = 'rows: [{n: 1, m: {k: 0}}, {n: 2, m: {k: 0}}]\n---\nrows: [{n: 3, m: {k: 0}}]\n';
  const files = await openFiles(piped(text), { rowPath: 'rows' });
  const sorted = await collect(files.iterate({ sort: { path: 'm.k' }, mask: 'n' }));
  expect(sorted).toEqual([{ n: 1 }, { n: 2 }, { n: 3 }]);
});
