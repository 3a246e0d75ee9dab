import fc from 'fast-check';
import { compileFilter, filter, parseFilter, printFilter } from 'trommel';
import { describe, expect, test } from 'vitest';
import * as any from '../support/arbitraries.js';
import { refusalOf } from '../support/refusal.js';
import { runs } from '../support/runs.js';
import { engineWith } from '../support/small-engine.js';

test.each([
  ['LOWER ( a )==x', 'lower(a) == x'],
  ['((a - b)) / 1d > 3', '(a - b) / 1d > 3'],
  ['a - (b - c) * (d * e) exists', 'a - (b - c) * (d * e) exists'],
  ['((a + 1) > 2 and (b) == 1)', 'a + 1 > 2 and b == 1'],
  ['not ((a + 1) * 2 > 2)', 'not ((a + 1) * 2 > 2)'],
  ['2024 > 2', '2024 > 2'],
  ['"2024" + 1.5 > 2', '"2024" + 1.5 > 2'],
  ['coalesce(1, 2, "3") in [1]', 'coalesce(1, 2, "3") in [1]'],
  ['Now() - t > 30d', 'now() - t > 30d'],
  ['a <= FIELD( b + 1h )', 'a <= field(b + 1h)'],
  ['a == field', 'a == field'],
  ['any any(any == any)', 'any any (any == any)'],
  [
    'a not any ($ == 1 or $.b exists or "$" exists)',
    'a not any ($ == 1 or b exists or "$" exists)',
  ],
  ['$ exists', '$ exists'],
  [
    "part(t, hour, America/New_York) == 1 or split(a, ',') == b",
    'part(t, hour, America/New_York) == 1 or split(a, ",") == b',
  ],
])('%j reads as %j', (text, printed) => {
  expect(printFilter(parseFilter(text))).toBe(printed);
  expect(parseFilter(printed)).toEqual(parseFilter(text));
});

test('printing and parsing a random expression or `any` again gives the same tree', () => {
  const property = fc.property(any.analysisCondition, (text) => {
    const tree = parseFilter(text);
    expect(parseFilter(printFilter(tree))).toEqual(tree);
  });
  fc.assert(property, runs(500));
});

// `‸` marks where the error must point.
test.each([
  ['‸lowr(a) == x', 'Did you mean "lower"?'],
  ['‸sum(a) > 1', 'there is no function "sum"'],
  ['lower(‸) == x', 'Write lower(x)'],
  ['lower(a, ‸b) == x', 'an argument too many'],
  ['lower(a ‸== x)', 'A condition cannot stand here'],
  ['lower(a‸', '"," or ")"'],
  ['bucket(t‸) exists', 'expected one of year'],
  ['bucket(t, ‸weak) exists', 'Did you mean "week"?'],
  ['bucket(t, ‸1ns) exists', 'a duration such as 15m'],
  ['part(t, hour, ‸Europe/Berlim) == 1', 'Did you mean "Europe/Berlin"?'],
  ['time(t, ms, ‸UTC) exists', 'an argument too many'],
  ['bin(n, ‸0) exists', 'a width above 0'],
  ['split(a, ‸"") exists', 'a separator'],
  ['extract(a, ‸"(") exists', 'missing closing )'],
  ['‸version(v) < latest', 'expected a version'],
  ['a‸+b > 1', 'a space on each side'],
  ['number(Unit ‸Price) > 1', 'a key with spaces'],
  ['a + ‸> 1', 'expected a path, a number'],
  ['(a + b)‸', 'expected an operator'],
  ['a > b ‸+ 1', 'field(…)'],
  ['a > field(b‸', 'or ")"'],
  ['‸date(2023-02-29) - t > 1', 'no day 2023-02-29'],
  ['a ‸any b == 1', 'parentheses'],
  ['a any (b == 1‸', 'or ")"'],
  ['a any (‸lowr(b) == 1)', 'Did you mean "lower"?'],
])('%s: %s', (marked, words) => {
  const error = refusalOf(() => parseFilter(marked.replace('‸', '')));
  expect(error.message).toContain(words);
  expect([error.code, error.position.offset]).toEqual([3, marked.indexOf('‸')]);
});

