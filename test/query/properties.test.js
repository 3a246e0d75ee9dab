import fc from 'fast-check';
import { compileFilter, createEngine, printFilter, parseFilter } from 'trommel';
import { expect, test } from 'vitest';
import * as any from '../support/arbitraries.js';
import { naiveQuery } from '../support/naive.js';
import { runs } from '../support/runs.js';

const now = () => new Date(any.NOW);

/** Checks a property of the Findings under the namespace `a`, given random rows and inputs. */
function forAll(inputs, check) {
  const property = fc.asyncProperty(any.objects, ...inputs, async (rows, ...given) => {
    const engine = await createEngine({ now });
    await engine.load('Finding', rows);
    const scope = engine.namespace('a');
    const list = (parameters) => scope.list('Finding', { traverse: true, ...parameters });
    await check({ scope, list }, ...given).finally(() => engine.close());
  });
  return fc.assert(property, runs(120));
}

const filterOrNone = fc.option(any.filter, { freq: 2 });

test.each(['page_id', 'page_token'])('walking the pages by %s yields each row once', (cursor) =>
  forAll(
    [filterOrNone, any.sort, fc.integer({ min: 1, max: 4 })],
    async ({ list, scope }, filter, sort, size) => {
      const walked = [];
      let next;
      do {
        const page = (await list({ filter, sort, page_size: size, [cursor]: next })).list;
        expect(walked.push(...page.objects)).toBeLessThanOrEqual(16);
        next = page.response[`next_${cursor}`];
        if (next !== undefined) expect(page.objects).toHaveLength(size);
      } while (next !== undefined);
      expect(walked).toEqual((await list({ filter, sort })).list.objects);
      const iterated = [];
      for await (const row of scope.iterate('Finding', {
        traverse: true,
        filter,
        sort,
        page_size: size,
      }))
        iterated.push(row);
      expect(iterated).toEqual(walked);
    },
  ),
);

test('rewrites that cannot change an answer do not', () =>
  forAll([any.filter, any.filter, any.listParameters], async ({ list }, a, b, parameters) => {
    const forms = [
      `(${a}) and (${b})`,
      `(${b}) and (${a}) and (${b})`,
      `not (not (${a}) or not (${b}))`,
    ];
    forms.push(printFilter(parseFilter(forms[0])));
    const [first, ...others] = await Promise.all(
      forms.map((filter) => list({ ...parameters, page_id: null, filter })),
    );
    for (const other of others) expect(other).toEqual(first);
  }));

test('the row predicate, a count, a grouping and the complement agree with the list', () =>
  forAll([any.filter, any.path], async ({ list }, filter, path) => {
    const all = (await list({})).list.objects;
    const matches = (await list({ filter })).list.objects;
    expect(all.filter(compileFilter(filter, { now }))).toEqual(matches);
    const rest = await list({
      filter: `not (${filter})`,
      count: true,
      group: { aggregation_paths: path },
    });
    const grouped = Object.values(rest.group_response.groups).reduce(
      (sum, group) => sum + group.aggregation_count.count,
      0,
    );
    expect([rest.count_response.count, grouped]).toEqual(
      Array(2).fill(all.length - matches.length),
    );
  }));

test('random queries are mostly answered with something, so comparing answers means something', () => {
  const samples = fc.sample(fc.tuple(any.data, any.querySpec), 300);
  const texts = samples
    .filter(([, spec]) => !JSON.stringify(spec).includes('page_id'))
    .map(([data, spec]) =>
      JSON.stringify(naiveQuery(spec, { data, namespace: 'a', now: any.NOW })),
    );
  const share = (pattern) => texts.filter((text) => pattern.test(text)).length / texts.length;
  expect(share(/"uuid"|"count":[1-9]|"[cm]0":(?!null|0\b|\[\])/)).toBeGreaterThan(0.5);
  expect(share(/ListF\w+","list":\{"objects":\[\{.*"@type"/)).toBeGreaterThan(0.01);
  expect(share(/Z\\"":\{"aggregation_count/)).toBeGreaterThan(0.02);
});
