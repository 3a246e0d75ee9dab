import { afterAll, describe, expect, test } from 'vitest';
import { openFiles } from '../../src/files/index.js';
import { createEngine } from '../../src/index.js';
import { shredderStats } from '../../src/json/shredder.js';
import { jsonLines, scratch } from '../cli/run.js';

const file = scratch();
let made = 0;
const opened = [];
afterAll(() => Promise.all(opened.map((each) => each.close())));

const kinds = [{ kind: 'Thing', writeOnly: ['spec.secret'] }, { kind: 'Part' }];

const uuid = (i) => i.toString(16).padStart(24, 'a');
const objects = (specs, from = 0) => specs.map((spec, i) => ({ uuid: uuid(from + i), spec }));

async function engineWith(things, parts = []) {
  const engine = await createEngine({ kinds });
  opened.push(engine);
  await engine.load('Thing', objects(things), { namespace: 'acme' });
  await engine.load('Part', objects(parts, things.length), { namespace: 'acme' });
  return engine;
}

async function hintsOver(path, parameters, options) {
  const hints = [];
  const files = await openFiles(path, options);
  const response = await files.list(parameters, { onHint: (hint) => hints.push(hint) });
  expect(response).toEqual(await files.list(parameters));
  return hints;
}

const brief = (hints) => hints.map(({ reason, suggestion }) => `${reason} ${suggestion ?? '-'}`);
const measures = (text) => ({ summary: { measures: text } });
const usual = { n: 1, t: '2024-03-01', at: 1717243200000, s: 'a', list: [{ n: 1, s: 'a' }] };

describe('the same over files, on a store and in explain', () => {
  // The odd row comes after every sample.
  test.for([
    [
      { t: '03/04/2024' },
      { filter: 'spec.t > date(2024-01-01)' },
      'UNREAD_VALUE time(spec.t, dmy)',
    ],
    [
      { t: '3/24/2024' },
      { filter: 'spec.t > 2024-01-01 and spec.t < now(0s)' },
      'UNREAD_VALUE time(spec.t, mdy)',
    ],
    [{ t: 1717243200 }, { summary: { by: 'bucket(spec.t, day)' } }, 'UNREAD_VALUE time(spec.t, s)'],
    [{ t: 'soon' }, { group_by_time: { aggregation_paths: 'spec.t' } }, 'UNREAD_VALUE -'],
    [{ at: 1717243200000000 }, { select: 'time(spec.at, ms)' }, 'UNREAD_VALUE time(spec.at, us)'],
    [{ n: '$30' }, measures('sum(spec.n), avg(spec.n)'), 'UNREAD_VALUE number(spec.n)'],
    [{ n: 'N/A' }, measures('sum(number(spec.n))'), 'UNREAD_VALUE -'],
    [{ n: '12%' }, { select: 'spec.n * 2' }, 'UNREAD_VALUE number(spec.n)'],
    [{ n: [1, 2] }, { select: 'spec.n * 2' }, 'UNREAD_VALUE -'],
    [{ t: 'Jan 5, 2021' }, measures('max(spec.t) - min(spec.t)'), 'UNREAD_VALUE time(spec.t, dmy)'],
    [{ n: '4.17.4' }, { filter: 'spec.n < 4.17' }, 'UNREAD_VALUE version(spec.n)'],
    [{ n: '1.2.3' }, { sort: { path: 'spec.n' } }, 'VERSION_AS_TEXT version(spec.n)'],
    [{ n: '$5' }, measures('max(spec.n)'), 'ORDERED_AS_TEXT number(spec.n)'],
    [{ list: [{ n: '$5' }] }, { filter: 'spec.list any (n > 0)' }, 'UNREAD_VALUE number(n)'],
    [{ due: '2024-04-01' }, { filter: 'spec.t <= spec.due' }, 'BARE_PATH field(spec.due)'],
    [
      { due: 1717243200, t: usual.t },
      { filter: 'spec.t <= field(spec.due) or spec.n == 1' },
      'UNREAD_VALUE time(spec.due, s)',
    ],
    [{}, { sort: { path: 'spec.lists' } }, 'UNKNOWN_PATH spec.list'],
    [{}, { select: 'lower(spec.lists)' }, 'UNKNOWN_PATH spec.list'],
    [{}, { filter: 'spec.list any (ss != b)' }, 'UNKNOWN_PATH spec.list.s'],
    [{ rare: 1 }, { sort: { path: 'spec.rare' } }],
    [{ n: '' }, measures('sum(spec.n)')],
    [{ n: '9.8' }, { filter: 'spec.n >= 1' }],
    [{ n: 'x', s: 'b' }, { filter: 'spec.s == a and spec.n > 0' }],
    [
      { n: 'x', s: 'b' },
      { filter: 'spec.s == a', ...measures('sum(spec.n)') },
    ],
    [{ s: 'uuid' }, { filter: 'spec.s == uuid' }],
    [{ n: 'x' }, { select: 'coalesce(number(spec.n), 0)' }],
  ])('%j under %j', async ([odd, parameters, ...expected]) => {
    const specs = [...Array.from({ length: 250 }, () => usual), odd];
    const path = file(`${made++}.jsonl`, jsonLines(objects(specs)));
    const reads = (await engineWith(specs)).namespace('acme');
    const stored = await reads.warnings({ kind: 'Thing', list_parameters: parameters });
    expect(brief(stored)).toEqual(expected);
    expect(brief(await hintsOver(path, parameters))).toEqual(expected);
    for (const explanation of [
      await reads.explain('Thing', parameters),
      await (await openFiles(path)).explain(parameters),
    ]) {
      const hints = explanation.hints.filter(({ reason }) => reason !== 'NO_MATCH');
      expect(hints).toEqual(stored);
    }
  });
});