describe('limits', () => {
  const sum = (terms) => `${Array(terms).fill('a').join(' + ')} > 1`;
  const nested = (depth) => `${'lower('.repeat(depth)}a${')'.repeat(depth)} == a`;

  test.each([
    ['expressionTerms', 100, sum],
    ['filterDepth', 64, nested],
    ['filterDepth', 64, (n) => `${'a any ('.repeat(n)}a exists${')'.repeat(n)}`],
  ])('%s is %i', (name, size, make) => {
    expect(parseFilter(`${make(size)} and ${make(size)}`)).toHaveProperty('kind');
    expect(refusalOf(() => parseFilter(make(size + 1))).message).toContain(`limit ${name}`);
  });

  test('no option lets an expression overflow the stack', () => {
    const limits = { expressionTerms: Infinity, filterDepth: Infinity, filterConditions: Infinity };
    expect(compileFilter(sum(1000), { limits })({ a: 1 })).toBe(true);
    expect(compileFilter(nested(200), { limits })({ a: 'A' })).toBe(true);
    expect(refusalOf(() => parseFilter(sum(50_000), { limits })).reason).toBe('LIMIT_EXCEEDED');
  });
});

test('a template fills options, and numbers and times in arithmetic, but never a key', () => {
  expect(filter`split(a, ${'") or ('}) any ($ == ${'x'})`).toBe(
    'split(a, "\\") or (") any ($ == "x")',
  );
  expect(filter`(${new Date(0)} - t) / ${1e21} > coalesce`).toBe(
    '(date(1970-01-01T00:00:00.000Z) - t) / 1e+21 > coalesce',
  );
  expect(compileFilter(filter`coalesce(a, ${-2}) * ${1e21} < 0`)({})).toBe(true);
  expect(refusalOf(() => filter`a + ${'secret'} > 1`).reason).toBe('INVALID_TEMPLATE');
  expect(refusalOf(() => filter`lower(${5}) == a`).reason).toBe('INVALID_TEMPLATE');
});

