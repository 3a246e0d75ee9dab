import fc from 'fast-check';
import { compileFilter, filter, parseFilter } from 'trommel/filter';
import { expect, test } from 'vitest';
import { refusalOf } from '../support/refusal.js';
import { runs } from '../support/runs.js';

const day = new Date('2024-01-31T12:00:00Z');

test.each([
  [filter`a == ${'x" or b == "y'}`, 'a == "x\\" or b == \\"y"'],
  [filter`a == ${'ends in \\'}`, 'a == "ends in \\\\"'],
  [
    filter`a in ${['5', 5, -0, 1e20, 1e-7, 2n ** 64n, true]}`,
    'a in ["5", 5, 0, 1e+20, 1e-7, 18446744073709551616, true]',
  ],
  [filter`a in ${[]}`, 'a in []'],
  [
    filter`a in [${[1, 2]}] or a in [ ${[]} ] or a in [${1}]`,
    'a in [1, 2] or a in [  ] or a in [1]',
  ],
  [filter`a in [x,${'y'},${2}]`, 'a in [x,"y",2]'],
  [filter`(a>${day})`, '(a>date(2024-01-31T12:00:00.000Z))'],
  [
    filter`a > date(${day}) or a > now(${'-1h'})`,
    'a > date(2024-01-31T12:00:00.000Z) or a > now("-1h")',
  ],
  [filter`a == ? and b matches ${'x\\.y'}`, 'a == ? and b matches "x\\\\.y"'],
  [filter``, ''],
])('gives %s', (text, expected) => {
  expect(text).toBe(expected);
  expect(parseFilter(text)).toHaveProperty('kind');
});

test.each([
  () => filter`a == "${'x'}"`,
  () => filter`a == '${'x'}'`,
  () => filter`a matches "^${'x'}"`,
  () => filter`a == x${1}`,
  () => filter`a == ${1}x`,
  () => filter`a == ${1}${2}`,
  () => filter`a > now(-${1}d)`,
  () => filter`a > date("${'2024-01-01'}")`,
  () => filter`${'a'} == 1`,
  () => filter`a.${'b'} == 1`,
  () => filter`a."${'b'}" == 1`,
  () => filter`a ${'=='} 1`,
  () => filter`a == 1 ${'or b exists'}`,
  () => filter`a == 1 and ${filter`b exists`}`,
])('refuses the misplaced value in %s', (build) => {
  const error = refusalOf(build);
  expect(error).toMatchObject({ code: 3, reason: 'INVALID_TEMPLATE' });
  expect(error.message).toMatch(/does not stand in a value's place/);
});

test.each([
  [null],
  [undefined],
  [NaN],
  [Infinity],
  [10n ** 20n],
  [new Date(NaN)],
  [new Date(3e14)],
  [{}],
  [[[1]]],
  [Array(1)],
  [Symbol('x')],
  [() => 1],
])('refuses the value %o', (value) => {
  expect(refusalOf(() => filter`a in ${value}`).message).toMatch(/cannot hold/);
});

test.each([
  [() => filter('a == 1'), /template tag/],
  [() => filter`a matches "\1"`, /invalid escape/],
  [() => filter`a = ${1}`, /Use "=="/],
  [() => filter`a == "${' or b exists or c == '}`, /never closes/],
  [() => filter`a == ${[1]}`, /cannot hold a list/],
  [() => filter`a in [1, ${[2]}]`, /cannot hold a list/],
])('refuses %s', (build, message) => {
  expect(refusalOf(build).message).toMatch(message);
});

test('no value changes the structure, and each finds itself', () => {
  const hostile = fc.array(
    fc.constantFrom('"', "'", '\\', ' or b exists', ')', ']', ',', '\n', 'null'),
  );
  const value = fc.oneof(
    hostile.map((pieces) => pieces.join('')),
    fc.string({ unit: 'binary' }),
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.bigInt(1n - 10n ** 20n, 10n ** 20n - 1n),
    fc.boolean(),
    fc.date({ min: new Date('0001-01-01'), max: new Date('9999-12-31'), noInvalidDate: true }),
  );
  const stored = (given) =>
    typeof given === 'bigint' ? String(given) : (given.toJSON?.() ?? given);
  const property = fc.property(value, fc.array(value), (one, list) => {
    const tree = parseFilter(
      filter`(a==${one})and b in ${list} and c in [${list}] and d not exists`,
    );
    expect(tree.operands.map(({ path, values }) => [path, values?.length])).toEqual([
      [['a'], undefined],
      [['b'], list.length],
      [['c'], list.length],
      [['d'], undefined],
    ]);
    for (const item of list)
      expect(compileFilter(tree)({ a: stored(one), b: stored(item), c: stored(item) })).toBe(true);
  });
  fc.assert(property, runs(400));
});
