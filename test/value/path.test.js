import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePath, printPath, splitList } from '../../src/value/path.js';
import { valuesAt } from '../../src/value/values-at.js';
import { refusalOf } from '../support/refusal.js';
import { runs } from '../support/runs.js';

test.each([
  [' a.B.0 ', ['a', 'B', '0']],
  ['@type.$x.a-b_c.größe.名前', ['@type', '$x', 'a-b_c', 'größe', '名前']],
  ['a."app.io/name".""', ['a', 'app.io/name', '']],
  [String.raw`"a\"b\\c\d"`, [String.raw`a"b\c\d`]],
  ['meta.annotations.a.b."c/d"', ['meta', 'annotations', 'a.b.c/d']],
  ['spec.meta.annotations.a.b', ['spec', 'meta', 'annotations', 'a', 'b']],
])('%s is %j', (text, keys) => {
  expect(parsePath(text)).toEqual(keys);
});

test.each(['', '.', 'a.', '.a', 'a..b', 'a b', 'a/b', 'a[0]', 'a.*', '"a', '"a"b', "'a'"])(
  '%j is no path',
  (text) => {
    expect(refusalOf(() => parsePath(text, 'mask'))).toMatchObject({ code: 3, field: 'mask' });
  },
);

test('any paths survive printing, listing and parsing', () => {
  const key = fc.string({ unit: fc.constantFrom(...'a."\\, é😀'), maxLength: 4 });
  const property = fc.property(fc.array(fc.array(key, { minLength: 1, maxLength: 3 })), (paths) => {
    expect(splitList(paths.map(printPath).join(' , ')).map((text) => parsePath(text))).toEqual(
      paths,
    );
  });
  fc.assert(property, runs(300));
});

test.each([
  [{ a: { b: [1, [2, null], {}] } }, [1, 2, {}]],
  [{ a: [[{ b: 1 }], 5, { c: 2 }, { b: { c: 3 } }] }, [1, { c: 3 }]],
  [{ a: { b: null } }, []],
  [{ a: 'b' }, []],
])('a.b in %j reaches %j', (object, values) => {
  expect(valuesAt(object, ['a', 'b'])).toEqual(values);
});
