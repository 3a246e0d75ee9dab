import fc from 'fast-check';
import { createEngine } from 'trommel';
import { mongodb } from 'trommel/mongodb';
import { expect, test } from 'vitest';
import { compareWithNaive } from '../support/compare.js';
import { analysisSpec, NOW } from '../support/arbitraries.js';
import { FILTER_RULES } from '../support/filter-rules.js';
import { runs } from '../support/runs.js';
import { checkCursorWalks } from '../support/walk.js';
import { KINDS, query, things } from './awkward.js';
import { startCluster } from './cluster.js';
import { answersOf, inMemory } from './fixture-objects.js';
import { restore } from './restore.js';
import { databaseAt, describeOn, openEngine, PATIENT } from './support.js';

const OPTIONS = { kinds: KINDS, now: () => new Date('2024-06-01') };

/** An answer as text, so that the order of its keys counts, or the reason for its refusal. */
const outcome = (answer) =>
  answer.then(
    (value) => JSON.stringify(value, null, 1),
    (error) => `${error.reason}: ${error.message}`,
  );

async function collect(iterable) {
  const objects = [];
  for await (const object of iterable) objects.push(object);
  return objects;
}

describeOn('answers on two shards', startCluster, (servers) => {
  /** Gives a function that loads rows into MongoDB and into memory, and one that compares the two. */
  async function pair(limits) {
    const options = { ...OPTIONS, limits };
    const engines = [
      await openEngine(servers.freshUrl(), {}, options),
      await createEngine(options),
    ];
    return {
      engine: engines[0],
      load: (rows) =>
        Promise.all(engines.map((engine) => engine.load('Thing', rows, { namespace: 'n' }))),
      async same(ask) {
        const [actual, expected] = await Promise.all(engines.map((engine) => outcome(ask(engine))));
        expect(actual).toBe(expected);
        return actual;
      },
    };
  }

  test.each([
    ['tidy', true],
    ['tangled', false],
  ])('random queries over %s objects are answered as in memory', async (_, tidy) => {
    const { load, same } = await pair();
    const answers = [];
    for (const rows of fc.sample(things(tidy), runs(3))) {
      await load(rows);
      const agrees = async ({ namespace, spec }) => {
        answers.push(await same((engine) => engine.namespace(namespace).query(spec)));
        if (!spec.list_parameters.sort) return;
        await same((engine) =>
          collect(engine.namespace(namespace).iterate('Thing', spec.list_parameters)),
        );
      };
      await fc.assert(fc.asyncProperty(query, agrees), {
        numRuns: 80,
        seed: JSON.stringify(rows).length,
        endOnFailure: true,
      });
    }
    // Agreeing on refusals and on nothing would show little.
    const telling = answers.filter((answer) => /"uuid"|"count": [1-9]/.test(answer));
    expect(telling.length).toBeGreaterThan(answers.length / 3);
  });

  test('random queries between random writes are answered as by the naive evaluation', async () => {
    const storage = (url) => mongodb(url, PATIENT);
    let url;
    const fresh = () => storage((url = servers.freshUrl()));
    await compareWithNaive({ storage: fresh, reopen: () => storage(url), runs: 6, shrink: false });
  });

  test('random analyses are answered as by the naive evaluation', () => {
    const storage = () => mongodb(servers.freshUrl(), PATIENT);
    return compareWithNaive({ storage, specs: analysisSpec, runs: 5, shrink: false });
  });

  test('walking by page_cursor yields each row once', () =>
    checkCursorWalks(async (data) => {
      const engine = await openEngine(servers.freshUrl(), {}, { now: () => new Date(NOW) });
      for (const [kind, objects] of Object.entries(data)) await engine.load(kind, objects);
      return engine.everywhere();
    }, 2));

  test('each rule of comparison holds', async () => {
    const engine = await openEngine(servers.freshUrl(), {}, { now: () => new Date(NOW) });
    const rows = FILTER_RULES.flatMap(([, holds, fails], rule) =>
      [...holds, ...fails].map((v, n) => ({ uuid: `${rule} ${100 + n}`, rule, v })),
    );
    await engine.load('Project', rows);
    for (const [rule, [text, holds]] of FILTER_RULES.entries()) {
      const filter = `rule == ${rule} and (${text})`;
      const { objects } = (await engine.everywhere().list('Project', { filter })).list;
      expect(
        objects.map(({ v }) => v),
        text,
      ).toEqual(holds);
    }
  });

  test('a sharded store of format 1 is migrated', async () => {
    const url = await restore('format-1.mongodb.jsonl', servers.freshUrl());
    const database = databaseAt(url);
    const findings = database.collection('trommel.Finding');
    await findings.createIndex({ _id: 'hashed' });
    await database.admin().command({ shardCollection: findings.namespace, key: { _id: 'hashed' } });
    expect(await answersOf(await openEngine(url))).toEqual(await answersOf(await inMemory()));
    await expect(findings.insertOne({ _id: 'old' })).rejects.toMatchObject({ code: 121 });
  });

  test('random patterns match as in memory', async () => {
    const { load, same } = await pair();
    const letters = fc.constantFrom(
      ...'abksK1_ .-\n\v\0é\u212a\u017f\ud7ff\ue000😀',
      '\ud800',
      '\udc00',
    );
    const texts = fc.sample(fc.array(letters, { maxLength: 4 }), 400);
    await load(texts.map((text, i) => ({ uuid: `u${i}`, a: text.join('') })));
    const atom = fc.constantFrom(
      ...'abks1 .-é😀',
      ...String.raw`\. \d \w \s \W [a-z] [K_-] [^a] (a|k) (?:s|) \pL`.split(' '),
    );
    const piece = fc.oneof(
      {
        arbitrary: fc.tuple(atom, fc.constantFrom('', '', '', '?', '*', '+', '{2}', '{0,2}')),
        weight: 4,
      },
      fc.tuple(fc.constantFrom('^', '$', '|', '\\b')),
    );
    const agrees = async (flag, pieces) => {
      const filter = `a matches "${flag}${pieces.flat().join('')}"`;
      await same((engine) => engine.namespace('n').list('Thing', { filter, count: true }));
    };
    await fc.assert(
      fc.asyncProperty(fc.constantFrom('', '(?i)'), fc.array(piece, { maxLength: 4 }), agrees),
      runs(250),
    );
  });

  const rows = (count, make) =>
    Array.from({ length: count }, (_, n) => ({ uuid: `u${n}`, ...make(n) }));
  const list = (parameters) => (engine) => engine.namespace('n').list('Thing', parameters);
  const children =
    (reference, list_parameters, parents = {}) =>
    (engine) =>
      engine.namespace('n').query({
        kind: 'Thing',
        list_parameters: { mask: 'uuid', ...parents },
        references: [{ ...reference, query_spec: { kind: 'Thing', list_parameters } }],
      });

  test('a pattern that would backtrack for ever gives its answer', async () => {
    const { load, same } = await pair();
    await load([{ uuid: 'u', a: `${'a'.repeat(5000)}!` }]);
    expect(await same(list({ filter: 'a matches "^(a+)+$|!"', count: true }))).toContain(
      '"count": 1',
    );
  });

  test("queries past MongoDB's own limits are answered", async () => {
    const { load, same } = await pair();
    await load(rows(20, (n) => ({ a: n % 7, b: n % 3 })));
    const nested = Array.from({ length: 63 }).reduce(
      (inner, _, n) => `a == ${n} or b > 0 and not (${inner})`,
      'a > 2',
    );
    const many = Array.from({ length: 50_000 }, (_, n) => n + 3);
    const terms = Array.from({ length: 100 }, (_, n) => (n < 99 ? `k${n}` : 'a'));
    for (const parameters of [
      { filter: nested },
      { filter: `a in [${many}]` },
      { filter: `${'a.'.repeat(300)}a not exists`, sort: { path: `${'a.'.repeat(300)}a` } },
      { filter: `a matches "${'.'.repeat(4000)}" or b == 1` },
      { sort: { path: String(terms) } },
      { sort: { path: String(terms.slice(-31)) }, page_id: 'u3' },
      { group: { aggregation_paths: String(terms), unwind: true } },
      { group: { aggregation_paths: String(terms), unique_count_paths: String(terms) } },
      { page_token: 2 ** 31 - 1, sort: { path: 'a' } },
    ]) {
      expect(await same(list(parameters))).toMatch(/^\{/);
    }
    expect(
      await same(children({ connect_from: 'a', connect_to: 'b' }, { page_token: 2 ** 31 - 1 })),
    ).toMatch(/^\{/);
  });

  test('joins with more keys than one command holds are answered', async () => {
    const { load, same } = await pair();
    const keys = (n, count) =>
      Array.from({ length: count }, (_, i) => String(n + i).padEnd(10_000, 'x'));
    await load(rows(8, (n) => ({ a: keys(n * 100, n === 3 ? 250 : 60), b: keys(n * 120, 1)[0] })));
    const [down, up] = [
      { connect_from: 'a', connect_to: 'b' },
      { connect_from: 'b', connect_to: 'a' },
    ];
    for (const reference of [down, { ...up, keep: 'matched' }, { ...up, keep: 'unmatched' }]) {
      for (const parameters of [{ count: true }, { mask: 'uuid' }]) {
        expect(await same(children(reference, parameters))).toContain('"references"');
      }
    }
  });

  test('sums are exact, also near the largest number', async () => {
    const { load, same } = await pair();
    const values = [1e308, -1e308, 0.1, '9007199254740993', -(2 ** 53), 3];
    await load(rows(30, (n) => ({ a: values[n % 6] })));
    const group = { aggregation_paths: 'b', aggregation_value_field: 'a' };
    expect(await same(list({ group }))).toContain('"value": 15.5');
  });

  test('a summary with no key has one row', async () => {
    const { load, same } = await pair();
    await load(rows(4, (n) => ({ a: n })));
    const measures = 'sum(a) as sum, distinct(a), values(a), min(a), median(a)';
    expect(await same(list({ summary: { measures } }))).toContain('"sum": 6');
    expect(await same(list({ summary: { measures }, filter: 'a > 9' }))).toContain('"sum": null');
  });

  test("keys named like a pipeline's own fields are plain data", async () => {
    const { load, same } = await pair();
    const names = ['group', 'value', 'small', 'count', 'share', 'key', 'top', 'k0', 's0', 'u0'];
    const values = [['x', 'y'], [1], 'x', { k0: 1 }];
    await load(
      rows(8, (n) => ({
        ...Object.fromEntries(names.map((name) => [name, values[n % 4]])),
        a: n % 3,
        b: [n, 0.5],
        t: `2024-01-0${(n % 2) + 1}`,
      })),
    );
    const measures = [
      { show_aggregation_uuids: true },
      { aggregation_value_field: 'b' },
      { unique_value_paths: 'b' },
      { unique_count_paths: 'b' },
    ];
    for (const parameters of [
      ...measures.map((more) => ({ group: { aggregation_paths: 'a', ...more } })),
      { group_by_time: { aggregation_paths: 't', ...measures[0], ...measures[1] } },
      { sort: { path: 's0' } },
    ]) {
      expect(await same(list(parameters))).toMatch(/^\{/);
      const reference = { connect_from: 'a', connect_to: 'a' };
      expect(await same(children(reference, parameters))).toMatch(/^\{/);
    }
  });

  test('a response is refused just past its limits', async () => {
    const { load, same } = await pair({ groups: 6, responseItems: 6 });
    await load(rows(7, (n) => ({ a: n, b: [1, 2, 3], c: n < 3 ? 0 : n, t: `2024-01-0${n + 1}` })));
    for (const parameters of [
      {},
      { group: { aggregation_paths: 'a' } },
      { group: { aggregation_paths: 'b', show_aggregation_uuids: true } },
      { group: { aggregation_paths: 'b', unique_value_paths: 'a' } },
      { group_by_time: { aggregation_paths: 't' } },
    ]) {
      expect(await same(list({ ...parameters, filter: 'a < 6' }))).toMatch(/^\{/);
      expect(await same(list(parameters))).toMatch(/^RESPONSE_TOO_LARGE/);
    }
    const top = { aggregation_paths: 'c', show_aggregation_uuids: true, limit: 2 };
    expect(await same(list({ group: top }))).toMatch(/^\{/);
    const topOfEach = children(
      { connect_from: 'b', connect_to: 'a' },
      { group: { aggregation_paths: 'a', limit: 1 } },
      { page_size: 3 },
    );
    expect(await same(topOfEach)).toMatch(/^\{/);
    const product = { aggregation_paths: Array(40).fill('b').join(), unwind: true };
    expect(await same(list({ group: product }))).toMatch(/^RESPONSE_TOO_LARGE/);
  });

  test('explain says which part ran where', async () => {
    const { load, engine } = await pair();
    await load([{ uuid: 'u', a: 'ab', flat: { x: [1, 2] }, tangled: [{ x: 1 }] }]);
    const inProcess = async (parameters) => {
      const { placement } = await engine.namespace('n').explain('Thing', parameters);
      expect(placement.slice(0, 2)).toEqual(
        ['scope', 'filter'].map((part) => ({ part, where: 'database' })),
      );
      const parts = placement.filter(({ where }) => where === 'process');
      if (parts.length > 0) expect(parts[0].reason).toMatch(/\.$/);
      return parts.map(({ part }) => part);
    };
    expect(
      await inProcess({ filter: 'a matches "(?i)^a(b|c)" and tangled.x > 0', sort: { path: 'a' } }),
    ).toEqual([]);
    expect(await inProcess({ group: { aggregation_paths: 'flat,tangled.x' } })).toEqual([]);
    expect(await inProcess({ group: { aggregation_paths: 'tangled' } })).toEqual(['groups']);
    expect(await inProcess({ filter: 'a matches "a.*b"', count: true })).toEqual([
      'rest of the filter',
      'count',
    ]);
    for (const [parameters, parts] of [
      [{ summary: { by: 'a, flat.x', measures: 'count(), median(flat.x), max(a)' } }, []],
      [{ select: 'lower(a)', sort: { path: 'a' }, total: true, page_cursor: 'start' }, []],
      [{ summary: { by: 'lower(a)' } }, ['summary']],
      [{ summary: { measures: 'count(flat)' } }, ['summary']],
      [{ sort: { path: 'size(a)' } }, ['sort', 'page']],
      [{ filter: ['a == ab', 'size(a) > 0'], count: true }, ['rest of the filter', 'count']],
      [{ filter: 'tangled any (x == 1)' }, ['rest of the filter', 'page']],
    ]) {
      expect(await inProcess(parameters), JSON.stringify(parameters)).toEqual(parts);
    }
    const ranked = await engine.namespace('n').explainQuery({
      kind: 'Thing',
      list_parameters: { sort: { path: 'meta.references.Thing' } },
      references: [{ query_spec: { kind: 'Thing', list_parameters: { count: true } } }],
    });
    expect(ranked.placement.slice(-2)).toMatchObject([
      { part: 'sort', where: 'process' },
      { part: 'reference "Thing"', where: 'database' },
    ]);
    const reference = (return_as, filter) => ({
      query_spec: { kind: 'Thing', return_as, list_parameters: { filter } },
    });
    const references = [reference('plain', 'a == ab'), reference('odd', 'a matches "a.*b"')];
    const { placement } = await engine.namespace('n').explainQuery({ kind: 'Thing', references });
    expect(placement.slice(-2)).toMatchObject([
      { part: 'reference "plain"', where: 'database' },
      { part: 'reference "odd"', where: 'process' },
    ]);
  });
});
