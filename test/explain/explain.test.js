import fc from 'fast-check';
import { createEngine } from 'trommel';
import { describe, expect, test } from 'vitest';
import { explainRows } from '../../src/explain/explain-rows.js';
import { explain } from '../../src/explain/explain.js';
import { explanationText, hintLines } from '../../src/explain/explanation-text.js';
import { DEFAULT_LIMITS } from '../../src/limits.js';
import { Pace } from '../../src/pace.js';
import { planList } from '../../src/plan/plan-query.js';
import { scopeOf } from '../../src/plan/scope.js';
import { streamExecutor } from '../../src/executors/stream/executor.js';
import { parseTime } from '../../src/value/time.js';
import * as any from '../support/arbitraries.js';
import { naiveQuery } from '../support/naive.js';
import { runs } from '../support/runs.js';
import { engineWith, rowsOf } from '../support/small-engine.js';

const planOf = (parameters, namespace = 'acme') =>
  planList('Finding', parameters, {
    limits: DEFAULT_LIMITS,
    now: parseTime(any.NOW),
    kind: (kind) => ({ kind, listType: '', listPaths: [], orders: {} }),
    scope: (_, traverse) => scopeOf(namespace, traverse, false),
  });

const finding = (uuid, spec, namespace = 'acme') => ({ uuid, tenant_meta: { namespace }, spec });
const ROWS = [
  finding('a', {
    level: 'FINDING_LEVEL_HIGH',
    name: 'npm://lodash@4',
    score: 7.5,
    size: '10',
    fixed: true,
    tags: ['prod'],
    owner: { team: 'x' },
    seen: '2024-01-01',
  }),
  finding('b', {
    level: 'FINDING_LEVEL_LOW',
    name: 'npm://Express@5',
    score: 2,
    size: '9',
    fixed: false,
    tags: [],
    note: null,
  }),
  finding('c', {
    level: 'FINDING_LEVEL_CRITICAL',
    name: 'go://gin',
    text: 'Some words.',
    score: 10,
  }),
  finding('d', { level: 'FINDING_LEVEL_MEDIUM', secret: 'hidden' }, 'acme.sub'),
  finding('e', { level: 'FINDING_LEVEL_MEDIUM', secret: 'hidden' }, 'other'),
];

const WAYS = {
  'through an executor': async (rows, parameters) =>
    (await engineWith({ Finding: rows })).namespace('acme').explain('Finding', parameters),
  'in one pass': (rows, parameters) => explainRows(planOf(parameters), [rows].values(), new Pace()),
};

const brief = ({ hints }) =>
  hints.map(({ reason, suggestion }) => [reason, suggestion].join(' ').trim());