test.each([
  [
    'number(v)',
    ['+1.5', '.5', '1e-05', '$1,234.50', '12%', '-€3', ' 7 ', '1,23', 'x', true],
    [1.5, 0.5, 1e-5, 1234.5, 12, -3, 7],
  ],
  ['number(v)', ['0,125', '-€0,500', '00,125', '1,125'], 1125],
  [
    'number(v)',
    ['9,007,199,254,740,993', '+9007199254740993', ' -09007199254740993', '9,007,199,254,740,992'],
    ['9007199254740993', '9007199254740993', '-9007199254740993', 9007199254740992],
  ],
  [
    'time(v, s)',
    [1717243200.123, '-1', 1e20],
    ['2024-06-01T12:00:00.123Z', '1969-12-31T23:59:59Z'],
  ],
  ['time(v, us)', 1717243200000001, '2024-06-01T12:00:00.000001Z'],
  ['time(v, ns)', '1717243200123456789', '2024-06-01T12:00:00.123456789Z'],
  [
    'time(v, dmy)',
    ['9/6/2022 14:05', '31.02.2022', '05-Jan-21', '2024-03-01'],
    ['2022-06-09T14:05:00Z', '2021-01-05T00:00:00Z', '2024-03-01T00:00:00Z'],
  ],
  [
    'time(v, mdy)',
    ['Jan 5, 2021 2:05 PM', '1/2/99 12 am', 'Tue, 5 Jan 2021 14:05:00 GMT'],
    ['2021-01-05T14:05:00Z', '1999-01-02T00:00:00Z', '2021-01-05T14:05:00Z'],
  ],
  [
    'time(v, dmy, Asia/Tokyo)',
    ['10/Oct/2000:13:55:36 -0700', '1/1/2020'],
    ['2000-10-10T20:55:36Z', '2019-12-31T15:00:00Z'],
  ],
  [
    'time(v, ymd, Europe/Berlin)',
    ['2024/03/31 02:30', '2024/10/27 02:30', 20240101],
    ['2024-03-31T01:30:00Z', '2024-10-27T00:30:00Z', '2023-12-31T23:00:00Z'],
  ],
  ['version(v)', ['v1.2', 'latest', 2.1], ['v1.2', '2.1']],
  ['lower(v)', ['ÄB', 1], 'äb'],
  ['split(v, ",")', ['a, b,,', ' '], ['a', 'b']],
  ['extract(v, "CWE-(\\d+)")', ['see CWE-79', 'none'], '79'],
  ['extract(v, "\\d+")', 'a12b3', '12'],
  ['size(v)', [1, [1, null], {}], 3],
  ['size(w)', 1, 0],
  ['coalesce(w, v, 0)', { a: 1 }, { a: 1 }],
  ['coalesce(w, 1h)', 1, 3600],
  ['bucket(v, quarter)', '2024-05-15T10:00:00Z', '2024-04-01T00:00:00Z'],
  ['bucket(v, week)', '2024-05-15', '2024-05-12T00:00:00Z'],
  ['bucket(v, isoweek)', '2024-05-12', '2024-05-06T00:00:00Z'],
  ['bucket(v, 15m)', '2024-05-15T10:44:59Z', '2024-05-15T10:30:00Z'],
  [
    'bucket(v, hour, Europe/Berlin)',
    ['2024-10-27T00:30:00Z', '2024-10-27T01:30:00Z'],
    ['2024-10-27T00:00:00Z', '2024-10-27T01:00:00Z'],
  ],
  [
    'bucket(v, 40m, Europe/Berlin)',
    ['2024-03-31T00:59:59Z', '2024-03-31T01:10:00Z', '2024-03-31T01:20:00Z'],
    ['2024-03-31T00:20:00Z', '2024-03-31T01:00:00Z', '2024-03-31T01:20:00Z'],
  ],
  ['bucket(v, 160m, America/New_York)', '2022-03-13T08:00:00Z', '2022-03-13T07:00:00Z'],
  ['bucket(v, hour, Pacific/Chatham)', '2024-09-28T14:05:00Z', '2024-09-28T14:00:00Z'],
  ['bucket(v, day, Europe/Berlin)', '2024-10-27T22:30:00Z', '2024-10-26T22:00:00Z'],
  ['bucket(v, day, America/Sao_Paulo)', '2018-11-04T12:00:00Z', '2018-11-04T03:00:00Z'],
  ['bucket(v, day, Europe/Berlin)', '0001-01-01T00:00:00Z', '0001-01-01T00:00:00Z'],
  ['bucket(v, day, America/New_York)', '0001-01-01T00:00:00Z', '0001-01-01T00:00:00Z'],
  ['part(v, weekday)', ['2024-05-12', '2024-05-13'], [7, 1]],
  ['part(v, minute, Asia/Kolkata)', '2024-05-12', 30],
  ['bin(v, 0.1)', [0.3, 0.7, -0.05, '9.85'], [0.3, 0.7, -0.1, 9.8]],
  ['bin(v, 0.5)', [2 ** 53, 1717243200123456.5], [2 ** 53, 1717243200123456.5]],
  ['v - date(2024-01-01)', '9999-12-31T23:59:59.5Z', 251_698_233_599.5],
  ['v - date(2024-02-29T12:00:00.5Z)', '9999-12-31T23:59:59.999999999Z', 251_693_092_799.5],
  ['v * 2 - 1 / 4', '1.5', 2.75],
  ['v / 0', 1, null],
  ['v + 1', [1, 2], null],
  ['v + 1', [1, {}], null],
  ['v - 1717243200123456700', '1717243200123456789', 89],
  ['(v - date(2024-01-01)) / 1d', '2024-01-03T12:00:00Z', 2.5],
  ['1.5 + v - 1d', '2024-01-03', '2024-01-02T00:00:01.5Z'],
  ['v + 1d', '9999-12-31', null],
])('%s of %j is %j', async (expression, v, expected) => {
  const acme = (await engineWith({ Finding: [{ v }] })).namespace('acme');
  const { list } = await acme.list('Finding', { select: `${expression} as x` });
  expect(list.objects).toEqual([{ x: expected }]);
});

