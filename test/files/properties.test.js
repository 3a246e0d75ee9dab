import fc from 'fast-check';
import { openFiles } from 'trommel/files';
import { expect, test } from 'vitest';
import { splitJson } from '../../src/files/formats/json.ts';
import { kindNames } from '../../src/files/kind-names.ts';
import { Needle } from '../../src/files/scan/needle.ts';
import { Prefilter } from '../../src/files/scan/prefilter.ts';
import { Projection } from '../../src/files/scan/projection.ts';
import { Scanner } from '../../src/files/scan/scanner.ts';
import { parseFilter } from '../../src/filter/parse.ts';
import { predicateOf } from '../../src/filter/predicate.ts';
import { masker } from '../../src/mask/read-mask.ts';
import { parseJson } from '../../src/value/parse-json.ts';
import { parsePath, quote } from '../../src/value/path.ts';
import * as any from '../support/arbitraries.js';
import { runs } from '../support/runs.js';
import { page, piped } from './samples.js';

/** JSON text of a value, with the spaces, escapes and repeated keys that `dice` picks. */
function spell(value, dice, spaces = ['', '', '', ' ', '\n', '\r\n\t']) {
  let turn = 0;
  const roll = (sides) => dice[turn++ % dice.length] % sides;
  const gap = () => spaces[roll(spaces.length)];
  const unit = (text) => `\\u${text.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const escape = (part) =>
    part[0] === '\\' || roll(5) > 0 ? part : part === '/' ? '\\/' : part.replace(/[^]/g, unit);
  const string = (text) => {
    const plain = JSON.stringify(text);
    return roll(9) > 0 ? plain : `"${plain.slice(1, -1).replace(/\\u....|\\.|[^]/gu, escape)}"`;
  };
  const wrap = (open, parts, close) =>
    `${open}${gap()}${parts.join(`${gap()},${gap()}`)}${gap()}${close}`;
  const write = (item, plainKeys) => {
    if (typeof item === 'string') return string(item);
    if (typeof item === 'number' && roll(3) === 0) return item.toExponential();
    if (typeof item !== 'object' || item === null) return JSON.stringify(item);
    if (Array.isArray(item))
      return wrap(
        '[',
        item.map((inner) => write(inner)),
        ']',
      );
    const isFrame = plainKeys || 'list' in item;
    const members = Object.entries(item).flatMap(([key, inner]) => [
      ...(!isFrame && roll(12) === 0 ? [`${string(key)}:{"a":"b","level":[1]}`] : []),
      `${isFrame ? `"${key}"` : string(key)}${gap()}:${gap()}${write(inner, isFrame)}`,
    ]);
    return wrap('{', members, '}');
  };
  return write(value);
}

const dice = fc.array(fc.nat(179), { minLength: 40, maxLength: 40 });
const chunkSizes = fc.array(fc.integer({ min: 1, max: 200 }), { minLength: 1 });
const brackets = fc.string({ unit: fc.constantFrom(...'{}[]",:\\\n a😀') });
const row = fc.oneof(any.object, fc.record({ a: brackets, b: fc.jsonValue({ maxDepth: 3 }) }));

async function split(text, sizes, splitSizes) {
  const found = { rows: [], broken: 0 };
  const settings = { names: kindNames([]), rowPath: [], skipInvalid: true };
  const scanner = new Scanner(settings, undefined, (value) => found.rows.push(value));
  for await (const piece of splitJson(piped(text, '', sizes).bytes, {
    value: 1e6,
    ...splitSizes,
  })) {
    found.broken += scanner.scan({ ...piece, file: '', offset: 0 }).broken;
  }
  return found;
}

const splitSizes = fc.record({
  response: fc.constantFrom(40, 1e6),
  careful: fc.constantFrom(0, 1e6),
});

test('the splitter agrees with JSON.parse wherever the chunks break', async () => {
  const rows = fc.array(row, { maxLength: 3 });
  const value = fc.oneof(
    row,
    row,
    rows,
    rows.map((objects) => page(objects)),
  );
  const part = fc.tuple(value, dice, fc.boolean(), fc.constantFrom('\n', '\n', '\r\n', '', ' '));
  const property = fc.asyncProperty(
    fc.array(part, { maxLength: 6 }),
    chunkSizes,
    splitSizes,
    async (parts, sizes, how) => {
      const texts = parts.map(
        ([item, rolls, flat, after]) => spell(item, rolls, flat ? [''] : undefined) + after,
      );
      const expected = texts.map(parseJson).flatMap((item) => item.list?.objects ?? item);
      expect(await split(texts.join(''), sizes, how)).toEqual({ rows: expected, broken: 0 });
    },
  );
  await fc.assert(property, runs(300));
});

test('a line that is cut off costs that line and no other', async () => {
  const property = fc.asyncProperty(
    fc.array(row, { minLength: 1, maxLength: 6 }),
    fc.nat(),
    fc.nat(),
    chunkSizes,
    splitSizes,
    async (rows, which, where, sizes, how) => {
      const texts = rows.map((item) => JSON.stringify(item));
      const cut = which % rows.length;
      const expected = texts.toSpliced(cut, 1).map(parseJson);
      texts[cut] = texts[cut].slice(0, 1 + (where % (texts[cut].length - 1)));
      expect(await split(`${texts.join('\n')}\n`, sizes, how)).toEqual({
        rows: expected,
        broken: 1,
      });
    },
  );
  await fc.assert(property, runs(300));
});

function project(text, paths) {
  const bytes = Buffer.from(`${text}\n{}`);
  const projection = new Projection(paths, []);
  projection.start(bytes);
  return projection.read(0, bytes.length - 3);
}

const paths = fc
  .array(
    any.path.map((text) => parsePath(text)),
    { maxLength: 4 },
  )
  .map((all) => [['uuid'], ...all]);

test('a projection has what parsing gives at its paths', () => {
  let projected = 0;
  const property = fc.property(any.object, dice, paths, (object, rolls, wanted) => {
    const text = spell(object, rolls);
    const part = project(text, wanted);
    expect(part ?? text.match(/\\/)).toBeTruthy();
    if (!part) return;
    projected++;
    const mask = masker(wanted);
    expect(JSON.stringify(mask(part))).toBe(JSON.stringify(mask(parseJson(text))));
  });
  fc.assert(property, runs(500));
  expect(projected).toBeGreaterThan(100);
});

test('a projection accepts no text that JSON.parse refuses', () => {
  const edit = fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom('', ...'{}[]",:\\\n\t\0 0-+.eEutx'));
  const property = fc.property(
    row,
    paths,
    fc.array(edit, { minLength: 30, maxLength: 30 }),
    (object, wanted, edits) => {
      const text = JSON.stringify(object);
      for (const [at, length, put] of edits) {
        const damaged = `{${[...text]
          .slice(1)
          .toSpliced(at % text.length, length, put)
          .join('')}`;
        if (project(damaged, wanted)) JSON.parse(damaged);
      }
    },
  );
  fc.assert(property, runs(300));
});

test('a needle is found where indexOf finds it, whether or not a byte of it is rare', () => {
  const letters = (...units) =>
    fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 12 });
  const property = fc.property(
    letters(...'abW'),
    letters('a', 'b', 'W', 'a'.repeat(900), 'Wb'.repeat(90)),
    fc.boolean(),
    (literal, filler, rare) => {
      const needle = new Needle(literal);
      if (rare) needle.find(Buffer.from('ab'.repeat(500)), 0);
      const text = Buffer.from(filler + literal + filler);
      for (const from of [0, 1, filler.length, filler.length + 1, text.length]) {
        expect(needle.find(text, from)).toBe(text.indexOf(literal, from));
      }
    },
  );
  fc.assert(property, runs(300));
});

function admits(filter, text) {
  const prefilter = Prefilter.of({ filter, now: { ms: 0, ns: 0 }, joins: [] });
  const bytes = Buffer.from(text);
  prefilter?.start(bytes);
  return prefilter?.admits(0, bytes.length) ?? true;
}

test('the pre-filter rules out no row that matches', () => {
  const word = fc.string({
    unit: fc.constantFrom(...'aks/é😀"\\\n1K\u212a\u017f', '\ud83d'),
    minLength: 2,
    maxLength: 6,
  });
  let ruledOut = 0;
  const property = fc.property(word, word, word, dice, fc.nat(), (a, b, c, rolls, turn) => {
    const pattern = quote(
      `(?i)${a
        .replace(/[\\\ud83d]/gu, '.')
        .replace(/[\u212aK]/g, 'k')
        .replaceAll('\u017f', 's')}`,
    );
    const filter = parseFilter(
      [
        `x == ${quote(a)}`,
        `x in [${quote(b)}, ${quote(a)}] and ${quote(c)} exists`,
        `not (x != ${quote(a)} and x != ${quote(b)})`,
        `x matches ${pattern}`,
        `x == ${quote(b)} or not (x == ${quote(c)})`,
      ][turn % 5],
    );
    for (const object of [{ x: a, [c]: 1 }, { x: [b] }, { x: c }]) {
      if (admits(filter, spell(object, rolls))) continue;
      ruledOut++;
      expect(predicateOf(filter, { ms: 0, ns: 0 })(object)).toBe(false);
    }
  });
  fc.assert(property, runs(1000));
  expect(ruledOut).toBeGreaterThan(200);
});

test.each([
  ['x == 100', '{"x":1e2}', true],
  ['x == "12345678901234567891"', '{"x":12345678901234567891}', true],
  ['x == 2024-01-01', '{"x":"2023-12-31T23:00:00-01:00"}', true],
  ['x == TRUE', '{"x":true}', true],
  ['x == npm://a', '{"x":"npm:\\/\\/a"}', true],
  ['x == HIGH', '{"x":"\\u0048IGH"}', true],
  ['x == HIGH', '{"x":"HIGHER","y":"\\u003c\\n\\/\\\\u0048"}', false],
  ['x matches "(?i)risk"', '{"x":"RI\u017f\u212a"}', true],
  ['x matches "(?i)risk"', '{"x":"rusk"}', false],
])('the pre-filter of %s on %s gives %s', (filter, text, expected) => {
  expect(admits(parseFilter(filter), text)).toBe(expected);
});

test('no shortcut changes the answer to a query', async () => {
  const specs = fc.array(any.querySpec, { minLength: 6, maxLength: 6 });
  const property = fc.asyncProperty(
    any.data,
    dice,
    specs,
    fc.option(any.namespace, { nil: undefined }),
    async (data, rolls, all, namespace) => {
      const answers = async (strict) => {
        const inputs = Object.entries(data).map(([kind, rows]) =>
          piped(rows.map((item) => `${spell(item, rolls, [''])}\n`).join(''), `${kind}.jsonl`),
        );
        const files = await openFiles(inputs, { strict, namespace, now: () => new Date(any.NOW) });
        const found = [];
        for (const spec of all)
          found.push(
            await files.query(spec).catch((error) => error.reason ?? Promise.reject(error)),
          );
        return JSON.stringify(found, null, 1);
      };
      expect(await answers(false)).toBe(await answers(true));
    },
  );
  await fc.assert(property, runs(60));
});
