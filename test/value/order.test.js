import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalJson } from '../../src/value/json.js';
import { compareKeys, sortKey } from '../../src/value/order.js';
import { byteLength, compareText } from '../../src/value/text.js';
import * as any from '../support/arbitraries.js';
import { byCodePoint, jsonOf } from '../support/naive-values.js';
import { runs } from '../support/runs.js';

test('keys order by class, then within it', () => {
  // Each inner list holds keys that tie.
  const ranks = [
    [undefined],
    [false],
    [true],
    ['-9007199254740993'],
    [-(2 ** 53)],
    [0, '0', '-0', '-0.0'],
    [0.1, '0.1', '0.10'],
    [1.5, '1.5'],
    [2, '2'],
    ['10'],
    [2 ** 53, '9007199254740992', '9007199254740993.0'],
    ['9007199254740993'],
    [1e21],
    ['2024-01-01T00:30:00+01:00'],
    ['2024-01-01', '2024-01-01T00:00:00.0Z', '2024-01-01 01:00 +01'],
    ['2024-01-01T00:00:00.000000001Z'],
    ['high'],
    ['low'],
    ['extra'],
    [''],
    ['01'],
    ['1.5.1'],
    ['2023-02-29'],
    ['Z'],
    ['a'],
    ['\uff5e'],
    ['😀'],
  ];
  const keys = ranks.flatMap((tied, rank) =>
    tied.map((value) => ({ rank, key: sortKey(value, ['high', 'low', 'extra']) })),
  );
  for (const a of keys) {
    expect(
      keys.map((b) => Math.sign(compareKeys(a.key, b.key)) + 0),
      String(a.key.value),
    ).toEqual(keys.map((b) => Math.sign(a.rank - b.rank)));
  }
});

const units = fc.string({
  unit: fc.constantFrom('a', 'é', '\ud7ff', '\ud83d', '\ud83e', '\ude00', '\ude01', '\uffff'),
  maxLength: 4,
});

test('text orders by code point, and is measured in UTF-8, lone surrogates included', () => {
  const property = fc.property(units, units, units, (head, a, b) => {
    expect(Math.sign(compareText(head + a, head + b))).toBe(byCodePoint(head + a, head + b));
    expect(byteLength(a)).toBe(Buffer.byteLength(a));
  });
  fc.assert(property, runs(2000));
});

test('canonical JSON has its keys in code point order', () => {
  expect(canonicalJson({ '😀': 1, '\uff5e': [{ b: 1, a: null }], 10: 0, 9: 0 })).toBe(
    '{"10":0,"9":0,"\uff5e":[{"a":null,"b":1}],"😀":1}',
  );
  fc.assert(
    fc.property(any.json, (value) => canonicalJson(value) === jsonOf(value)),
    runs(300),
  );
});
