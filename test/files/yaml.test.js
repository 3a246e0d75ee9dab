import fc from 'fast-check';
import { openFiles } from 'trommel/files';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { runs } from '../support/runs.js';
import { page, read } from './samples.js';

const yaml = (text, options) => read(text, { name: 'data.yaml', ...options });

test.each([
  ['a: !!set {x, y}\nb: !!set\n  ? z\n', [{ a: ['x', 'y'], b: ['z'] }]],
  ['a: !!omap [x: 1, y: 2]\nb: !!pairs [x: 1]\n', [{ a: { x: 1, y: 2 }, b: [{ x: 1 }] }]],
  [
    'a: !!binary |\n  aGVs\n  bG8=\nb: !!timestamp 2024-01-31\n',
    [{ a: 'aGVsbG8=', b: '2024-01-31' }],
  ],
  ['a: 1\n...\na: 2\n...\n', [{ a: 1 }, { a: 2 }]],
  ['- a: !!seq &x [1]\n- a: *x\n- a: *x\n- a: *x\n', Array(4).fill({ a: [1] })],
  [
    'list:\n  objects:\n  - a: &x {}\n  - a: 1\n  - a: 2\n  response: *x\n',
    [{ a: {} }, { a: 1 }, { a: 2 }],
  ],
  ['a: 1\r\ufeff---\ra: 2\r', [{ a: 1 }, { a: 2 }]],
])('reads %j', async (text, rows) => {
  for (const sizes of [[Infinity], [3]]) expect((await yaml(text, { sizes })).rows).toEqual(rows);
});

test('reads 150 rows that share one list, as copies', async () => {
  const tags = ['a', 'b'];
  const written = Array.from({ length: 150 }, (_, n) => ({ n, tags }));
  const { rows } = await yaml(stringify(written));
  expect(rows).toEqual(written);
  expect(rows[1].tags).not.toBe(rows[2].tags);
});

test('refuses an alias bomb', async () => {
  const level = (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`).join(', ')}]\n`;
  await expect(yaml(`a0: &a0 x\n${Array.from({ length: 12 }, level).join('')}`)).rejects.toThrow(
    'aliases stand for more than',
  );
});

test('gives the rows of a long response before it ends, and names the line of a late fault', async () => {
  const rows = Array.from({ length: 900 }, (_, n) => ({ n, text: 'x'.repeat(90) }));
  const text = `${stringify({ list: { objects: rows } })}    - a: *none\n`;
  const bytes = Buffer.from(text);
  async function* failing() {
    yield bytes.subarray(0, 80_000);
    throw new Error('read too far');
  }
  const files = await openFiles({ name: 'a.yaml', bytes: failing() });
  expect((await files.list({ page_size: 2 })).list.objects).toEqual(rows.slice(0, 2));
  await expect(yaml(text)).rejects.toThrow('data.yaml:1803: ');
});

test('reads what the library writes, wherever the chunks break', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'a :-#&*"\n.') });
  const row = fc.record({ a: text, b: fc.array(fc.record({ c: text }), { maxLength: 2 }) });
  const pages = fc.array(fc.array(row, { maxLength: 6 }), { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(
    pages,
    fc.boolean(),
    fc.integer({ min: 1, max: 60 }),
    async (all, indentSeq, size) => {
      // The comment fills the sample, so that the rest arrives chunk by chunk.
      const written = all.map((rows) => stringify(page(rows), { indentSeq }));
      const { rows } = await yaml(`#${'x'.repeat(65_536)}\n${written.join('')}`, {
        sizes: [65_537, ...Array(999).fill(size)],
      });
      expect(rows).toEqual(written.flatMap((text) => parse(text).list.objects));
    },
  );
  await fc.assert(property, runs(40));
});
