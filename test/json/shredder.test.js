import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { newDictionary } from '../../src/aggregate/vector.js';
import { extractor } from '../../src/aggregate/entries.js';
import { Shredder, shredderStats } from '../../src/json/shredder.js';
import { tryParseJson } from '../../src/json/try-parse.js';
import { isObject } from '../../src/value/json.js';
import { runs } from '../support/runs.js';

const VIEWS = ['reached', 'whole', 'distinct', 'elements'];
const inViews = (paths) => paths.flatMap((path) => VIEWS.map((view) => ({ view, path })));
const INPUTS = inViews([['a'], ['a', 'b'], ['a', 'b', 'a'], ['é'], ['b', '__proto__']]);

afterEach(() => vi.unstubAllGlobals());

function entriesOf(input, row) {
  const entries = [];
  if (isObject(row)) extractor(input, (entry) => entries.push(entry))(row);
  return entries.length > 0 ? entries : [undefined];
}

const rowsOf = ({ values, codes, offsets }) =>
  Array.from({ length: offsets ? offsets.length - 1 : codes.length }, (_, row) =>
    Array.from(codes.subarray(offsets?.[row] ?? row, offsets?.[row + 1] ?? row + 1), (code) => {
      return values[code];
    }),
  );

/** Rows side by side with nothing between them, so that reading past an end would show. */
function shredRows(shredder, rows) {
  let at = 0;
  const extents = Uint32Array.from(rows.flatMap((row) => [at, (at += row.length)]));
  shredder.shred(Buffer.concat(rows), extents);
}

function expectAsParsed(texts, inputs = INPUTS, shredder = new Shredder(inputs)) {
  const rows = texts.map((text) => Buffer.from(text));
  const parsed = rows.map((row) => tryParseJson(row.toString()));
  shredRows(shredder, rows);
  expect(inputs.map((_, i) => rowsOf(shredder.vector(i)))).toEqual(
    inputs.map((input) => parsed.map((row) => entriesOf(input, row))),
  );
  expect(shredder.refused()).toEqual(parsed.flatMap((row, i) => (isObject(row) ? [] : i)));
  return shredder;
}

const PIECES = String.raw`a b é 🙂 \n \" \\ \/ \u0000 \u0061 \ud83d \ude42 \uD83D\uDE42 { ] , : 12345678901234567890`;
const NUMBERS = `0 -0 1 1.0 -12 1e3 1E-2 2.5e+1 1e999 9007199254740991 9007199254740992
  9007199254740993 -9007199254740993 1732204800000123 123456789012345678901234567890 0.12345678901234567890`;
const space = fc.constantFrom('', '', '', '', '', ' ', '\t\r\n ');
const string = fc
  .array(fc.constantFrom(...PIECES.split(' '), '\ufeff', 'fifteen bytes..'), { maxLength: 4 })
  .map((pieces) => `"${pieces.join('')}"`);
const key = fc.oneof(
  { weight: 12, arbitrary: fc.constantFrom('"a"', '"a"', '"b"', '"b"', '"é"', '"__proto__"') },
  string,
);
const padded = (text) => fc.tuple(space, text, space).map((parts) => parts.join(''));
const { object } = fc.letrec((tie) => {
  const member = fc.tuple(padded(key), tie('value'));
  return {
    value: padded(
      fc.oneof(
        { maxDepth: 4 },
        fc.oneof(string, fc.constantFrom('true', 'false', 'null', ...NUMBERS.split(/\s+/))),
        fc.array(tie('value'), { maxLength: 3 }).map((items) => `[${items}]`),
        tie('object'),
      ),
    ),
    object: fc
      .oneof(
        {
          weight: 8,
          arbitrary: fc.uniqueArray(member, { maxLength: 3, selector: ([k]) => k.trim() }),
        },
        fc.array(member, { maxLength: 3 }),
      )
      .map((members) => `{${members.map((parts) => parts.join(':'))}}`),
  };
});

const STRAY = [...Buffer.from('"\\{}[],:.-+0e9ux \n\f'), 0, 0x1f, 0x7f, 0x80, 0xc3, 0xed, 0xff];
const edit = fc.tuple(fc.nat(), fc.nat(2), fc.array(fc.constantFrom(...STRAY), { maxLength: 1 }));
const mutated = fc.tuple(padded(object), fc.array(edit, { maxLength: 2 })).map(([text, edits]) => {
  const bytes = [...Buffer.from(text)];
  for (const [at, removed, added] of edits)
    bytes.splice(at % (bytes.length + 1), removed, ...added);
  return Buffer.from(bytes);
});
const blocks = fc.array(fc.array(fc.oneof(object, mutated), { size: 'medium', maxLength: 20 }), {
  maxLength: 3,
});

