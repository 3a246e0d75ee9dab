import fc from 'fast-check';
import { parseFilter, printFilter, TrommelError } from 'trommel/filter';
import { describe, expect, test } from 'vitest';
import * as any from '../support/arbitraries.js';
import { refusalOf } from '../support/refusal.js';
import { runs } from '../support/runs.js';

test('the tree is plain data, in which "and" binds tighter than "or"', () => {
  expect(
    parseFilter('a."b c" >= 1 or not (d exists) and e not in ["x", now(-1h)] and f matches g'),
  ).toEqual({
    kind: 'or',
    operands: [
      { kind: 'compare', path: ['a', 'b c'], operator: '>=', value: { kind: 'bare', text: '1' } },
      {
        kind: 'and',
        operands: [
          { kind: 'not', operand: { kind: 'exists', path: ['d'], negated: false } },
          {
            kind: 'member',
            path: ['e'],
            operator: 'in',
            negated: true,
            values: [
              { kind: 'quoted', text: 'x' },
              { kind: 'now', text: '-1h' },
            ],
          },
          { kind: 'matches', path: ['f'], pattern: 'g' },
        ],
      },
    ],
  });
});

test.each([
  ['', ''],
  [' \r\n\t', ''],
  ['\ufeffa\u00a0==\r\n1', 'a == 1'],
  ['a==1 AND(b<=2 Or c!=3)', 'a == 1 and (b <= 2 or c != 3)'],
  ['((a exists))', 'a exists'],
  ['(a==1 and b==2) and c==3', '(a == 1 and b == 2) and c == 3'],
  ['NOT\n(a NOT Exists)', 'not (a not exists)'],
  ['a in[1,2]and b contains"x"', 'a in [1, 2] and b contains "x"'],
  ['a in x', 'a in [x]'],
  ['a not contains [ ]', 'a not contains []'],
  ['index in in and order == or', 'index in [in] and order == or'],
  ['not not exists or and exists', 'not not exists or and exists'],
  ['spec.in.date.0 == date', 'spec.in.date.0 == date'],
  ['nothing == nowhere', 'nothing == nowhere'],
  ['größe.名前.$x.@y-z exists', 'größe.名前.$x.@y-z exists'],
  ['"a"."b.c"."" exists', 'a."b.c"."" exists'],
  ['meta.annotations.app.io exists', 'meta.annotations."app.io" exists'],
  ['a == mvn://a.b:c@1.3.3', 'a == mvn://a.b:c@1.3.3'],
  ['a==https://x.example/?q=1&r=a|b#c', 'a == https://x.example/?q=1&r=a|b#c'],
  ['a == it\'s"', 'a == it\'s"'],
  ['a == "null" or a == nullable', 'a == "null" or a == nullable'],
  [String.raw`a == 'x\'y\"z'`, String.raw`a == "x'y\\\"z"`],
  [String.raw`a matches "x\.y\\d"`, String.raw`a matches "x\\.y\\d"`],
  ['a == "&& ) and"', 'a == "&& ) and"'],
  ['a > Date ( "2024-01-01" )', 'a > date(2024-01-01)'],
  ['a > date( 2024-01-01 10:00:00+01:00 )', 'a > date(2024-01-01 10:00:00+01:00)'],
  ["a in [NOW( ), now('-1.5h30m')]", 'a in [now(), now(-1.5h30m)]'],
])('%j reads as %j', (text, printed) => {
  expect(printFilter(parseFilter(text))).toBe(printed);
});

