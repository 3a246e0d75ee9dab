import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addDuration, parseDuration } from '../../src/value/duration.js';
import { timeText } from '../../src/value/time-text.js';
import { FIRST_MS, isStrictTime, LAST_MS, parseTime } from '../../src/value/time.js';
import { timeOf } from '../support/naive-values.js';
import { runs } from '../support/runs.js';

function nanosecondsOf(text) {
  const time = parseTime(text);
  return time && BigInt(time.ms) * 1_000_000n + BigInt(time.ns);
}

test.each([
  ['1970-01-01', '1970-01-01T00:00:00.000Z', 0],
  ['2024-02-29t01:02:03.4z', '2024-02-29T01:02:03.400Z', 0],
  ['2000-02-29 00:00:00.123456789+05:30', '2000-02-28T18:30:00.123Z', 456_789],
  ['1969-12-31T23:59:59.9995-00:00', '1969-12-31T23:59:59.999Z', 500_000],
  ['0001-01-01', '0001-01-01T00:00:00.000Z', 0],
  ['9999-12-31T23:59:59.999999999Z', '9999-12-31T23:59:59.999Z', 999_999],
])('%s is %s and %i ns', (text, iso, ns) => {
  expect(parseTime(text)).toEqual({ ms: Date.parse(iso), ns });
  expect(isStrictTime(text)).toBe(true);
});

test.each([
  ['2024-01-01T10:00:00', '2024-01-01T10:00:00.000Z', 0],
  ['2024-01-01 10:00', '2024-01-01T10:00:00.000Z', 0],
  ['2024-01-01T10:00Z', '2024-01-01T10:00:00.000Z', 0],
  ['2024-01-01T10:00+02:00', '2024-01-01T08:00:00.000Z', 0],
  ['2024-01-01T10:00:00 Z', '2024-01-01T10:00:00.000Z', 0],
  ['2024-01-01T10:00:00.1234', '2024-01-01T10:00:00.123Z', 400_000],
  ['2024-01-01 10:00:00.5 UTC', '2024-01-01T10:00:00.500Z', 0],
  ['2024-01-01T10:00:00.1+0130', '2024-01-01T08:30:00.100Z', 0],
  ['2024-01-01 10:00:00.123456-02', '2024-01-01T12:00:00.123Z', 456_000],
  ['2024-01-01 10:00:00 +01:00', '2024-01-01T09:00:00.000Z', 0],
])('%s is %s and %i ns, though a write may not give it', (text, iso, ns) => {
  expect(parseTime(text)).toEqual({ ms: Date.parse(iso), ns });
  expect(isStrictTime(text)).toBe(false);
});

test.each([
  '',
  '2024',
  '2024-1-1',
  '20240101',
  '2024-01-01Z',
  ' 2024-01-01',
  '2024-01-01\n',
  '2023-02-29',
  '1900-02-29',
  '2024-04-31',
  '2024-13-01',
  '2024-00-01',
  '2024-01-00',
  '2024-01-01T00',
  '2024-01-01T00:00:00 ',
  '2024-01-01T00:00.5Z',
  '2024-01-01T00:00:00 EST',
  '2024-01-01T00:00:00 01:00',
  '2024-01-01T24:00:00Z',
  '2016-12-31T23:59:60Z',
  '2024-01-01T00:00:00.Z',
  '2024-01-01T00:00:00.0000000000Z',
  '2024-01-01T00:00:00+010',
  '2024-01-01T00:00:00+24:00',
  '0000-12-31',
  '0001-01-01T00:00:00+00:01',
  '9999-12-31T23:59:59-00:01',
  '２０２４-01-01',
])('%j is no time', (text) => {
  expect(parseTime(text)).toBeUndefined();
  expect(isStrictTime(text)).toBe(false);
});

test('every text within one edit of a time is read as the naive evaluation reads it', () => {
  const clocks = ['10:20', '10:20:30', '10:20:30.4', '10:20:30.123456789'];
  const zones = ['', 'Z', ' UTC', '+02', ' -0230', '+02:30'];
  const times = clocks.flatMap((clock) => zones.map((zone) => `2024-02-29T${clock}${zone}`));
  const edits = ['', ...'09/:-+. TZz\0\u0130'];
  const texts = ['2024-02-29', ...times].flatMap((time) =>
    [...time, ''].flatMap((_, at) =>
      edits.flatMap((edit) => [0, 1].map((cut) => time.slice(0, at) + edit + time.slice(at + cut))),
    ),
  );
  expect(texts.filter((text) => nanosecondsOf(text) !== timeOf(text))).toEqual([]);
});

test('times agree with the calendar of Date', () => {
  const digits = (max, width = 2) => fc.nat(max).map((n) => String(n).padStart(width, '0'));
  const zone = fc.oneof(
    fc.constant('Z'),
    fc.tuple(fc.constantFrom('+', '-'), digits(24), digits(60)).map(([s, h, m]) => `${s}${h}:${m}`),
  );
  const parts = [
    digits(9999, 4),
    digits(13),
    digits(32),
    digits(24),
    digits(60),
    digits(60),
    fc.stringMatching(/^(\.\d{1,10})?$/),
    zone,
  ];
  const property = fc.property(
    ...parts,
    (year, month, day, hour, minute, second, fraction, offset) => {
      const text = `${year}-${month}-${day}T${hour}:${minute}:${second}${fraction}${offset}`;
      expect(nanosecondsOf(text)).toBe(timeOf(text));
    },
  );
  fc.assert(property, runs(2000));
});

test.each([
  ['1ns', 1n],
  ['+2us3ms', 3_002_000n],
  ['-1h30m', -5400n * 10n ** 9n],
  ['-1.5h', -5400n * 10n ** 9n],
  ['.5s', 500_000_000n],
  ['1w1d', 8n * 86_400n * 10n ** 9n],
  ...['', '-', '1', 'h', '1y', '1H', '1h 30m', '1h-30m', '1e3s'].map((text) => [text, undefined]),
])('the duration %j is %s ns', (text, expected) => {
  expect(parseDuration(text)).toBe(expected);
});

test('a duration borrows from the milliseconds', () => {
  expect(addDuration({ ms: 0, ns: 0 }, -1n)).toEqual({ ms: -1, ns: 999_999 });
  expect(addDuration({ ms: -1, ns: 999_999 }, 2n)).toEqual({ ms: 0, ns: 1 });
});

test('a time is written as Date writes it, without trailing zeros, and reads back the same', () => {
  const instant = fc.record({
    ms: fc.oneof(fc.integer({ min: FIRST_MS, max: LAST_MS }), fc.integer({ min: -2e8, max: 2e8 })),
    ns: fc.constantFrom(0, 1, 1000, 500_000, 999_999),
  });
  const property = fc.property(instant, ({ ms, ns }) => {
    const whole = new Date(ms).toISOString().slice(0, -1) + String(ns).padStart(6, '0');
    expect(timeText({ ms, ns })).toBe(`${whole.replace(/\.?0*$/, '')}Z`);
    expect(parseTime(timeText({ ms, ns }))).toEqual({ ms, ns });
  });
  fc.assert(property, runs(500));
  expect(timeText({ ms: 0, ns: 0 })).toBe('1970-01-01T00:00:00Z');
  expect(timeText({ ms: LAST_MS + 1, ns: 0 })).toBe('+010000-01-01T00:00:00Z');
});