describe.each(['with', 'without'])('%s WebAssembly', (mode) => {
  const start = (inputs, stops) => {
    if (mode === 'without') vi.stubGlobal('WebAssembly', undefined);
    return new Shredder(inputs, stops);
  };

  test('generated and mutated rows give what JSON.parse and the path rules give', () => {
    const property = fc.property(blocks, fc.boolean(), (blocks, lasting) => {
      const inputs = INPUTS.map((input) => ({
        ...input,
        dictionary: lasting ? newDictionary() : undefined,
      }));
      const shredder = start(inputs);
      for (const block of blocks) expectAsParsed(block, inputs, shredder);
    });
    fc.assert(property, runs(mode === 'with' ? 150 : 20));
  });

  test('lines are rows, however they end', () => {
    const shredder = start([{ view: 'reached', path: ['a'] }]);
    for (const end of ['', '\n']) {
      shredder.shred(Buffer.from(`{"a":1}\r\n\n{"a":\n2}\n{"a":"${'x'.repeat(40)}"}${end}`));
      expect(rowsOf(shredder.vector(0)).flat()).toEqual([1, ...Array(3), 'x'.repeat(40)]);
      expect(shredder.refused()).toEqual([1, 2, 3]);
      expect(shredder.textOf(2)).toBe('{"a":');
    }
    shredder.shred(new Uint8Array(0));
    expect(shredder.rowCount).toBe(0);
  });

  test('a dictionary gets only the values of the rows that are asked for', () => {
    const dictionary = newDictionary();
    const shredder = start([{ view: 'whole', path: ['a'], dictionary }]);
    shredder.shred(Buffer.from('{"a":"x"}\n{"a":"y"}\n{"a":"\\u0078"}\n{}'));
    expect([...shredder.vector(0, Int32Array.of(3, 2, 0)).codes]).toEqual([0, 1, 1]);
    expect(dictionary.values).toEqual([undefined, 'x']);
  });

  test('a row with a stop path is unsure, and still has its values', () => {
    const shredder = start([{ view: 'reached', path: ['a'] }], [['b', 'c']]);
    shredder.shred(Buffer.from('{"a":1,"b":{}}\n{"a":2,"b":{"c":null}}'));
    expect([...shredder.unsure]).toEqual(mode === 'with' ? [1] : [0, 1]);
    expect(rowsOf(shredder.vector(0))).toEqual([[1], [2]]);
  });

  test('mostly-distinct values do not pile up', () => {
    const shredder = start([{ view: 'reached', path: ['a'] }]);
    for (let from = 0; from < 40_000; from += 4000) {
      const texts = Array.from({ length: 4000 }, (_, i) => `v${from + i}`);
      shredder.shred(Buffer.from(texts.map((a) => `{"a":"${a}"}`).join('\n')));
      const { values, codes } = shredder.vector(0);
      expect(values.length).toBeLessThan(25_000);
      expect(Array.from(codes, (code) => values[code]).join()).toBe(texts.join());
    }
  });
});

const SAMPLE = String.raw`{"b":[-1.5e+3,true,false,null,{}],"a":{"b":"x\"\u00e9é\\"},"é":1234567890123456789}`;

test('a row is refused wherever it is cut, although its rest follows', () => {
  const bytes = Buffer.from(SAMPLE);
  expectAsParsed([...bytes.keys()].flatMap((at) => [bytes.subarray(0, at), bytes.subarray(at)]));
});

test('every byte in every place is taken as JSON.parse takes it', () => {
  const rows = [...Buffer.from(SAMPLE).keys()].flatMap((at) =>
    Array.from({ length: 256 }, (_, byte) => Buffer.from(SAMPLE).fill(byte, at, at + 1)),
  );
  expectAsParsed(rows, [{ view: 'whole', path: ['a', 'b'] }]);
});

test('strings, keys and numbers may end anywhere in a 16-byte lane', () => {
  const lengths = Array.from({ length: 50 }, (_, length) => length);
  const rows = lengths.flatMap((length) => {
    const run = 'x'.repeat(length);
    const values = ['', 'y', '\\"', '\\\\', '\t', 'é'].map((end) => `"${run}${end}"`);
    values.push('1'.repeat(length), `0.${'1'.repeat(length)}`);
    return [...values.map((value) => `{"a":${value}}`), `{"${run}y":1,"${run}z":2,"${run}":3}`];
  });
  expectAsParsed(rows, [
    ...INPUTS,
    ...lengths.map((n) => ({ view: 'whole', path: [`${'x'.repeat(n)}y`] })),
  ]);
});

test('deep rows and long paths', () => {
  const nested = (depth, open, close) =>
    `{"a":${open.repeat(depth)}[1,{"b":2}]${close.repeat(depth)}}`;
  const depths = [30, 31, 32, 39, 61, 62, 63, 64, 500];
  const rows = depths.flatMap((depth) => [nested(depth, '{"a":', '}'), nested(depth, '[', ']')]);
  expectAsParsed(rows, [...INPUTS, ...inViews([32, 33, 40].map((n) => Array(n).fill('a')))]);
  expectAsParsed([`{"c":${'['.repeat(100_000)}}`]);
});

test('the same text means different things at different depths of a path', () => {
  expectAsParsed(['{"a":[{"b":1}]}', '{"a":{"b":[{"b":1}]}}']);
});

test.each(['\ufffd', '\ud83d'])('the key %j, which bytes cannot be compared with', (key) => {
  const invalid = Buffer.from('{"\xff":1}', 'latin1');
  expectAsParsed([invalid, '{"\ufffd":2}', '{"\\ud83d":3}'], inViews([[key]]));
});

test('ordinary rows are not parsed, and each distinct text is decoded once', () => {
  const inputs = [{ view: 'whole', path: ['a', 'b'] }];
  const rows = Array.from({ length: 3000 }, (_, i) => SAMPLE.replace('x', i % 1000));
  const before = { ...shredderStats };
  expectAsParsed(rows, inputs, expectAsParsed(rows, inputs));
  expect(shredderStats.rowsParsed).toBe(before.rowsParsed);
  expect(shredderStats.valuesDecoded - before.valuesDecoded).toBe(1000);
});
