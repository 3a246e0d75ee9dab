import fc from 'fast-check';
import { openFiles } from 'trommel/files';
import { expect, test } from 'vitest';
import { splitJson } from '../../src/files/formats/json.ts';
import { kindNames } from '../../src/files/kind-names.ts';
import { Scanner } from '../../src/files/scan/scanner.ts';
import { Shredder } from '../../src/json/shredder.ts';
import { masker } from '../../src/mask/read-mask.ts';
import { parseJson } from '../../src/value/parse-json.ts';
import { parsePath } from '../../src/value/path.ts';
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
  const settings = { names: kindNames([]), skipInvalid: true };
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
  const shredder = new Shredder([], [], paths);
  shredder.shred(Buffer.from(text), Uint32Array.of(0, Buffer.byteLength(text)));
  return shredder.unsure.length === 0 ? shredder.partsOf(Int32Array.of(0))[0] : undefined;
}

const paths = fc
  .array(
    any.path.map((text) => parsePath(text)),
    { maxLength: 4 },
  )
  .map((all) => [['uuid'], ...all]);

test('the part of a row has what parsing gives at its paths', () => {
  let projected = 0;
  const property = fc.property(any.object, dice, paths, (object, rolls, wanted) => {
    const text = spell(object, rolls);
    const part = project(text, wanted);
    expect(part ?? text.match(/\\|"a":"b","level"/)).toBeTruthy();
    if (!part) return;
    projected++;
    const mask = masker(wanted);
    expect(JSON.stringify(mask(part))).toBe(JSON.stringify(mask(parseJson(text))));
  });
  fc.assert(property, runs(500));
  expect(projected).toBeGreaterThan(100);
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

test('expressions, summaries and conditions on one element are the same on codes as on rows', async () => {
  const requests = (a, b) => [
    ...[
      `size(${a}) > 1`,
      `lower(${a}) == a or ${a} + ${b} > 1`,
      `${a} <= field(${b})`,
      `${a} any ($ exists) and ${b} not any (a == a)`,
    ].map((filter) => ({ filter, count: true })),
    ...[
      { by: `${a}, size(${b})`, measures: `count(${b}), values(${b}), min(${b})` },
      { by: `coalesce(${a}, ${b})`, measures: `sum(number(${b})), distinct(split(${a}, "a"))` },
      { measures: `median(${a}), max(${a} * 2)` },
    ].map((summary) => ({ summary })),
    { select: `${a}, size(${b})`, sort: { path: `lower(${b})` }, page_size: 3, total: true },
  ];
  const property = fc.asyncProperty(
    any.objects,
    dice,
    any.path,
    any.path,
    async (rows, rolls, a, b) => {
      const text = rows.map((item) => `${spell(item, rolls, [''])}\n`).join('');
      const answers = async (strict) => {
        const files = await openFiles(piped(text, 'data.jsonl', [900]), { strict });
        const found = [];
        for (const request of requests(a, b)) found.push(await files.list(request));
        return found;
      };
      expect(await answers(false)).toEqual(await answers(true));
    },
  );
  await fc.assert(property, runs(40));
});
