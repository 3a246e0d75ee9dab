import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MEASURES } from '../../src/aggregate/measures.js';
import { atOnce } from '../../src/pace.js';
import { compareToDecimal, isIntegerText, parseDecimal } from '../../src/value/number.js';
import { parseJson } from '../../src/value/parse-json.js';
import { byNumber, exactSum } from '../support/naive-values.js';
import { refusalOf } from '../support/refusal.js';
import { runs } from '../support/runs.js';

test.each([
  ...['0', '-0', '7', '-12', '9'.repeat(20), `-${'9'.repeat(20)}`].map((text) => [
    text,
    true,
    true,
  ]),
  ...['1.5', '1e-07', '-1E+3', '0.0', '1e-999'].map((text) => [text, false, true]),
  ...[
    '',
    '-',
    '+1',
    '01',
    '1.',
    '.5',
    '1e',
    '1e999',
    '0x10',
    ' 1',
    '1\n',
    'NaN',
    '1.2.3',
    '1'.repeat(21),
  ].map((text) => [text, false, false]),
])('%j: integer text %s, bare number %s', (text, integer, number) => {
  expect([isIntegerText(text), parseDecimal(text) !== undefined]).toEqual([integer, number]);
});

test('integer text compares exactly with a number near it', () => {
  const tail = fc.constantFrom(
    '',
    '.0',
    '.5',
    '.000000000000000000001',
    'e0',
    '.0e-0',
    '.1e1',
    'e-1',
  );
  const property = fc.property(
    fc.bigInt(-(10n ** 19n), 10n ** 19n),
    fc.bigInt(-2n, 2n),
    tail,
    (stored, apart, rest) => {
      const literal = `${stored + apart}${rest}`;
      expect(Math.sign(compareToDecimal(String(stored), parseDecimal(literal))) + 0).toBe(
        byNumber(String(stored), literal),
      );
    },
  );
  fc.assert(property, runs(1000));
});

describe('parseJson', () => {
  test.each([
    ['9007199254740993', '9007199254740993'],
    [
      '[9007199254740992, -9007199254740993,\n 18446744073709551615]',
      [2 ** 53, '-9007199254740993', '18446744073709551615'],
    ],
    [
      '{"a\\"":9007199254740993,"b":": 9007199254740993\\\\"}',
      { 'a"': '9007199254740993', b: ': 9007199254740993\\' },
    ],
    [
      '[0.12345678901234567890, 9007199254740993.0, 9007199254740993e0]',
      [0.12345678901234568, 2 ** 53, 2 ** 53],
    ],
  ])('%s', (text, expected) => {
    expect(parseJson(text)).toEqual(expected);
  });

  test.each(['', '{9007199254740993:1}', '[09007199254740993]', '[1,]'])('refuses %j', (text) => {
    expect(() => parseJson(text)).toThrow(SyntaxError);
  });

  test('reads back whatever JSON.stringify wrote', () => {
    const value = fc.oneof(
      fc.jsonValue(),
      fc.array(fc.double({ min: 1e15, max: 1e22, noNaN: true })),
    );
    const property = fc.property(value.map(JSON.stringify), (text) => {
      expect(parseJson(text)).toEqual(JSON.parse(text));
    });
    fc.assert(property, runs(500));
  });
});

describe('sums', () => {
  const totalOf = (values) => {
    const total = MEASURES.sum.start();
    total.resize(1);
    const entries = Int32Array.from(values.keys());
    total.add({ values, entries, groups: new Int32Array(values.length) });
    return total;
  };
  const mergeTotal = (into, other) => into.merge(other.state(), 0, 0);
  const resultOf = (total) => atOnce(total.finish())(0) ?? undefined;

  test.each([
    [Array(10).fill(0.1), 1],
    [[1e100, 1, -1e100], 1],
    [[2 ** 53, 1, 1e-30], 2 ** 53 + 2],
    [[2 ** 53, 1, -1e-30], 2 ** 53],
    [[-0], 0],
    [[NaN], undefined],
  ])('%j add up to %s', (numbers, sum) => {
    expect(resultOf(totalOf(numbers))).toBe(sum);
  });

  test('are exact, however the numbers are split', () => {
    const number = fc.oneof(
      fc.double({ min: -1e300, max: 1e300, noNaN: true }),
      fc.double({ min: 0.1, max: 1e17, noNaN: true }),
      fc.constantFrom(1, -1, 0.5, 2 ** 53),
    );
    const property = fc.property(
      fc.array(number, { minLength: 1 }),
      fc.array(number),
      (some, more) => {
        const total = totalOf(some);
        mergeTotal(total, totalOf(more));
        expect(resultOf(total)).toBe(exactSum([...more, ...some]));
      },
    );
    fc.assert(property, runs(1000));
  });

  test('past the largest double are refused', () => {
    expect(refusalOf(() => resultOf(totalOf([1e308, 1e308]))).reason).toBe('SUM_OVERFLOW');
  });
});
