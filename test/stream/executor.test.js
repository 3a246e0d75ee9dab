import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createCatalogue } from '../../src/kinds/catalogue.ts';
import { resolveLimits } from '../../src/limits.ts';
import { Pace } from '../../src/pace.ts';
import { planQuery } from '../../src/plan/plan-query.ts';
import { respond } from '../../src/plan/respond.ts';
import { scopeOf } from '../../src/plan/scope.ts';
import { streamExecutor } from '../../src/executors/stream/executor.ts';
import { ResultCollector } from '../../src/executors/stream/result-collector.ts';
import { selectorOf } from '../../src/executors/stream/pass.ts';
import { compareText } from '../../src/value/text.ts';
import { parseTime } from '../../src/value/time.ts';
import * as any from '../support/arbitraries.js';
import { CASES, CASES_NOW, withoutTypes } from '../support/cases.js';
import { expectNaiveAnswer } from '../support/expect-naive.js';
import { runs } from '../support/runs.js';

const kinds = createCatalogue();

/** Gives rows in uuid order, three at a time, and counts its passes and the rows it gave. */
function sourceOf(data) {
  return {
    byUuid: true,
    passes: 0,
    given: 0,
    async *batches({ kind }) {
      this.passes++;
      const rows = (data[kind] ?? []).toSorted((a, b) => compareText(a.uuid, b.uuid));
      for (let at = 0; at < rows.length; at += 3) {
        this.given += 3;
        yield { rows: rows.slice(at, at + 3) };
      }
    },
  };
}

/** Deals rows out to three collectors, as to worker threads, and merges copies of their results. */
const dealing = (source) => ({
  ...source,
  readsAll: true,
  async gather(pass) {
    const [collector, ...parts] = [0, 1, 2, 3].map(
      () => new ResultCollector(structuredClone(pass)),
    );
    const selects = selectorOf(pass);
    let position = 0;
    for await (const { rows } of source.batches(pass)) {
      for (const row of rows) if (selects(row)) parts[position % 3].add(row, position++);
    }
    for (const part of parts.reverse()) collector.merge(structuredClone(part.collected));
    return collector;
  },
});

function planOf(spec, { namespace, now = any.NOW, limits = resolveLimits() } = {}) {
  return planQuery(spec, {
    limits,
    now: parseTime(now),
    kind: (name) => kinds.get(name),
    scope: (kind, traverse) =>
      namespace && scopeOf(namespace, traverse, kinds.get(kind).propagates),
  });
}

async function query(source, spec, options = {}) {
  const limits = resolveLimits(options.limits);
  const plan = planOf(spec, { ...options, limits });
  const response = await respond(plan, streamExecutor(source, limits), { ...options, limits });
  return { '@type': plan.type, ...response };
}

test.each(CASES)('$name', async ({ namespace, data, spec, response, code }) => {
  const answer = query(sourceOf(data), spec, { namespace, now: CASES_NOW });
  if (code) await expect(answer).rejects.toMatchObject({ code });
  else expect(withoutTypes(await answer)).toEqual(response);
});

test.each([
  ['in one collector', (source) => source],
  ['merged from several', dealing],
])('gives the naive answer %s', async (_name, wrap) => {
  const specs = fc.array(any.querySpec, { minLength: 8, maxLength: 8 });
  const property = fc.asyncProperty(
    any.data,
    specs,
    any.namespace,
    async (data, all, namespace) => {
      for (const spec of all) {
        const answer = query(wrap(sourceOf(data)), spec, { namespace });
        await expectNaiveAnswer(answer, spec, { data, namespace, now: any.NOW });
      }
    },
  );
  await fc.assert(property, runs(60));
});

const numbered = (count, more = () => ({})) =>
  Array.from({ length: count }, (_, n) => ({ uuid: `u${1000 + n}`, n, ...more(n) }));

describe('work', () => {
  const data = {
    Project: numbered(30),
    Finding: numbered(300, (n) => ({ meta: { parent_uuid: `u${1000 + (n % 20)}` } })),
  };

  test.each([
    [undefined, 2, 30],
    ['matched', 3, 20],
    ['unmatched', 3, 10],
  ])('a reference with keep %s takes %i passes', async (keep, passes, parents) => {
    const source = sourceOf(data);
    const references = [{ keep, query_spec: { kind: 'Finding' } }];
    const { list } = await query(source, { kind: 'Project', references });
    expect([source.passes, list.objects.length]).toEqual([passes, parents]);
  });

  test('an unsorted page stops reading when it is full', async () => {
    const source = sourceOf(data);
    await query(source, { kind: 'Finding', list_parameters: { page_size: 4 } });
    expect(source.given).toBe(6);
  });

  test('a top page holds at most twice its rows', () => {
    const plan = planOf({
      kind: 'Finding',
      list_parameters: { page_size: 5, sort: { path: 'n desc' } },
    });
    const collector = new ResultCollector({ ...plan, joins: [], limits: resolveLimits() });
    for (const [position, row] of data.Finding.entries()) {
      collector.add(row, position);
      expect(collector.resultOf(0).top.rows.length).toBeLessThan(10);
    }
  });

  test.each([{}, { sort: { path: 'n' } }])('iterate gives every match of %j', async (sorting) => {
    const list_parameters = { ...sorting, filter: 'n >= 10', page_size: 2, page_token: 5 };
    const executor = streamExecutor(sourceOf(data), resolveLimits({ responseItems: 3 }));
    const found = [];
    for await (const rows of executor.iterate(
      planOf({ kind: 'Finding', list_parameters }),
      new Pace(),
    )) {
      found.push(...rows);
    }
    expect(found).toEqual(data.Finding.slice(15));
  });

  test('an abort ends a source that never does', async () => {
    const source = {
      byUuid: true,
      async *batches() {
        for (;;) yield { rows: data.Finding };
      },
    };
    const spec = { kind: 'Finding', list_parameters: { count: true } };
    const answer = query(source, spec, { signal: AbortSignal.timeout(20) });
    await expect(answer).rejects.toMatchObject({ reason: 'TIMEOUT' });
  });
});

test.each([
  ['groups', 6, { group: { aggregation_paths: 'n' } }],
  ['groups', 4, { group: { aggregation_paths: 'tags,tags', unwind: true } }],
  ['responseItems', 6, {}],
  ['responseItems', 4, { sort: { path: 'n' }, page_token: 2 }],
  ['responseItems', 6, { group: { aggregation_paths: 'x', show_aggregation_uuids: true } }],
  ['responseItems', 6, { group: { aggregation_paths: 'x', unique_value_paths: 'n' } }],
  [
    'responseItems',
    1,
    { group: { aggregation_paths: 'n', show_aggregation_uuids: true, limit: 1 } },
  ],
])('the limit %s admits %i and no fewer for %j', async (name, needed, list_parameters) => {
  const source = sourceOf({ Finding: numbered(6, () => ({ tags: ['a', 'b'] })) });
  const spec = { kind: 'Finding', list_parameters };
  await expect(query(source, spec, { limits: { [name]: needed } })).resolves.toBeDefined();
  await expect(query(source, spec, { limits: { [name]: needed - 1 } })).rejects.toMatchObject({
    reason: 'RESPONSE_TOO_LARGE',
  });
});
