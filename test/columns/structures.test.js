import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { add, batchesOf, listInto, nth, size } from '../../src/executors/columns/data/bits.js';
import { SOME_MAP } from '../../src/aggregate/entries.js';
import { columnSpec } from '../../src/executors/columns/data/column-spec.js';
import { Column } from '../../src/executors/columns/data/column.js';
import { PairTable } from '../../src/arrays/pair-table.js';
import { copyOf, returnScratch, takeScratch, zeroed } from '../../src/arrays/scratch.js';
import { ChunkReader, encodeChunk } from '../../src/executors/columns/tables/chunk.js';
import { sortInSteps } from '../../src/arrays/sort.js';
import { Pace } from '../../src/pace.js';

const columnOf = (values, view = 'reached') => {
  const column = new Column(columnSpec(view, ['v']), true);
  for (const v of values) column.append({ v });
  return column;
};
const cellsOf = (column, row) =>
  Array.from({ length: column.firstCell(row + 1) - column.firstCell(row) }, (_, i) =>
    column.valueAt(column.firstCell(row) + i),
  );

test('a bitset counts, lists and finds its rows', () => {
  const rowSets = fc.uniqueArray(fc.nat(319), { maxLength: 200 });
  fc.assert(
    fc.property(rowSets, fc.nat(320), (given, at) => {
      const rows = given.toSorted((a, b) => a - b);
      const bits = new Int32Array(10);
      for (const row of rows) add(bits, row);
      expect(size(bits, at)).toBe(rows.filter((row) => row < at).length);
      expect(nth(bits, at)).toBe(rows[at] ?? 320);
      const listed = new Int32Array(7);
      const count = listInto(bits, at, listed);
      expect([...listed.subarray(0, count)]).toEqual(rows.filter((row) => row >= at).slice(0, 7));
    }),
  );
});

test.each([0, 32, 4096, 8192, 8224])('the batches of %i rows hold each once', (count) => {
  const rows = [];
  for (const batch of batchesOf(new Int32Array(count / 32).fill(-1))) rows.push(...batch);
  expect(rows).toEqual([...Array(count).keys()]);
});

test('a pair table numbers pairs in the order met', () => {
  const half = fc.oneof(fc.nat(20), fc.integer());
  fc.assert(
    fc.property(fc.array(fc.tuple(half, half), { size: 'large' }), (pairs) => {
      const table = new PairTable();
      const model = new Map();
      for (const [a, b] of pairs) {
        if (!model.has(`${a} ${b}`)) model.set(`${a} ${b}`, model.size);
        const id = table.idOf(a, b);
        expect([id, table.first(id), table.second(id)]).toEqual([model.get(`${a} ${b}`), a, b]);
      }
    }),
    { numRuns: 20 },
  );
});

test('sorting in steps is stable', async () => {
  const items = Array.from({ length: 20_000 }, (_, i) => [(i * 7919) % 101, i]);
  const byFirst = (a, b) => a[0] - b[0];
  expect(await new Pace().run(sortInSteps([...items], byFirst))).toEqual(items.toSorted(byFirst));
});

describe('a column', () => {
  test.each([255, 256, 257, 65_535, 65_536, 65_537])('keeps %i distinct values apart', (count) => {
    const column = columnOf([null, ...Array(count).keys()], 'whole');
    expect([0, 1, count - 1, count].map((row) => column.valueAt(row))).toEqual([
      undefined,
      0,
      count - 2,
      count - 1,
    ]);
  });

  test('drops its dictionary when its values are mostly distinct, and only then', () => {
    const rows = [...Array(9000).keys()];
    const distinct = columnOf(rows.map((i) => (i === 5 ? ['a', 'b'] : `v${i}`))).reviewed();
    expect(distinct.dictionary).toBeUndefined();
    expect([5, 6].map((row) => cellsOf(distinct, row))).toEqual([['a', 'b'], ['v6']]);
    expect(columnOf(rows.map((i) => `v${i % 4000}`)).reviewed().dictionary.size).toBe(4000);
  });

  test('with no values takes no memory for its rows', () => {
    expect(columnOf(Array(10_000).fill(null)).bytes).toBeLessThan(100);
  });
});

describe('a chunk', () => {
  const values = ['a', null, [1, '1', true, 1], { x: 1 }, '\ud800\0', 1e300];
  const versions = [8192, 8193, 8200, 9000, 9001, 16_383];
  const chunk = encodeChunk(columnOf(values), [0, 1, 2, 3, 4, 5], versions, 'here');

  test('gives back the rows that it has', () => {
    const reader = ChunkReader.open(chunk, 'here');
    const column = columnOf([]);
    const wanted = [8193, 8200, 9000, 9001, 16_383];
    reader.appendTo(column, wanted, Int32Array.of(-1), 5);
    expect([reader.skipped, column.empty]).toEqual([1, 1]);
    expect([0, 1, 2, 3, 4].map((row) => cellsOf(column, row))).toEqual([
      [undefined],
      [1, '1', true, 1],
      [SOME_MAP],
      ['\ud800\0'],
      [1e300],
    ]);
  });

  test('stops at a row that it lacks', () => {
    const column = columnOf([]);
    ChunkReader.open(chunk, 'here').appendTo(column, [8192, 8199, 8200], Int32Array.of(-1), 3);
    expect(column.rows).toBe(1);
  });

  test('is refused with any bit changed, cut short, or in another place', () => {
    for (let at = 0; at < chunk.length * 8; at++) {
      const damaged = chunk.slice();
      damaged[at >> 3] ^= 1 << (at & 7);
      expect(ChunkReader.open(damaged, 'here')).toBeUndefined();
      expect(ChunkReader.open(chunk.slice(0, at >> 3), 'here')).toBeUndefined();
    }
    expect(ChunkReader.open(chunk, 'there')).toBeUndefined();
  });
});

test('a working array is reused once, with the length and contents that are asked for', () => {
  const used = takeScratch(2000).fill(7);
  returnScratch(used);
  const clean = zeroed(1500);
  expect(clean.buffer).toBe(used.buffer);
  expect(clean).toEqual(new Int32Array(1500));
  const other = copyOf(clean.fill(3));
  expect(other.buffer).not.toBe(clean.buffer);
  expect(other).toEqual(new Int32Array(1500).fill(3));
});
