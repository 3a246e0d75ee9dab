import { diffFiles } from 'trommel/files';
import { describe, expect, test } from 'vitest';
import { Spool } from '../../src/files/spool.ts';
import { collect, lines, piped, read } from './samples.js';

describe('a join', () => {
  const joined = (rows, others, on, parameters) =>
    read(lines(rows), { join: [{ name: 'j', file: piped(lines(others)), on }], parameters });

  test('matches lists on both sides, and numbers with their text, in file order', async () => {
    const others = [{ k: ['1', 'x'] }, { k: 2 }, { k: 'x' }];
    const { rows, warnings } = await joined([{ a: ['x', 1] }, { a: '2' }, {}], others, 'a=k');
    expect(rows.map(({ j }) => j)).toEqual([[others[0], others[2]], [others[1]], []]);
    expect(warnings).toEqual([]);
  });

  test('comes before the filter, the sort and the mask', async () => {
    const others = [
      { k: 1, score: 5 },
      { k: 2, score: 9 },
    ];
    const parameters = { filter: 'j exists', sort: { path: 'j.score desc' }, mask: 'n' };
    const rows = [1, 2, 3].map((k) => ({ k, n: -k }));
    expect((await joined(rows, others, 'k', parameters)).rows).toEqual([{ n: -2 }, { n: -1 }]);
  });

  test('may use the field of an earlier one', async () => {
    const join = [
      { name: 'a', file: piped('{"k":1,"m":2}'), on: 'k' },
      { name: 'b', file: piped('{"m":2,"n":3}'), on: 'a.m=m' },
    ];
    const parameters = { mask: 'b.n' };
    expect((await read('{"k":1}', { join, parameters })).rows).toEqual([{ b: [{ n: 3 }] }]);
  });

  test.each([
    [{ k: 1 }, 'typo=k', /typo is in no row\.$/],
    [{ k: 1 }, 'k=typo', /typo is in no row of the joined file/],
    [{ k: '001' }, 'k', /the text "001" and the other the number 1/],
    [{ k: 1, j: 0 }, 'k', /replaced the field "j"/],
  ])('of %j on %s warns', async (row, on, warning) => {
    expect((await joined([row], [{ k: 1 }], on)).warnings).toEqual([
      expect.stringMatching(warning),
    ]);
  });
});

describe('a diff', () => {
  const open = (old, fresh, options) =>
    diffFiles(piped(lines(old), 'old'), piped(lines(fresh), 'new'), options);
  const differing = async (...given) => collect((await open(...given)).iterate());

  test('lists the added and changed rows, then the removed', async () => {
    const old = [
      { uuid: 'a' },
      { uuid: 'b', s: { n: 1, l: [1] }, x: 1 },
      { uuid: 'c', p: 1, q: null },
    ];
    const fresh = [{ p: 1, uuid: 'c' }, { uuid: 'b', s: { n: 2, l: [1, 2] } }, { uuid: 'd' }];
    expect(await differing(old, fresh)).toEqual([
      { ...fresh[1], change: 'changed', changed_paths: ['s.n', 's.l', 'x'], old: old[1] },
      { uuid: 'd', change: 'added' },
      { uuid: 'a', change: 'removed' },
    ]);
  });

  test('takes a CSV column that one cell has turned into text for the same, and warns', async () => {
    const warnings = [];
    const diff = async (key) => {
      const old = piped('k,n,fix\na,5,1.10\n', 'old.csv');
      const fresh = piped('k,n,fix\na,5,1.10\nb,unknown,1.10.2\n', 'new.csv');
      const files = await diffFiles(old, fresh, { key, onWarning: (text) => warnings.push(text) });
      return (await collect(files.iterate())).map(({ k, change }) => `${k} ${change}`);
    };
    expect(await diff('k')).toEqual(['b added']);
    expect(warnings.splice(0).join()).toMatch(/n is text on one side.*fix is text on one side/);
    await diff('fix');
    expect(warnings).toEqual([expect.stringContaining('--as fix=text')]);
  });

  test('matches by several paths, ignores others through lists, and takes any request', async () => {
    const old = [
      { a: 1, b: 1, l: [{ t: 1 }] },
      { a: 1, b: 2, n: 1 },
    ];
    const fresh = [
      { a: 1, b: 1, l: [{ t: 2 }], m: { t: 1 } },
      { a: 1, b: 2, n: 2 },
    ];
    const files = await open(old, fresh, { key: 'a, b', ignore: 'l.t, m.t' });
    const { summary_response: summary } = await files.list({
      summary: { by: 'change, old.n as n' },
    });
    expect(summary.rows).toEqual([{ change: 'changed', n: 1, count: 1 }]);
  });

  test.each([
    [[{ uuid: 'a' }, {}], [], 'old: Row 2 has no uuid'],
    [[{ uuid: 'a' }, { uuid: 'a' }], [], 'old: More than one row has uuid "a"'],
    [[], [{ uuid: 1 }, { uuid: '1' }], 'new: More than one row has uuid "1"'],
  ])('of %j and %j is refused', async (old, fresh, message) => {
    await expect(differing(old, fresh)).rejects.toThrow(message);
  });
});

test('a spool gives back any text, from memory or from disk', () => {
  const texts = Array.from({ length: 12 }, (_, n) => `${n}é`.repeat(n % 3 ? 1 : 1_000_000));
  const spool = new Spool();
  for (const text of texts) spool.add(text);
  expect(texts.findLastIndex((text, n) => spool.at(n) !== text)).toBe(-1);
  spool.close();
});
