import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { RE2JS } from 're2js';
import { compileFilter, filter, parseFilter } from 'trommel/filter';
import { describe, expect, test, vi } from 'vitest';
import { outlineOf } from '../../src/filter/regex-outline.js';
import { compileRegex, patternOf } from '../../src/filter/regex.js';
import { extractInSteps, searchInSteps } from '../../src/filter/regex-steps.js';
import { atOnce } from '../../src/pace.js';
import { runs } from '../support/runs.js';

const LETTERS = [...'aabbkKsSA1 -\n\r_é', 'É', '\u212a', '\u017f', '😀', '\ud83d', '\ude00'];
const COMMON = String.raw`a b ab ks K . .* .*? ? | | ( ( ) ) (?: (?i) ^ $ \b \d \. \-`.split(' ');
const RARE = String.raw`* + ?? {2} {0} {0,2} {1,} {,2} {01} { } ] [ [^ [ab] []a] [^]a] [a-] [a\]|]
  [[:alpha:]] [[:a] [+-[:digit:]] [\d-] [\pL-] [(] (?i: (?-i) (?s) (?m) (?U) (?) (?-) (?i-i) (?P<n> (?<m> (?=
  \A \z \B \w \s \W \pL \p{Greek} \x61 \x{6b} \141 \0 \n \Q \E \Qa|\E \Q\E \\ \ \1 \_ : -`.split(
  /\s+/,
);

const joined = (...parts) => fc.array(fc.oneof(...parts), { maxLength: 7 }).map((p) => p.join(''));
const letter = fc.constantFrom(...LETTERS);
const common = fc.constantFrom(...COMMON);
const soup = joined(letter, common, common, fc.constantFrom(...RARE));
const { nested } = fc.letrec((tie) => ({
  nested: fc.oneof(
    { maxDepth: 3 },
    joined(letter, fc.constantFrom('a', 'b', 'ab', 'k', '.', '^', '$', '\\b', '[ab]')),
    fc.tuple(tie('nested'), fc.constantFrom('', '|', '.*'), tie('nested')).map((p) => p.join('')),
    fc
      .tuple(
        fc.constantFrom('(', '(?:', '(?i:'),
        tie('nested'),
        fc.constantFrom(')', ')', ')?', ')*', ')+', '){2}', '){0,2}'),
      )
      .map((parts) => parts.join('')),
  ),
}));
const IN_CLASS = String.raw`] ] - - ^ a 0 ! [ [:alpha:] \x41 \x{41} \101 \d \pL \] \\`.split(' ');
const inClass = joined(fc.constantFrom(...IN_CLASS)).map((items) => `[${items}]b`);
const pattern = fc
  .tuple(fc.constantFrom('', '', '(?i)'), fc.oneof(soup, soup, nested, nested, inClass))
  .map((parts) => parts.join(''));