describe.each(Object.entries(WAYS))('%s', (_, explained) => {
  test('gives the plan and counts each condition', async () => {
    const filter = 'spec.score>2 and not(spec.tags contains prod)';
    expect(
      await explained(ROWS, { filter, sort: { path: 'spec.score desc' }, mask: 'spec.name' }),
    ).toEqual({
      plan: {
        kind: 'Finding',
        scope: ['acme'],
        filter: 'spec.score > 2 and not (spec.tags contains prod)',
        now: any.NOW,
        steps: [
          'filter',
          'sort by spec.score desc',
          'take 100',
          expect.stringMatching(/^mask to .*spec\.name/),
        ],
      },
      in_scope: 3,
      matched: 1,
      conditions: [
        { condition: 'spec.score > 2', matched: 2 },
        { condition: 'spec.tags contains prod', matched: 1 },
      ],
      hints: [],
    });
  });

  test.each([
    ['spec.levle == x', 'UNKNOWN_PATH spec.level'],
    ['Spec.Level == x', 'UNKNOWN_PATH spec.level'],
    ['level == x', 'UNKNOWN_PATH spec.level'],
    ['spec.team exists', 'UNKNOWN_PATH spec.owner.team'],
    ['spce.owner.team exists', 'UNKNOWN_PATH spec.owner.team'],
    ['spec.tags.0 == prod', 'UNKNOWN_PATH spec.tags'],
    ['spec.scoer not exists', 'TRAVERSE', 'UNKNOWN_PATH spec.score'],
    ['zzzzzz exists', 'UNKNOWN_PATH'],
    ['spec.level == HIGH', 'UNKNOWN_VALUE "FINDING_LEVEL_HIGH"'],
    ['spec.level == critcal', 'UNKNOWN_VALUE "FINDING_LEVEL_CRITICAL"'],
    ['spec.level in [FINDING_LEVEL_LOW, FINDING_LEVEL_HIHG]', 'UNKNOWN_VALUE "FINDING_LEVEL_HIGH"'],
    ['spec.tags not contains Prod', 'TRAVERSE', 'UNKNOWN_VALUE "prod"'],
    ['spec.score == 7', 'UNKNOWN_VALUE 7.5'],
    ['spec.owner == x', 'UNKNOWN_VALUE'],
    [
      'spec.name contains lodash',
      'SUBSTRING spec.name matches "lodash"',
      'UNKNOWN_VALUE "npm://lodash@4"',
    ],
    [
      'spec.name contains express',
      'SUBSTRING spec.name matches "(?i)express"',
      'UNKNOWN_VALUE "npm://Express@5"',
    ],
    ['spec.text contains words', 'SUBSTRING spec.text matches "words"'],
    ['spec.score == "10"', 'QUOTED_NUMBER 10'],
    ['spec.score >= "7"', 'QUOTED_NUMBER 7'],
    ['spec.size > "5"', 'QUOTED_NUMBER 5'],
    ['spec.size == "10"'],
    ['spec.fixed == "true"', 'QUOTED_BOOLEAN true'],
    ['spec.level < FINDING_LEVEL_LOW', 'ENUM_ORDER'],
    ['spec.level >= HIGH', 'ENUM_ORDER'],
    ['spec.name > h'],
    ['spec.score > 100', 'NO_MATCH'],
    ['spec.seen > now(-24h)', 'NO_MATCH'],
    ['spec.name matches "^lodash"', 'NO_MATCH'],
    ['spec.score == 2 and spec.score == 10', 'NO_OVERLAP'],
    ['spec.level exists', 'TRAVERSE'],
  ])('%s', async (filter, ...hints) => {
    expect(brief(await explained(ROWS, { filter }))).toEqual(hints);
  });

  test.each([
    [{ sort: { path: 'spec.scor' } }, 'UNKNOWN_PATH spec.score'],
    [{ mask: 'spec.nam' }, 'UNKNOWN_PATH spec.name'],
    [
      { group: { aggregation_paths: 'level', unique_count_paths: 'name' } },
      'UNKNOWN_PATH spec.level',
      'UNKNOWN_PATH spec.name',
    ],
    [
      { group_by_time: { aggregation_paths: 'spec.seen', start_time: '2024-02-01' } },
      'EMPTY_WINDOW',
    ],
    [{ group_by_time: { aggregation_paths: 'spec.seen' } }],
    [{ page_token: 4 }, 'PAST_THE_END'],
    [{ page_token: 3 }],
  ])('%j', async (parameters, ...hints) => {
    expect(brief(await explained(ROWS, { ...parameters, traverse: true }))).toEqual(hints);
  });

  test('says when nothing is in scope', async () => {
    expect(brief(await explained(ROWS.slice(3), { filter: 'spec exists' }))).toEqual([
      'TRAVERSE',
      'EMPTY_SCOPE',
    ]);
  });

  test('shows nothing from outside the scope', async () => {
    const explanation = await explained(ROWS, {
      filter: 'spec.secret_ exists or spec.level == MEDIU',
    });
    expect(brief(explanation)).toEqual(['UNKNOWN_PATH', 'UNKNOWN_VALUE']);
    expect(JSON.stringify(explanation)).not.toMatch(/secret(?!_)|hidden|MEDIUM/);
  });

  test('finds what only the last of many rows has', async () => {
    const rows = Array.from({ length: 3000 }, (_, i) =>
      finding(`a${i}`, { id: `id-${i}`, state: 'OPEN', n: `x${i}` }),
    );
    rows.push(finding('z', { id: 'unusual-name', state: 'CLOSED', n: 5, rare: { colour: 1 } }));
    const filter =
      'spec.id == unusaul-name or spec.state == closd or spec.rare.color == 1 or spec.n == "5"';
    expect(brief(await explained(rows, { filter }))).toEqual([
      'UNKNOWN_PATH spec.rare.colour',
      'UNKNOWN_VALUE "unusual-name"',
      'UNKNOWN_VALUE "CLOSED"',
      'QUOTED_NUMBER 5',
    ]);
  });

  test('gives a bounded number of hints for a huge filter', async () => {
    const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));
    const filter = [
      `uuid in [${many(20_000, (i) => `u${i}`)}]`,
      ...many(500, (i) => `spec.name == n${i}`),
    ].join(' or ');
    const { conditions, hints } = await explained(ROWS, { filter });
    expect(conditions).toHaveLength(501);
    expect(hints.length).toBeLessThan(100);
  });
});