describe('errors', () => {
  test('give the place, what was expected, the line and a caret', () => {
    const error = refusalOf(() => parseFilter('a == 1 and\r\n\tb == 2 && c == 3\r\nor d exists'));
    expect(error).toMatchObject({ code: 3, reason: 'FILTER_SYNTAX', field: 'filter' });
    expect(error.position).toEqual({ offset: 20, line: 2, column: 9 });
    expect(error.message.split('\n')).toEqual([
      'Invalid filter at line 2, column 9: expected "and", "or" or the end of the filter, but found "&&".',
      '   b == 2 && c == 3',
      '          ^',
      'Hint: Use "and" instead of "&&".',
    ]);
  });

  test('show only a window of a long line, without control characters', () => {
    const text = `a == "${'x'.repeat(5000)}\u001b😀" # ${'y'.repeat(5000)}`;
    const [, line, caret] = refusalOf(() => parseFilter(text)).message.split('\n');
    expect(line).toMatch(/^ {2}…x{30,50} 😀" # y{30,50}…$/u);
    expect([...line][caret.indexOf('^')]).toBe('#');
  });

  // `‸` marks where the error must point.
  test.each([
    ['a ‸= 1', 'Use "=="'],
    ['a ==‸= 1', 'Use "=="'],
    ['a <‸> 1', 'Use "!="'],
    ['a ‸~ x', 'Use "matches"'],
    ['a==x‸&&b==y', 'Use "and"'],
    ['(a==x) ‸|| (b==y)', 'Use "or"'],
    ['a == ‸null', 'Use "not exists"'],
    ['a in [1, ‸null]', 'Use "not exists"'],
    ['a ‸is null', '"not exists"'],
    ['a not ‸matches x', 'not (… matches …)'],
    ['Unit ‸Price > 1', 'a key with spaces'],
    ['Order ‸ID == 1', 'a key with spaces'],
    ['Due ‸Date exists', 'a key with spaces'],
    ['a ‸contians x and b == 1', 'Did you mean "contains"'],
    ['a == ‸“x”', 'curly quotes'],
    ['a in [‸‘x’]', 'curly quotes'],
    ['a > ‸date(2023-02-29)', 'no day 2023-02-29'],
    ['a > ‸date(2024-01-01T00:00:00 01:00)', '%2B'],
    ['a > ‸date("2024-01-01T00:00:00.5 01:00")', '%2B'],
    ['a > ‸date(2024-01-01T00)', 'Write a real time'],
    ['a > ‸date("2024-01-01T00:00 0200")', '%2B'],
    ['a > ‸date(2024-01-01 10:3)', 'Write a real time'],
    ['a > ‸date()', 'expected a time'],
    ['a > ‸date(2024-01-01', 'never closes'],
    ['a > ‸now(-3y)', 'expected a duration'],
    ['a > ‸now(24)', 'expected a duration'],
    ['a == ‸"open', 'never closes'],
    ['a == ‸"open\\"', 'never closes'],
    ['a == two ‸words', 'in quotes'],
    ['a == 1 ‸order == 2', 'expected "and", "or"'],
    ['a == 1 ‸andé == 2', 'expected "and", "or"'],
    ['a == ‸[1]', 'Use "in"'],
    ['a in ‸(1, 2)', 'square brackets'],
    ['a in [1‸', 'expected "," or "]"'],
    ['a in [1,‸]', 'expected a value'],
    ['a in [‸[1]]', 'expected a value or "]"'],
    ['a‸[0] == 1', 'no indexes'],
    ['a.b‸/c == 1', 'double quotes'],
    ['a‸..b == 1', 'expected an operator'],
    ['a ‸contain x', 'Did you mean "contains"?'],
    ['a not ‸== 1', 'expected "in", "contains" or "exists"'],
    ['not ‸a == 1', 'parentheses'],
    ['a‸', 'found the end of the filter'],
    ['a ==  ‸', 'expected a value'],
    ['a == 1 and‸', 'expected a path'],
    ['(‸)', 'expected a path'],
    ['(a == 1‸', 'or ")"'],
    ['(a == 1)‸)', 'No parenthesis is open'],
    ['a matches ‸"("', 'missing closing )'],
    ['a matches ‸"(?!x)"', 'no look-around'],
    ['a matches ‸*.js', 'not a wildcard'],
    ['a matches ‸(?i)x', 'in quotes'],
    ['a matches ‸"x{1001}"', 'invalid repeat count'],
  ])('%s: %s', (marked, words) => {
    const error = refusalOf(() => parseFilter(marked.replace('‸', '')));
    expect(error.message).toContain(words);
    expect([error.code, error.position.offset]).toEqual([3, marked.indexOf('‸')]);
  });

  test.each([undefined, null, 5, {}, ['a exists']])('%j is not text', (text) => {
    expect(refusalOf(() => parseFilter(text)).message).toMatch(/must be text/);
  });
});

describe('limits', () => {
  const nested = (depth) => `${'not (a exists or '.repeat(depth)}a exists${')'.repeat(depth)}`;
  const sized = {
    filterBytes: [2 ** 20, (n) => `a == ${'é'.repeat((n - 5) >> 1)}${'x'.repeat((n - 5) & 1)}`],
    filterDepth: [64, nested],
    filterConditions: [2000, (n) => Array(n).fill('(a exists)').join(' or ')],
    listValues: [50_000, (n) => `a in [1] or a in [${Array(n).fill(1)}]`],
    regexBytes: [4096, (n) => `a matches ${'é'.repeat(n >> 1)}${'x'.repeat(n & 1)}`],
    regexProgram: [
      5000,
      (n) => `a matches "${'a{1000}'.repeat((n - 2) / 1000)}${'b'.repeat((n - 2) % 1000)}"`,
    ],
  };

  test.each(Object.entries(sized))(
    '%s holds on both sides, and is an option',
    (name, [usual, make]) => {
      for (const [size, limits] of [
        [usual],
        [20, { [name]: 20 }],
        [usual + 10, { [name]: usual + 10 }],
      ]) {
        expect(parseFilter(make(size), { limits })).toHaveProperty('kind');
        const error = refusalOf(() => parseFilter(make(size + 1), { limits }));
        expect(error).toMatchObject({ code: 3, reason: 'LIMIT_EXCEEDED' });
        expect(error.message).toMatch(new RegExp(`more than ${size} .*limit ${name}`));
      }
    },
  );

  test('no option lets parentheses overflow the stack', () => {
    const limits = { filterDepth: Infinity, filterConditions: Infinity };
    expect(printFilter(parseFilter(nested(200), { limits }))).toBe(nested(200));
    expect(refusalOf(() => parseFilter(nested(50_000), { limits })).message).toMatch(
      /more than 200 deep/,
    );
  });

  test.each(['(', ')', '"', '\\', '&', 'a.', ' ', 'not ', 'a==&x', 'a in [', 'a>now(', '\n'])(
    'a mebibyte of %j is refused',
    (piece) => {
      const text = `${piece.repeat(1_000_000 / piece.length)} #`;
      expect(refusalOf(() => parseFilter(text)).message.length).toBeLessThan(600);
    },
  );

  test('a mistyped limit is refused', () => {
    expect(refusalOf(() => parseFilter('', { limits: { filterDeph: 1 } })).message).toMatch(
      /"filterDepth"/,
    );
  });
});

test('printing and parsing again gives the same tree', () => {
  const property = fc.property(any.filter, (text) => {
    const tree = parseFilter(text);
    expect(parseFilter(printFilter(tree))).toEqual(tree);
  });
  fc.assert(property, runs(1000));
});

test('any text gives a tree that round-trips, or a TrommelError with a place', () => {
  const PIECES =
    'a not and or in matches exists date now null == < = ! ( ) [ ] , . " \' \\ & | 1h'.split(' ');
  const piece = fc.oneof(
    fc.constantFrom(...PIECES, ' ', ' ', ' ', ''),
    fc.string({ unit: 'binary', maxLength: 2 }),
  );
  const damaged = fc
    .tuple(any.filter, fc.nat(), fc.nat(3), piece)
    .map(([text, place, cut, added]) => {
      const at = place % text.length;
      return text.slice(0, at) + added + text.slice(at + cut);
    });
  const soup = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(''));
  const property = fc.property(fc.oneof(damaged, soup), (text) => {
    let tree;
    try {
      tree = parseFilter(text);
    } catch (error) {
      expect(error).toBeInstanceOf(TrommelError);
      return void expect(error.position.offset).toBeLessThanOrEqual(text.length);
    }
    expect(parseFilter(printFilter(tree))).toEqual(tree);
  });
  fc.assert(property, runs(4000));
});