/** Random texts, and texts cut from the pattern itself, which match it far more often. */
function textsFor(source, random) {
  const pieces = source.replace('(?i)', '').split('|');
  const plain = pieces.map((piece) => piece.replace(/\(\?i?:|\{[\d,]+\}|\\b|[()*+?^$\\]/g, ''));
  const own = [...plain, 'ab', '-b', plain.join(''), plain[0] + plain.at(-1)];
  const upper = own.map((text) => text.toUpperCase().replace('K', '\u212a').replace('S', '\u017f'));
  return [...random, ...own, ...upper, ...own.map((text) => random[0] + text + random[1])];
}

function reference(source) {
  try {
    return RE2JS.compile(source);
  } catch {
    return undefined;
  }
}

const fold = (text) =>
  text.replace(/[A-Z\u212a]/g, (c) => c.toLowerCase()).replaceAll('\u017f', 's');

test('accepts, finds and requires just what re2js does', () => {
  const seen = { native: 0, gated: 0, refused: 0 };
  const texts = fc.array(joined(letter), { minLength: 6, maxLength: 6 });
  const property = fc.property(pattern, texts, (source, random) => {
    const expected = reference(source);
    const parse = () => parseFilter(filter`a matches ${source}`);
    if (!expected) {
      seen.refused++;
      return void expect(parse).toThrow(/RE2 syntax/);
    }
    parse();
    const { test, required } = compileRegex(source);
    const native = outlineOf(source).native !== undefined;
    if (native) expect(expected.programSize()).toBeLessThanOrEqual(2 * source.length + 4);
    for (const text of textsFor(source, random)) {
      const found = expected.test(text);
      if (test(text) !== found) throw new Error(`Expected ${found} for ${JSON.stringify(text)}`);
      if (atOnce(searchInSteps(expected, text)) !== found) {
        throw new Error(`Expected ${found} in steps for ${JSON.stringify(text)}`);
      }
      expect(atOnce(extractInSteps(expected, text)) ?? undefined, text).toBe(
        patternOf(source).extract(text),
      );
      if (!found || required.length === 0) continue;
      seen[native ? 'native' : 'gated']++;
      const missing = required.filter((list) => !list.some((word) => fold(text).includes(word)));
      expect(missing, text).toEqual([]);
    }
  });
  fc.assert(property, runs(4000));
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(200);
});

test.each([
  ['lodash', [['lodash']], true],
  ['(?i)Remote Code', [['remote code']], true],
  ['.*github\\.com/acme.*', [['github.com/acme']], true],
  ['^npm://(left|right)-pad$', [['npm://left-pad', 'npm://right-pad']], true],
  ['sql injection|xss', [['sql injection', 'xss']], true],
  ['REL-?1001', [['rel-1001', 'rel1001']], true],
  ['\\Qa.b\\E', [['a.b']], true],
  ['naïve', [['na'], ['ve']], true],
  ['(?i)naïve', [['na'], ['ve']], false],
  ['REL.*1001', [['1001'], ['rel']], false],
  ['CVE-[0-9]{4}-(12)+', [['cve-'], ['12'], ['-']], false],
  ['(ab.+c|de.*)x', [['ab', 'de'], ['x']], false],
  ['abc|.+', [], false],
  ['(abc)*', [], true],
  ['^.*abc', [['abc']], false],
  ['^(a+)+$', [['a']], false],
  [`^${'a?'.repeat(30)}$`, [], false],
  [`${'(|)'.repeat(30)}x`, [['x']], false],
])('%s requires %j; native: %s', (source, required, native) => {
  expect(compileRegex(source).required).toEqual(required);
  expect(outlineOf(source).native !== undefined).toBe(native);
});

describe('work', () => {
  test('a pattern is compiled once, and a plain one never', () => {
    const compile = vi.spyOn(RE2JS, 'compile');
    const matches = compileFilter('a matches "once[0-9]+" or a matches "(?i)never"');
    expect([{ a: 'once7' }, { a: 'NEVER' }, { a: 'once' }].map(matches)).toEqual([
      true,
      true,
      false,
    ]);
    expect(compile.mock.calls).toEqual([['once[0-9]+']]);
    compile.mockRestore();
  });

  test('re2js sees no text that lacks a required literal', () => {
    const search = vi.spyOn(patternOf('(?i)gate.*[0-9]').program, 'test');
    const { test } = compileRegex('(?i)gate.*[0-9]');
    expect(['GATE 1', 'door 1', 'gate'].map(test)).toEqual([true, false, false]);
    expect(search.mock.calls).toEqual([['GATE 1'], ['gate']]);
  });

  test.each([
    ['^(a+)+$', `${'a'.repeat(100_000)}!`],
    ['(a|aa)*b', 'a'.repeat(100_000)],
    ['.*.*.*.*=x', '='.repeat(100_000)],
    [`^${'a?'.repeat(60)}${'a'.repeat(60)}$`, 'a'.repeat(59)],
    [`${'(a|a)'.repeat(60)}b`, 'a'.repeat(10_000)],
  ])('the hostile pattern %s finishes', (source, text) => {
    expect(compileFilter(filter`a matches ${source}`)({ a: text })).toBe(false);
  });

  const many = (count, make) =>
    Array.from({ length: count }, (_, i) => filter`a matches ${make(i)}`).join(' or ');

  test.each([
    ['one huge program', many(1, () => 'a{1000}'.repeat(500))],
    ['many large programs', many(2000, (i) => `${i}[ab]{1000}c{1000}`)],
    ['wide ranges in any case', many(1, () => `(?i)${'[B-\\x{1E942}]'.repeat(300)}`)],
    ['many Unicode classes', many(200, (i) => `${i}[${'\\pL'.repeat(1000)}]`)],
  ])('%s: refused before anything is compiled', (_, text) => {
    const compile = vi.spyOn(RE2JS, 'compile');
    expect(() => parseFilter(text)).toThrow(/limit regexProgram/);
    expect(compile).not.toHaveBeenCalled();
    compile.mockRestore();
  });

  test('2,000 everyday patterns fit in one filter', () => {
    const matches = compileFilter(many(2000, (i) => `^npm://package-${i}@[0-9]+\\.[0-9]+`));
    expect(['npm://package-1999@1.2', 'npm://package-2000@1.2'].map((a) => matches({ a }))).toEqual(
      [true, false],
    );
  });

  test('patterns that take turns with a DFA answer as re2js does', () => {
    const sources = [
      '^(a|ab)*$',
      '(a+)+b\\b',
      '(?i)(É|😀)+.*k',
      '(?m)(a*)*^b',
      '(.|b)*\\pL$',
      '(a?)*',
    ];
    const texts = fc.sample(fc.string({ unit: fc.constantFrom(...'aabé😀K \n\ud800') }), 300);
    const answers = (regexes) => texts.map((text) => regexes.map((regex) => regex.test(text)));
    expect(answers(sources.map(compileRegex))).toEqual(
      answers(sources.map((source) => RE2JS.compile(source))),
    );
  });

  test('the automata of many patterns share one bound on memory', () => {
    const sources = Array.from({ length: 12 }, (_, i) => `a[ab]{${40 + i}}[cd]`);
    const [bits] = fc.sample(fc.uint8Array({ minLength: 15_000, maxLength: 15_000 }), {
      numRuns: 1,
      unbiased: true,
    });
    const text = Array.from(bits, (byte) => 'ab'[byte & 1]).join('');
    setFlagsFromString('--expose-gc');
    const collect = runInNewContext('gc');
    const heap = () => (collect(), process.memoryUsage().heapUsed);
    /** The bytes that stay in use after each pattern has searched the text. */
    const growthOf = (compile) => {
      const before = heap();
      const regexes = sources.map(compile);
      for (const regex of regexes) expect(regex.test(text)).toBe(false);
      const grown = heap() - before;
      for (const regex of regexes) expect(regex.test(`${'a'.repeat(60)}c`)).toBe(true);
      return grown;
    };
    const bound = 48 * 1024 * 1024;
    expect(growthOf(compileRegex)).toBeLessThan(bound);
    expect(growthOf((source) => RE2JS.compile(source))).toBeGreaterThan(bound);
  });
});

test('only so many small patterns are remembered', () => {
  const first = patternOf('first');
  for (let n = 0; n < 2100; n++) patternOf(`p${n}`);
  expect(patternOf('first')).not.toBe(first);
});