test('counts are right, both ways agree, and an empty answer has a hint', async () => {
  const property = fc.asyncProperty(
    any.objects,
    any.listParameters,
    any.namespace,
    async (rows, given, namespace) => {
      const parameters = { ...given, ci_run_uuid: null, page_id: null };
      const engine = await createEngine({ now: () => new Date(any.NOW) });
      await engine.load('Finding', rows);
      const explanation = await engine.namespace(namespace).explain('Finding', parameters);
      await engine.close();
      const answer = (changed) =>
        naiveQuery(
          { kind: 'Finding', list_parameters: changed },
          { data: { Finding: rows }, namespace, now: any.NOW },
        );
      const count = (filter) =>
        answer({ filter, traverse: given.traverse, count: true }).count_response.count;
      expect([explanation.in_scope, explanation.matched]).toEqual([count(''), count(given.filter)]);
      for (const { condition, matched } of explanation.conditions)
        expect(matched).toBe(count(condition));
      const empty = /"objects":\[\]|"groups":\{\}|"count_response":\{"count":0/.test(
        JSON.stringify(answer(parameters)),
      );
      if (empty) expect(explanation.hints).not.toEqual([]);
      const streamed = await explainRows(planOf(parameters, namespace), [rows], new Pace());
      expect(streamed).toEqual(explanation);
    },
  );
  await fc.assert(property, runs(200));
});

test('the traverse hint counts only what the caller reaches', async () => {
  const engine = await engineWith({ Finding: [...ROWS, finding('f', {}, 'acme.closed')] });
  const hintsFor = async (...names) => {
    const caller = { name: 'n', source: 's', reach: names.map((namespace) => ({ namespace })) };
    return hintLines(await engine.namespace('acme', { caller }).explain('Finding'));
  };
  expect(await hintsFor('acme')).toEqual([]);
  expect(await hintsFor('acme', 'acme.sub')).toEqual([expect.stringContaining('1 more object')]);
});

test('explains references, and prints for people', async () => {
  const engine = await engineWith({ Project: rowsOf([1, 2]), Finding: ROWS.slice(0, 3) });
  const query_spec = {
    kind: 'Finding',
    list_parameters: { filter: 'spec.score > 5', count: true },
  };
  const references = [{ connect_to: 'spec.nme', keep: 'matched', query_spec }];
  const explanation = await engine.namespace('acme').explainQuery({ kind: 'Project', references });
  expect(explanationText(explanation).split('\n')).toEqual([
    'Scope:   Project in acme',
    'Steps:   keep those with some Finding whose spec.nme is their uuid; take 100; join each Finding whose spec.nme is their uuid',
    '',
    '  2  in scope',
    '  2  matched',
    '  0  kept',
    '',
    'Hint: Objects match the filter, but the references with keep leave none.',
    '',
    'Reference Finding',
    '  Scope:   Finding in acme',
    '  Filter:  spec.score > 5',
    '  Steps:   filter; count',
    '',
    '    3  in scope',
    '    2    spec.score > 5',
    '    2  matched',
    '',
    '  Hint: No object in scope has a value at spec.nme. The nearest path is spec.name.',
  ]);
  expect(hintLines(explanation)[1]).toMatch(/^Finding: No object/);
});

test('prints no control character from the data', async () => {
  const explanation = await WAYS['in one pass']([finding('a', { v: 'abc\u001b\u009b' })], {
    filter: 'spec.v == abc',
  });
  expect(explanationText(explanation)).toContain('The nearest value is "abc\\u001b\\u009b".');
});

test('asks an executor for no more than a sample, and reports its placement', async () => {
  const rows = Array.from({ length: 2000 }, (_, i) => finding(`a${i}`, { id: `id-${i}` }));
  const inner = streamExecutor({ batches: () => [{ rows }] }, DEFAULT_LIMITS);
  const sizes = [];
  const placement = [{ part: 'filter', where: 'process', reason: 'It is a test.' }];
  const executor = {
    open: (plan, run) =>
      sizes.push(plan.page?.size ?? plan.grouping?.limit ?? (plan.grouping ? Infinity : 0)) &&
      inner.open(plan, run),
    placement: async () => placement,
  };
  const plan = planOf({
    filter: 'spec.id == id-x or spec.di exists or tenant_meta.namespace == acm',
  });
  const explanation = await explain(plan, executor, { limits: DEFAULT_LIMITS });
  expect(explanation.hints).toHaveLength(3);
  expect(Math.max(...sizes)).toBeLessThanOrEqual(1000);
  expect(explanationText(explanation)).toContain('Runs:    filter in the process. It is a test.');
  await expect(
    explain(plan, executor, { limits: DEFAULT_LIMITS, signal: AbortSignal.abort() }),
  ).rejects.toMatchObject({ code: 1 });
});