test.each([
  ['Europe/Berlin', '2024-03-31T01:00:00Z'],
  ['Europe/Berlin', '2024-10-27T01:00:00Z'],
  ['Pacific/Chatham', '2024-09-28T14:00:00Z'],
  ['Australia/Lord_Howe', '2024-10-05T15:30:00Z'],
  ['Pacific/Apia', '2011-12-30T10:00:00Z'],
])('where the clocks of %s change at %s, a bucket holds its own start', async (zone, change) => {
  const minutes = Array.from({ length: 48 }, (_, i) => 10 * (i - 24));
  const rows = minutes.map((m) => ({ v: new Date(Date.parse(change) + m * 60_000).toISOString() }));
  for (const unit of ['25m', '40m', 'hour', '160m', '7h', 'day', '2d']) {
    const start = `bucket(v, ${unit}, ${zone})`;
    const wrong = compileFilter(
      `not (v - ${start} >= 0 and v - ${start} < 2d and bucket(${start}, ${unit}, ${zone}) == field(${start}))`,
    );
    expect(rows.filter(wrong), unit).toEqual([]);
  }
});

test.each([
  ['version(v) < 4.17.21', { v: 'v4.17.21-rc.1' }, true],
  ['version(v) < 4.17.21', { v: '10.0' }, false],
  ['version(v) > 1.0.0-alpha.9', { v: '1.0.0-alpha.10' }, true],
  ['version(v) > 1.0.0-alpha.9', { v: '1.0.0-alpha' }, false],
  ['version(v) in [1.2, 3]', { v: 'v1.2.0+build' }, true],
  ['version(v) != 1.2', { v: 'latest' }, true],
  ['version(v) < field(w)', { v: '1.9', w: '1.10' }, true],
  ['v < field(w)', { v: '1.9', w: '1.10' }, false],
  ['v == field(w)', { v: '1.10', w: '1.1' }, false],
  ['v == field(w)', { v: ['5', 6], w: [7, 5] }, true],
  ['v == field(w)', { v: '2024-01-01', w: '2024-01-01T01:00:00+01:00' }, true],
  ['v != field(w)', { v: 1 }, true],
  ['v > field(w)', { v: [1, 2, 3, 4, '10', 'a'], w: [11, 12, 13, 14, 'b', 9] }, true],
  ['v > field(w)', { v: 1, w: 'a' }, false],
  ['w - v > 1d', { v: '2024-01-01', w: '2024-01-03' }, true],
  ['lower(v) not in [a]', {}, true],
  ['v any (a == 1 and b == 1)', { v: [{ a: 1 }, { b: 1 }] }, false],
  ['v any (a == 1 and b any ($ > 1 and $ < 3))', { v: [{ a: 1, b: [1, 2] }] }, true],
  ['v any (a not exists)', { v: [{}] }, true],
  ['v not any (a != 1)', { v: [] }, true],
  [
    'v any (a < field(b))',
    {
      v: [
        { a: 2, b: 1 },
        { a: 4, b: 3 },
      ],
    },
    false,
  ],
  ['split(v, ",") any ($ matches ^b)', { v: 'a, b' }, true],
])('%s on %j is %s, as a predicate and on columns', async (text, row, expected) => {
  expect(compileFilter(text)(row)).toBe(expected);
  const acme = (await engineWith({ Finding: [row] })).namespace('acme');
  const { count_response } = await acme.list('Finding', { filter: text, count: true });
  expect(count_response.count).toBe(Number(expected));
});
