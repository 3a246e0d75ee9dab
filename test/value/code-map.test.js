import { expect, test } from 'vitest';
import { newDictionary } from '../../src/aggregate/vector.ts';
import { CodeMap } from '../../src/value/code-map.ts';
import { ScalarMap } from '../../src/value/scalar-map.ts';

test('codes stay the same as a dictionary grows past its first form', () => {
  const values = Array.from({ length: 5000 }, (_, n) => [n, String(n), `é${n}`]).flat();
  values.push(true, 'true', '');
  const dictionary = newDictionary();
  const codes = values.map((_, i) => i + 1).join();
  expect(values.map((value) => dictionary.codeOf(value)).join()).toBe(codes);
  expect(values.map((value) => dictionary.codeOf(value)).join()).toBe(codes);
  expect([dictionary.codeOf(undefined), dictionary.codeOf(-0)]).toEqual([0, 1]);
});

test('a long text is compared with itself alone, however many have its length', () => {
  const texts = Array.from({ length: 300 }, (_, n) => String(n).padStart(16_384, 'x'));
  let compared = 0;
  const map = new CodeMap((code) => (compared++, texts[code - 1]));
  texts.forEach((text, i) => map.set(text, i + 1));
  expect(texts.map((text) => map.get(text))).toEqual(texts.map((_, i) => i + 1));
  // Two random hashes may be equal.
  expect(compared - texts.length).toBeOneOf([0, 1, 2]);
});

test('a scalar map tells long texts and types apart, and is made again from its lists', () => {
  const keys = [1, '1', true, ...['a', 'b'].map((end) => end.padStart(20_000, 'x'))];
  const map = new ScalarMap();
  for (const [i, key] of [...keys, ...keys].entries()) map.set(key, i);
  const copy = new ScalarMap(structuredClone({ keys: map.keys, values: map.values }));
  expect([...keys, 'true'].map((key) => copy.get(key))).toEqual([5, 6, 7, 8, 9, undefined]);
});