test('a message has the reader, a value and each function that would read it', async () => {
  const path = file('dates.csv', 'id,t\na,2024-03-01\nb,03/04/2024\n');
  const [{ message }] = await hintsOver(path, { filter: 't > date(2024-01-01)', select: 'id' });
  expect(message).toBe(
    't > date(2024-01-01) skipped values of t that it cannot read, such as "03/04/2024". ' +
      'time(t, dmy) or time(t, mdy) reads it.',
  );
});

test('the hints over a file take no pass of their own', async () => {
  const rows = Array.from({ length: 5000 }, (_, n) => ({ n: n % 1000 === 999 ? `$${n}` : n }));
  const files = await openFiles(file('many.jsonl', jsonLines(rows)), { kind: 'Row' });
  const hints = [];
  const before = { ...shredderStats };
  await files.list(measures('sum(n)'), { onHint: (hint) => hints.push(hint) });
  expect(hints[0].message).toContain('"$999"');
  expect(shredderStats.rowsShredded - before.rowsShredded).toBe(rows.length);
});

test('an iteration that is stopped early still gives its hints', async () => {
  const files = await openFiles(file('few.jsonl', jsonLines([{ name: 'a' }])));
  const hints = [];
  for await (const row of files.iterate(
    { select: 'nmae' },
    { onHint: (hint) => hints.push(hint) },
  )) {
    expect(row).toEqual({ nmae: null });
    break;
  }
  expect(hints[0].message).toBe('nmae is in no row that was read. The nearest path is name.');
});

test.for([
  [{ id: 7 }, { of: '7' }, ['JOIN_TYPES -']],
  [{ id: '7' }, { of: 7 }, ['JOIN_TYPES -']],
  [{ id: 7 }, { of: 8 }, []],
  [{ id: 7 }, { off: 7 }, ['UNKNOWN_PATH spec.off']],
])('joining %j to %j', async ([thing, part, expected]) => {
  const reference = {
    connect_from: 'spec.id',
    connect_to: 'spec.of',
    query_spec: { kind: 'Part' },
  };
  const spec = { kind: 'Thing', references: [reference] };
  const engine = await engineWith([thing], [part]);
  const reads = engine.namespace('acme');
  expect(brief(await reads.warnings(spec))).toEqual(expected);
  expect(brief((await reads.explainQuery(spec)).references.Part.hints)).toEqual(expected);
  const rows = [
    { meta: { kind: 'Thing' }, spec: thing },
    { meta: { kind: 'Part' }, spec: part },
  ];
  const files = await openFiles(file(`${made++}.jsonl`, jsonLines(rows)), { kinds: engine.kinds });
  const hints = [];
  await files.query(spec, { onHint: (hint) => hints.push(hint) });
  expect(brief(hints)).toEqual(expected);
});

test('a condition inside any gets the hints that it would get outside', async () => {
  const reads = (await engineWith([{ list: [{ eco: 'PyPI' }] }])).namespace('acme');
  const { hints } = await reads.explain('Thing', { filter: 'spec.list any (eco == pypi)' });
  expect(hints[0]).toMatchObject({ reason: 'UNKNOWN_VALUE', suggestion: '"PyPI"' });
});

test('no hint shows a write-only value, or one from outside the scope', async () => {
  const engine = await engineWith([{ n: 1, secret: '$1234' }]);
  await engine.load('Thing', objects([{ n: '$5678' }], 9), { namespace: 'other' });
  const spec = { kind: 'Thing', list_parameters: measures('sum(spec.secret), sum(spec.n)') };
  const reads = engine.namespace('acme');
  const hints = [await reads.warnings(spec), (await reads.explainQuery(spec)).hints];
  expect(hints.map(brief)).toEqual([['UNKNOWN_PATH -'], ['UNKNOWN_PATH -']]);
  expect(JSON.stringify(await engine.everywhere().warnings(spec))).toMatch(/^(?!.*1234).*5678/);
});
